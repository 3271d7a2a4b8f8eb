//! What a project expects of its lanes, and where they fall short.

use testledger_model::Lane;

use crate::RunRef;

wire! {
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Expectations {
        pub lanes: Vec<LaneExpectation>,
    }

    #[serde(deny_unknown_fields)]
    pub struct LaneExpectation {
        /// It applies to each lane that carries these labels. `default` is the lane without labels alone.
        pub lane: Lane,
        /// The longest that the lane may go without a report on the default branch.
        #[serde(default)]
        pub every_hours: Option<u32>,
        /// Tests that it must execute, as `class::name` or `name`, where `*` stands for any text.
        #[serde(default)]
        pub must_execute: Vec<String>,
        /// How many ranks must report.
        #[serde(default)]
        pub ranks: Option<u32>,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum LaneProblemKind {
        /// It has not reported for longer than expected, or than is usual for it.
        Silent,
        RanNothing,
        /// It lists far fewer tests than it did.
        Shrank,
        /// It skipped or left out tests that it must execute.
        NotExecuted,
        MissingRanks,
        /// It failed no test, but its sanitizer reported errors.
        GreenWithErrors,
    }

    pub struct LaneProblem {
        pub lane: Lane,
        pub kind: LaneProblemKind,
        /// One plain sentence.
        pub why: String,
        /// The lane's latest run. Absent if it never reported.
        pub run: Option<RunRef>,
    }
}

impl LaneProblemKind {
    pub const ALL: [Self; 6] =
        [Self::Silent, Self::RanNothing, Self::Shrank, Self::NotExecuted, Self::MissingRanks, Self::GreenWithErrors];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Silent => "silent",
            Self::RanNothing => "ran_nothing",
            Self::Shrank => "shrank",
            Self::NotExecuted => "not_executed",
            Self::MissingRanks => "missing_ranks",
            Self::GreenWithErrors => "green_with_errors",
        }
    }
}

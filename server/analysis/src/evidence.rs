//! What the verdicts read: the digests of a branch's lanes, side by side.

use std::sync::Arc;

use chrono::TimeDelta;
use testledger_api::{FailureRef, RunRef};
use testledger_model::{Lane, Run, Test, TestId, TestResult, Time};

use crate::{LaneDigest, Names};

/// A lane has stopped once it has been silent this long, and for twice its longest recent pause.
const MIN_SILENCE: TimeDelta = TimeDelta::days(7);
/// With fewer runs a lane has no rhythm to break.
const MIN_RHYTHM_RUNS: usize = 3;
const RECENT_RUNS: usize = 12;
/// How many tests a reason or a failure group names as examples.
pub(crate) const FEW_EXAMPLES: usize = 5;

pub struct Evidence<'a> {
    /// In the order of lanes.
    pub lanes: Vec<&'a LaneDigest>,
    /// The same lanes in the window's runs on other branches. These add only what one commit shows.
    pub other_branches: Vec<&'a LaneDigest>,
    /// Every run of the branch up to the window's end, oldest first.
    pub runs: Vec<&'a Run>,
    pub names: Names<'a>,
}

impl<'a> Evidence<'a> {
    /// The lanes that speak of today: they reported in the window and have not stopped.
    pub(crate) fn live_lanes(&self) -> Vec<&'a LaneDigest> {
        self.lanes.iter().copied().filter(|lane| !lane.window_runs().is_empty() && !self.has_stopped(lane)).collect()
    }

    pub(crate) fn has_stopped(&self, lane: &LaneDigest) -> bool {
        let recent = &lane.runs[lane.runs.len().saturating_sub(RECENT_RUNS)..];
        let longest_pause = recent.windows(2).map(|pair| pair[1].run.time - pair[0].run.time).max();
        let silence = self.runs.last().zip(recent.last()).map(|(latest, own)| latest.time - own.run.time);
        recent.len() >= MIN_RHYTHM_RUNS && silence > longest_pause.map(|pause| MIN_SILENCE.max(pause * 2))
    }

    /// The most runs that any lane has in the window and its lookback.
    pub(crate) fn longest_history(&self) -> usize {
        self.lanes.iter().map(|lane| lane.runs.len()).max().unwrap_or(0)
    }

    pub(crate) fn test(&self, id: TestId) -> Option<Test> {
        (self.names)(id).cloned()
    }

    /// The first by name.
    pub(crate) fn examples(&self, tests: impl IntoIterator<Item = TestId>, most: usize) -> Vec<Test> {
        let mut tests: Vec<&Test> = tests.into_iter().filter_map(self.names).collect();
        if tests.len() > most {
            tests.select_nth_unstable_by_key(most, |test| by_name(test));
            tests.truncate(most);
        }
        tests.sort_by_key(|test| by_name(test));
        tests.into_iter().cloned().collect()
    }

    /// The branch's runs after one, oldest first.
    pub(crate) fn runs_after(&self, run: &Run) -> &[&'a Run] {
        &self.runs[self.runs.partition_point(|other| other.order() <= run.order())..]
    }
}

/// One result, with the lane that gives its indexes a meaning.
#[derive(Clone, Copy)]
pub(crate) struct Sighting<'a> {
    pub lane: &'a LaneDigest,
    pub result: &'a TestResult,
}

impl<'a> Sighting<'a> {
    pub fn run(self) -> &'a Run {
        self.lane.run_of(self.result)
    }

    pub fn order(self) -> (Time, &'a str) {
        self.run().order()
    }

    pub fn message(self) -> &'a str {
        self.lane.texts.message(self.result.text)
    }

    pub fn failure_ref(self) -> FailureRef {
        FailureRef { run: self.run().into(), lane: self.lane.lane.clone(), message: self.message().into() }
    }
}

/// Runs without a commit share one only with themselves.
pub(crate) fn same_commit(one: &Run, other: &Run) -> bool {
    one.key == other.key || one.commit.is_some() && one.commit == other.commit
}

pub(crate) fn run_ref(run: &Arc<Run>) -> RunRef {
    run.as_ref().into()
}

/// Breaks every tie in a list.
pub(crate) fn by_name(test: &Test) -> (&str, &str, &str) {
    (&test.class, &test.name, &test.variant)
}

/// Sorted, each once.
pub(crate) fn lanes_of<'a>(digests: impl IntoIterator<Item = &'a LaneDigest>) -> Vec<Lane> {
    let mut lanes: Vec<&Lane> = digests.into_iter().map(|digest| &digest.lane).collect();
    lanes.dedup_by(|one, other| std::ptr::eq(*one, *other));
    lanes.sort();
    lanes.dedup();
    lanes.into_iter().cloned().collect()
}

/// 16 hex digits that name a reason or a pattern in a link.
pub(crate) fn text_id(text: &str) -> String {
    TestId::of(text, "", "").to_string()
}

pub(crate) fn days_between(earlier: Time, later: Time) -> f64 {
    (later - earlier).as_seconds_f64() / TimeDelta::days(1).as_seconds_f64()
}

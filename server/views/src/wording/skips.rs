//! Skip reasons and gaps.

use testledger_analysis::skips::{self as facts, BadRules, Categories, cited_issues};
use testledger_analysis::{Evidence, days_between};
use testledger_api::{Gap, GapKind, SkipCategory, SkipReason, SkipState, SkippedTest, Stretch};
use testledger_words::{counted, listed};

use super::{FEW_EXAMPLES, dated, examples, in_lanes, lanes, text_id};

pub(crate) fn reason(evidence: &Evidence<'_>, categories: &Categories, reason: &facts::Reason<'_>) -> SkipReason {
    let facts::Reason { text, state, first_seen, last_seen, .. } = *reason;
    let place = in_lanes(&reason.lanes);
    let now = format!("Skips {} {place}", counted(reason.tests_now, "test"));
    let since = dated(first_seen);
    let why = match state {
        SkipState::Gone => {
            format!("Skipped {} {place}, and none after {}.", counted(reason.tests.len(), "test"), dated(last_seen))
        }
        SkipState::New => format!("{now}, and is new at {since}."),
        SkipState::Growing => format!("{now}, more than when the window began; first given at {since}."),
        SkipState::Shrinking => format!("{now}, fewer than when the window began; first given at {since}."),
        SkipState::Steady => format!("{now}; first given at {since}."),
    };
    SkipReason {
        id: text_id(text),
        reason: text.into(),
        category: categories.of(text),
        state,
        tests: reason.tests.len(),
        tests_now: reason.tests_now,
        results: reason.results,
        examples: examples(evidence, &reason.tests, FEW_EXAMPLES),
        lanes: reason.lanes.clone(),
        locations: reason.locations.iter().copied().map(Into::into).collect(),
        issues: cited_issues(text),
        first_seen: first_seen.into(),
        last_seen: last_seen.into(),
        age_days: days_between(first_seen.time, last_seen.time),
        trend: reason.trend.clone(),
        why,
    }
}

pub(crate) fn skipped_test(skipped: facts::Skipped<'_>) -> SkippedTest {
    SkippedTest {
        test: skipped.test.clone(),
        lanes: skipped.lanes,
        results: skipped.results,
        location: skipped.latest.lane.texts.location(skipped.latest.result.text).map(Into::into),
        since: skipped.stretches[0].since.map(Into::into),
        last_skipped: skipped.latest.run().into(),
        last_executed: skipped.stretches[0].last_executed.map(Into::into),
        stretches: skipped.stretches.into_iter().map(stretch).collect(),
    }
}

fn stretch(facts::Stretch { lanes, since, last_executed }: facts::Stretch<'_>) -> Stretch {
    Stretch { lanes, since: since.map(Into::into), last_executed: last_executed.map(Into::into) }
}

pub(crate) fn gap(gap: facts::Gap<'_>, category: Option<SkipCategory>) -> Gap {
    let place =
        |stretch: &facts::Stretch| Some(format!("{} since {}", in_lanes(&stretch.lanes), dated(stretch.since?)));
    let place = listed(&gap.stretches.iter().filter_map(place).collect::<Vec<_>>());
    let is_checked =
        gap.executed_in.iter().any(|other| gap.lanes.iter().any(|own| own.sanitizer() == other.sanitizer()));
    let mut why = match (gap.kind, gap.successor) {
        (GapKind::Vanished, Some(new)) => format!("Absent {place}, when a test of its name appeared in {}.", new.class),
        (GapKind::Vanished, _) if gap.listed_in.is_empty() => format!("Absent {place}, and no lane has it any more."),
        (GapKind::Vanished, _) if gap.executed_in.is_empty() => {
            format!("Absent {place}, and not executed in {}.", lanes(&gap.listed_in))
        }
        (GapKind::Vanished, _) => format!("Absent {place}."),
        (GapKind::NeverRuns, _) => format!("Skipped {place}, and executed nowhere."),
        (GapKind::NewlySkipped, _) => format!("Skipped {place}, where it executed before."),
        (GapKind::SanitizerSkipped, _) if !is_checked => format!("Skipped {place}, so that sanitizer never checks it."),
        (GapKind::SanitizerSkipped | GapKind::LaneSkipped, _) => format!("Skipped {place}."),
    };
    if !gap.executed_in.is_empty() {
        why += &format!(" It runs in {}.", lanes(&gap.executed_in));
    } else if matches!(gap.kind, GapKind::SanitizerSkipped | GapKind::LaneSkipped) {
        why += " Another lane once executed it, and no lane's latest run did.";
    }
    Gap {
        test: gap.test.clone(),
        kind: gap.kind,
        lanes: gap.lanes,
        reason: gap.reason.map(Into::into),
        category,
        since: gap.since.into(),
        age_days: gap.age_days,
        last_executed: gap.last_executed.map(Into::into),
        stretches: gap.stretches.into_iter().map(stretch).collect(),
        executed_in: gap.executed_in,
        successor: gap.successor.cloned(),
        why,
    }
}

pub(crate) fn bad_rules(bad: &BadRules) -> String {
    match bad {
        BadRules::TooMany { most } => format!("a project has at most {most} skip rules: join patterns with '|'"),
        BadRules::PatternLength { rule, most_bytes } => {
            format!("skip rule {rule}: give a pattern of 1 to {most_bytes} bytes")
        }
        BadRules::PatternSyntax { rule, cause } => {
            format!("skip rule {rule}: its pattern is not a usable regular expression: {cause}")
        }
    }
}

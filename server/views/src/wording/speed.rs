//! Slowdowns, speed-ups, changes in metrics and each lane's change in time.

use testledger_analysis::speed::{self as facts, MIN_RUNS_EACH_SIDE, SHORTEST_SECONDS};
use testledger_analysis::{Evidence, longest_history};
use testledger_api::{MetricChange, MetricChangeKind, MetricDirection, SpeedStep, StepLevel, TimeChange, TimePart};
use testledger_model::Test;
use testledger_words::{Unit, added_seconds, counted, duration};

use super::{dated, in_lanes, name};
use crate::commits::Ranges;

/// With the digits that it was written with, which widening would add to.
fn as_written(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

pub(crate) fn step(step: facts::SpeedStep<'_>, ranges: &Ranges<'_>) -> SpeedStep {
    let facts::SpeedStep { level, run, runs_before, runs_after, .. } = step;
    let before = as_written(step.before);
    let after = as_written(step.after);
    let lanes: Vec<_> = step.added.keys().copied().cloned().collect();
    let takes = if level == StepLevel::Test { "Takes" } else { "Its cases take" };
    let change = format!("{takes} {} instead of {} since {}", duration(after), duration(before), dated(run));
    SpeedStep {
        why: format!("{change}, {}, over {runs_before} runs before and {runs_after} after.", in_lanes(&lanes)),
        test: Test { name: step.name().into(), ..step.test.clone() },
        level,
        lanes,
        commit: run.commit.clone(),
        run: run.into(),
        range: ranges.between(step.last_before, run).range,
        lane: step.lane.clone(),
        before,
        after,
        ratio: after / before.max(SHORTEST_SECONDS.into()),
        seconds_per_run: step.seconds_per_run(),
    }
}

pub(crate) fn metric_change(
    step: facts::MetricStep<'_, '_>,
    direction: MetricDirection,
    ranges: &Ranges<'_>,
) -> MetricChange {
    let facts::MetricStep { metric, run, runs_before, runs_after, .. } = step;
    let before = as_written(step.before);
    let after = as_written(step.after);
    let kind = match (direction, after > before) {
        (MetricDirection::Higher, true) | (MetricDirection::Lower, false) => MetricChangeKind::Better,
        (MetricDirection::Higher, false) | (MetricDirection::Lower, true) => MetricChangeKind::Worse,
        (MetricDirection::Unknown | MetricDirection::Ignored, _) => MetricChangeKind::Changed,
    };
    let place = in_lanes(std::slice::from_ref(step.lane));
    let change = format!("{} {} at {}, {place}", name(metric), movement(metric, before, after), dated(run));
    MetricChange {
        why: format!("{change}, over {runs_before} runs before and {runs_after} after."),
        test: step.test.clone(),
        metric: metric.into(),
        kind,
        lanes: step.lanes.into_iter().cloned().collect(),
        commit: run.commit.clone(),
        run: run.into(),
        range: ranges.between(step.last_before, run).range,
        lane: step.lane.clone(),
        before,
        after,
    }
}

/// `fell from 48 to 24`.
pub(crate) fn movement(metric: &str, before: f64, after: f64) -> String {
    let verb = if after > before { "rose" } else { "fell" };
    let unit = Unit::of_metric(metric);
    format!("{verb} from {} to {}", unit.format(before), unit.format(after))
}

/// The end of a sentence about a change.
pub(crate) fn judgement(kind: MetricChangeKind) -> &'static str {
    match kind {
        MetricChangeKind::Worse => ", which is worse",
        MetricChangeKind::Changed => "",
        MetricChangeKind::Better => ", which is better",
    }
}

pub(crate) fn time_change(change: facts::TimeChange<'_>) -> TimeChange {
    let parts = change.parts.map(|part| TimePart { tests: part.tests, seconds: part.seconds });
    let [new, removed, skipped, failing, slower, faster] = parts;
    let nouns = ["new test", "removed test", "changed skip", "failing test", "slower test", "faster test"];
    let other = change.seconds() - parts.iter().map(|part| part.seconds).sum::<f64>();
    let named = parts.iter().zip(nouns).filter(|(part, _)| part.tests > 0);
    let named: String = named
        .map(|(part, noun)| format!("{} from {}, ", added_seconds(part.seconds), counted(part.tests, noun)))
        .collect();
    let went = format!("Went from {} to {}", duration(change.first.seconds), duration(change.last.seconds));
    TimeChange {
        lane: change.lane.clone(),
        first: change.first.run.as_ref().into(),
        last: change.last.run.as_ref().into(),
        before: change.first.seconds,
        after: change.last.seconds,
        new,
        removed,
        skipped,
        failing,
        slower,
        faster,
        other,
        why: format!("{went}: {named}{} from the machine and from noise.", added_seconds(other)),
    }
}

pub(crate) fn note(evidence: &Evidence<'_>) -> Option<String> {
    let so_far = counted(Some(longest_history(&evidence.lanes)).filter(|runs| *runs < 2 * MIN_RUNS_EACH_SIDE)?, "run");
    Some(format!(
        "There is too little history to judge: {so_far} so far, and a step takes {MIN_RUNS_EACH_SIDE} on each side."
    ))
}

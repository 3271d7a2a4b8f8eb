//! Turns the steps in tests' and functions' curves into slowdowns and speed-ups.

use std::collections::BTreeMap;

use testledger_api::{SpeedStep, StepLevel};
use testledger_model::{Run, Test};

use super::curve::{Curve, MIN_RATIO, MIN_RUNS_EACH_SIDE, MIN_STEP_SECONDS, Point};
use super::segments::{Level, Step, steps};
use crate::digest::{Candidate, Subject};
use crate::evidence::{by_name, lanes_of};
use crate::suite::absent_since;
use crate::wording::{counted, duration, in_lanes, run_name};
use crate::{Evidence, LaneDigest};

/// A step, and the seconds that it is worth in each of its lanes.
pub(super) struct Found<'a> {
    pub item: SpeedStep,
    pub seconds: Vec<(&'a LaneDigest, f64)>,
}

/// The window's slowdowns and speed-ups, the most seconds first. A test has at most its largest of each.
pub fn speed_steps(evidence: &Evidence<'_>) -> Vec<SpeedStep> {
    let mut items: Vec<SpeedStep> = all_steps(evidence).into_iter().map(|found| found.item).collect();
    items.sort_by(|one, other| {
        let by_seconds = other.seconds_per_run.abs().total_cmp(&one.seconds_per_run.abs());
        by_seconds.then((by_name(&one.test), one.level).cmp(&(by_name(&other.test), other.level)))
    });
    let mut seen = foldhash::HashSet::default();
    items.retain(|item| seen.insert((item.test.id, item.level == StepLevel::Test, item.ratio > 1.0)));
    items
}

/// Says so when no lane has runs enough to show a step.
pub fn speed_note(evidence: &Evidence<'_>) -> Option<String> {
    let runs = evidence.longest_history();
    (runs < 2 * MIN_RUNS_EACH_SIDE).then(|| {
        let so_far = counted(runs, "run");
        format!(
            "There is too little history to judge: {so_far} so far, and a step takes {MIN_RUNS_EACH_SIDE} on each side."
        )
    })
}

pub(super) fn all_steps<'a>(evidence: &Evidence<'a>) -> Vec<Found<'a>> {
    let mut subjects: BTreeMap<Subject, Vec<_>> = BTreeMap::new();
    for lane in evidence.live_lanes() {
        let place = |run: &Run| evidence.runs.partition_point(|other| other.order() < run.order()) as u32;
        let places: Vec<u32> = lane.runs.iter().map(|own| place(&own.run)).collect();
        for candidate in &lane.timing.candidates {
            if lane.test(candidate.test).is_some_and(|summary| absent_since(lane, summary).is_none()) {
                let points = candidate.curve.0.iter().map(|point| Point { run: places[point.run as usize], ..*point });
                subjects.entry(candidate.subject).or_default().push((lane, candidate, points.collect::<Vec<_>>()));
            }
        }
    }
    let mut found = Vec::new();
    for sources in subjects.into_values() {
        let (sources, curves): (Vec<_>, Vec<_>) =
            sources.into_iter().map(|(lane, candidate, points)| ((lane, candidate), points)).unzip();
        found.extend(steps(&curves).into_iter().filter_map(|step| describe(evidence, &sources, step)));
    }
    found
}

fn seconds(logarithm: f32) -> f64 {
    f64::from(logarithm).exp()
}

fn describe<'a>(
    evidence: &Evidence<'a>,
    sources: &[(&'a LaneDigest, &Candidate)],
    mut step: Step,
) -> Option<Found<'a>> {
    let run = *evidence.runs.get(step.run as usize)?;
    let added = |level: &Level| seconds(level.after) - seconds(level.before);
    step.levels.retain(|level| !is_the_machine(sources[level.curve].0, run, level));
    let largest = step.levels.iter().max_by(|one, other| added(one).abs().total_cmp(&added(other).abs()))?;
    let (lane, candidate) = sources[largest.curve];
    let is_before_window =
        lane.window_from.checked_sub(1).is_some_and(|last| run.order() <= lane.run_at(last as u32).order());
    if is_before_window || added(largest).abs() < f64::from(MIN_STEP_SECONDS) {
        return None;
    }

    let test = evidence.test(candidate.test)?;
    let (test, level, takes) = match candidate.subject {
        Subject::Test(_) => (test, StepLevel::Test, "Takes"),
        Subject::Function(_) => (Test { name: test.function().into(), ..test }, StepLevel::Function, "Its cases take"),
    };
    let by_lane: Vec<_> = step.levels.iter().map(|level| (sources[level.curve].0, added(level))).collect();
    let (before, after, lanes) =
        (seconds(largest.before), seconds(largest.after), lanes_of(by_lane.iter().map(|own| own.0)));
    let why = format!(
        "{takes} {} instead of {} since {}, {}, over {} runs before and {} after.",
        duration(after),
        duration(before),
        run_name(&run.into()),
        in_lanes(&lanes),
        largest.runs_before,
        largest.runs_after
    );
    let item = SpeedStep {
        test,
        level,
        lanes,
        commit: run.commit.clone(),
        run: run.into(),
        lane: lane.lane.clone(),
        before,
        after,
        ratio: after / before,
        seconds_per_run: by_lane.iter().map(|own| own.1).sum(),
        why,
    };
    Some(Found { item, seconds: by_lane })
}

/// A test that keeps its time while the whole lane changes speed would otherwise seem to step the other way.
fn is_the_machine(lane: &LaneDigest, run: &Run, level: &Level) -> bool {
    let rise = level.after - level.before;
    let place = lane.runs.partition_point(|own| own.run.order() < run.order());
    lane.timing.machine_steps.iter().any(|&(machine_place, machine_rise)| {
        machine_place.abs_diff(place) < MIN_RUNS_EACH_SIDE && (rise + machine_rise) * rise.signum() < MIN_RATIO.ln()
    })
}

/// Each lasting step in a lane's own speed: the index of its first run, and its logarithm.
pub(crate) fn machine_steps(machine: &[Point]) -> Vec<(usize, f32)> {
    let steps = Curve::screen(machine).map(|curve| steps(&[curve.0])).unwrap_or_default();
    steps
        .iter()
        .flat_map(|step| step.levels.iter().map(|level| (step.run as usize, level.after - level.before)))
        .collect()
}

/// Those of the window, each with its ratio.
pub(crate) fn lane_steps(lane: &LaneDigest) -> Vec<(usize, f64)> {
    let in_window =
        lane.timing.machine_steps.iter().filter(|(run, _)| lane.runs[*run].attempts.start >= lane.window_from);
    in_window.map(|&(run, rise)| (run, f64::from(rise).exp())).collect()
}

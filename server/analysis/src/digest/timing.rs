//! Divides the machine's speed out of a lane's durations, and keeps the series that may hold a step.

use foldhash::HashMap;
use testledger_api::TimePart;
use testledger_model::{History, Outcome, Series, TestId, TestResult};

use super::{LaneDigest, Names, RunDigest, TestSummary, Times};
use crate::speed::curve::{Curve, MIN_STEP_SECONDS, Point};
use crate::speed::machine_steps;
use crate::statistics::{median, quantile};

/// The machine's speed is read from at most this many tests, and from no fewer than this.
const MAX_GAUGES: usize = 400;
const MIN_GAUGES: usize = 5;
/// A shard with this many gauges has a speed of its own.
const MIN_SHARD_GAUGES: usize = 15;
/// Shorter tests are mostly rounding.
const MIN_GAUGE_SECONDS: f32 = 0.01;
/// Stands in for a time of zero, which has no logarithm.
pub(super) const SHORTEST_SECONDS: f32 = 0.0005;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Test(TestId),
    /// The id that a test of this class would have under the function's name.
    Function(TestId),
}

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub subject: Subject,
    /// The test itself, or the function's slowest.
    pub test: TestId,
    pub curve: Curve,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Timing {
    /// Each lasting step in the lane's own speed: the index of its first run, and its logarithm.
    pub machine_steps: Vec<(usize, f32)>,
    pub candidates: Vec<Candidate>,
    pub turnover: Option<Turnover>,
}

/// What came and went between the first and the last sound run of the window.
#[derive(Debug, Clone, Default)]
pub(crate) struct Turnover {
    /// Indexes into the lane's runs.
    pub first: usize,
    pub last: usize,
    pub new: TimePart,
    pub removed: TimePart,
    pub skipped: TimePart,
    pub failing: TimePart,
}

/// By attempt and report, the logarithm of how much longer than usual the machine took.
pub(super) struct Machine(pub Vec<Vec<Option<f32>>>);

fn is_timed(result: &TestResult) -> bool {
    result.outcome == Outcome::Passed && result.retries == 0 && !result.raw_seconds.is_nan()
}

fn logarithm(seconds: f32) -> f32 {
    seconds.max(SHORTEST_SECONDS).ln()
}

fn timed<'a>(history: &History, series: &'a Series) -> impl Iterator<Item = &'a TestResult> + use<'a> {
    let complete_from = history.complete_from;
    series.results.iter().filter(move |result| result.attempt as usize >= complete_from && is_timed(result))
}

/// The tests that the machine's speed is read from. Ids are hashes, so the first few hundred are a fair sample.
pub(super) fn gauges(digest: &LaneDigest) -> impl Iterator<Item = TestId> {
    let is_gauge = |times: Times| times.median >= MIN_GAUGE_SECONDS && times.results > 1;
    let gauges = digest.tests.iter().filter(move |summary| summary.times.is_some_and(is_gauge));
    gauges.take(MAX_GAUGES).map(|summary| summary.test)
}

/// The class and function of a test with parameters.
pub(super) fn function_of<'a>(test: TestId, names: Names<'a>) -> Option<(&'a str, &'a str)> {
    let test = names(test)?;
    Some((test.class.as_str(), test.function())).filter(|(_, function)| function.len() < test.name.len())
}

impl Machine {
    pub fn of(digest: &LaneDigest, history: &History) -> Self {
        let mut readings: Vec<Vec<Vec<f32>>> =
            history.attempts.iter().map(|attempt| vec![Vec::new(); attempt.reports.len()]).collect();
        for series in gauges(digest).filter_map(|test| history.series_of(test)) {
            let Some(usual) = median(timed(history, series).map(|result| logarithm(result.raw_seconds))) else {
                continue;
            };
            for result in timed(history, series) {
                readings[result.attempt as usize][usize::from(result.report)]
                    .push(logarithm(result.raw_seconds) - usual);
            }
        }
        let speeds = |mut reports: Vec<Vec<f32>>| {
            let read = |gauges: &mut [f32], least| (gauges.len() >= least).then(|| quantile(gauges, 0.5)).flatten();
            let whole = read(&mut reports.concat(), MIN_GAUGES);
            reports.iter_mut().map(|gauges| read(gauges, MIN_SHARD_GAUGES).or(whole)).collect()
        };
        Self(readings.into_iter().map(speeds).collect())
    }

    fn slowness(&self, result: &TestResult) -> f32 {
        self.0[result.attempt as usize][usize::from(result.report)].unwrap_or(0.0)
    }

    pub fn by_run(&self, runs: &[RunDigest]) -> Vec<Point> {
        let point = |(index, run): (usize, &RunDigest)| {
            let value = median(self.0[run.attempts.clone()].iter().flatten().flatten().copied())?;
            Some(Point { run: index as u32, value })
        };
        runs.iter().enumerate().filter_map(point).collect()
    }
}

pub(super) fn of(digest: &LaneDigest, history: &History, names: Names<'_>) -> Timing {
    let machine = Machine::of(digest, history);
    let by_run = machine.by_run(&digest.runs);
    let mut functions: HashMap<Option<(&str, &str)>, Vec<&Series>> = HashMap::default();
    for series in &history.series {
        functions.entry(function_of(series.test, names)).or_default().push(series);
    }
    let (mut candidates, mut points) = (Vec::new(), Vec::new());
    // A function is judged right after its tests, while their results are still in the processor's cache.
    for (function, members) in functions {
        for series in &members {
            if series.results.iter().any(|result| result.raw_seconds >= MIN_STEP_SECONDS) {
                test_points(digest, history, &machine, series, &mut points);
                let subject = Subject::Test(series.test);
                candidates.extend(Curve::screen(&points).map(|curve| Candidate { subject, test: series.test, curve }));
            }
        }
        if let Some((class, function)) = function.filter(|_| members.len() > 1) {
            candidates.extend(function_candidate(digest, history, &by_run, TestId::of(class, function, ""), members));
        }
    }
    candidates.sort_by_key(|candidate| candidate.subject);
    Timing { machine_steps: machine_steps(&by_run), candidates, turnover: turnover(digest, history) }
}

/// One point a run: the mean of its attempts.
fn test_points(digest: &LaneDigest, history: &History, machine: &Machine, series: &Series, points: &mut Vec<Point>) {
    points.clear();
    let mut in_run = 0.0;
    for result in timed(history, series) {
        let run = digest.attempts[result.attempt as usize].run;
        let value = logarithm(result.raw_seconds) - machine.slowness(result);
        match points.last_mut() {
            Some(point) if point.run == run => {
                in_run += 1.0;
                point.value += (value - point.value) / in_run;
            }
            _ => {
                in_run = 1.0;
                points.push(Point { run, value });
            }
        }
    }
}

/// A function's total time, over runs that passed the same number of its cases, so that a new case is no slowdown.
fn function_candidate(
    digest: &LaneDigest,
    history: &History,
    machine: &[Point],
    function: TestId,
    mut members: Vec<&Series>,
) -> Option<Candidate> {
    let span = |series: &Series| {
        let run = |result: Option<&TestResult>| result.map_or(0, |result| digest.run_index(result.attempt));
        (run(series.results.first()), run(series.results.last()))
    };
    let whole =
        members.iter().map(|series| span(series)).reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))?;
    let current: Vec<&Series> = members.iter().copied().filter(|series| span(series).1 == whole.1).collect();
    // Where some ids last, they are compared with themselves. Only where all churn is the count the sole guard.
    if current.iter().any(|series| span(series) == whole) {
        members.retain(|series| span(series) == whole);
    }

    let mut totals = vec![(0_u32, 0.0_f32); digest.runs.len()];
    for series in members {
        let mut previous_run = usize::MAX;
        for result in timed(history, series) {
            let run = digest.run_index(result.attempt);
            if std::mem::replace(&mut previous_run, run) != run {
                totals[run] = (totals[run].0 + 1, totals[run].1 + result.raw_seconds);
            }
        }
    }
    let mut counts: Vec<u32> = totals.iter().map(|total| total.0).filter(|&cases| cases > 0).collect();
    counts.sort_unstable();
    let usual_cases = *counts.get(counts.len() / 2)?;
    let point = |(run, &(_, seconds)): (usize, &(u32, f32))| {
        let slowness =
            machine.binary_search_by_key(&(run as u32), |point| point.run).map_or(0.0, |at| machine[at].value);
        Point { run: run as u32, value: logarithm(seconds) - slowness }
    };
    let points: Vec<Point> = totals.iter().enumerate().filter(|(_, total)| total.0 == usual_cases).map(point).collect();
    let curve = Curve::screen(&points)?;
    let latest_seconds = |series: &Series| series.results.last().and_then(TestResult::seconds).unwrap_or(0.0);
    let slowest = current.iter().max_by(|one, other| latest_seconds(one).total_cmp(&latest_seconds(other)))?;
    Some(Candidate { subject: Subject::Function(function), test: slowest.test, curve })
}

/// The first and the last run of the window that are complete and have no outage.
pub(super) fn sound_ends(digest: &LaneDigest) -> Option<(usize, usize)> {
    let is_sound = |run: &RunDigest| {
        run.complete
            && run.attempts.start >= digest.window_from
            && digest.attempts[run.attempts.end - 1].outage.is_none()
    };
    digest.runs.iter().position(is_sound).zip(digest.runs.iter().rposition(is_sound))
}

fn turnover(digest: &LaneDigest, history: &History) -> Option<Turnover> {
    let (first, last) = sound_ends(digest)?;
    let mut turnover = Turnover { first, last, ..Turnover::default() };
    let always_passed = |summary: &&TestSummary| {
        summary.runs_seen as usize == digest.runs.len() && summary.counts.passed == summary.counts.total()
    };
    for series in digest
        .tests
        .iter()
        .filter(|summary| !always_passed(summary))
        .filter_map(|summary| history.series_of(summary.test))
    {
        let result_in = |run: usize| {
            let attempts = &digest.runs[run].attempts;
            let earlier =
                &series.results[..series.results.partition_point(|result| (result.attempt as usize) < attempts.end)];
            earlier.last().filter(|result| attempts.contains(&(result.attempt as usize)))
        };
        let (before, after) = (result_in(first), result_in(last));
        let part = match (before, after) {
            (None, Some(_)) => &mut turnover.new,
            (Some(_), None) => &mut turnover.removed,
            (Some(before), Some(after)) if before.outcome.is_executed() != after.outcome.is_executed() => {
                &mut turnover.skipped
            }
            (Some(before), Some(after)) if before.outcome.is_failure() || after.outcome.is_failure() => {
                &mut turnover.failing
            }
            _ => continue,
        };
        let seconds = |result: Option<&TestResult>| result.and_then(TestResult::seconds).unwrap_or(0.0);
        part.tests += 1;
        part.seconds += seconds(after) - seconds(before);
    }
    (first < last).then_some(turnover)
}

//! Sets a lane's durations beside the machine's speed, and keeps the series that may hold a step.

use std::io;

use foldhash::HashMap;
use testledger_model::{Series, SeriesStream, TestId, TestResult};

use super::machine::{Machine, timed};
use super::{Digest, TestSummary};
use crate::speed::curve::{Curve, MIN_RUNS_EACH_SIDE, MIN_STEP_SECONDS, Point, one_a_run};
use crate::speed::machine_steps;

/// Looks up the function of a test that has parameters.
type FunctionIds<'a> = &'a dyn Fn(TestId) -> Option<TestId>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Subject {
    Test(TestId),
    /// See [`testledger_model::Spelling::function_id`].
    Function(TestId),
}

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub subject: Subject,
    /// The test itself, or the function's slowest.
    pub test: TestId,
    pub curve: Curve,
    /// With the spikes that the curve leaves out.
    pub points: Vec<Point>,
}

impl Candidate {
    /// None for points that hold no step.
    fn of(subject: Subject, test: TestId, points: &[Point]) -> Option<Self> {
        Some(Self { subject, test, curve: Curve::screen(points)?, points: points.to_vec() })
    }
}

/// What is kept of a lane's durations in its judged runs.
#[derive(Debug, Default)]
pub struct Timing {
    pub(crate) machine: Machine,
    /// Each lasting step in the lane's own speed: the index of its first run, and its ratio.
    pub(crate) machine_steps: Vec<(usize, f32)>,
    /// Sorted by subject.
    pub(crate) candidates: Vec<Candidate>,
}

/// A function with several tests.
struct Function {
    id: TestId,
    /// Of the tests that it has last had.
    slowest: TestId,
    /// One for each of the lane's runs.
    totals: Vec<Total>,
}

/// What a function's timed tests add up to in one run.
#[derive(Clone, Copy, Default)]
struct Total {
    tests: u32,
    seconds: f32,
    /// Tells on which machine they ran.
    longest: Option<TestResult>,
}

impl Timing {
    /// `stream` is that of the digest's history.
    pub fn of(digest: &Digest, stream: &dyn SeriesStream, function_ids: FunctionIds<'_>) -> io::Result<Self> {
        let can_hold_a_step = digest.runs.len() >= 2 * MIN_RUNS_EACH_SIDE;
        let machine = Machine::of(digest, stream)?;
        let mut candidates =
            if can_hold_a_step { candidates(digest, stream, function_ids, &machine)? } else { Vec::new() };
        candidates.sort_by_key(|candidate| candidate.subject);
        let machine_steps = machine_steps(&machine.by_run(&digest.runs));
        Ok(Self { machine, machine_steps, candidates })
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        self.candidates.iter().map(|one| size_of_val(one) + 2 * size_of_val(&one.points[..])).sum()
    }
}

fn candidates(
    digest: &Digest,
    stream: &dyn SeriesStream,
    function_ids: FunctionIds<'_>,
    machine: &Machine,
) -> io::Result<Vec<Candidate>> {
    let mut functions = Vec::new();
    let mut function_of: HashMap<TestId, usize> = HashMap::default();
    for (id, members) in members_by_function(digest, function_ids).into_iter().filter(|(_, members)| members.len() > 1)
    {
        function_of.extend(compared(digest, &members).map(|test| (test, functions.len())));
        let totals = vec![Total::default(); digest.runs.len()];
        functions.extend(slowest(digest, &members).map(|slowest| Function { id, slowest, totals }));
    }
    let mut candidates = Vec::new();
    let mut points = Vec::new();
    stream.read(None, &mut |series| {
        if series.results.iter().any(|result| result.raw_seconds >= MIN_STEP_SECONDS) {
            points.clear();
            points.extend(timed(digest, series).map(|result| machine.point(digest, result, 1, result.raw_seconds)));
            one_a_run(&mut points);
            candidates.extend(Candidate::of(Subject::Test(series.test), series.test, &points));
        }
        if let Some(&function) = function_of.get(&series.test) {
            functions[function].add(digest, series);
        }
    })?;
    let of_function = |function: &Function| {
        Candidate::of(Subject::Function(function.id), function.slowest, &function.points(digest, machine))
    };
    candidates.extend(functions.iter().filter_map(of_function));
    Ok(candidates)
}

fn members_by_function<'a>(digest: &'a Digest, function_ids: FunctionIds<'_>) -> HashMap<TestId, Vec<&'a TestSummary>> {
    let mut members: HashMap<TestId, Vec<&TestSummary>> = HashMap::default();
    for summary in &digest.tests {
        if let Some(function) = function_ids(summary.test) {
            members.entry(function).or_default().push(summary);
        }
    }
    members
}

fn slowest(digest: &Digest, members: &[&TestSummary]) -> Option<TestId> {
    let last_run = |member: &TestSummary| digest.run_index(member.latest.attempt);
    let seconds = |member: &TestSummary| member.latest.seconds().unwrap_or(0.0);
    let slowest = members
        .iter()
        .max_by(|one, other| last_run(one).cmp(&last_run(other)).then(seconds(one).total_cmp(&seconds(other))));
    slowest.map(|member| member.test)
}

/// Where some ids last, they are compared with themselves. Only where all churn is the count the sole guard.
fn compared(digest: &Digest, members: &[&TestSummary]) -> impl Iterator<Item = TestId> {
    let life = |member: &TestSummary| [member.first_seen, member.latest.attempt].map(|at| digest.run_index(at));
    let first_run = members.iter().map(|member| life(member)[0]).min();
    let last_run = members.iter().map(|member| life(member)[1]).max();
    let is_lasting = move |member: &TestSummary| life(member).map(Some) == [first_run, last_run];
    let all_churn = !members.iter().any(|member| is_lasting(member));
    members.iter().filter(move |member| all_churn || is_lasting(member)).map(|member| member.test)
}

impl Function {
    fn add(&mut self, digest: &Digest, series: &Series) {
        let mut previous_run = None;
        for result in timed(digest, series) {
            let run = digest.run_index(result.attempt);
            if previous_run.replace(run) != Some(run) {
                let total = &mut self.totals[run];
                total.tests += 1;
                total.seconds += result.raw_seconds;
                if total.longest.is_none_or(|other| other.raw_seconds <= result.raw_seconds) {
                    total.longest = Some(*result);
                }
            }
        }
    }

    /// Over the runs that passed the usual number of its tests, so that a new one is no slowdown.
    fn points(&self, digest: &Digest, machine: &Machine) -> Vec<Point> {
        let mut counts: Vec<u32> = self.totals.iter().map(|total| total.tests).filter(|&tests| tests > 0).collect();
        counts.sort_unstable();
        let usual_tests = counts.get(counts.len() / 2).copied();
        let point = |total: &Total| Some(machine.point(digest, &total.longest?, total.tests, total.seconds));
        self.totals.iter().filter(|total| Some(total.tests) == usual_tests).filter_map(point).collect()
    }
}

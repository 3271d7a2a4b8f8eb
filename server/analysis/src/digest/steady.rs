//! Digests a lane whose steady tests a query engine has summed up, asking for only the series that may matter.
//!
//! The engine's screens are looser than the statistics here, so the digest is the one that all rows would give.

use foldhash::{HashMap, HashSet};
use testledger_model::{Counts, History, Passes, Series, Steady, SteadyTest, StepScreen, TestId, Wanted};

use super::timing::{self, Machine, SHORTEST_SECONDS};
use super::{LaneDigest, Names, Proof, TestSummary, order, summary};
use crate::speed::curve::{MIN_RUNS_EACH_SIDE, MIN_STEP_SECONDS, SCREENING_RATIO};

/// The engine rounds differently, so its screen asks for this share of the rise that ours does.
const ENGINE_SHARE_OF_RISE: f32 = 0.99;

impl LaneDigest {
    /// As [`Self::of`], for a history without its steady tests. What `fetch` gives is added to the history.
    pub fn with_steady<E>(
        history: &mut History,
        steady: &Steady,
        window_from: usize,
        names: Names<'_>,
        mut fetch: impl FnMut(&History, &Wanted) -> Result<Vec<Series>, E>,
    ) -> Result<Self, E> {
        if steady.tests.is_empty() {
            return Ok(Self::of(history, window_from, names));
        }
        let mut add = |history: &mut History, wanted: Wanted| {
            let mut series = fetch(history, &wanted)?;
            history.series.append(&mut series);
            history.series.sort_by_key(|series| series.test);
            Ok(())
        };
        let mut digest = summary::tally(history, window_from.max(history.complete_from));
        add_totals(&mut digest, steady);
        digest.set_outages_aside(names);
        let summaries: Vec<_> = steady.tests.iter().map(|test| summary_of(&digest, test)).collect();
        digest.tests.extend(summaries);
        digest.tests.sort_by_key(|summary| summary.test);

        let functions = functions(&digest, names);
        let (even, uneven): (Vec<_>, Vec<_>) =
            functions.iter().cloned().partition(|members| is_even(&digest, history, members));
        let tests =
            [timing::gauges(&digest).collect(), needed_whole(&digest, history, steady), uneven.concat()].concat();
        add(history, Wanted { tests, ..Wanted::default() })?;
        if history.series.len() < digest.tests.len() {
            let (steps, polluters) = (step_screen(&digest, history, even), order::polluter_screens(&digest, history));
            add(history, Wanted { tests: Vec::new(), steps, polluters })?;
        }

        // Some of a function's members would give a total that is not the function's.
        let is_partial = |members: &&Vec<TestId>| members.iter().any(|test| history.series_of(*test).is_none());
        let partial: HashSet<_> = functions.iter().filter(is_partial).flatten().collect();
        digest.victims = order::victims(&digest, history);
        digest.timing = timing::of(&digest, history, &|test| names(test).filter(|_| !partial.contains(&test)));
        Ok(digest)
    }
}

fn add_totals(digest: &mut LaneDigest, steady: &Steady) {
    let add = |counts: &mut Counts, seconds: &mut f64, passes: Passes| {
        counts.passed += passes.results;
        *seconds += passes.seconds;
    };
    for totals in &steady.attempts {
        let attempt = &mut digest.attempts[totals.attempt as usize];
        let run = &mut digest.runs[attempt.run as usize];
        add(&mut attempt.counts, &mut attempt.seconds, totals.all);
        add(&mut run.counts, &mut run.seconds, totals.latest);
    }
    summary::mark_complete_runs(digest);
}

fn summary_of(digest: &LaneDigest, steady: &SteadyTest) -> TestSummary {
    let SteadyTest { test, first_seen, latest, times, .. } = *steady;
    let runs_spanned = digest.run_index(latest.attempt) - digest.run_index(first_seen) + 1;
    TestSummary {
        test,
        counts: Counts { passed: steady.passes_in_window, ..Counts::default() },
        times,
        latest,
        first_seen,
        last_executed: Some(latest.attempt),
        runs_seen: (runs_spanned - steady.missed_runs.len()) as u32,
    }
}

/// The tests that came or went in the window. All, where a test fails only in full runs and any may be the cause.
fn needed_whole(digest: &LaneDigest, history: &History, steady: &Steady) -> Vec<TestId> {
    let any_may_pollute =
        order::victims(digest, history).iter().any(|victim| matches!(victim.proof, Proof::Alone { .. }));
    let ends = timing::sound_ends(digest);
    let is_needed = |test: &&SteadyTest| {
        let span = digest.run_index(test.first_seen)..=digest.run_index(test.latest.attempt);
        let is_in = |run: usize| span.contains(&run) && !test.missed_runs.contains(&(run as u32));
        any_may_pollute || ends.is_some_and(|(first, last)| is_in(first) != is_in(last))
    };
    steady.tests.iter().filter(is_needed).map(|test| test.test).collect()
}

/// The members of each function that has several.
fn functions(digest: &LaneDigest, names: Names<'_>) -> Vec<Vec<TestId>> {
    let mut functions: HashMap<_, Vec<TestId>> = HashMap::default();
    for summary in &digest.tests {
        if let Some(function) = timing::function_of(summary.test, names) {
            functions.entry(function).or_default().push(summary.test);
        }
    }
    functions.into_values().filter(|members| members.len() > 1).collect()
}

/// Whether a function's total is a plain sum: its members span the same runs, and each is steady or never ran.
fn is_even(digest: &LaneDigest, history: &History, members: &[TestId]) -> bool {
    let span = |test: &TestId| {
        let summary = digest.test(*test)?;
        let first = match history.series_of(*test) {
            Some(series) => series.results.first().filter(|_| summary.last_executed.is_none())?.attempt,
            None => summary.first_seen,
        };
        Some((digest.run_index(first), digest.run_index(summary.latest.attempt)))
    };
    members.windows(2).all(|pair| span(&pair[0]).is_some_and(|one| span(&pair[1]) == Some(one)))
}

/// None where there are too few runs for a step. The history must hold the gauges.
fn step_screen(digest: &LaneDigest, history: &History, mut functions: Vec<Vec<TestId>>) -> Option<StepScreen> {
    if digest.runs.len() < 2 * MIN_RUNS_EACH_SIDE {
        return None;
    }
    functions.retain(|members| members.iter().any(|test| history.series_of(*test).is_none()));
    let machine = Machine::of(digest, history);
    let by_report =
        history.attempts.iter().zip(&machine.0).flat_map(|(attempt, speeds)| attempt.reports.iter().zip(speeds));
    Some(StepScreen {
        min_rise: SCREENING_RATIO.ln() * ENGINE_SHARE_OF_RISE,
        min_each_side: MIN_RUNS_EACH_SIDE - 1,
        shortest_seconds: SHORTEST_SECONDS,
        min_seconds: MIN_STEP_SECONDS,
        report_slowness: by_report.filter_map(|(report, slowness)| Some((report.id, (*slowness)?))).collect(),
        run_slowness: machine.by_run(&digest.runs).iter().map(|point| (point.run, point.value)).collect(),
        functions,
    })
}

//! Finds the tests of a lane whose outcome depends on what ran before them.

use std::cell::OnceCell;

use testledger_model::{History, Outcome, PolluterScreen, TestId, TestResult};

use super::{LaneDigest, Track};
use crate::evidence::same_commit;
use crate::statistics::overlap_chance;

/// Only a lane's latest attempts are searched, which bounds the table of places.
const MAX_ATTEMPTS: usize = 200;
/// How often both its outcome and its place must have changed.
const MIN_CHANGES: usize = 3;
/// Passes after the suspect: one is forgiven, and one more in this many.
const PASSES_PER_EXCEPTION: usize = 16;
/// The chance that any test of the lane fits so well by luck.
const MAX_CHANCE: f64 = 0.001;
const MAX_SUSPECTS: usize = 5;
/// After this many passes behind its suspect, it is cured.
const CURING_PASSES: usize = 3;
/// A report is a run "alone" when it holds one test, or at most this share of the one that failed.
const MAX_ALONE_SHARE: f64 = 0.1;
/// The full runs in a row that it must fail, and how many of them a pass alone must follow.
const MIN_FULL_FAILURES: usize = 3;
const MIN_ALONE_PASSES: usize = 2;

#[derive(Debug, Clone)]
pub(crate) struct Victim {
    pub test: TestId,
    /// Likeliest first.
    pub suspects: Vec<TestId>,
    pub proof: Proof,
    /// Its failures were a matter of order, and have stopped.
    pub cured: bool,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Proof {
    /// Its results after the first suspect, and otherwise.
    Shuffled {
        after: Tally,
        otherwise: Tally,
    },
    Alone {
        full_failures: usize,
        alone_passes: usize,
    },
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub failures: usize,
    pub results: usize,
}

/// Each test's report and position in each of the latest attempts.
struct Places {
    first_attempt: usize,
    by_attempt: Vec<Vec<(u16, u32)>>,
}

impl Places {
    fn of(history: &History, first_attempt: usize) -> Self {
        let mut by_attempt = vec![vec![(0, u32::MAX); history.series.len()]; history.attempts.len() - first_attempt];
        for (index, series) in history.series.iter().enumerate() {
            for result in series.results.iter().rev().take_while(|result| result.attempt as usize >= first_attempt) {
                if result.outcome.is_executed() {
                    by_attempt[result.attempt as usize - first_attempt][index] = (result.report, result.position);
                }
            }
        }
        Self { first_attempt, by_attempt }
    }

    fn ran_before(&self, series: usize, result: &TestResult) -> bool {
        let (report, position) = self.by_attempt[result.attempt as usize - self.first_attempt][series];
        report == result.report && position < result.position
    }
}

pub(super) fn victims(digest: &LaneDigest, history: &History) -> Vec<Victim> {
    let places = OnceCell::new();
    let places = || places.get_or_init(|| Places::of(history, first_attempt(history)));
    let judge = |track: &Track| {
        let results = since_first_failure(history, track);
        fails_only_in_full_runs(digest, history, track, &results).or_else(|| {
            let ordered = shuffled(history, results)?;
            fails_after_another(digest, history, places(), track.test, &ordered)
        })
    };
    digest.tracks.iter().filter(|track| track.has_failed).filter_map(judge).collect()
}

/// For each test whose polluter [`fails_after_another`] would seek, what any test that fits must have done.
pub(super) fn polluter_screens(digest: &LaneDigest, history: &History) -> Vec<PolluterScreen> {
    let screen = |track: &Track| {
        let results = shuffled(history, since_first_failure(history, track))?;
        let span = &results[..=results.iter().rposition(|result| result.outcome.is_failure())?];
        let [failures, passes]: [Vec<_>; 2] = [true, false].map(|failed| {
            let results = span.iter().filter(|result| result.outcome.is_failure() == failed);
            results.map(|result| (history.report_of(result).id, result.position)).collect()
        });
        // The best that a test can do is to run before so many failures and before no pass.
        let may_fit = |&hits: &usize| is_no_luck(digest, overlap_chance(results.len(), failures.len(), hits, hits));
        let min_failures = (failures.len().div_ceil(2)..=failures.len()).find(may_fit)?;
        Some(PolluterScreen { min_failures, max_passes: 1 + passes.len() / PASSES_PER_EXCEPTION, failures, passes })
    };
    digest.tracks.iter().filter(|track| track.has_failed).filter_map(screen).collect()
}

fn is_no_luck(digest: &LaneDigest, chance: f64) -> bool {
    chance * digest.tests.len() as f64 <= MAX_CHANCE
}

fn first_attempt(history: &History) -> usize {
    history.complete_from.max(history.attempts.len().saturating_sub(MAX_ATTEMPTS))
}

fn since_first_failure<'a>(history: &History, track: &'a Track) -> Vec<&'a TestResult> {
    let recent = track.evidence().filter(|result| result.attempt as usize >= first_attempt(history));
    recent.skip_while(|result| !result.outcome.is_failure()).collect()
}

/// Those whose place is known, if outcome and place have both varied among them.
fn shuffled<'a>(history: &History, mut results: Vec<&'a TestResult>) -> Option<Vec<&'a TestResult>> {
    results.retain(|result| history.report_of(result).summary.in_execution_order);
    has_varied(&results).then_some(results)
}

fn has_varied(results: &[&TestResult]) -> bool {
    let changes = |differ: fn(&TestResult, &TestResult) -> bool| {
        results.windows(2).filter(|pair| differ(pair[0], pair[1])).count() >= MIN_CHANGES
    };
    changes(|one, next| one.outcome.is_failure() != next.outcome.is_failure())
        && changes(|one, next| (one.report, one.position) != (next.report, next.position))
}

fn fails_after_another(
    digest: &LaneDigest,
    history: &History,
    places: &Places,
    test: TestId,
    results: &[&TestResult],
) -> Option<Victim> {
    let last_failure = results.iter().rposition(|result| result.outcome.is_failure())?;
    let later = &results[last_failure + 1..];
    // Passes since the last failure count for a suspect until one of them follows it, which may be the cure.
    let span = &results[..=last_failure];
    let mut candidates: Vec<(usize, usize)> = (0..history.series.len()).map(|series| (series, 0)).collect();
    for (seen, pass) in span.iter().filter(|result| !result.outcome.is_failure()).enumerate() {
        candidates.retain_mut(|(series, exceptions)| {
            *exceptions += usize::from(places.ran_before(*series, pass));
            *exceptions <= 1 + seen / PASSES_PER_EXCEPTION
        });
    }

    let fit = |(series, _)| {
        let (mut after, mut otherwise) = (Tally::default(), Tally::default());
        for result in span.iter().chain(later.iter().take_while(|pass| !places.ran_before(series, pass))) {
            let tally = if places.ran_before(series, result) { &mut after } else { &mut otherwise };
            tally.results += 1;
            tally.failures += usize::from(result.outcome.is_failure());
        }
        let (total, failures) = (after.results + otherwise.results, after.failures + otherwise.failures);
        let chance = (after.failures >= otherwise.failures)
            .then(|| overlap_chance(total, failures, after.results, after.failures))?;
        is_no_luck(digest, chance).then_some((chance, series, after, otherwise))
    };
    let mut fits: Vec<_> = candidates.into_iter().filter_map(fit).collect();
    fits.sort_by(|one, other| one.0.total_cmp(&other.0));
    let &(_, likeliest, after, otherwise) = fits.first()?;
    Some(Victim {
        test,
        suspects: fits.iter().take(MAX_SUSPECTS).map(|fit| history.series[fit.1].test).collect(),
        proof: Proof::Shuffled { after, otherwise },
        cured: later.iter().filter(|pass| places.ran_before(likeliest, pass)).count() >= CURING_PASSES,
    })
}

fn fails_only_in_full_runs(
    digest: &LaneDigest,
    history: &History,
    track: &Track,
    results: &[&TestResult],
) -> Option<Victim> {
    let size = |result: &TestResult| history.report_of(result).summary.counts.total() as f64;
    let (mut full_failures, mut alone_passes) = (Vec::new(), 0);
    for result in results {
        let failed_in_full: Option<&&TestResult> = full_failures.last();
        let is_alone = failed_in_full.is_some_and(|full| {
            same_commit(digest.run_of(full), digest.run_of(result))
                && size(result) < size(full)
                && size(result) <= (size(full) * MAX_ALONE_SHARE).max(1.0)
        });
        match (is_alone, result.outcome == Outcome::Passed) {
            (false, false) => full_failures.push(*result),
            (true, true) => alone_passes += 1,
            _ => (full_failures, alone_passes) = (Vec::new(), 0),
        }
    }
    if full_failures.len() < MIN_FULL_FAILURES || alone_passes < MIN_ALONE_PASSES {
        return None;
    }
    Some(Victim {
        test: track.test,
        suspects: predecessors(digest, history, full_failures[0]),
        proof: Proof::Alone { full_failures: full_failures.len(), alone_passes },
        cured: false,
    })
}

/// The tests that ran before a first failure: those that arrived with it, and then the nearest.
fn predecessors(digest: &LaneDigest, history: &History, failure: &TestResult) -> Vec<TestId> {
    if !history.report_of(failure).summary.in_execution_order {
        return Vec::new();
    }
    let ranked = history.series.iter().filter_map(|series| {
        let result = series.results.get(series.results.partition_point(|result| result.attempt < failure.attempt))?;
        let ran_before = (result.attempt, result.report) == (failure.attempt, failure.report)
            && result.position < failure.position
            && result.outcome.is_executed();
        let is_older = digest.test(series.test)?.first_seen < failure.attempt;
        ran_before.then(|| (is_older, failure.position - result.position, series.test))
    });
    let mut ranked: Vec<_> = ranked.collect();
    ranked.sort_unstable();
    ranked.into_iter().take(MAX_SUSPECTS).map(|(.., test)| test).collect()
}

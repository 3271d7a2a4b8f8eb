//! Each test's time in a lane's latest runs, kept beside its digest so that a trend needs no second scan.

use testledger_analysis::LaneDigest;
use testledger_model::{History, Steady, TestId, TestResult};
use testledger_store::Project;

use crate::Result;

const RECENT_RUNS: usize = 20;

/// Whole microseconds by run, so that no sum depends on its order. Oldest first, and None where nothing was timed.
type Trend = [Option<f64>; RECENT_RUNS];

/// A sparse table, since a suite whose names churn has far more tests than any run has results.
#[derive(Default)]
pub(crate) struct RecentSeconds {
    /// Sorted, each with where its part of `runs` and `seconds` ends.
    tests: Vec<(TestId, u32)>,
    runs: Vec<u8>,
    seconds: Vec<f32>,
    /// Sorted: the tests whose times stayed with the query engine.
    unread: Vec<TestId>,
}

/// The attempts of the latest runs, outages aside, each with its run's place in a [`Trend`].
fn recent_attempts(digest: &LaneDigest) -> impl Iterator<Item = (usize, u8)> {
    let runs = digest.window_runs();
    let runs = runs[runs.len().saturating_sub(RECENT_RUNS)..].iter().zip(0..);
    let attempts = runs.flat_map(|(run, place)| run.attempts.clone().map(move |attempt| (attempt, place)));
    attempts.filter(|(attempt, _)| digest.attempts[*attempt].outage.is_none())
}

impl RecentSeconds {
    pub(crate) fn of(history: &History, digest: &LaneDigest, steady: &Steady) -> Self {
        let mut run_of_attempt = vec![None; history.attempts.len()];
        recent_attempts(digest).for_each(|(attempt, run)| run_of_attempt[attempt] = Some(run));
        let timed = |result: &TestResult| {
            let is_timed = result.outcome.is_executed() && result.seconds().is_some();
            run_of_attempt[result.attempt as usize].filter(|_| is_timed).map(|run| (run, result.raw_seconds))
        };
        let unread = steady.tests.iter().map(|one| one.test).filter(|test| history.series_of(*test).is_none());
        let mut recent = Self { unread: unread.collect(), ..Self::default() };
        for series in &history.series {
            let mut last_run = None;
            for (run, seconds) in series.results.iter().filter_map(timed) {
                // A run's latest result is the one kept.
                if last_run.replace(run) == Some(run) {
                    recent.seconds.pop();
                } else {
                    recent.runs.push(run);
                }
                recent.seconds.push(seconds);
            }
            recent.tests.extend(last_run.map(|_| (series.test, recent.runs.len() as u32)));
        }
        recent.runs.shrink_to_fit();
        recent.seconds.shrink_to_fit();
        recent
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.tests[..])
            + size_of_val(&self.runs[..])
            + size_of_val(&self.seconds[..])
            + size_of_val(&self.unread[..])
    }

    /// For each group of tests, its total in each run that timed it, oldest first.
    pub(super) fn trends(&self, project: &Project, digest: &LaneDigest, groups: &[&[TestId]]) -> Result<Vec<Vec<f32>>> {
        let mut trends = vec![Trend::default(); groups.len()];
        for (trend, tests) in trends.iter_mut().zip(groups) {
            tests.iter().for_each(|&test| self.add_to(trend, test));
        }
        if !self.unread.is_empty() {
            let is_unread = |test: &TestId| self.unread.binary_search(test).is_ok();
            let unread: Vec<Vec<_>> =
                groups.iter().map(|tests| tests.iter().copied().filter(is_unread).collect()).collect();
            let (attempts, mut runs): (Vec<_>, Vec<_>) =
                recent_attempts(digest).map(|(attempt, run)| (digest.attempts[attempt].attempt.clone(), run)).unzip();
            runs.dedup();
            for (group, run, microseconds) in project.steady_microseconds(&attempts, &unread)? {
                *trends[group][usize::from(runs[run])].get_or_insert(0.0) += microseconds;
            }
        }
        let in_seconds = |trend: Trend| trend.into_iter().flatten().map(|sum| (sum / 1e6) as f32).collect();
        Ok(trends.into_iter().map(in_seconds).collect())
    }

    fn add_to(&self, trend: &mut Trend, test: TestId) {
        let Ok(index) = self.tests.binary_search_by_key(&test, |(test, _)| *test) else { return };
        let start = index.checked_sub(1).map_or(0, |before| self.tests[before].1);
        for at in start as usize..self.tests[index].1 as usize {
            *trend[usize::from(self.runs[at])].get_or_insert(0.0) += (f64::from(self.seconds[at]) * 1e6).round();
        }
    }
}

//! Each test's time in a lane's latest runs, kept beside its digest so that a trend needs no second scan.

use testledger_analysis::LaneDigest;
use testledger_model::{History, TestId, TestResult};

const RECENT_RUNS: usize = 20;

/// Seconds by run, oldest first. None where nothing was timed.
pub(super) type Trend = [Option<f32>; RECENT_RUNS];

/// A sparse table, since a suite whose names churn has far more tests than any run has results.
#[derive(Default)]
pub(crate) struct RecentSeconds {
    /// Sorted, each with where its part of `runs` and `seconds` ends.
    tests: Vec<(TestId, u32)>,
    runs: Vec<u8>,
    seconds: Vec<f32>,
}

impl RecentSeconds {
    pub(crate) fn of(history: &History, digest: &LaneDigest) -> Self {
        let runs = digest.window_runs();
        let runs = &runs[runs.len().saturating_sub(RECENT_RUNS)..];
        let mut run_of_attempt = vec![None; history.attempts.len()];
        for (index, run) in (0..).zip(runs) {
            let usable = run.attempts.clone().filter(|&attempt| digest.attempts[attempt].outage.is_none());
            usable.for_each(|attempt| run_of_attempt[attempt] = Some(index));
        }
        let timed = |result: &TestResult| {
            let is_timed = result.outcome.is_executed() && result.seconds().is_some();
            run_of_attempt[result.attempt as usize].filter(|_| is_timed).map(|run| (run, result.raw_seconds))
        };
        let mut recent = Self::default();
        for series in &history.series {
            let mut later_run = None;
            // Backwards, so that a run's latest result is the one kept.
            for (run, seconds) in series.results.iter().rev().filter_map(timed) {
                if later_run.replace(run) != Some(run) {
                    recent.runs.push(run);
                    recent.seconds.push(seconds);
                }
            }
            recent.tests.extend(later_run.map(|_| (series.test, recent.runs.len() as u32)));
        }
        recent.runs.shrink_to_fit();
        recent.seconds.shrink_to_fit();
        recent
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.tests[..]) + size_of_val(&self.runs[..]) + size_of_val(&self.seconds[..])
    }

    pub(super) fn add_to(&self, trend: &mut Trend, test: TestId) {
        let Ok(index) = self.tests.binary_search_by_key(&test, |(test, _)| *test) else { return };
        let start = index.checked_sub(1).map_or(0, |before| self.tests[before].1);
        for at in start as usize..self.tests[index].1 as usize {
            *trend[usize::from(self.runs[at])].get_or_insert(0.0) += self.seconds[at];
        }
    }
}

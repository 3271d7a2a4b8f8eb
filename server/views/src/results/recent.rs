//! Each test's time in a lane's latest runs. They are kept beside its figures, so that a page of durations needs no
//! second scan.

use std::io;

use testledger_analysis::{LaneDigest, WindowFigures};
use testledger_model::{SeriesStream, TestId};

use super::timed::{TimedRuns, whole_microseconds};

const RECENT_RUNS: usize = 20;

/// Microseconds by run. Oldest first, and None where nothing was timed.
type Trend = [Option<f64>; RECENT_RUNS];

/// A sparse table, since a suite whose names churn has far more tests than any run has results.
#[derive(Default)]
pub(crate) struct RecentSeconds {
    /// Sorted, each with where its part of `runs` and `seconds` ends.
    tests: Vec<(TestId, u32)>,
    runs: Vec<u8>,
    seconds: Vec<f32>,
}

impl RecentSeconds {
    /// Both come from one pass over the lane's series.
    pub(crate) fn with_figures(digest: &LaneDigest, stream: &impl SeriesStream) -> io::Result<(Self, WindowFigures)> {
        let timed = TimedRuns::of(digest);
        let first_recent = digest.window_runs().len().saturating_sub(RECENT_RUNS);
        let mut recent = Self::default();
        let figures = WindowFigures::of(digest, stream, |series| {
            let start = recent.runs.len();
            for (run, seconds) in timed.seconds(series).take_while(|(run, _)| *run >= first_recent) {
                recent.runs.push((run - first_recent) as u8);
                recent.seconds.push(seconds);
            }
            recent.tests.extend((recent.runs.len() > start).then_some((series.test, recent.runs.len() as u32)));
        })?;
        recent.tests.shrink_to_fit();
        recent.runs.shrink_to_fit();
        recent.seconds.shrink_to_fit();
        Ok((recent, figures))
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.tests[..]) + size_of_val(&self.runs[..]) + size_of_val(&self.seconds[..])
    }

    /// The total of these tests in each run that timed any, oldest first.
    pub(super) fn trend(&self, tests: &[TestId]) -> Vec<f32> {
        let mut trend = Trend::default();
        tests.iter().for_each(|&test| self.add_to(&mut trend, test));
        trend.into_iter().flatten().map(|microseconds| (microseconds / 1e6) as f32).collect()
    }

    fn add_to(&self, trend: &mut Trend, test: TestId) {
        let Ok(index) = self.tests.binary_search_by_key(&test, |(test, _)| *test) else { return };
        let start = index.checked_sub(1).map_or(0, |before| self.tests[before].1);
        for at in start as usize..self.tests[index].1 as usize {
            *trend[usize::from(self.runs[at])].get_or_insert(0.0) += whole_microseconds(self.seconds[at]);
        }
    }
}

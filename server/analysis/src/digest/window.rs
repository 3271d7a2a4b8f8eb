//! What a window shows of a digest: which runs are in it, and each test's counts and times there.

use std::io;
use std::ops::Deref;
use std::sync::Arc;

use testledger_model::{Counts, Series, SeriesStream, TestId, TestResult, Time};

use super::{Digest, RunDigest, TestSummary, Turnover};
use crate::statistics::quantile_of_sorted;

/// A lane's digest, and where a window begins in it. Moving the window leaves the digest as it is.
#[derive(Debug, Clone)]
pub struct LaneDigest {
    digest: Arc<Digest>,
    /// The first of the digest's attempts that is in the window.
    pub window_from: usize,
}

/// The figures that take every result of a window, and so are worked out only for the lists that show them.
#[derive(Default)]
pub struct WindowFigures {
    /// Sorted by id: the tests that have a result in the window.
    pub tests: Vec<TestFigures>,
    pub(crate) turnover: Option<Turnover>,
}

pub struct TestFigures {
    pub test: TestId,
    pub counts: Counts,
    /// Over the executed results with a known time, outages aside.
    pub times: Option<Times>,
}

/// Seconds. Quantiles are interpolated linearly.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Times {
    pub median: f32,
    pub p95: f32,
    pub total: f32,
    pub results: u32,
}

impl Deref for LaneDigest {
    type Target = Digest;

    fn deref(&self) -> &Digest {
        &self.digest
    }
}

impl LaneDigest {
    pub fn new(digest: Arc<Digest>, window_from: usize) -> Self {
        Self { window_from: window_from.max(digest.complete_from()), digest }
    }

    /// The tests that have a result in the window.
    pub fn window_tests(&self) -> impl Iterator<Item = &TestSummary> {
        self.tests.iter().filter(|summary| self.in_window(&summary.latest))
    }

    pub fn window_runs(&self) -> &[RunDigest] {
        &self.runs[self.runs.partition_point(|run| run.attempts.start < self.window_from)..]
    }

    /// Whether it reported in the window, and has not stopped by `latest`, the time of its branch's latest run.
    pub fn is_live(&self, latest: Time) -> bool {
        !self.window_runs().is_empty() && !self.has_stopped(latest)
    }

    pub fn in_window(&self, result: &TestResult) -> bool {
        result.attempt as usize >= self.window_from
    }
}

impl WindowFigures {
    /// `stream` is that of the digest's history. `also` sees each series that reaches the window, to save a second pass.
    pub fn of(lane: &LaneDigest, stream: &dyn SeriesStream, mut also: impl FnMut(&Series)) -> io::Result<Self> {
        let mut figures = Self { tests: Vec::with_capacity(lane.tests.len()), turnover: Turnover::between_ends(lane) };
        let mut seconds = Vec::new();
        stream.read(None, &mut |series| {
            let in_window = &series.results[series.results.partition_point(|result| !lane.in_window(result))..];
            if in_window.is_empty() {
                return;
            }
            also(series);
            let is_in_outage = |result: &TestResult| lane.is_in_outage(series.test, result);
            figures.tests.push(TestFigures {
                test: series.test,
                counts: in_window.iter().map(|result| result.outcome).collect(),
                times: Times::of_results(in_window, is_in_outage, &mut seconds),
            });
            if let Some(turnover) = &mut figures.turnover {
                turnover.add(lane, in_window);
            }
        })?;
        Ok(figures)
    }

    pub fn test(&self, test: TestId) -> Option<&TestFigures> {
        self.tests.binary_search_by_key(&test, |figures| figures.test).ok().map(|index| &self.tests[index])
    }

    pub fn times(&self, test: TestId) -> Option<Times> {
        self.test(test)?.times
    }

    pub fn bytes(&self) -> usize {
        self.tests.capacity() * size_of::<TestFigures>()
    }
}

impl Times {
    /// Of one test's results. `seconds` is room to work in.
    pub fn of_results(
        results: &[TestResult],
        is_in_outage: impl Fn(&TestResult) -> bool,
        seconds: &mut Vec<f32>,
    ) -> Option<Self> {
        let counted = results.iter().filter(|result| result.outcome.is_executed() && !is_in_outage(result));
        seconds.clear();
        seconds.extend(counted.map(|result| result.raw_seconds).filter(|seconds| !seconds.is_nan()));
        Self::of(seconds)
    }

    /// Reorders `seconds`. None if there are none.
    pub fn of(seconds: &mut [f32]) -> Option<Self> {
        let total = seconds.iter().sum();
        // Times are not negative, so their bits sort as they do, and one sort of integers beats two selections.
        seconds.sort_unstable_by_key(|seconds| seconds.abs().to_bits());
        let median = quantile_of_sorted(seconds, 0.5)?;
        Some(Self { median, p95: quantile_of_sorted(seconds, 0.95)?, total, results: seconds.len() as u32 })
    }
}

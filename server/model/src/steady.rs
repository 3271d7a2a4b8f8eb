//! What stands in for most of a lane's results where a query engine, and not the server, reads them.
//!
//! A test is steady if it passes at the first try whenever it runs, with one row an attempt. Runs are numbered from
//! the first one that a history holds in full.

use crate::{ReportId, TestId, TestResult};

/// The steady tests of a lane, whose series a history leaves out.
#[derive(Debug, Clone, Default)]
pub struct Steady {
    /// Sorted by test.
    pub tests: Vec<SteadyTest>,
    pub attempts: Vec<SteadyAttempt>,
}

#[derive(Debug, Clone)]
pub struct SteadyTest {
    pub test: TestId,
    /// An index into the history's attempts.
    pub first_seen: u32,
    pub latest: TestResult,
    /// The runs between its first and its latest that do not have it.
    pub missed_runs: Vec<u32>,
    pub passes_in_window: u64,
    /// Over the window's results with a known time.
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

/// What the steady tests add to one attempt.
#[derive(Debug, Clone, Copy)]
pub struct SteadyAttempt {
    /// An index into the history's attempts.
    pub attempt: u32,
    pub all: Passes,
    /// Those that are their test's latest result in the run.
    pub latest: Passes,
}

#[derive(Debug, Clone, Copy)]
pub struct Passes {
    pub results: u64,
    pub seconds: f64,
}

/// The steady tests whose whole series the statistics need after all.
#[derive(Debug, Clone, Default)]
pub struct Wanted {
    pub tests: Vec<TestId>,
    /// And those that pass this screen.
    pub steps: Option<StepScreen>,
    /// And those that fit one of these.
    pub polluters: Vec<PolluterScreen>,
}

/// Passes a series of log seconds, a point a run, if its running medians of three have two levels.
#[derive(Debug, Clone)]
pub struct StepScreen {
    /// How far apart the means on the two sides of some place must be, and how many medians each side must have.
    pub min_rise: f32,
    pub min_each_side: usize,
    /// Stands in for a time of zero.
    pub shortest_seconds: f32,
    /// A test is screened only if it once took this long.
    pub min_seconds: f32,
    /// Taken from a test's points. Zero for a report that is not here.
    pub report_slowness: Vec<(ReportId, f32)>,
    /// Taken from a function's points. Zero for a run that is not here.
    pub run_slowness: Vec<(u32, f32)>,
    /// Each is screened as its members' total, over the runs that have the usual number of them.
    pub functions: Vec<Vec<TestId>>,
}

/// Passes a test that ran before enough of another's failures, and before few of its passes.
#[derive(Debug, Clone)]
pub struct PolluterScreen {
    /// The other test's report and position in each.
    pub failures: Vec<(ReportId, u32)>,
    pub passes: Vec<(ReportId, u32)>,
    pub min_failures: usize,
    pub max_passes: usize,
}

//! Which of a test's results the list of durations counts for each run of a lane's window.

use testledger_analysis::LaneDigest;
use testledger_model::Series;

pub(super) struct TimedRuns {
    /// For each attempt of the window, outages aside, the place of its run in the window.
    run_of_attempt: Vec<Option<usize>>,
}

impl TimedRuns {
    pub(super) fn of(digest: &LaneDigest) -> Self {
        let mut run_of_attempt = vec![None; digest.attempts.len()];
        for (place, run) in digest.window_runs().iter().enumerate() {
            let sound = run.attempts.clone().filter(|&attempt| digest.attempts[attempt].outage.is_none());
            sound.for_each(|attempt| run_of_attempt[attempt] = Some(place));
        }
        Self { run_of_attempt }
    }

    /// The place of each run that timed the test, with the seconds of its latest timed result. The latest run is first.
    pub(super) fn seconds(&self, series: &Series) -> impl Iterator<Item = (usize, f32)> {
        let timed = series.results.iter().rev().filter(|it| it.outcome.is_executed() && it.seconds().is_some());
        let by_run =
            timed.filter_map(|result| Some((self.run_of_attempt[result.attempt as usize]?, result.raw_seconds)));
        let mut later_run = None;
        by_run.filter(move |&(run, _)| later_run.replace(run) != Some(run))
    }
}

/// Sums are of these, so that none depends on its order.
pub(super) fn whole_microseconds(seconds: f32) -> f64 {
    (f64::from(seconds) * 1e6).round()
}

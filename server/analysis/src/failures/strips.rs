//! A test's latest outcomes in each lane, as the evidence beside a verdict.

use testledger_api::{Mark, Strip};
use testledger_model::{Lane, TestId};

use crate::Evidence;
use crate::evidence::run_ref;

/// Older results and further lanes are on the test's own page. All of them would make a list megabytes long.
const MAX_MARKS: usize = 40;
const MAX_STRIPS: usize = 4;

/// A lane in which the test failed only on other branches shows those runs.
pub fn strips(evidence: &Evidence<'_>, test: TestId, lanes: &[Lane]) -> Vec<Strip> {
    let strip = |lane: &Lane| {
        let mut digests = evidence.lanes.iter().chain(&evidence.other_branches).filter(|digest| digest.lane == *lane);
        let (digest, track) =
            digests.find_map(|digest| Some((digest, digest.track(test).filter(|track| track.has_failed)?)))?;
        let in_window = track.results.partition_point(|result| !digest.in_window(result));
        let shown = in_window.max(track.results.len().saturating_sub(MAX_MARKS))..track.results.len();
        let marks = shown.map(|index| {
            let result = &track.results[index];
            let attempt = &digest.attempts[result.attempt as usize].attempt;
            let (outcome, retries, outage) = (result.outcome, result.retries, track.in_outage[index]);
            Mark { run: run_ref(&attempt.run), attempt: attempt.number, outcome, retries, outage }
        });
        Some(Strip { lane: lane.clone(), marks: marks.collect() })
    };
    lanes.iter().filter_map(strip).take(MAX_STRIPS).collect()
}

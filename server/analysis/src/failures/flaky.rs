//! Decides whether a test is flaky, on what evidence, how often and at what cost.

use testledger_api::{FlakyEvidence, FlakyTest};
use testledger_model::{Outcome, Run, TestId, TestResult};

use super::record::{Cause, LaneRecord, Record};
use crate::evidence::{Sighting, lanes_of, same_commit};
use crate::statistics::{overlap_chance, rate_interval};
use crate::wording::{counted, in_lanes};
use crate::{Evidence, LaneDigest};

/// A pattern is this many separate occasions, or one fewer that hold exactly this many failures.
const MIN_OCCASIONS: usize = 3;
/// It is cured when luck would put all its flakes so early less often than this.
const CURED_CHANCE: f64 = 0.005;

pub(super) fn judge(evidence: &Evidence<'_>, record: &Record<'_>) -> Option<FlakyTest> {
    if record.victims().next().is_some() {
        return None;
    }
    let on_branch = flakes(&record.lanes, &[Cause::Rerun, Cause::Lapse]);
    let elsewhere = flakes(&record.other_branches, &[Cause::Rerun]);
    let all = || on_branch.iter().chain(&elsewhere).copied();
    let (first, last) = (all().min_by_key(|flake| flake.order())?, all().max_by_key(|flake| flake.order())?);
    let (kind, occurrences) =
        strongest_evidence(record, all().filter(|flake| flake.result.outcome == Outcome::Passed).count())?;

    let lanes = lanes_of(all().map(|flake| flake.lane));
    // Other branches are mostly judged once, so they would understate the rate. They count only where nothing else does.
    let (counted_flakes, counted_lanes) = if on_branch.is_empty() {
        (elsewhere.len(), &lanes)
    } else {
        (on_branch.len(), &lanes_of(on_branch.iter().map(|flake| flake.lane)))
    };
    let other_branches = evidence.other_branches.iter().filter(|_| on_branch.is_empty());
    let sources = evidence.lanes.iter().chain(other_branches).filter(|lane| counted_lanes.contains(&lane.lane));
    let (mut results, mut passes_since) = (counted_flakes, 0);
    for lane in sources {
        let (passes, since) = clean_passes(lane, record.test.id, last.run());
        results += passes;
        passes_since += since;
    }
    if overlap_chance(results, counted_flakes, results - passes_since, counted_flakes) < CURED_CHANCE {
        return None;
    }

    let (flakes, results) = (counted_flakes as u64, results as u64);
    let (rate_low, rate_high) = rate_interval(flakes, results);
    let proof = match kind {
        FlakyEvidence::Retry => format!("Failed and then passed on a retry in {}", counted(occurrences, "report")),
        FlakyEvidence::Rerun => format!("Both failed and passed on {}", counted(occurrences, "commit")),
        FlakyEvidence::Pattern => format!("Failed on {occurrences} separate occasions and passed in between"),
    };
    Some(FlakyTest {
        test: record.test.clone(),
        why: format!("{proof}; it flaked in {flakes} of {} {}.", counted(results, "result"), in_lanes(counted_lanes)),
        lanes: lanes.clone(),
        evidence: kind,
        rate: flakes as f64 / results as f64,
        rate_low,
        rate_high,
        flakes,
        results,
        first_seen: first.run().into(),
        last_seen: last.run().into(),
        seconds_lost: all().map(seconds_lost).sum(),
        latest_failure: last.failure_ref(),
        strips: Vec::new(),
    })
}

/// The window's passes on a retry, and its failures of these causes.
fn flakes<'a>(lanes: &[LaneRecord<'a>], causes: &[Cause]) -> Vec<Sighting<'a>> {
    let mut flakes = Vec::new();
    for own in lanes {
        let streaks = own.streaks.iter().filter(|streak| causes.contains(&streak.cause));
        let retried = (0..own.results.len())
            .filter(|&at| own.results[at].outcome == Outcome::Passed && own.results[at].retries > 0);
        let sightings = streaks.flat_map(|streak| streak.range.clone()).chain(retried).map(|at| own.sighting(at));
        flakes.extend(sightings.filter(|flake| own.lane.in_window(flake.result)));
    }
    flakes
}

/// With the number of times that it occurred.
fn strongest_evidence(record: &Record<'_>, retried: usize) -> Option<(FlakyEvidence, usize)> {
    let reruns = occasions(record.lanes.iter().chain(&record.other_branches), Cause::Rerun).0;
    let (lapses, failures) = occasions(record.lanes.iter(), Cause::Lapse);
    // Several failures with no pass after them may be a breakage beginning, which one stray failure must not excuse.
    let may_be_breaking = record.lanes.iter().filter_map(LaneRecord::open_streak).any(|open| open.range.len() > 1);
    let is_pattern =
        lapses >= MIN_OCCASIONS || lapses == MIN_OCCASIONS - 1 && failures == MIN_OCCASIONS && !may_be_breaking;
    [
        (FlakyEvidence::Retry, retried, retried > 0),
        (FlakyEvidence::Rerun, reruns, reruns > 0),
        (FlakyEvidence::Pattern, lapses, is_pattern),
    ]
    .into_iter()
    .find_map(|(kind, occurrences, holds)| holds.then_some((kind, occurrences)))
}

/// The window's streaks of one cause, those that overlap in time taken as one, and the failures in them.
fn occasions<'a>(lanes: impl Iterator<Item = &'a LaneRecord<'a>>, cause: Cause) -> (usize, usize) {
    let mut spans: Vec<(&Run, &Run)> = Vec::new();
    let mut failures = 0;
    for own in lanes {
        for streak in own.streaks.iter().filter(|streak| streak.cause == cause) {
            let (first, last) = (own.sighting(streak.range.start), own.sighting(streak.range.end - 1));
            if own.lane.in_window(last.result) {
                spans.push((first.run(), last.run()));
                failures += streak.range.len();
            }
        }
    }
    spans.sort_by_key(|(first, _)| first.order());
    spans.dedup_by(|later, earlier| {
        let overlaps = later.0.order() <= earlier.1.order() || same_commit(later.0, earlier.1);
        if overlaps && later.1.order() > earlier.1.order() {
            earlier.1 = later.1;
        }
        overlaps
    });
    (spans.len(), failures)
}

/// The window's passes at the first try, and how many of them came after a run.
fn clean_passes(lane: &LaneDigest, test: TestId, run: &Run) -> (usize, usize) {
    let later = lane.attempts.partition_point(|own| own.attempt.run.order() <= run.order()).max(lane.window_from);
    match (lane.track(test), lane.test(test)) {
        (Some(track), _) => {
            let is_clean = |result: &&TestResult| result.outcome == Outcome::Passed && result.retries == 0;
            let passes_from =
                |from| track.results.iter().filter(is_clean).filter(|pass| pass.attempt as usize >= from).count();
            (passes_from(lane.window_from), passes_from(later))
        }
        (None, Some(summary)) => {
            let passes = summary.counts.passed as usize;
            (passes, (summary.latest.attempt as usize + 1).saturating_sub(later).min(passes))
        }
        (None, None) => (0, 0),
    }
}

/// A retry costs the failed tries. A failure costs the job, shared with the job's other failures.
fn seconds_lost(flake: Sighting<'_>) -> f64 {
    let job = &flake.lane.attempts[flake.result.attempt as usize];
    if flake.result.outcome.is_failure() {
        job.seconds / job.counts.failures() as f64
    } else {
        flake.result.seconds().unwrap_or(0.0) * f64::from(flake.result.retries)
    }
}

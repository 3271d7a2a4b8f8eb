//! Counts and times of each attempt, run and test of a lane.

use testledger_model::{Counts, History, Series, TestResult};

use super::{AttemptDigest, LaneDigest, RunDigest, TestSummary, Times, Timing, Track, is_eventful};
use crate::pattern::Patterns;
use crate::statistics::quantile_of_sorted;

pub(super) fn tally(history: &History, window_from: usize) -> LaneDigest {
    let mut digest = empty_digest(history, window_from);
    let mut buffer = Vec::new();
    for series in &history.series {
        add_series(&mut digest, series, history.complete_from, &mut buffer);
    }
    mark_complete_runs(&mut digest);
    let failures = digest.tracks.iter().flat_map(|track| &track.results).filter(|result| result.outcome.is_failure());
    digest.patterns = Patterns::of(&history.texts, failures.map(|failure| failure.text));
    digest
}

pub(super) fn mark_complete_runs(digest: &mut LaneDigest) {
    for run in &mut digest.runs {
        let largest = digest.attempts[run.attempts.clone()].iter().max_by_key(|attempt| attempt.counts.total());
        run.complete = largest.is_some_and(|largest| largest.counts.total() > 0 && !largest.attempt.is_truncated());
    }
}

fn empty_digest(history: &History, window_from: usize) -> LaneDigest {
    let mut runs: Vec<RunDigest> = Vec::new();
    let mut attempts = Vec::with_capacity(history.attempts.len());
    for (index, attempt) in history.attempts.iter().enumerate() {
        match runs.last_mut() {
            Some(run) if run.run.key == attempt.run.key => run.attempts.end += 1,
            _ if index < history.complete_from => {}
            _ => runs.push(RunDigest {
                run: attempt.run.clone(),
                attempts: index..index + 1,
                counts: Counts::default(),
                seconds: 0.0,
                complete: false,
            }),
        }
        let run = runs.len().saturating_sub(1) as u32;
        attempts.push(AttemptDigest {
            attempt: attempt.clone(),
            counts: Counts::default(),
            seconds: 0.0,
            outage: None,
            run,
        });
    }
    LaneDigest {
        lane: history.lane.clone(),
        attempts,
        window_from,
        runs,
        tests: Vec::with_capacity(history.series.len()),
        texts: history.texts.clone(),
        tracks: Vec::new(),
        patterns: Patterns::default(),
        victims: Vec::new(),
        timing: Timing::default(),
    }
}

fn add_series(digest: &mut LaneDigest, series: &Series, complete_from: usize, buffer: &mut Vec<f32>) {
    // Series lie all over memory, and the first pass over one is fastest front to back.
    let is_tracked = series.results.iter().any(is_eventful);
    let earlier = series.results.iter().take_while(|result| (result.attempt as usize) < complete_from).count();
    let results = &series.results[earlier..];
    let (Some(first), Some(latest)) = (results.first(), results.last()) else { return };
    let (mut runs_seen, mut later_run) = (0, u32::MAX);
    for result in results.iter().rev() {
        let seconds = result.seconds().unwrap_or(0.0);
        let attempt = &mut digest.attempts[result.attempt as usize];
        attempt.counts.add(result.outcome);
        attempt.seconds += seconds;
        if attempt.run != later_run {
            later_run = attempt.run;
            runs_seen += 1;
            let run = &mut digest.runs[later_run as usize];
            run.counts.add(result.outcome);
            run.seconds += seconds;
        }
    }
    let in_window = &results[results.partition_point(|result| !digest.in_window(result))..];
    let (counts, times) = if is_tracked {
        let in_outage = vec![false; series.results.len()];
        let has_failed = series.results.iter().any(|result| result.outcome.is_failure() || result.retries > 0);
        digest.tracks.push(Track { test: series.test, results: series.results.clone(), in_outage, has_failed });
        (in_window.iter().map(|result| result.outcome).collect(), None)
    } else {
        (Counts { passed: in_window.len() as u64, ..Counts::default() }, times(in_window.iter(), buffer))
    };
    digest.tests.push(TestSummary {
        test: series.test,
        counts,
        times,
        latest: *latest,
        first_seen: first.attempt,
        last_executed: series.results.iter().rfind(|result| result.outcome.is_executed()).map(|result| result.attempt),
        runs_seen,
    });
}

/// The times of the tests that have a track, which had to wait until outages were known.
pub(super) fn add_times(digest: &mut LaneDigest) {
    let mut buffer = Vec::new();
    for track in &digest.tracks {
        let counted = track.outside_outages().filter(|result| digest.in_window(result) && result.outcome.is_executed());
        let times = times(counted, &mut buffer);
        if let Ok(index) = digest.tests.binary_search_by_key(&track.test, |summary| summary.test) {
            digest.tests[index].times = times;
        }
    }
}

fn times<'a>(results: impl Iterator<Item = &'a TestResult>, seconds: &mut Vec<f32>) -> Option<Times> {
    seconds.clear();
    seconds.extend(results.map(|result| result.raw_seconds).filter(|seconds| !seconds.is_nan()));
    let (total, results) = (seconds.iter().sum(), seconds.len() as u32);
    // Times are not negative, so their bits sort as they do, and one sort of integers beats two selections.
    seconds.sort_unstable_by_key(|seconds| seconds.abs().to_bits());
    Some(Times { median: quantile_of_sorted(seconds, 0.5)?, p95: quantile_of_sorted(seconds, 0.95)?, total, results })
}

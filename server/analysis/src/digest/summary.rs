//! The two passes over every result of a lane: counts first, and times once outages are known.

use testledger_model::{Counts, History, Series};

use super::{AttemptDigest, LaneDigest, RunDigest, TestSummary, Times, Timing, Track, is_eventful};
use crate::pattern::Patterns;
use crate::statistics::quantile_of_sorted;

pub(super) fn tally(history: &History, window_from: usize) -> LaneDigest {
    let mut digest = empty_digest(history, window_from);
    for series in &history.series {
        add_series(&mut digest, series, history.complete_from);
    }
    for run in &mut digest.runs {
        let largest = digest.attempts[run.attempts.clone()].iter().max_by_key(|attempt| attempt.counts.total());
        run.complete = largest.is_some_and(|largest| largest.counts.total() > 0 && !largest.attempt.is_truncated());
    }
    let failures = digest.tracks.iter().flat_map(|track| &track.results).filter(|result| result.outcome.is_failure());
    digest.patterns = Patterns::of(&history.texts, failures.map(|failure| failure.text));
    digest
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

fn add_series(digest: &mut LaneDigest, series: &Series, complete_from: usize) {
    let results = &series.results[series.results.partition_point(|result| (result.attempt as usize) < complete_from)..];
    let (Some(first), Some(latest)) = (results.first(), results.last()) else { return };
    let (mut counts, mut runs_seen, mut later_run) = (Counts::default(), 0, u32::MAX);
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
        if result.attempt as usize >= digest.window_from {
            counts.add(result.outcome);
        }
    }
    digest.tests.push(TestSummary {
        test: series.test,
        counts,
        times: None,
        latest: *latest,
        first_seen: first.attempt,
        last_executed: series.results.iter().rfind(|result| result.outcome.is_executed()).map(|result| result.attempt),
        runs_seen,
    });
    if series.results.iter().any(is_eventful) {
        let in_outage = vec![false; series.results.len()];
        let has_failed = series.results.iter().any(|result| result.outcome.is_failure() || result.retries > 0);
        digest.tracks.push(Track { test: series.test, results: series.results.clone(), in_outage, has_failed });
    }
}

pub(super) fn add_times(digest: &mut LaneDigest, history: &History) {
    let mut seconds = Vec::new();
    let mut tracks = digest.tracks.iter().peekable();
    let mut all_series = history.series.iter();
    for summary in &mut digest.tests {
        let Some(series) = all_series.find(|series| series.test == summary.test) else { break };
        let track = tracks.next_if(|track| track.test == summary.test);
        let counted = series.results.iter().enumerate().filter(|(index, result)| {
            result.attempt as usize >= digest.window_from
                && !result.raw_seconds.is_nan()
                && track.is_none_or(|track| result.outcome.is_executed() && !track.in_outage[*index])
        });
        seconds.clear();
        seconds.extend(counted.map(|(_, result)| result.raw_seconds));
        let (total, results) = (seconds.iter().sum(), seconds.len() as u32);
        // Times are not negative, so their bits sort as they do, and one sort of integers beats two selections.
        seconds.sort_unstable_by_key(|seconds: &f32| seconds.to_bits());
        let quantiles = quantile_of_sorted(&seconds, 0.5).zip(quantile_of_sorted(&seconds, 0.95));
        summary.times = quantiles.map(|(median, p95)| Times { median, p95, total, results });
    }
}

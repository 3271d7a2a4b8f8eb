//! Sums up a lane's part of a run: from its report's own counts where there is one, and by a scan otherwise.

use std::sync::Arc;

use testledger_api::{RunState, RunTotals};
use testledger_model::{Attempt, Counts, History, Job, Lane, ReportKind, Run, SeriesStream, by_run};
use testledger_store::Spool;

use crate::{Result, Scope};

/// Bounds the history that one scan holds.
const RUNS_PER_SCAN: usize = 40;

/// Of each test's latest attempt.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Totals {
    pub(crate) counts: Counts,
    pub(crate) seconds: f64,
    pub(crate) truncated: bool,
    pub(crate) sanitizer_errors: u64,
    /// The tests that several jobs executed in one attempt.
    pub(crate) overlap: usize,
    /// A lane may send nothing but its sanitizer's output.
    pub(crate) has_test_reports: bool,
}

impl Totals {
    pub(super) fn of_run(self, run: &Run, state: RunState) -> RunTotals {
        let Self { counts, seconds, truncated, sanitizer_errors, .. } = self;
        RunTotals { run: run.into(), state, counts, seconds, truncated, sanitizer_errors }
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |mut sum, part| {
            sum.counts += part.counts;
            sum.seconds += part.seconds;
            sum.truncated |= part.truncated;
            sum.sanitizer_errors += part.sanitizer_errors;
            sum.overlap += part.overlap;
            sum.has_test_reports |= part.has_test_reports;
            sum
        })
    }
}

/// Of the jobs that were not run again. Not every sanitizer ends with a count of its own, and some print fewer errors
/// than they count.
fn sanitizer_errors(attempts: &[Attempt]) -> u64 {
    let standing = Job::all_of(attempts).into_iter().filter(|job| job.retried_by.is_none());
    let summaries = standing.flat_map(|job| job.reports).map(|report| &report.summary);
    summaries.map(|summary| summary.sanitizer_errors.max(summary.findings.len() as u64)).sum()
}

impl Scope {
    /// The totals of each run that `attempts` belong to, oldest first.
    pub(crate) fn lane_totals(&self, lane: &Lane, attempts: &[Attempt]) -> Result<Vec<(Arc<Run>, Totals)>> {
        let runs: Vec<&[Attempt]> = by_run(attempts).collect();
        let kept = |run| self.kept_for_lane::<Totals>("totals", lane, run).map(Arc::unwrap_or_clone);
        let mut totals: Vec<_> = runs.iter().map(|&run| without_scan(run).or_else(|| kept(run))).collect();

        let unknown: Vec<usize> = (0..runs.len()).filter(|&index| totals[index].is_none()).collect();
        for batch in unknown.chunks(RUNS_PER_SCAN) {
            let attempts: Vec<Attempt> = batch.iter().flat_map(|&index| runs[index]).cloned().collect();
            let scanned = self.cached_for_lane(
                "scanned totals",
                lane,
                &attempts,
                |all: &Vec<Totals>| size_of_val(&all[..]),
                || self.with_history(lane, &attempts, |history| scan(&history)),
            )?;
            for (&index, &scanned) in batch.iter().zip(scanned.iter()) {
                totals[index] = Some(*self.cached_for_lane("totals", lane, runs[index], size_of_val, || Ok(scanned))?);
            }
        }
        Ok(runs.iter().zip(totals).filter_map(|(run, totals)| Some((run.first()?.run.clone(), totals?))).collect())
    }
}

/// What a run's reports say of themselves, before any result is counted.
fn uncounted(attempts: &[Attempt]) -> Totals {
    let mut kinds = attempts.iter().flat_map(|attempt| &attempt.reports).map(|report| report.summary.kind);
    attempts.last().map_or_else(Totals::default, |last| Totals {
        truncated: last.is_truncated(),
        sanitizer_errors: sanitizer_errors(attempts),
        has_test_reports: kinds.any(|kind| matches!(kind, ReportKind::Junit | ReportKind::ConsoleLog)),
        ..Totals::default()
    })
}

/// None if several reports have results, which may then be of the same tests.
fn without_scan(attempts: &[Attempt]) -> Option<Totals> {
    let summaries = attempts.iter().flat_map(|attempt| &attempt.reports).map(|report| &report.summary);
    let mut with_results = summaries.filter(|summary| summary.counts.total() > 0);
    match (with_results.next(), with_results.next()) {
        (None, _) => Some(uncounted(attempts)),
        (Some(only), None) => Some(Totals { counts: only.counts, seconds: only.seconds, ..uncounted(attempts) }),
        _ => None,
    }
}

/// The totals of each run of a history.
fn scan(history: &History<Spool>) -> Result<Vec<Totals>> {
    let mut totals = Vec::new();
    let mut run_of_attempt = Vec::new();
    for run in by_run(&history.attempts) {
        let overlap = history.overlaps[run_of_attempt.len()..][..run.len()].iter().copied().max().unwrap_or(0);
        run_of_attempt.extend(run.iter().map(|_| totals.len()));
        totals.push(Totals { overlap, ..uncounted(run) });
    }
    history.series.read(None, &mut |series| {
        let runs = series
            .results
            .chunk_by(|one, next| run_of_attempt[one.attempt as usize] == run_of_attempt[next.attempt as usize]);
        for latest in runs.flat_map(|of_run| history.last_of_each_program(of_run)) {
            let run = &mut totals[run_of_attempt[latest.attempt as usize]];
            run.counts.add(latest.outcome);
            run.seconds += latest.seconds().unwrap_or_default();
        }
    })?;
    Ok(totals)
}

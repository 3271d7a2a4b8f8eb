//! The attempts that reported by rank: which ranks failed, which sent nothing, and which lagged.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use testledger_analysis::coverage::missing_ranks;
use testledger_analysis::lanes::ranks::stragglers;
use testledger_api::{Page, RankEntry, RankedAttempt, RankedFailure, RunQuery};
use testledger_model::{Attempt, Lane, ReportKind, TestId, by_run};

use crate::cache::json_bytes;
use crate::window::given;
use crate::{Result, Scope};

/// Of one attempt. Its run's page has the rest.
const MAX_FAILURES: usize = 20;

struct Ranked {
    lane: Lane,
    attempt: Attempt,
    ranks: Vec<RankEntry>,
    missing: Vec<u32>,
}

/// Newest first, over the window or in the one run named.
pub fn ranks(scope: &Scope, query: &RunQuery) -> Result<Page<RankedAttempt>> {
    let run = given(&query.run);
    let scope = &if run.is_some() { scope.as_recorded() } else { scope.clone() };
    scope
        .long_list(("ranks", run), || rows(scope, run))
        .text(|row| format!("{} {}", row.lane, row.attempt.run.key))
        .kinds(&["failed", "missing", "straggler"], |row, kind| match kind {
            "failed" => row.ranks.iter().any(|rank| rank.counts.failures() > 0),
            "missing" => !row.missing.is_empty(),
            _ => row.ranks.iter().any(|rank| rank.straggler),
        })
        .page_with(|rows| rows.iter().map(|row| item(scope, row)).collect())
}

fn rows(scope: &Scope, run: Option<&str>) -> Result<Vec<Ranked>> {
    let run = run.map(|key| scope.run(key)).transpose()?;
    let mut rows = Vec::new();
    for lane in scope.lanes.iter().filter(|lane| run.as_ref().is_none_or(|run| run.has_lane(lane))) {
        let attempts = match &run {
            Some(run) => scope.all_attempts(lane).with_precedents(run.time),
            None => scope.attempts(lane).with_precedents(scope.window.since),
        };
        for (attempts, coverage) in by_run(&attempts).zip(scope.coverages(lane, &attempts)?.iter()) {
            let is_wanted =
                run.as_ref().map_or(scope.window.holds(coverage.run.time), |run| run.key == coverage.run.key);
            for attempt in attempts.iter().filter(|_| is_wanted) {
                let ranks = entries(attempt);
                if !ranks.is_empty() {
                    let missing = missing_ranks(attempt, coverage.expected_ranks);
                    rows.push(Ranked { lane: lane.clone(), attempt: attempt.clone(), ranks, missing });
                }
            }
        }
    }
    rows.sort_by_key(|row| Reverse((row.attempt.run.time, row.attempt.number)));
    Ok(rows)
}

fn entries(attempt: &Attempt) -> Vec<RankEntry> {
    let mut ranks = BTreeMap::new();
    let written = attempt.without_repeats().filter(|report| report.summary.kind != ReportKind::Job);
    for (rank, report) in written.filter_map(|report| Some((report.placement.rank?, report))) {
        let blank = RankEntry { rank, counts: Default::default(), seconds: 0.0, truncated: false, straggler: false };
        let entry = ranks.entry(rank).or_insert(blank);
        entry.counts += report.summary.counts;
        entry.seconds += report.summary.seconds;
        entry.truncated |= report.summary.truncated;
    }
    let lagging = stragglers(&ranks.values().map(|entry| entry.seconds).collect::<Vec<_>>());
    ranks.into_values().zip(lagging).map(|(entry, straggler)| RankEntry { straggler, ..entry }).collect()
}

fn item(scope: &Scope, Ranked { lane, attempt, ranks, missing }: &Ranked) -> Result<RankedAttempt> {
    let load = || failures(scope, lane, attempt);
    let failures = scope.cached_for_lane("rank failures", lane, std::slice::from_ref(attempt), json_bytes, load)?;
    Ok(RankedAttempt {
        lane: lane.clone(),
        run: attempt.run.as_ref().into(),
        attempt: attempt.number,
        ranks: ranks.clone(),
        missing: missing.clone(),
        failures: failures.to_vec(),
    })
}

fn failures(scope: &Scope, lane: &Lane, attempt: &Attempt) -> Result<Vec<RankedFailure>> {
    let failing: Vec<_> =
        attempt.reports.iter().filter(|report| report.summary.counts.failures() > 0).cloned().collect();
    if failing.is_empty() {
        return Ok(Vec::new());
    }
    let results = scope.lane_results(lane, &attempt.run, Some(attempt.number))?;
    let mut failed: Vec<_> =
        results.iter().flat_map(|it| &it.results).filter(|(_, it)| it.outcome.is_failure()).collect();
    failed.sort_by_key(|(_, result)| result.position);
    let tests: Vec<TestId> = failed.iter().take(MAX_FAILURES).map(|(test, _)| *test).collect();

    let mut ranks = BTreeMap::<TestId, BTreeSet<u32>>::new();
    for row in scope.project.rows(&failing, Some(&tests))?.iter().filter(|row| row.outcome.is_failure()) {
        let report = failing.iter().find(|report| report.id == row.report);
        ranks.entry(row.test).or_default().extend(report.and_then(|report| report.placement.rank));
    }
    let failure = |test| {
        Ok(RankedFailure { test: scope.test(test)?, ranks: ranks.remove(&test).into_iter().flatten().collect() })
    };
    tests.into_iter().map(failure).collect()
}

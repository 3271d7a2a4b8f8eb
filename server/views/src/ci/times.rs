//! Each test's recent time in one lane, read from reports that are pinned by the first shard to ask.

use std::collections::BTreeMap;

use foldhash::HashMap;
use testledger_analysis::plan::expected_seconds;
use testledger_api::{Filter, PinRequest, PinnedTimes, TimedTest};
use testledger_model::{Attempt, ProjectSlug, ReportId, TestId, by_run};
use xxhash_rust::xxh3::xxh3_64;

use super::pins::{Pins, Sources};
use crate::{Error, Ledger, Result, Scope};

/// Enough for a median to ignore two odd runs, and few enough to follow a test that has changed.
const RUNS_READ: usize = 5;

pub fn pinned_times(ledger: &Ledger, slug: &ProjectSlug, request: &PinRequest) -> Result<PinnedTimes> {
    let project = ledger.store().create_project(slug)?;
    let key = pin_key(request);
    let pinned = match project.documents().get::<Pins>()?.get(key) {
        Some(pinned) => pinned.clone(),
        None => {
            let latest = latest_sources(&ledger.scope(slug, &Filter::default())?, request)?;
            project.documents().update(|pins: &mut Pins| pins.pin(key, latest))?
        }
    };
    // Taken after pinning, since the shard that won may have seen later uploads than this one.
    let snapshot = project.snapshot();
    let reports: Option<Vec<_>> = pinned.reports.iter().map(|id| snapshot.report(*id).cloned()).collect();
    let reports = reports.ok_or_else(|| {
        let key = &request.key;
        Error::NotFound(format!("a report that the split of {key:?} was made from has been deleted: start a new run"))
    })?;

    let mut runs: HashMap<&str, usize> = HashMap::default();
    let run_of: HashMap<ReportId, usize> = (reports.iter())
        .map(|report| {
            let next = runs.len();
            (report.id, *runs.entry(&report.placement.run).or_insert(next))
        })
        .collect();
    let mut longest: BTreeMap<TestId, [Option<f64>; RUNS_READ]> = BTreeMap::new();
    for row in project.rows(&reports, None)? {
        let test = pinned.renamed.get(&row.test).copied().unwrap_or(row.test);
        if let (Some(seconds), Some(slot)) =
            (row.seconds, longest.entry(test).or_default().get_mut(run_of[&row.report]))
        {
            *slot = Some(slot.unwrap_or_default().max(seconds));
        }
    }
    let names = project.tests()?;
    let tests = longest.into_iter().filter_map(|(id, times)| {
        Some(TimedTest { test: names.copy(id)?, seconds: expected_seconds(times.into_iter().flatten())? })
    });
    Ok(PinnedTimes { runs: runs.len(), tests: tests.collect() })
}

fn pin_key(request: &PinRequest) -> u64 {
    xxh3_64(format!("{}\n{}", request.lane, request.key).as_bytes())
}

/// Of the default branch, or of any while the lane has not reported there.
fn latest_sources(scope: &Scope, request: &PinRequest) -> Result<Sources> {
    let lane = scope.lineage.current(&request.lane);
    let mut attempts = scope.attempts(lane);
    if attempts.is_empty() {
        attempts = scope.all_attempts(lane);
    }
    let is_timed = |attempt: &&Attempt| attempt.reports.iter().any(|report| report.summary.seconds > 0.0);
    let runs = by_run(&attempts).rev().filter(|run| run.iter().any(|attempt| is_timed(&attempt))).take(RUNS_READ);
    let reports: Vec<_> = runs.flatten().filter(is_timed).flat_map(|attempt| &attempt.reports).cloned().collect();
    // Renames are pinned too, since one that is saved between two shards would make them disagree.
    let former: Vec<TestId> = scope.aliases.former_ids().collect();
    let rows = if former.is_empty() { Vec::new() } else { scope.project.rows(&reports, Some(&former))? };
    Ok(Sources {
        reports: reports.iter().map(|report| report.id).collect(),
        renamed: rows.iter().map(|row| (row.test, scope.aliases.current(row.test))).collect(),
    })
}

//! One run's results over its lanes, as a flat list.

use std::cmp::Reverse;
use std::sync::Arc;

use testledger_analysis::failure_pattern;
use testledger_api::{LaneResult, Page, ResultEntry, RunQuery};
use testledger_model::{Counts, Run, TestId, TestResult};

use super::LaneResults;
use crate::cache::Fingerprint;
use crate::list::List;
use crate::{Result, Scope};

const KINDS: [&str; 7] = ["passed", "failed", "errored", "skipped", "xfailed", "failures", "findings"];

/// Points into [`RunResults`], so that a million results are listed in eight megabytes.
#[derive(Clone, Copy)]
pub(super) struct ResultIndex {
    lane: u32,
    index: u32,
}

pub(super) struct RunResults<'a> {
    run: Arc<Run>,
    query: &'a RunQuery,
    lanes: Vec<Arc<LaneResults>>,
}

/// Failures first, then in the order of their lanes and reports.
pub fn results(scope: &Scope, query: &RunQuery) -> Result<Page<ResultEntry>> {
    let results = RunResults::load(scope, query)?;
    let entry =
        |row: &&ResultIndex| Ok(ResultEntry { test: scope.test(results.get(row).0)?, result: results.item(row) });
    results
        .list(scope)
        .sort("outcome", |row| results.get(row).1.outcome as u8)
        .sort("seconds", |row| results.get(row).1.seconds())
        .sort("lane", |row| row.lane)
        .page_with(|rows| rows.iter().map(entry).collect())
}

/// Of the results that the filter admits.
pub fn result_counts(scope: &Scope, query: &RunQuery) -> Result<Counts> {
    let results = RunResults::load(scope, query)?;
    scope.answer(("counts", results.name(), scope.narrowing()), || {
        Ok(results.list(scope).selected()?.into_iter().map(|row| results.get(row).1.outcome).collect())
    })
}

impl<'a> RunResults<'a> {
    pub(super) fn load(scope: &Scope, query: &'a RunQuery) -> Result<Self> {
        let scope = &scope.as_recorded();
        let run = scope.chosen_run(query)?;
        let lanes = scope.in_parallel(&scope.lanes, |lane| scope.lane_results(lane, &run, query.attempt))?;
        Ok(Self { run, query, lanes: lanes.into_iter().flatten().collect() })
    }

    pub(super) fn name(&self) -> impl std::hash::Hash {
        ("results", &self.run.key, self.query.attempt, &self.query.suite)
    }

    pub(super) fn get(&self, row: &ResultIndex) -> &(TestId, TestResult) {
        &self.lanes[row.lane as usize].results[row.index as usize]
    }

    pub(super) fn item(&self, row: &ResultIndex) -> LaneResult {
        let (test, result) = self.get(row);
        self.lanes[row.lane as usize].item(*test, result)
    }

    pub(super) fn list<'s>(&'s self, scope: &'s Scope) -> List<'s, ResultIndex> {
        let message =
            |row: &ResultIndex| self.lanes[row.lane as usize].message(&self.get(row).1).unwrap_or_default().into();
        let list = scope.long_list(self.name(), || self.rows(scope)).test(|row| self.get(row).0).text(message);
        let list = list.fold_by(|row, test| {
            let lane = &self.lanes[row.lane as usize];
            let (id, result) = self.get(row);
            let pattern = lane.message(result).map(|message| failure_pattern(message, test));
            Fingerprint::of((row.lane, result.outcome, pattern, result.retries, lane.findings(*id, result)))
        });
        list.kinds(&KINDS, |row, kind| {
            let (test, result) = self.get(row);
            match kind {
                "failures" => result.outcome.is_failure(),
                "findings" => self.lanes[row.lane as usize].findings(*test, result) > 0,
                outcome => result.outcome.as_str() == outcome,
            }
        })
    }

    fn rows(&self, scope: &Scope) -> Result<Vec<ResultIndex>> {
        let lanes = (0..).zip(&self.lanes);
        let mut rows: Vec<_> = lanes
            .flat_map(|(lane, of_lane)| (0..of_lane.results.len() as u32).map(move |index| ResultIndex { lane, index }))
            .collect();
        if let Some(suite) = &self.query.suite {
            let tests = scope.tests()?;
            rows.retain(|row| tests.copy(self.get(row).0).is_some_and(|test| test.suite == *suite));
        }
        rows.sort_by_cached_key(|row| {
            let result = self.get(row).1;
            (Reverse(result.outcome.is_failure()), row.lane, result.report, result.position)
        });
        Ok(rows)
    }
}

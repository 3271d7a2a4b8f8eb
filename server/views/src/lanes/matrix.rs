//! Every lane's latest result of each test, side by side.

use std::cmp::Reverse;

use testledger_api::{MatrixRow, Page, RunQuery};
use testledger_model::{Counts, Coverage, Outcome, TestId};

use super::sides::{Found, Side};
use crate::cache::Fingerprint;
use crate::window::given;
use crate::{Result, Scope};

struct Outcomes {
    test: TestId,
    /// Of lanes.
    counts: Counts,
    is_in_every_lane: bool,
    /// Of each lane's outcome in turn.
    cells: Fingerprint,
}

impl Outcomes {
    fn fails(&self) -> bool {
        self.counts.failures() > 0
    }

    /// Lanes may divide a suite, so a lane without the test makes a difference only to a failure.
    fn differs(&self) -> bool {
        Outcome::ALL.iter().filter(|&&outcome| self.counts.of(outcome) > 0).count() > 1
            || self.fails() && !self.is_in_every_lane
    }
}

/// Tests that fail somewhere come first, then those whose lanes differ.
pub fn matrix(scope: &Scope, query: &RunQuery) -> Result<Page<MatrixRow>> {
    let run = given(&query.run);
    let scope = &if run.is_some() { scope.as_recorded() } else { scope.clone() };
    if let Some(key) = run {
        scope.run(key)?;
    }
    let lanes = || -> Result<Vec<Side>> {
        let lanes = scope.in_parallel(&scope.lanes, |lane| Side::of_one_lane(scope, lane, run))?;
        Ok(lanes.into_iter().filter(|lane| !lane.0.is_empty()).collect())
    };
    let rows = || {
        let lanes = lanes()?;
        let names = scope.tests()?;
        let row = |test| {
            let cells: Vec<_> = lanes.iter().map(|lane| latest(lane, test).map(|found| found.result.outcome)).collect();
            let counts: Counts = cells.iter().flatten().copied().collect();
            Outcomes { test, counts, is_in_every_lane: !cells.contains(&None), cells: Fingerprint::of(&cells) }
        };
        let every_run = Side(lanes.iter().flat_map(|lane| &lane.0).cloned().collect());
        let mut rows: Vec<_> = every_run.tests().into_iter().map(row).collect();
        names.sort_by_spelling(
            &mut rows,
            |row| row.test,
            |row, test| (Reverse(row.fails()), Reverse(row.differs()), test.map(|it| (it.class, it.name))),
        );
        Ok(rows)
    };
    let mut loaded: Option<Vec<Side>> = None;
    scope
        .long_list(("matrix", run), rows)
        .test(|row| row.test)
        .fold_by(|row, _| row.cells)
        .kinds(&["differing", "failing"], |row, kind| if kind == "failing" { row.fails() } else { row.differs() })
        .page_with(|rows| {
            let lanes: &[Side] = match &mut loaded {
                Some(lanes) => lanes,
                unloaded => unloaded.insert(lanes()?),
            };
            rows.iter().map(|row| item(scope, row.test, lanes)).collect()
        })
}

fn latest(lane: &Side, test: TestId) -> Option<Found<'_>> {
    lane.results(test).last()
}

fn item(scope: &Scope, test: TestId, lanes: &[Side]) -> Result<MatrixRow> {
    let found: Vec<Found> = lanes.iter().filter_map(|lane| latest(lane, test)).collect();
    let listed = found.iter().max_by_key(|found| found.result.outcome);
    let not_reached = lanes.iter().filter(|lane| {
        listed.is_some_and(|it| lane.0.iter().all(|run| run.coverage_of(test, it.member) == Coverage::NotReached))
    });
    Ok(MatrixRow {
        test: scope.test(test)?,
        cells: found.iter().map(|found| found.cell(test)).collect(),
        not_reached: not_reached.map(|lane| lane.0[0].results.lane.clone()).collect(),
    })
}

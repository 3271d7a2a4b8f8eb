//! Every test of the window, one by one or summed by function.

use std::sync::Arc;

use foldhash::HashMap;
use testledger_analysis::LaneDigest;
use testledger_api::{FunctionEntry, Page, TestEntry};
use testledger_model::{Counts, Lane, Outcome, TestId};

use super::tidy_seconds;
use crate::digests::Measured;
use crate::list::{List, reading_order};
use crate::{Result, Scope};

#[derive(Clone, Copy)]
struct Seen {
    test: TestId,
    counts: Counts,
    outcome: Outcome,
    median: Option<f32>,
}

impl Seen {
    fn add(&mut self, other: &Self) {
        if other.outcome > self.outcome {
            self.test = other.test;
            self.outcome = other.outcome;
        }
        self.counts += other.counts;
        self.median = self.median.into_iter().chain(other.median).reduce(f32::max);
    }
}

struct Function {
    /// Its test is the first with the worst outcome.
    sum: Seen,
    tests: Vec<TestId>,
    outcomes: Counts,
}

/// By class and name.
pub fn tests(scope: &Scope) -> Result<Page<TestEntry>> {
    let entry = |&Seen { test, counts, outcome, median }: &Seen, digests: &[Arc<LaneDigest>]| {
        Ok(TestEntry {
            test: scope.test(test)?,
            lanes: lanes_of(digests, &[test]),
            counts,
            outcome,
            median: tidy(median),
        })
    };
    sortable(each_test(scope), |row| row).page_with(|rows| {
        let digests = scope.digests()?;
        rows.iter().map(|row| entry(row, &digests)).collect()
    })
}

/// By class and name. The filter picks tests, and each function sums up those of its own that were picked.
pub fn functions(scope: &Scope) -> Result<Page<FunctionEntry>> {
    let entry = |row: &Function, digests: &[Arc<LaneDigest>]| {
        let Seen { test, counts, outcome, median } = row.sum;
        let worst = scope.test(test)?;
        Ok(FunctionEntry {
            class: worst.class.clone(),
            function: worst.function().into(),
            tests: row.outcomes,
            outcome,
            worst,
            lanes: lanes_of(digests, &row.tests),
            counts,
            median: tidy(median),
        })
    };
    let unnarrowed = scope.unnarrowed();
    let list = unnarrowed.long_list(("functions", scope.narrowing()), || summed(scope));
    sortable(list.test(|row| row.sum.test), |row| &row.sum).sort("tests", |row| row.tests.len()).page_with(|rows| {
        let digests = scope.digests()?;
        rows.iter().map(|row| entry(row, &digests)).collect()
    })
}

fn each_test(scope: &Scope) -> List<'_, Seen> {
    scope
        .long_list("tests", || rows(scope))
        .test(|row| row.test)
        .kinds(&Outcome::AS_SHOWN.map(Outcome::as_str), |row, kind| row.outcome.as_str() == kind)
}

fn sortable<'a, Row: 'a>(list: List<'a, Row>, seen: fn(&Row) -> &Seen) -> List<'a, Row> {
    list.sort("outcome", move |row| seen(row).outcome as u8)
        .sort("failed", move |row| seen(row).counts.failures())
        .sort("skipped", move |row| seen(row).counts.skipped)
        .sort("median", move |row| seen(row).median)
}

fn tidy(median: Option<f32>) -> Option<f64> {
    median.map(|seconds| tidy_seconds(seconds.into()))
}

/// The lanes that listed any of these tests in the window.
fn lanes_of(digests: &[Arc<LaneDigest>], tests: &[TestId]) -> Vec<Lane> {
    let listing = digests
        .iter()
        .filter(|lane| tests.iter().any(|&test| lane.test(test).is_some_and(|it| lane.in_window(&it.latest))));
    listing.map(|digest| digest.lane.clone()).collect()
}

fn summed(scope: &Scope) -> Result<Vec<Function>> {
    let names = scope.tests()?;
    let mut functions: Vec<Function> = Vec::new();
    let mut places = HashMap::default();
    for seen in each_test(scope).selected()? {
        let Some(test) = names.spelling(seen.test) else { continue };
        let place = *places.entry((test.class, test.function())).or_insert(functions.len());
        match functions.get_mut(place) {
            Some(function) => function.sum.add(seen),
            None => functions.push(Function { sum: *seen, tests: Vec::new(), outcomes: Counts::default() }),
        }
        functions[place].tests.push(seen.test);
        functions[place].outcomes.add(seen.outcome);
    }
    Ok(functions)
}

fn rows(scope: &Scope) -> Result<Vec<Seen>> {
    let mut rows = HashMap::<TestId, Seen>::default();
    let latest = scope.runs().next_back().map(|run| run.time);
    let has_stopped = |digest: &LaneDigest| latest.is_some_and(|latest| digest.has_stopped(latest));
    let mut lanes = scope.measured()?;
    lanes.sort_by_cached_key(|lane| has_stopped(&lane.digest));
    for Measured { digest, figures, .. } in &lanes {
        let is_stale = has_stopped(digest);
        for summary in digest.window_tests() {
            let Some(own) = figures.test(summary.test) else { continue };
            let median = own.times.map(|times| times.median);
            let in_lane = Seen { test: summary.test, counts: own.counts, outcome: summary.latest.outcome, median };
            // A stopped lane's last pass must not hide that the others skip the test today.
            let is_outdated = is_stale && !in_lane.outcome.is_failure();
            let add =
                |row: &mut Seen| row.add(&if is_outdated { Seen { outcome: row.outcome, ..in_lane } } else { in_lane });
            rows.entry(summary.test).and_modify(add).or_insert(in_lane);
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    let names = scope.tests()?;
    names.sort_by_spelling(&mut rows, |row| row.test, |_, test| test.map(|it| (it.class, reading_order(it.name))));
    Ok(rows)
}

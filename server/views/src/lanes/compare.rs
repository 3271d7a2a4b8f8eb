//! What differs between two sets of lanes, or between two runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use testledger_analysis::lanes::compare::difference;
use testledger_api::{CompareQuery, Comparison, Difference, DifferenceGroup, DifferenceKind as Kind, Filter, Page};
use testledger_model::TestId;

use super::sides::{Side, cell, pairs};
use crate::list::List;
use crate::{Result, Scope};

/// Stands for the reason where a skip gives none, since no reason at all means that the test is absent.
const UNEXPLAINED: &str = "skipped without a reason";

struct Row {
    test: TestId,
    /// An index into the pairs of sides.
    pair: usize,
    kind: Kind,
    reason: Option<String>,
}

pub fn differences(scope: &Scope, query: &CompareQuery) -> Result<Page<Difference>> {
    list(scope, query).page_with(|rows| {
        let pairs = pairs(scope, query)?;
        let dress = |&&Row { test, pair, kind, ref reason }: &&Row| {
            let [here, there] = pairs[pair].each_ref().map(|side| side.worst(test).map(|worst| cell(test, worst)));
            Ok(Difference { test: scope.test(test)?, kind, reason: reason.clone(), here, there })
        };
        rows.iter().map(dress).collect()
    })
}

/// Counts every kind, so that it can stand above a list of one.
pub fn comparison(scope: &Scope, query: &CompareQuery) -> Result<Comparison> {
    let Filter { search, owner, tag, .. } = &scope.filter;
    let comparison = scope.cached(("comparison", query, search, owner, tag), || {
        let every_kind = scope.with_filter(&Filter { kind: None, sort: None, ..scope.filter.clone() })?;
        let (list, pairs) = (list(&every_kind, query), pairs(scope, query)?);
        let mut groups = BTreeMap::<_, usize>::new();
        for row in list.selected()? {
            let has_reasons = matches!(row.kind, Kind::NotExecutedHere | Kind::NotExecutedThere);
            *groups.entry((row.kind, row.reason.as_ref().filter(|_| has_reasons))).or_default() += 1;
        }
        let mut groups: Vec<_> = groups
            .into_iter()
            .map(|((kind, reason), tests)| DifferenceGroup { kind, reason: reason.cloned(), tests })
            .collect();
        groups.sort_by_key(|group| (group.kind, Reverse(group.tests)));
        Ok(Comparison {
            here: pairs.iter().flat_map(|[here, _]| here.lane_runs()).collect(),
            there: pairs.iter().flat_map(|[_, there]| there.lane_runs()).collect(),
            tests: pairs.iter().map(|pair| tests_of(pair).len()).sum(),
            groups,
        })
    })?;
    Ok(Arc::unwrap_or_clone(comparison))
}

fn list<'a>(scope: &'a Scope, query: &'a CompareQuery) -> List<'a, Row> {
    scope
        .long_list(("differences", query), || rows(scope, query))
        .test(|row| row.test)
        .text(|row| row.reason.clone().unwrap_or_default())
        .kinds(&Kind::ALL.map(Kind::as_str), |row, kind| row.kind.as_str() == kind)
}

fn tests_of([here, there]: &[Side; 2]) -> Vec<TestId> {
    Side([&here.0[..], &there.0[..]].concat()).tests()
}

/// By kind, then by the time lost or the reason, then by name.
fn rows(scope: &Scope, query: &CompareQuery) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (pair, sides) in pairs(scope, query)?.iter().enumerate() {
        for test in tests_of(sides) {
            let [here, there] = sides.each_ref().map(|side| side.worst(test));
            let Some(kind) = difference(here.map(|(_, result)| result), there.map(|(_, result)| result)) else {
                continue;
            };
            let [here_seconds, there_seconds] =
                [here, there].map(|worst| worst.and_then(|(_, result)| result.seconds()));
            let (telling, lost_seconds) = match kind {
                Kind::FailsHere | Kind::NotExecutedHere => (here, None),
                Kind::FailsThere | Kind::NotExecutedThere => (there, None),
                Kind::SlowerHere | Kind::SlowerThere => {
                    (None, here_seconds.zip(there_seconds).map(|(a, b)| (a - b).abs()))
                }
            };
            let reason = telling.and_then(|(lane, result)| {
                lane.message(result).or((!result.outcome.is_executed()).then_some(UNEXPLAINED)).map(Into::into)
            });
            rows.push((lost_seconds.unwrap_or_default(), Row { test, pair, kind, reason }));
        }
    }
    let names = scope.tests()?;
    rows.sort_by_cached_key(|(lost_seconds, row)| {
        let name = names.get(row.test).map(|test| (&test.class, &test.name));
        // The bits of a positive float are in its order.
        (row.kind, Reverse(lost_seconds.to_bits()), row.reason.clone(), name)
    });
    Ok(rows.into_iter().map(|(_, row)| row).collect())
}

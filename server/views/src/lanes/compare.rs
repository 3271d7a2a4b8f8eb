//! What differs between two sets of lanes, or between two runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use testledger_analysis::failure_pattern;
use testledger_analysis::lanes::compare::{SideResults, difference};
use testledger_api::{CompareQuery, Comparison, Difference, DifferenceGroup, DifferenceKind as Kind, Filter, Page};
use testledger_model::{Coverage, TestId};

use super::sides::{Found, Side, pairs};
use crate::cache::Fingerprint;
use crate::list::List;
use crate::wording::coverage::NOT_REACHED;
use crate::{Result, Scope};

/// Stands for the reason where a skip gives none, since no reason at all means that the test is absent.
const UNEXPLAINED: &str = "skipped without a reason";

struct Differing {
    test: TestId,
    /// An index into the pairs of sides.
    pair: usize,
    kind: Kind,
    reason: Option<String>,
    lost_seconds: f64,
    /// Of a failure: how the other side does not execute the test, so that nobody takes it for a pass there.
    unexecuted: Option<(Kind, Option<String>)>,
}

pub fn differences(scope: &Scope, query: &CompareQuery) -> Result<Page<Difference>> {
    let mut loaded: Option<Vec<[Side; 2]>> = None;
    list(scope, query).page_with(|rows| {
        let pairs = match &mut loaded {
            Some(pairs) => pairs,
            unloaded => unloaded.insert(pairs(scope, query)?),
        };
        rows.iter().map(|row| item(scope, row, &pairs[row.pair])).collect()
    })
}

fn item(scope: &Scope, row: &Differing, sides: &[Side; 2]) -> Result<Difference> {
    let Differing { test, kind, .. } = *row;
    let shown = shown(test, kind, sides);
    let [here, there] = [0, 1].map(|side| {
        let failure = sides[side].worst(test).filter(|found| found.result.outcome.is_failure());
        failure.or(shown[side]).map(|found| found.cell(test))
    });
    let [here_coverage, there_coverage] = coverages(test, sides);
    let [here_skipped_in, there_skipped_in] =
        sides.each_ref().map(|side| side.skips(test).map(|skip| skip.member.results.lane.clone()).collect());
    Ok(Difference {
        test: scope.test(test)?,
        kind,
        reason: row.reason.clone(),
        here,
        there,
        here_coverage,
        there_coverage,
        here_skipped_in,
        there_skipped_in,
    })
}

/// The result that stands for each side. Where a skip is the difference, it is one that the other side does not give.
fn shown(test: TestId, kind: Kind, [here, there]: &[Side; 2]) -> [Option<Found<'_>>; 2] {
    fn own_skip<'a>(test: TestId, side: &'a Side, other: &Side) -> Option<Found<'a>> {
        let is_own = |skip: &Found| other.skips(test).all(|other| other.message() != skip.message());
        side.skips(test).find(is_own).or(side.worst(test))
    }
    match kind {
        Kind::NotExecutedHere => [own_skip(test, here, there), there.worst(test)],
        Kind::NotExecutedThere => [here.worst(test), own_skip(test, there, here)],
        _ => [here.worst(test), there.worst(test)],
    }
}

fn coverages(test: TestId, sides: &[Side; 2]) -> [Coverage; 2] {
    let listed = sides.iter().find_map(|side| side.worst(test));
    sides.each_ref().map(|side| listed.map_or(Coverage::LeftOut, |found| side.coverage_of(test, found.member)))
}

/// Counts every kind, so that it can stand above a list of one.
pub fn comparison(scope: &Scope, query: &CompareQuery) -> Result<Comparison> {
    let every_kind = scope.with_filter(&Filter { kind: None, sort: None, ..scope.filter.clone() })?;
    scope.answer(("comparison", query, every_kind.narrowing()), || {
        let list = list(&every_kind, query);
        let pairs = pairs(scope, query)?;
        let rows = list.selected()?;
        let kinds = rows.iter().map(|row| {
            let has_reasons = matches!(row.kind, Kind::NotExecutedHere | Kind::NotExecutedThere);
            (row.kind, row.reason.clone().filter(|_| has_reasons))
        });
        let selection = scope.selection()?;
        Ok(Comparison {
            here: pairs.iter().flat_map(|[here, _]| here.lane_runs()).collect(),
            there: pairs.iter().flat_map(|[_, there]| there.lane_runs()).collect(),
            tests: pairs.iter().flat_map(tests_of).filter(|test| selection.holds(*test)).count(),
            groups: groups(kinds),
            unexecuted_failures: groups(rows.iter().filter_map(|row| row.unexecuted.clone())),
        })
    })
}

fn groups(kinds_and_reasons: impl Iterator<Item = (Kind, Option<String>)>) -> Vec<DifferenceGroup> {
    let mut sizes = BTreeMap::<_, usize>::new();
    kinds_and_reasons.for_each(|key| *sizes.entry(key).or_default() += 1);
    let mut groups: Vec<_> =
        sizes.into_iter().map(|((kind, reason), tests)| DifferenceGroup { kind, reason, tests }).collect();
    groups.sort_by_key(|group| (group.kind, Reverse(group.tests)));
    groups
}

fn list<'a>(scope: &'a Scope, query: &'a CompareQuery) -> List<'a, Differing> {
    scope
        .long_list(("differences", query), || rows(scope, query))
        .test(|row| row.test)
        .fold_by(|row, test| {
            let pattern = row.reason.as_deref().map(|reason| failure_pattern(reason, test));
            Fingerprint::of((row.pair, row.kind, pattern, &row.unexecuted))
        })
        .text(|row| row.reason.clone().unwrap_or_default())
        .kinds(&Kind::NAMES, |row, kind| row.kind.as_str() == kind)
}

fn tests_of([here, there]: &[Side; 2]) -> Vec<TestId> {
    Side([&here.0[..], &there.0[..]].concat()).tests()
}

/// By kind, then by the time lost or the reason, then by name.
fn rows(scope: &Scope, query: &CompareQuery) -> Result<Vec<Differing>> {
    let mut rows = Vec::new();
    for (pair, sides) in pairs(scope, query)?.iter().enumerate() {
        for test in tests_of(sides) {
            let [here, there] = sides.each_ref().map(|side| SideResults {
                worst: side.worst(test).map(|found| found.result),
                skip_reasons: side.skips(test).map(|skip| skip.message().unwrap_or_default()).collect(),
            });
            let Some(kind) = difference(&here, &there) else { continue };
            let seconds = |side: &SideResults| side.worst?.seconds();
            let lost_seconds = match (kind, seconds(&here), seconds(&there)) {
                (Kind::SlowerHere | Kind::SlowerThere, Some(here), Some(there)) => (here - there).abs(),
                _ => 0.0,
            };
            let reason_for = |kind| reason(test, kind, sides).map(String::from);
            let unexecuted = match kind {
                Kind::FailsHere if there.executed().is_none() => Some(Kind::NotExecutedThere),
                Kind::FailsThere if here.executed().is_none() => Some(Kind::NotExecutedHere),
                _ => None,
            };
            let unexecuted = unexecuted.map(|kind| (kind, reason_for(kind)));
            rows.push(Differing { test, pair, kind, reason: reason_for(kind), lost_seconds, unexecuted });
        }
    }
    let names = scope.tests()?;
    rows.sort_by_cached_key(|row| {
        let name = names.spelling(row.test).map(|test| (test.class, test.name));
        // The bits of a positive float are in its order.
        (row.kind, Reverse(row.lost_seconds.to_bits()), row.reason.clone(), name)
    });
    Ok(rows)
}

/// Of the side that the kind speaks of.
fn reason(test: TestId, kind: Kind, sides: &[Side; 2]) -> Option<&str> {
    let side = match kind {
        Kind::FailsHere | Kind::NotExecutedHere => 0,
        Kind::FailsThere | Kind::NotExecutedThere => 1,
        Kind::SlowerHere | Kind::SlowerThere => return None,
    };
    match shown(test, kind, sides)[side] {
        Some(found) => found.message().or((!found.result.outcome.is_executed()).then_some(UNEXPLAINED)),
        None => (coverages(test, sides)[side] == Coverage::NotReached).then_some(NOT_REACHED),
    }
}

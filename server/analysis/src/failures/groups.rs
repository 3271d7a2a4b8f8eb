//! Gathers the window's failures, outages aside, by the pattern of their messages.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use testledger_api::{FailureGroup, GroupedTest};
use testledger_model::{TestId, TestResult};

use crate::evidence::{FEW_EXAMPLES, Sighting, by_name, lanes_of, text_id};
use crate::suite::absent_since;
use crate::wording::{counted, in_lanes, run_name};
use crate::{Evidence, LaneDigest};

/// One test's failures of one pattern, in a row, in one lane.
struct Spell<'a> {
    test: TestId,
    first: Sighting<'a>,
    last: Sighting<'a>,
    /// In the window.
    results: u64,
    is_failing: bool,
}

/// Each group with its tests: those that still fail first, and then the largest.
pub fn failure_groups(evidence: &Evidence<'_>) -> Vec<(FailureGroup, Vec<TestId>)> {
    let group = |(pattern, spells): (&str, Vec<Spell>)| {
        let distinct = |wanted: fn(&&Spell) -> bool| {
            let mut tests: Vec<TestId> = spells.iter().filter(wanted).map(|spell| spell.test).collect();
            tests.sort_unstable();
            tests.dedup();
            tests
        };
        let (tests, failing_tests) = (distinct(|_| true), distinct(|spell| spell.is_failing).len());
        let (lanes, results) = (lanes_of(spells.iter().map(|spell| spell.last.lane)), results_of(&spells));
        let onset = spells.iter().map(|spell| spell.first).min_by_key(|first| first.order())?.run().into();
        let now = if failing_tests == 0 { "none".into() } else { failing_tests.to_string() };
        let why = format!(
            "{} of {} {} since {}; {now} still failing.",
            counted(results, "failure"),
            counted(tests.len(), "test"),
            in_lanes(&lanes),
            run_name(&onset)
        );
        let item = FailureGroup {
            id: text_id(pattern),
            pattern: pattern.into(),
            results,
            tests: tests.len(),
            failing_tests,
            examples: evidence.examples(tests.iter().copied(), FEW_EXAMPLES),
            lanes,
            onset,
            latest_failure: latest_of(&spells)?.failure_ref(),
            why,
        };
        Some((item, tests))
    };
    let mut groups: Vec<_> = spells_by_pattern(evidence).into_iter().filter_map(group).collect();
    groups.sort_by_key(|(group, _)| Reverse((group.failing_tests, group.results)));
    groups
}

/// The tests of one group, those that still fail first.
pub fn grouped_tests(evidence: &Evidence<'_>, pattern: &str) -> Vec<GroupedTest> {
    let mut spells = spells_by_pattern(evidence).remove(pattern).unwrap_or_default();
    spells.sort_by_key(|spell| spell.test);
    let item = |spells: &[Spell]| {
        Some(GroupedTest {
            test: evidence.test(spells[0].test)?,
            lanes: lanes_of(spells.iter().map(|spell| spell.last.lane)),
            results: results_of(spells),
            failing: spells.iter().any(|spell| spell.is_failing),
            latest_failure: latest_of(spells)?.failure_ref(),
        })
    };
    let mut tests: Vec<_> = spells.chunk_by(|one, next| one.test == next.test).filter_map(item).collect();
    tests.sort_by(|one, other| {
        (other.failing, other.results, by_name(&one.test)).cmp(&(one.failing, one.results, by_name(&other.test)))
    });
    tests
}

fn results_of(spells: &[Spell<'_>]) -> u64 {
    spells.iter().map(|spell| spell.results).sum()
}

fn latest_of<'a>(spells: &[Spell<'a>]) -> Option<Sighting<'a>> {
    spells.iter().map(|spell| spell.last).max_by_key(|last| last.order())
}

fn spells_by_pattern<'a>(evidence: &Evidence<'a>) -> BTreeMap<&'a str, Vec<Spell<'a>>> {
    let mut groups: BTreeMap<&str, Vec<Spell>> = BTreeMap::new();
    for &lane in &evidence.lanes {
        let is_live = !evidence.has_stopped(lane);
        for spell in spells(lane, is_live) {
            groups.entry(lane.patterns.get(spell.last.result.text)).or_default().push(spell);
        }
    }
    groups
}

fn spells(lane: &LaneDigest, is_live: bool) -> Vec<Spell<'_>> {
    let mut spells = Vec::new();
    for track in lane.tracks.iter().filter(|track| track.has_failed) {
        let results: Vec<_> = track.outside_outages().collect();
        let pattern = |result: &TestResult| result.outcome.is_failure().then(|| lane.patterns.get(result.text));
        let is_listed = is_live && lane.test(track.test).is_some_and(|summary| absent_since(lane, summary).is_none());
        let mut remaining = results.len();
        for alike in results.chunk_by(|one, next| pattern(one) == pattern(next)) {
            remaining -= alike.len();
            let (first, last) = (alike[0], alike[alike.len() - 1]);
            if last.outcome.is_failure() && lane.in_window(last) {
                spells.push(Spell {
                    test: track.test,
                    first: Sighting { lane, result: first },
                    last: Sighting { lane, result: last },
                    results: alike.iter().filter(|failure| lane.in_window(failure)).count() as u64,
                    is_failing: is_listed && remaining == 0,
                });
            }
        }
    }
    spells
}

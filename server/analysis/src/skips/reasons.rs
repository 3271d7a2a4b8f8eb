//! Ranks the window's skip reasons, and follows each over time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use testledger_api::{SkipReason, SkipState, SkippedTest};
use testledger_model::{Outcome, Run, TestId, TestResult};

use super::categories::{Categories, cited_issues};
use super::present_skips;
use crate::digest::Track;
use crate::evidence::{FEW_EXAMPLES, Sighting, by_name, days_between, lanes_of, text_id};
use crate::suite::absent_since;
use crate::wording::{counted, in_lanes, run_name};
use crate::{Evidence, LaneDigest};

const MAX_TREND_RUNS: usize = 30;
/// The first and the last this many runs of a lane's window are compared.
const COMPARED_RUNS: usize = 3;
/// A smaller change in its number of skips is neither growth nor shrinkage.
const MIN_CHANGE_SHARE: f64 = 0.1;

/// One test's skips with one message, in a row, in one lane's window.
struct Spell<'a> {
    lane: &'a LaneDigest,
    track: &'a Track,
    skips: &'a [TestResult],
    is_present: bool,
}

impl<'a> Spell<'a> {
    fn last(&self) -> Sighting<'a> {
        Sighting { lane: self.lane, result: &self.skips[self.skips.len() - 1] }
    }

    fn location(&self) -> Option<&'a str> {
        self.lane.texts.location(self.skips[0].text)
    }
}

/// By lane and then by test.
fn spells_by_reason<'a>(evidence: &Evidence<'a>) -> BTreeMap<&'a str, Vec<Spell<'a>>> {
    let mut reasons: BTreeMap<&str, Vec<Spell>> = BTreeMap::new();
    for &lane in &evidence.lanes {
        let is_live = !evidence.has_stopped(lane);
        for track in &lane.tracks {
            let in_window = &track.results[track.results.partition_point(|result| !lane.in_window(result))..];
            let mut remaining = in_window.len();
            for skips in in_window.chunk_by(|one, next| (one.outcome, one.text) == (next.outcome, next.text)) {
                remaining -= skips.len();
                if skips[0].outcome == Outcome::Skipped {
                    let is_listed =
                        || lane.test(track.test).is_some_and(|summary| absent_since(lane, summary).is_none());
                    let spell = Spell { lane, track, skips, is_present: is_live && remaining == 0 && is_listed() };
                    reasons.entry(lane.texts.message(skips[0].text)).or_default().push(spell);
                }
            }
        }
    }
    reasons
}

/// Each reason with its tests, the most results first.
pub fn skip_reasons(evidence: &Evidence<'_>, categories: &Categories) -> Vec<(SkipReason, Vec<TestId>)> {
    let first_seen = first_sightings(evidence);
    let trend_runs = trend_runs(evidence);
    let describe = |(reason, spells): (&str, Vec<Spell>)| {
        let tests: BTreeSet<TestId> = spells.iter().map(|spell| spell.track.test).collect();
        let now: BTreeSet<TestId> =
            spells.iter().filter(|spell| spell.is_present).map(|spell| spell.track.test).collect();
        let last = spells.iter().map(Spell::last).max_by_key(|last| last.order())?.run();
        let earliest_in_window =
            spells.iter().map(|spell| &**spell.lane.run_of(&spell.skips[0])).min_by_key(|run| run.order())?;
        let (first, is_new) = first_seen.get(reason).copied().unwrap_or((earliest_in_window, false));
        let by_lane: Vec<_> =
            spells.chunk_by(|one, next| std::ptr::eq(one.lane, next.lane)).map(skips_by_run).collect();
        let mut item = SkipReason {
            id: text_id(reason),
            reason: reason.into(),
            category: categories.of(reason),
            state: state(&by_lane, is_new, now.is_empty()),
            tests: tests.len(),
            tests_now: now.len(),
            results: spells.iter().map(|spell| spell.skips.len() as u64).sum(),
            examples: evidence.examples(tests.iter().copied(), FEW_EXAMPLES),
            lanes: lanes_of(by_lane.iter().map(|(lane, _)| *lane)),
            locations: spells
                .iter()
                .filter_map(Spell::location)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(Into::into)
                .collect(),
            issues: cited_issues(reason),
            first_seen: first.into(),
            last_seen: last.into(),
            age_days: days_between(first.time, last.time),
            trend: trend_runs
                .iter()
                .map(|run| by_lane.iter().map(|(lane, skips)| skips_as_of(lane, skips, run)).sum())
                .collect(),
            why: String::new(),
        };
        item.why = why(&item);
        Some((item, tests.into_iter().collect()))
    };
    let mut reasons: Vec<(SkipReason, _)> = spells_by_reason(evidence).into_iter().filter_map(describe).collect();
    reasons.sort_by_key(|(item, _)| Reverse((item.results, item.tests)));
    reasons
}

/// The run that first gave each reason in all history, and whether that is news: in the window, from a lane with a past.
fn first_sightings<'a>(evidence: &Evidence<'a>) -> foldhash::HashMap<&'a str, (&'a Run, bool)> {
    let mut first = foldhash::HashMap::<&str, (&Run, bool)>::default();
    for lane in &evidence.lanes {
        for (index, own) in lane.attempts.iter().enumerate() {
            let run = &*own.attempt.run;
            let is_news = index >= lane.window_from && run.key != lane.run_at(0).key;
            for reason in own.attempt.reports.iter().flat_map(|report| &report.skip_reasons) {
                let known = first.entry(reason).or_insert((run, is_news));
                if (run.order(), !is_news) < (known.0.order(), !known.1) {
                    *known = (run, is_news);
                }
            }
        }
    }
    first
}

fn trend_runs<'a>(evidence: &Evidence<'a>) -> Vec<&'a Run> {
    let runs = evidence.lanes.iter().flat_map(|lane| lane.window_runs().iter().rev().take(MAX_TREND_RUNS));
    let mut runs: Vec<&Run> = runs.map(|own| &*own.run).collect();
    runs.sort_by_key(|run| run.order());
    runs.dedup_by_key(|run| run.order());
    runs.split_off(runs.len().saturating_sub(MAX_TREND_RUNS))
}

/// The tests that one lane skipped in each run of its window.
fn skips_by_run<'a>(spells: &[Spell<'a>]) -> (&'a LaneDigest, Vec<u64>) {
    let lane = spells[0].lane;
    let mut skips = vec![0; lane.runs.len()];
    let mut previous = None;
    for spell in spells {
        for run in spell.skips.iter().map(|skip| lane.run_index(skip.attempt)) {
            skips[run] += u64::from(previous.replace((spell.track.test, run)) != Some((spell.track.test, run)));
        }
    }
    (lane, skips.split_off(lane.runs.len() - lane.window_runs().len()))
}

fn skips_as_of(lane: &LaneDigest, skips: &[u64], run: &Run) -> u64 {
    skips[lane.window_runs().partition_point(|own| own.run.order() <= run.order()).saturating_sub(1)]
}

fn state(by_lane: &[(&LaneDigest, Vec<u64>)], is_new: bool, is_gone: bool) -> SkipState {
    // The most in a few runs, since a run that died early skips fewer.
    let compared = |skips: &[u64]| COMPARED_RUNS.min(skips.len().div_ceil(2));
    let before: u64 = by_lane.iter().filter_map(|(_, skips)| skips.iter().take(compared(skips)).max()).sum();
    let after: u64 = by_lane.iter().filter_map(|(_, skips)| skips.iter().rev().take(compared(skips)).max()).sum();
    match after.abs_diff(before) as f64 > before as f64 * MIN_CHANGE_SHARE {
        _ if is_gone => SkipState::Gone,
        _ if is_new => SkipState::New,
        true if after > before => SkipState::Growing,
        true => SkipState::Shrinking,
        false => SkipState::Steady,
    }
}

fn why(item: &SkipReason) -> String {
    let (lanes, since) = (in_lanes(&item.lanes), run_name(&item.first_seen));
    let now = counted(item.tests_now, "test");
    match item.state {
        SkipState::Gone => {
            format!("Skipped {} {lanes}, and none after {}.", counted(item.tests, "test"), run_name(&item.last_seen))
        }
        SkipState::New => format!("Skips {now} {lanes}, and is new at {since}."),
        SkipState::Growing => format!("Skips {now} {lanes}, more than when the window began; first given at {since}."),
        SkipState::Shrinking => {
            format!("Skips {now} {lanes}, fewer than when the window began; first given at {since}.")
        }
        SkipState::Steady => format!("Skips {now} {lanes}; first given at {since}."),
    }
}

/// The tests of one reason: those that it still skips first, and of them the longest skipped.
pub fn skipped_tests(evidence: &Evidence<'_>, reason: &str) -> Vec<SkippedTest> {
    let mut spells = spells_by_reason(evidence).remove(reason).unwrap_or_default();
    spells.sort_by_key(|spell| spell.track.test);
    let item = |spells: &[Spell]| {
        let test = spells[0].track.test;
        let latest = spells.iter().max_by_key(|spell| spell.last().order())?;
        let present = spells.iter().filter(|spell| spell.is_present);
        let since = present.filter_map(|spell| Some(&**spell.lane.run_of(present_skips(spell.track).first()?)));
        let executed =
            spells.iter().filter_map(|spell| Some(&**spell.lane.run_at(spell.lane.test(test)?.last_executed?)));
        Some(SkippedTest {
            test: evidence.test(test)?,
            lanes: lanes_of(spells.iter().map(|spell| spell.lane)),
            results: spells.iter().map(|spell| spell.skips.len() as u64).sum(),
            location: latest.location().map(Into::into),
            since: since.min_by_key(|run| run.order()).map(Into::into),
            last_skipped: latest.last().run().into(),
            last_executed: executed.max_by_key(|run| run.order()).map(Into::into),
        })
    };
    let mut tests: Vec<_> = spells.chunk_by(|one, next| one.track.test == next.track.test).filter_map(item).collect();
    let age = |item: &SkippedTest| (item.since.is_none(), item.since.as_ref().map(|since| since.time));
    tests.sort_by(|one, other| (age(one), by_name(&one.test)).cmp(&(age(other), by_name(&other.test))));
    tests
}

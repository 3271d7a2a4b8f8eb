//! Decides whether the failures that a test ends on are a breakage, and which commits could have caused it.

use testledger_api::BrokenTest;
use testledger_model::Run;

use super::order::is_explained_by_order;
use super::record::{Cause, LaneRecord, Record, Streak};
use crate::Evidence;
use crate::evidence::lanes_of;
use crate::statistics::streak_chance;
use crate::wording::{run_name, streak};

pub(super) const MIN_STREAK: usize = 3;
/// The chance below which a streak is implausible, after one earlier streak and after more.
const MAX_CHANCE_AFTER_ONE: f64 = 0.01;
const MAX_CHANCE: f64 = 0.0001;

pub(super) struct Ending {
    pub item: BrokenTest,
    pub is_confirmed: bool,
}

type Open<'a> = (&'a LaneRecord<'a>, &'a Streak);

pub(super) fn judge(evidence: &Evidence<'_>, record: &Record<'_>) -> Option<Ending> {
    let failing = record.lanes.iter().filter(|own| own.is_failing() && !is_explained_by_order(record, own));
    let mut open: Vec<Open> = failing.filter_map(|own| Some((own, own.open_streak()?))).collect();
    let is_long = |(_, streak): &Open| streak.range.len() >= MIN_STREAK && streak.cause != Cause::Rerun;
    let (chance, earlier_streaks) = open
        .iter()
        .filter(|open| is_long(open))
        .map(|open| chance_of(*open))
        .fold((1.0, 0), |(chance, most), (own_chance, earlier)| (chance * own_chance, most.max(earlier)));
    let is_confirmed = chance < if earlier_streaks > 1 { MAX_CHANCE } else { MAX_CHANCE_AFTER_ONE };
    if is_confirmed {
        open.retain(is_long);
    }

    let (last_good, first_bad) = onset(&open)?;
    let latest =
        open.iter().map(|(own, streak)| own.sighting(streak.range.end - 1)).max_by_key(|failure| failure.order())?;
    let mut item = BrokenTest {
        test: record.test.clone(),
        lanes: lanes_of(open.iter().map(|(own, _)| own.lane)),
        commits: last_good.map(|last_good| commits_between(evidence, last_good, first_bad)).unwrap_or_default(),
        last_good: last_good.map(Into::into),
        first_bad: first_bad.into(),
        failures: open.iter().map(|(_, streak)| streak.range.len() as u64).max()?,
        latest_failure: latest.failure_ref(),
        strips: Vec::new(),
        why: String::new(),
    };
    item.why = why(&item, is_confirmed);
    Some(Ending { item, is_confirmed })
}

/// The chance of the streak at the test's earlier rate in that lane, and the number of streaks behind that rate.
fn chance_of((own, open): Open<'_>) -> (f64, usize) {
    let earlier = &own.streaks[..own.streaks.len() - 1];
    // One or two breakages that were fixed say nothing of how often it fails by chance.
    let breakages = earlier.iter().filter(|streak| streak.cause == Cause::Breakage).count();
    let by_chance = || earlier.iter().filter(|streak| streak.cause != Cause::Breakage || breakages > 2);
    let failures = by_chance().map(|streak| streak.range.len()).sum();
    let passes = open.range.start - earlier.iter().map(|streak| streak.range.len()).sum::<usize>();
    (if failures == 0 { 0.0 } else { streak_chance(failures, passes, open.range.len()) }, by_chance().count())
}

/// The earliest first failure after a pass, and the latest pass of any failing lane before it.
fn onset<'a>(open: &[Open<'a>]) -> Option<(Option<&'a Run>, &'a Run)> {
    let ends = open.iter().map(|(own, streak)| {
        (streak.range.start.checked_sub(1).map(|pass| own.sighting(pass).run()), own.sighting(streak.range.start).run())
    });
    let (own_good, first_bad) = ends.clone().min_by_key(|(good, bad)| (good.is_none(), bad.order()))?;
    let passes = ends.filter_map(|(good, _)| good).filter(|good| good.order() < first_bad.order());
    Some((passes.max_by_key(|good| good.order()).or(own_good), first_bad))
}

fn commits_between(evidence: &Evidence<'_>, last_good: &Run, first_bad: &Run) -> Vec<String> {
    let mut commits: Vec<String> = Vec::new();
    for run in evidence.runs_after(last_good).iter().take_while(|run| run.order() <= first_bad.order()) {
        if let Some(commit) =
            run.commit.as_ref().filter(|commit| run.commit != last_good.commit && !commits.contains(commit))
        {
            commits.push(commit.clone());
        }
    }
    commits
}

fn why(item: &BrokenTest, is_confirmed: bool) -> String {
    let streak = streak(item.failures, &item.lanes);
    let since = run_name(&item.first_bad);
    match &item.last_good {
        _ if !is_confirmed && item.failures < MIN_STREAK as u64 => {
            format!("Failed {streak} since {since}; it takes {MIN_STREAK} in a row to call it broken.")
        }
        _ if !is_confirmed => {
            format!("Failed {streak} since {since}, which its earlier flakiness could still explain.")
        }
        None => format!("Failed {streak} since {since}, and has never passed there."),
        Some(good) if good.commit.is_some() && good.commit == item.first_bad.commit => {
            format!("Failed {streak} since {since}, on which it had passed before, so look outside the code.")
        }
        Some(good) => format!("Failed {streak} since {since}, and last passed at {}.", run_name(good)),
    }
}

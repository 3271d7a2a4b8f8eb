//! Lists the tests that are not being exercised, each under the first kind of gap that fits.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use testledger_api::{Gap, GapKind, SkipCategory};
use testledger_model::{Outcome, Run, Test, TestId};

use super::{Categories, present_skips};
use crate::evidence::{Sighting, by_name, days_between, lanes_of};
use crate::suite::{Departures, absent_since};
use crate::wording::{in_lanes, run_name};
use crate::{Evidence, LaneDigest};

/// One lane's part in a gap.
struct Hole<'a> {
    lane: &'a LaneDigest,
    since: &'a Run,
    /// The latest skip. Absent where the test is.
    skip: Option<Sighting<'a>>,
    /// In this lane, however long ago.
    has_executed: bool,
}

/// By kind, and then the newest first.
pub fn gaps(evidence: &Evidence<'_>, categories: &Categories) -> Vec<Gap> {
    let lanes = evidence.live_lanes();
    let mut gaps = vanished(evidence, &lanes);
    let mut known: HashMap<&str, SkipCategory> = HashMap::default();
    for (test, mut holes) in skipped(&lanes) {
        let has_executed = |lane: &&LaneDigest| lane.test(test).is_some_and(|summary| summary.last_executed.is_some());
        let kind = if holes.iter().any(|hole| hole.has_executed) {
            holes.retain(|hole| hole.has_executed);
            GapKind::NewlySkipped
        } else if !evidence.lanes.iter().any(has_executed) {
            GapKind::NeverRuns
        } else if holes.iter().all(|hole| hole.lane.lane.sanitizer().is_some()) {
            GapKind::SanitizerSkipped
        } else {
            GapKind::LaneSkipped
        };
        let reason = holes.iter().filter_map(|hole| hole.skip).max_by_key(|skip| skip.order()).map(Sighting::message);
        let category = reason.map(|reason| *known.entry(reason).or_insert_with(|| categories.of(reason)));
        let found = (evidence.names)(test).and_then(|test| gap(test, kind, &holes, None));
        gaps.extend(found.map(|gap| Gap { reason: reason.map(Into::into), category, ..gap }));
    }
    let rank = |gap: &Gap| (gap.kind, Reverse(gap.since.time));
    gaps.sort_by(|one, other| (rank(one), by_name(&one.test)).cmp(&(rank(other), by_name(&other.test))));
    gaps
}

fn skipped<'a>(lanes: &[&'a LaneDigest]) -> BTreeMap<TestId, Vec<Hole<'a>>> {
    let mut holes: BTreeMap<TestId, Vec<Hole>> = BTreeMap::new();
    for &lane in lanes {
        for summary in lane.window_tests().filter(|summary| summary.latest.outcome == Outcome::Skipped) {
            let first = lane.track(summary.test).and_then(|track| present_skips(track).first());
            if let Some(first) = first.filter(|_| absent_since(lane, summary).is_none()) {
                holes.entry(summary.test).or_default().push(Hole {
                    lane,
                    since: lane.run_of(first),
                    skip: Some(Sighting { lane, result: &summary.latest }),
                    has_executed: summary.last_executed.is_some(),
                });
            }
        }
    }
    holes
}

fn vanished(evidence: &Evidence<'_>, lanes: &[&LaneDigest]) -> Vec<Gap> {
    let departures = Departures::of(evidence);
    let alone = departures.0.iter().filter(|wave| wave.event.is_none()).flat_map(|wave| &wave.tests);
    let leavers: BTreeMap<_, _> =
        alone.filter(|leaver| !leaver.has_new_parameters).map(|leaver| (leaver.test.id, leaver)).collect();
    let gaps = leavers.into_values().filter_map(|leaver| {
        let had_it = lanes.iter().filter_map(|&lane| Some((lane, lane.test(leaver.test.id)?)));
        let holes = had_it.map(|(lane, summary)| {
            Some(Hole { lane, since: &lane.runs[absent_since(lane, summary)?].run, skip: None, has_executed: false })
        });
        gap(leaver.test, GapKind::Vanished, &holes.collect::<Option<Vec<_>>>()?, leaver.successor)
    });
    gaps.collect()
}

fn gap(test: &Test, kind: GapKind, holes: &[Hole<'_>], successor: Option<&Test>) -> Option<Gap> {
    let since = holes.iter().map(|hole| hole.since).min_by_key(|run| run.order())?;
    let latest = holes.iter().filter_map(|hole| hole.lane.runs.last()).map(|own| own.run.time).max()?;
    let executed = holes.iter().filter_map(|hole| Some(&**hole.lane.run_at(hole.lane.test(test.id)?.last_executed?)));
    let last_executed = executed.max_by_key(|run| run.order()).map(Into::into);
    let lanes = lanes_of(holes.iter().map(|hole| hole.lane));

    let place = format!("{} since {}", in_lanes(&lanes), run_name(&since.into()));
    let why = match (kind, successor) {
        (GapKind::Vanished, Some(successor)) => {
            format!("Absent {place}, when a test of its name appeared in {}.", successor.class)
        }
        (GapKind::Vanished, _) => format!("Absent {place}, and no lane has it any more."),
        (GapKind::NeverRuns, _) => format!("Skipped {place}, and executed nowhere."),
        (GapKind::NewlySkipped, _) => format!("Skipped {place}, where it executed before."),
        (GapKind::SanitizerSkipped, _) => format!("Skipped {place}, so that sanitizer never checks it."),
        (GapKind::LaneSkipped, _) => format!("Skipped {place}, and executed in another."),
    };
    Some(Gap {
        test: test.clone(),
        kind,
        lanes,
        reason: None,
        category: None,
        since: since.into(),
        age_days: days_between(since.time, latest),
        last_executed,
        successor: successor.cloned(),
        why,
    })
}

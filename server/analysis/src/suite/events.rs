//! Tells what happened to a whole lane as one event, however many tests and lanes it touched.

use std::collections::{BTreeMap, BTreeSet};

use testledger_api::{Rename, RenamedName, SuiteEvent, SuiteEventKind};
use testledger_model::{Run, TestId};

use super::departures::{Departures, Leaver, Wave};
use crate::evidence::{lanes_of, run_ref};
use crate::speed::lane_steps;
use crate::wording::{counted, in_lanes, run_name};
use crate::{Evidence, LaneDigest};

/// These tests are in no other list, so an event names many of them.
const MAX_EXAMPLES: usize = 200;

/// The window's events, latest first.
pub fn suite_events(evidence: &Evidence<'_>) -> Vec<SuiteEvent> {
    let mut events: Vec<SuiteEvent> = evidence.lanes.iter().filter_map(|lane| stopped(evidence, lane)).collect();
    events.extend(evidence.lanes.iter().flat_map(|lane| speed_events(lane)));

    let departures = Departures::of(evidence);
    let mut crowds: BTreeMap<_, Vec<&Wave>> = BTreeMap::new();
    for wave in &departures.0 {
        let run: &Run = &wave.lane.runs[wave.run].run;
        if let Some(kind) = wave.event {
            crowds.entry((kind, run.commit.as_ref().unwrap_or(&run.key))).or_default().push(wave);
        }
    }
    events.extend(crowds.into_iter().filter_map(|((kind, _), waves)| crowd(evidence, kind, &waves)));
    events.sort_by_key(|event| std::cmp::Reverse(event.run.time));
    events
}

fn stopped(evidence: &Evidence<'_>, lane: &LaneDigest) -> Option<SuiteEvent> {
    let last = lane.window_runs().last().filter(|_| evidence.has_stopped(lane))?;
    let missed = evidence.runs_after(&last.run);
    let (since, missed_runs) = (run_name(&run_ref(&last.run)), counted(missed.len(), "run"));
    Some(SuiteEvent {
        kind: SuiteEventKind::Stopped,
        lanes: vec![lane.lane.clone()],
        run: (*missed.first()?).into(),
        tests: last.counts.total() as usize,
        examples: Vec::new(),
        ratio: None,
        renames: Vec::new(),
        why: format!("Lane {} last reported at {since} and has missed {missed_runs} since.", lane.lane),
    })
}

fn speed_events(lane: &LaneDigest) -> Vec<SuiteEvent> {
    let event = |(index, ratio): (usize, f64)| {
        let (run, lanes) = (run_ref(&lane.runs[index].run), vec![lane.lane.clone()]);
        SuiteEvent {
            kind: if ratio > 1.0 { SuiteEventKind::Slower } else { SuiteEventKind::Faster },
            why: format!(
                "Most tests {} take {ratio:.2} times as long since {}, so look at the machine or the build.",
                in_lanes(&lanes),
                run_name(&run)
            ),
            lanes,
            run,
            tests: lane.runs[index].counts.executed() as usize,
            examples: Vec::new(),
            ratio: Some(ratio),
            renames: Vec::new(),
        }
    };
    lane_steps(lane).into_iter().map(event).collect()
}

fn crowd(evidence: &Evidence<'_>, kind: SuiteEventKind, waves: &[&Wave<'_>]) -> Option<SuiteEvent> {
    let run = run_ref(waves.iter().map(|wave| &wave.lane.runs[wave.run].run).min_by_key(|run| run.order())?);
    let leavers: BTreeMap<TestId, &Leaver> =
        waves.iter().flat_map(|wave| &wave.tests).map(|leaver| (leaver.test.id, leaver)).collect();
    let lanes = lanes_of(waves.iter().map(|wave| wave.lane));
    let what =
        if kind == SuiteEventKind::Renamed { "gave way to tests with new names" } else { "went missing together" };
    Some(SuiteEvent {
        kind,
        why: format!("{} {} {what} at {}.", counted(leavers.len(), "test"), in_lanes(&lanes), run_name(&run)),
        lanes,
        run,
        tests: leavers.len(),
        examples: evidence.examples(leavers.keys().copied(), MAX_EXAMPLES),
        ratio: None,
        renames: proposed_renames(leavers.into_values()),
    })
}

/// One entry for a class whose tests all went to one other, and otherwise one for each test that has a successor.
fn proposed_renames<'a>(leavers: impl Iterator<Item = &'a Leaver<'a>>) -> Vec<Rename> {
    let mut moves: BTreeMap<&str, BTreeSet<(&str, &str)>> = BTreeMap::new();
    for (test, successor) in leavers.filter_map(|leaver| Some((leaver.test, leaver.successor?))) {
        moves.entry(&test.class).or_default().insert((&successor.class, &test.name));
    }
    let mut renames = Vec::new();
    for (from, moved) in moves {
        let is_whole = moved.first().map(|first| first.0) == moved.last().map(|last| last.0);
        for (to, name) in moved.into_iter().take(if is_whole { 1 } else { usize::MAX }) {
            let named = |class: &str| RenamedName { class: class.into(), name: (!is_whole).then(|| name.into()) };
            renames.push(Rename { from: named(from), to: named(to) });
        }
    }
    renames
}

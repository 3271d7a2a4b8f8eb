//! Tells a failing test that passes again from one that was only made to stop failing.

use testledger_api::{Resolution, ResolvedTest};
use testledger_model::{Outcome, Run};

use super::record::{Cause, LaneRecord, Record, Streak};
use crate::evidence::lanes_of;
use crate::suite::{Departures, absent_since};
use crate::wording::{run_name, streak};

/// One failure in one lane, once, is more likely a rare flake than something that anyone fixed.
const MIN_FIXED_FAILURES: usize = 2;

struct End<'a> {
    own: &'a LaneRecord<'a>,
    streak: &'a Streak,
    run: &'a Run,
    /// Absent if the test is.
    outcome: Option<Outcome>,
}

pub(super) fn judge(
    record: &Record<'_>,
    departures: &Departures<'_>,
    is_flaky: bool,
    is_broken: bool,
) -> Option<ResolvedTest> {
    let mut ends: Vec<End> = record.lanes.iter().filter_map(|own| silenced(own, departures)).collect();
    let kind = if ends.is_empty() { Resolution::Fixed } else { Resolution::Silenced };
    if kind == Resolution::Fixed {
        let is_fixable = record.is_current && !is_broken && record.victims().all(|(_, victim)| victim.cured);
        ends.extend(record.lanes.iter().filter(|_| is_fixable).filter_map(|own| fixed(own, is_flaky)));
    }
    // Of several breakages in the window, the latest.
    let latest_start = ends.iter().map(|end| end.own.sighting(end.streak.range.start).order()).max()?;
    ends.retain(|end| end.run.order() >= latest_start);
    if kind == Resolution::Fixed && ends.iter().map(|end| end.streak.range.len()).sum::<usize>() < MIN_FIXED_FAILURES {
        return None;
    }

    let first_bad =
        ends.iter().map(|end| end.own.sighting(end.streak.range.start)).min_by_key(|first| first.order())?;
    let latest = ends.iter().map(|end| end.own.sighting(end.streak.range.end - 1)).max_by_key(|last| last.order())?;
    // The first end that no lane's failure follows.
    let end = ends.iter().min_by_key(|end| (end.run.order() <= latest.order(), end.run.order()))?;
    let (lanes, ended) = (lanes_of(ends.iter().map(|end| end.own.lane)), end.run.into());
    let failures = ends.iter().map(|end| end.streak.range.len() as u64).max()?;
    let then = match end.outcome {
        Some(Outcome::Passed) => "passes again",
        Some(Outcome::Skipped) => "is skipped, not fixed,",
        Some(_) => "is expected to fail, not fixed,",
        None => "is absent, not fixed,",
    };
    Some(ResolvedTest {
        test: record.test.clone(),
        kind,
        why: format!("Failed {}, and {then} since {}.", streak(failures, &lanes), run_name(&ended)),
        lanes,
        first_bad: first_bad.run().into(),
        ended,
        failures,
        latest_failure: latest.failure_ref(),
    })
}

fn fixed<'a>(own: &'a LaneRecord<'a>, is_flaky: bool) -> Option<End<'a>> {
    let is_breakage = |streak: &&Streak| streak.cause == Cause::Breakage || streak.cause == Cause::Lapse && !is_flaky;
    let streak = own.streaks.iter().rfind(is_breakage)?;
    let pass = own.results.get(streak.range.end).filter(|pass| own.lane.in_window(pass))?;
    Some(End { own, streak, run: own.lane.run_of(pass), outcome: Some(Outcome::Passed) })
}

fn silenced<'a>(own: &'a LaneRecord<'a>, departures: &Departures<'_>) -> Option<End<'a>> {
    let streak = own.open_streak().filter(|_| own.is_live)?;
    let quiet = own.track.outside_outages().rev().take_while(|result| !result.outcome.is_failure());
    if let Some(first) = quiet.last() {
        let end = End { own, streak, run: own.lane.run_of(first), outcome: Some(first.outcome) };
        return own.lane.in_window(first).then_some(end);
    }
    let run = &own.lane.runs[absent_since(own.lane, own.lane.test(own.track.test)?)?];
    let is_its_own_news = run.attempts.start >= own.lane.window_from && departures.left_alone(own.lane, own.track.test);
    is_its_own_news.then_some(End { own, streak, run: &run.run, outcome: None })
}

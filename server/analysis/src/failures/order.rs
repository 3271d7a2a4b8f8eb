//! Joins what each lane found of a test's dependence on order into one verdict.

use testledger_api::OrderDependentTest;
use testledger_model::TestId;

use super::record::{LaneRecord, Record};
use crate::Evidence;
use crate::digest::Proof;
use crate::evidence::{Sighting, lanes_of};
use crate::wording::counted;

/// Says so when no report tells the order in which its tests ran.
pub fn order_note(evidence: &Evidence<'_>) -> Option<String> {
    let attempts = evidence.lanes.iter().flat_map(|lane| &lane.attempts[lane.window_from..]);
    let is_known = attempts.flat_map(|own| &own.attempt.reports).any(|report| report.summary.in_execution_order);
    let unknown =
        "These reports do not give the order of execution, so only a test that passes when run alone can show here.";
    super::failures_note(evidence).or_else(|| (!is_known).then(|| unknown.into()))
}

pub(super) fn judge(evidence: &Evidence<'_>, record: &Record<'_>) -> Option<OrderDependentTest> {
    let sample = |proof| match proof {
        Proof::Shuffled { after, otherwise } => after.results + otherwise.results,
        Proof::Alone { .. } => 0,
    };
    let uncured = record.victims().filter(|(_, victim)| record.is_current && !victim.cured);
    let (_, victim) = uncured.max_by_key(|(_, victim)| sample(victim.proof))?;
    let is_affected = |own: &&LaneRecord| {
        own.lane.victim(record.test.id).is_some() || own.is_failing() && is_explained_by_order(record, own)
    };
    let affected: Vec<&LaneRecord> = record.lanes.iter().filter(is_affected).collect();
    let results = affected.iter().flat_map(|own| (0..own.results.len()).map(|index| own.sighting(index)));
    let results: Vec<Sighting> = results.filter(|seen| seen.lane.in_window(seen.result)).collect();
    let failures = || results.iter().filter(|seen| seen.result.outcome.is_failure());

    let suspects: Vec<_> = victim.suspects.iter().filter_map(|&suspect| evidence.test(suspect)).collect();
    let why = match victim.proof {
        Proof::Shuffled { after, otherwise } => format!(
            "Failed {} of {} times when {} ran before it, and {} of {} otherwise: run the two in that order to confirm.",
            after.failures,
            after.results,
            suspects.first()?.name,
            otherwise.failures,
            otherwise.results
        ),
        Proof::Alone { full_failures, alone_passes } => format!(
            "Failed in {full_failures} full runs in a row, and passed {} when run apart on the same commit.",
            counted(alone_passes, "time")
        ),
    };
    Some(OrderDependentTest {
        test: record.test.clone(),
        lanes: lanes_of(affected.iter().map(|own| own.lane)),
        suspects,
        failures: failures().count() as u64,
        results: results.len() as u64,
        latest_failure: failures().max_by_key(|failure| failure.order())?.failure_ref(),
        why,
    })
}

/// Whether its latest failure in this lane is one that its known dependence on order predicts.
pub(super) fn is_explained_by_order(record: &Record<'_>, own: &LaneRecord<'_>) -> bool {
    let Some(failure) = own.results.last() else { return false };
    let ran_before = |suspect: &TestId| {
        own.lane.test(*suspect).map(|summary| summary.latest).is_some_and(|latest| {
            // After an outage the suspect's latest result is of a later attempt, and says nothing against it.
            latest.attempt > failure.attempt
                || (latest.attempt, latest.report) == (failure.attempt, failure.report)
                    && latest.position < failure.position
        })
    };
    record.victims().filter(|(_, victim)| !victim.cured).any(|(found_in, victim)| match victim.proof {
        Proof::Shuffled { .. } => victim.suspects.iter().any(ran_before),
        Proof::Alone { .. } => std::ptr::eq(found_in.lane, own.lane),
    })
}

//! The sentences that open a review.

use std::collections::BTreeSet;

use foldhash::HashSet;
use testledger_analysis::longest_history;
use testledger_api::{Review, SpanKind};
use testledger_model::is_transient_branch;
use testledger_words::{count, counted, listed, tally};

use super::period::Period;
use crate::verdicts::all;
use crate::verdicts::problems::failing_tests;
use crate::{Result, wording};

/// `standing` counts the problems that are worth doing and not new. `is_unmatched` if a filter matches nothing.
pub(super) fn summary(review: &Review, standing: usize, is_unmatched: bool) -> String {
    let span = review.span.kind.as_str();
    let totals = &review.totals;
    if totals.attempts == 0 {
        return format!("No run was recorded in this {span}.");
    }
    let whose = match (&review.filter.owner, &review.filter.tag) {
        (Some(_), _) => ", counting every owner's tests",
        (None, Some(_)) => ", counting the tests of every tag",
        (None, None) => "",
    };
    let attempts = match totals.failed {
        0 => format!("No test failed in {}{whose}.", counted(totals.attempts, "attempt")),
        failed => format!("{} of {} had a failure{whose}.", count(failed), counted(totals.attempts, "attempt")),
    };
    let some = |number: usize, noun| (number > 0).then(|| counted(number, noun));
    let origin = match review.span.previous {
        Some(_) => format!("from earlier {span}s"),
        None => "present from the first run".into(),
    };
    let standing = some(standing, "problem").map(|problems| format!("{problems} {origin}"));
    let parts = [some(review.new_problems(), "new problem"), some(review.improvements(), "improvement"), standing];
    let parts = listed(&parts.into_iter().flatten().collect::<Vec<_>>());
    if is_unmatched && parts.is_empty() {
        return "There is nothing to judge by.".into();
    }
    if let Some(early) = &review.early {
        let parts = if parts.is_empty() { parts } else { format!("{parts}. ") };
        return format!("Each test's latest result: {}. {parts}{attempts}", tally(&early.counts));
    }
    // In a longer span, a problem has the time to come and go.
    let (is_red, nothing_new) = match review.span.kind {
        SpanKind::Week => (totals.failed * 2 > totals.attempts, "No new problem"),
        SpanKind::Month | SpanKind::Quarter => (totals.failed > 0, "No new problem remains"),
    };
    match (review.new_problems(), parts.is_empty(), is_red) {
        _ if is_unmatched => format!("{parts}. {attempts}"),
        (0, true, _) if totals.failed == 0 => format!("A quiet {span}, with nothing to do. {attempts}"),
        (0, true, _) => format!("{nothing_new}. {attempts}"),
        (0, false, true) => format!("{nothing_new}; {parts}. {attempts}"),
        (0, false, false) => format!("A quiet {span}: no new problem, {parts}. {attempts}"),
        _ => format!("{parts}. {attempts}"),
    }
}

pub(super) fn note(period: &Period, review: &Review) -> Result<Option<String>> {
    let scope = &period.scope;
    if let Some(unmatched) = scope.unmatched()? {
        return Ok(Some(unmatched));
    }
    let mut sentences = Vec::new();
    if let Some(branch) = scope.branch.as_ref().filter(|_| scope.is_on_stand_in()) {
        sentences.push(format!("There is no default branch yet, so this is the review of {}.", wording::name(branch)));
    }
    if review.totals.attempts == 0 {
        let last_runs = period.digests.iter().filter_map(|digest| digest.attempts.last());
        let last = last_runs.map(|last| last.attempt.run.time).max();
        sentences.extend(last.map(|time| format!("The last run before it was on {}.", time.format("%-d %B %Y"))));
        let verdicts = all::failures(scope)?;
        let failing = failing_tests(&verdicts).filter(|failing| period.covers(failing.test));
        let failing: HashSet<_> = failing.map(|failing| failing.test.id).collect();
        if !failing.is_empty() {
            sentences.push(format!("Still failing then: {}.", counted(failing.len(), "test")));
        }
    } else if review.early.is_some() {
        let runs = counted(longest_history(&period.digests), "run");
        sentences.push(format!("There is too little history for most verdicts: {runs}."));
    } else if (period.start..period.end).contains(&period.known_until) {
        sentences.push(format!("The {} is not over, so its totals will grow.", period.noun()));
    }
    sentences.extend(lanes_elsewhere(period));
    Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
}

/// A project may run some lanes only on another lasting branch, and a quiet review says nothing of those.
fn lanes_elsewhere(period: &Period) -> Option<String> {
    let scope = &period.scope;
    let mut lanes = BTreeSet::new();
    let mut branches = BTreeSet::new();
    for run in scope.snapshot.runs().iter().filter(|run| (period.start..period.end).contains(&run.time)) {
        let Some(branch) = scope.branch_of(run).filter(|branch| !is_transient_branch(branch)) else { continue };
        for lane in run.reports.iter().filter_map(|report| scope.shown_as(&report.placement.lane)) {
            if period.digests_of(std::slice::from_ref(lane)).next().is_none() {
                lanes.insert(lane.clone());
                branches.insert(wording::name(branch));
            }
        }
    }
    let branches = wording::few(&Vec::from_iter(branches));
    let lanes = Vec::from_iter(lanes);
    (!lanes.is_empty())
        .then(|| format!("This review leaves out {}, which ran only on {branches}.", wording::lanes(&lanes)))
}

//! How a project stands today, for the list of projects and for `testledger status`.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use testledger_analysis::lanes::health::patience;
use testledger_analysis::suite::still_lists;
use testledger_api::{HealthState, Overview, ProjectHealth, ResolvedTest, RunState};
use testledger_model::{Outcome, Resolution, Time};
use testledger_words::{counted, full_name, tally};

use super::Status;
use super::weekly::run_times;
use crate::results::overview;
use crate::verdicts::all;
use crate::verdicts::problems::failing_tests;
use crate::{Result, Scope, loading, wording};

const RUNS_SHOWN: usize = 20;
/// A run that is younger than this still speaks for today. A weekly suite stays within it.
const FRESH: TimeDelta = TimeDelta::days(8);

pub fn health(scope: &Scope) -> Result<ProjectHealth> {
    let overview = overview(scope)?;
    let status = Status::of(scope, &overview.lanes)?;
    let (mut state, mut why) = match overview.trend.last() {
        Some(latest) => judged(scope, &overview, &status, latest.run.time)?,
        None => without_recent_runs(scope)?,
    };
    // A lane that runs seldom may still be unread.
    match scope.loading.map(loading::sentence) {
        Some(progress) if state == HealthState::Failing => why = format!("{why} {progress}"),
        Some(progress) => (state, why) = (HealthState::Incomplete, progress),
        None => {}
    }
    if let Some(branch) = scope.branch.as_ref().filter(|_| scope.is_on_stand_in()) {
        why += &format!(" This is {}, since there is no default branch yet.", wording::name(branch));
    }
    let runs = overview.trend[overview.trend.len().saturating_sub(RUNS_SHOWN)..].to_vec();
    Ok(ProjectHealth { state, why, counts: status.counts, runs })
}

fn judged(scope: &Scope, overview: &Overview, status: &Status, latest: Time) -> Result<(HealthState, String)> {
    let mut results = tally(&status.counts);
    if status.sanitizer_errors > 0 {
        results = format!("{results}, and {}", counted(status.sanitizer_errors, "sanitizer error"));
    }
    let worst = overview.lanes.iter().filter_map(|lane| lane.latest.as_ref()).map(|run| run.state).max();
    Ok(if is_stale(scope, latest) {
        (HealthState::Stale, format!("{} It then had {results}.", no_run_since(latest)))
    } else if worst == Some(RunState::Failed) {
        (HealthState::Failing, format!("{results}."))
    } else if worst != Some(RunState::Passed) || !status.is_complete || status.counts.executed() == 0 {
        let mut problems = overview.lanes.iter().flat_map(|lane| &lane.problems);
        let cause = problems
            .find(|problem| problem.kind.leaves_results_out())
            .map(|problem| format!(" In {}: {}", wording::lanes(std::slice::from_ref(&problem.lane)), problem.why));
        (HealthState::Incomplete, format!("Results are missing; it has {results}.{}", cause.unwrap_or_default()))
    } else if let Some(tests) = unproven_tests(scope)? {
        (HealthState::Incomplete, format!("{results}. Skipped or not run since failing: {tests}."))
    } else {
        (HealthState::Passing, format!("{results}."))
    })
}

/// Names those that have not passed since they failed, although the latest runs hold no failure of theirs.
fn unproven_tests(scope: &Scope) -> Result<Option<String>> {
    let verdicts = all::failures(scope)?;
    let digests = scope.digests()?;
    // One that was deleted, or is expected to fail, is silenced too.
    let is_skipped = |silenced: &&ResolvedTest| {
        let id = silenced.test.id;
        let lanes = digests.iter().filter(|digest| silenced.lanes.contains(&digest.lane) && still_lists(digest, id));
        lanes.filter_map(|digest| digest.test(id)).any(|test| test.latest.outcome == Outcome::Skipped)
    };
    let silenced = verdicts.resolved.iter().filter(|test| test.kind == Resolution::Silenced && test.had_passed);
    let skipped = silenced.filter(is_skipped).map(|silenced| &silenced.test);
    let tests = failing_tests(&verdicts).map(|failing| failing.test).chain(skipped);
    let names: BTreeSet<String> = tests.map(|test| full_name(&test.class, &test.name, &test.variant)).collect();
    Ok(names.first().map(|first| match names.len() - 1 {
        0 => wording::name(first),
        others => format!("{} and {}", wording::name(first), counted(others, "other test")),
    }))
}

fn is_stale(scope: &Scope, latest: Time) -> bool {
    let times: Vec<Time> = run_times(scope).filter(|time| *time <= latest).collect();
    scope.moment() - latest > FRESH.max(patience(&times))
}

/// Other branches' runs may have moved the window past the branch's last.
fn without_recent_runs(scope: &Scope) -> Result<(HealthState, String)> {
    let mut earlier = scope.snapshot.runs().iter().filter(|run| run.time < scope.window.since);
    Ok(match earlier.rfind(|run| scope.is_on_branch(run) && scope.has_lane_in(run)) {
        Some(last) => (HealthState::Stale, no_run_since(last.time)),
        None => (HealthState::Empty, scope.unmatched()?.unwrap_or_else(|| "There is no run to judge by.".into())),
    })
}

fn no_run_since(time: Time) -> String {
    format!("No run since {}.", time.format("%-d %b %Y"))
}

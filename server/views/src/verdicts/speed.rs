//! Pages of slowdowns, speed-ups and each lane's change in time.

use testledger_api::{Page, SpeedStep, StepLevel, TimeChange};

use super::{all, is_spelt, note};
use crate::{Result, Scope};

pub fn slowdowns(scope: &Scope) -> Result<Page<SpeedStep>> {
    steps(scope, true)
}

pub fn speedups(scope: &Scope) -> Result<Page<SpeedStep>> {
    steps(scope, false)
}

fn steps(scope: &Scope, slower: bool) -> Result<Page<SpeedStep>> {
    // Asked for by kind, functions include those whose tests are listed too.
    let items = match scope.filter.kind.as_deref().is_some_and(|kind| is_spelt(StepLevel::Function, kind.trim())) {
        true => {
            all::steps(scope)?.iter().filter(|step| (step.ratio > 1.0) == slower).cloned().collect::<Vec<_>>().into()
        }
        false if slower => all::slowdowns(scope)?,
        false => all::speedups(scope)?,
    };
    scope
        .list(("steps", slower), items)
        .test(|step| step.test.id)
        .text(|step| step.commit.clone().unwrap_or_default())
        .kinds(&["test", "function"], |step, kind| is_spelt(step.level, kind))
        .sort("run", |step| step.run.time)
        .sort("before", |step| step.before)
        .sort("after", |step| step.after)
        .sort("ratio", |step| step.ratio)
        .sort("seconds_per_run", |step| step.seconds_per_run)
        .note(note(scope, "speed", testledger_analysis::speed_note)?)
        .page()
}

pub fn time_changes(scope: &Scope) -> Result<Page<TimeChange>> {
    scope
        .list("time changes", all::time_changes(scope)?)
        .text(|change| change.lane.to_string())
        .sort("lane", |change| change.lane.to_string())
        .sort("before", |change| change.before)
        .sort("after", |change| change.after)
        .page()
}

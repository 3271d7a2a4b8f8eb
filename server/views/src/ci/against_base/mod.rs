//! "Is it mine?": sets a run, or all the runs of a pull request's commit, against the base branch.

mod lane;
mod runs;
mod sections;

use std::collections::BTreeSet;
use std::sync::Arc;

use testledger_api::{AgainstBase, AgainstBaseQuery, ChangeKind, ChangeState, Filter, RunRef};
use testledger_model::{Lane, ProjectSlug, Run};

use self::lane::{LaneChanges, Sides};
use self::runs::Chosen;
use self::sections::Change;
use super::base::Base;
use crate::results::RunParts;
use crate::window::given;
use crate::wording::against_base as wording;
use crate::{Ledger, Result};

pub fn against_base(ledger: &Ledger, slug: &ProjectSlug, query: &AgainstBaseQuery) -> Result<AgainstBase> {
    let latest = ledger.scope(slug, &Filter::default())?;
    let chosen = Chosen::of(&latest, query)?;
    let asked = given(&query.base).or(chosen.runs.iter().rev().find_map(|run| run.base()));
    // What the base did later may be this very change, merged.
    let base = Base::of(&latest, asked, |run| run.time < chosen.began)?;
    let base_today = Base::of(&latest, base.branch.as_deref(), |run| chosen.runs.iter().all(|own| own.key != run.key))?;

    let recorded = latest.as_recorded();
    let parts = recorded.parts_of(&chosen.runs.iter().collect::<Vec<&Arc<Run>>>())?;
    let mut changes: Vec<Change> =
        chosen.missing_workflows.iter().map(|name| missing_workflow(name, &chosen)).collect();
    let told: Vec<Lane> = parts.iter().flat_map(RunParts::missing).map(|problem| problem.lane).collect();
    let lost = chosen.missing_lanes.iter().filter(|lane| !told.contains(lane));
    changes.extend(lost.map(|lane| Change::missing_in(lane, &chosen.runs[0], wording::MISSING_LANE.into())));
    let mut unmatched_lanes = BTreeSet::new();
    let sides = Sides { recorded: &recorded, chosen: &chosen, base: &base, base_today: &base_today };
    for run in &parts {
        changes.extend(missing_from(run));
        for lane in recorded.in_parallel(&run.lanes, |part| LaneChanges::of(&sides, part))? {
            changes.extend(lane.changes);
            unmatched_lanes.extend(lane.unmatched);
        }
    }

    let sections = sections::of(changes, base.branch.as_deref());
    let has = |kind: ChangeKind| sections.iter().any(|section| section.kind == kind);
    let state = if has(ChangeKind::NewFailure) || has(ChangeKind::NewFinding) {
        ChangeState::NewFailures
    } else if has(ChangeKind::Missing) {
        ChangeState::Incomplete
    } else {
        ChangeState::NothingNew
    };
    let lanes: BTreeSet<_> = parts.iter().flat_map(|run| &run.lanes).map(|part| part.lane.clone()).collect();
    if !has(ChangeKind::Missing) {
        unmatched_lanes
            .extend(unreported_lanes(&base, &chosen)?.into_iter().map(|lane| (wording::Unmatched::Unreported, lane)));
    }
    let unknown_base = asked.filter(|asked| base.is_other_than(asked));
    Ok(AgainstBase {
        state,
        headline: wording::headline(state, &sections, base.branch.as_deref(), lanes.len()),
        pull_request: chosen.runs[0].pull_request(),
        commit: chosen.runs.iter().find_map(|run| run.commit.clone()),
        head: chosen.runs.iter().find_map(|run| run.head()).map(Into::into),
        runs: chosen.runs.iter().map(|run| RunRef::from(run.as_ref())).collect(),
        lanes: lanes.into_iter().collect(),
        counts: parts.iter().map(|run| run.totals().counts).sum(),
        revision: chosen.revision,
        notes: wording::notes(base.branch.as_deref(), unknown_base, &unmatched_lanes),
        base: base.branch,
        sections,
    })
}

fn missing_workflow(workflow: &str, chosen: &Chosen) -> Change {
    Change::missing(workflow.into(), None, &chosen.runs[0], wording::MISSING_WORKFLOW.into())
}

fn missing_from(parts: &RunParts) -> Vec<Change> {
    let problems = parts.missing().into_iter();
    let mut missing: Vec<_> =
        problems.map(|problem| Change::missing_in(&problem.lane, parts.run, problem.why)).collect();
    if missing.is_empty() && parts.totals().counts.executed() == 0 {
        missing.push(Change::missing(parts.run.key.clone(), None, parts.run, wording::NO_TEST_EXECUTED.into()));
    }
    missing
}

/// Those that still report on the base, and that none of the change's runs has.
fn unreported_lanes(base: &Base, chosen: &Chosen) -> Result<Vec<Lane>> {
    let reports = chosen.runs.iter().flat_map(|run| &run.reports);
    let own: BTreeSet<&Lane> = reports.map(|report| base.scope.lineage.current(&report.placement.lane)).collect();
    let digests = if base.branch.is_some() { base.scope.digests()? } else { Vec::new() };
    let living = digests.iter().filter(|digest| digest.is_live(base.scope.window.until));
    Ok(living.map(|digest| &digest.lane).filter(|lane| !own.contains(lane)).cloned().collect())
}

//! What only a console log tells: tests whose time is mostly set-up or teardown, and unexpected passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use testledger_api::{ConsoleRemark, Page, PhaseSeconds, RemarkKind, RunQuery};
use testledger_formats::{Details, Keep};
use testledger_model::{Attempt, Lane, ReportKind};

use crate::cache::{Fingerprint, json_bytes};
use crate::results::{phase_seconds, read_again};
use crate::window::given;
use crate::{Result, Scope};

/// Less set-up and teardown than this is not worth pointing out, whatever its share.
const MIN_OVERHEAD_SECONDS: f64 = 0.5;

/// From each lane's latest attempt that has a console log, in the window or in the one run named. The most set-up
/// and teardown comes first.
pub fn console_remarks(scope: &Scope, query: &RunQuery) -> Result<Page<ConsoleRemark>> {
    let run = given(&query.run).map(|key| scope.run(key)).transpose()?;
    let scope = &if run.is_some() { scope.as_recorded() } else { scope.clone() };
    let of_lane = |lane: &Lane| match &run {
        Some(run) => latest_remarks(scope, lane, scope.attempts_in(lane, run)),
        None => latest_remarks(scope, lane, &scope.window_attempts(lane)),
    };
    let name = ("console remarks", given(&query.run));
    let remarks = scope.cached(name, || {
        let by_lane = scope.in_parallel(&scope.lanes, of_lane)?;
        let mut remarks: Vec<_> = by_lane.iter().flat_map(|remarks| remarks.iter().cloned()).collect();
        remarks.sort_by(|one, other| overhead(other.phases).total_cmp(&overhead(one.phases)));
        Ok(remarks)
    })?;
    scope
        .list(name, remarks)
        .test(|remark| remark.test.id)
        .fold_by(|remark, _| Fingerprint::of((&remark.lane, remark.kind)))
        .kinds(&RemarkKind::NAMES, |remark, kind| remark.kind.as_str() == kind)
        .sort("setup", |remark| remark.phases.map(|phases| phases.setup))
        .sort("call", |remark| remark.phases.map(|phases| phases.call))
        .sort("teardown", |remark| remark.phases.map(|phases| phases.teardown))
        .page()
}

fn overhead(phases: Option<PhaseSeconds>) -> f64 {
    phases.map_or(0.0, |phases| phases.setup + phases.teardown)
}

fn latest_remarks(scope: &Scope, lane: &Lane, attempts: &[Attempt]) -> Result<Arc<Vec<ConsoleRemark>>> {
    let has_log =
        |attempt: &&Attempt| attempt.reports.iter().any(|report| report.summary.kind == ReportKind::ConsoleLog);
    let Some(attempt) = attempts.iter().rfind(has_log) else { return Ok(Arc::default()) };
    scope.cached_for_lane("console remarks", lane, std::slice::from_ref(attempt), json_bytes, || {
        // Of several ranks, the one with the most overhead speaks for the test.
        let mut remarks = BTreeMap::<_, ConsoleRemark>::new();
        for log in attempt.reports.iter().filter(|report| report.summary.kind == ReportKind::ConsoleLog) {
            for entry in read_again(scope, log, Keep::Everything)?.results() {
                let Some((kind, phases)) = entry.details.and_then(remark) else { continue };
                if remarks.get(&entry.test).is_none_or(|known| overhead(known.phases) < overhead(phases)) {
                    let test = scope.test(entry.test)?;
                    let run = attempt.run.as_ref().into();
                    remarks.insert(entry.test, ConsoleRemark { test, lane: lane.clone(), run, kind, phases });
                }
            }
        }
        Ok(remarks.into_values().collect())
    })
}

fn remark(details: &Details) -> Option<(RemarkKind, Option<PhaseSeconds>)> {
    let phases = phase_seconds(details);
    let is_heavy = |it: &PhaseSeconds| overhead(phases) >= MIN_OVERHEAD_SECONDS && overhead(phases) > it.call;
    let kind = match phases.filter(is_heavy) {
        _ if details.unexpected_pass => RemarkKind::UnexpectedPass,
        Some(heavy) if heavy.setup >= heavy.teardown => RemarkKind::MostlySetup,
        Some(_) => RemarkKind::MostlyTeardown,
        None => return None,
    };
    Some((kind, phases))
}

//! Pages of the skip ledger, and a project's rules for sorting reasons.

use serde::{Deserialize, Serialize};
use testledger_analysis::{self as analysis, Categories};
use testledger_api::{Gap, Page, SkipReason, SkipRules, SkippedTest};
use testledger_store::{Document, Project};

use super::{all, is_spelt};
use crate::{Error, Result, Scope};

/// The categories, the states, and the reasons that cite an issue.
const REASON_KINDS: [&str; 14] = [
    "hardware",
    "version",
    "dependency",
    "sanitizer",
    "quarantined",
    "disabled",
    "unexplained",
    "other",
    "new",
    "growing",
    "steady",
    "shrinking",
    "gone",
    "cites_issue",
];
const GAP_KINDS: [&str; 5] = ["vanished", "never_runs", "newly_skipped", "sanitizer_skipped", "lane_skipped"];

#[derive(Clone, Default, Serialize, Deserialize)]
struct StoredRules(SkipRules);

impl Document for StoredRules {
    const NAME: &'static str = "skip-rules";
}

pub fn skip_rules(project: &Project) -> Result<SkipRules> {
    Ok(project.documents().get::<StoredRules>()?.0.clone())
}

pub fn save_skip_rules(project: &Project, rules: SkipRules) -> Result<()> {
    Categories::new(&rules)?;
    Ok(project.documents().update(|stored: &mut StoredRules| stored.0 = rules)?)
}

pub(super) fn categories(project: &Project) -> Result<Categories> {
    Ok(Categories::new(&skip_rules(project)?)?)
}

pub fn skip_reasons(scope: &Scope) -> Result<Page<SkipReason>> {
    let reasons = all::skip_groups(scope)?;
    scope
        .list("skips", reasons.items.clone())
        .any_test(|item, wanted| reasons.tests_of(&item.id).any(wanted))
        .text(|item| format!("{} {} {}", item.id, item.reason, item.locations.join(" ")))
        .kinds(&REASON_KINDS, |item, kind| {
            is_spelt(item.category, kind)
                || is_spelt(item.state, kind)
                || kind == "cites_issue" && !item.issues.is_empty()
        })
        .sort("reason", |item| item.reason.clone())
        .sort("category", |item| item.category as u8)
        .sort("state", |item| item.state as u8)
        .sort("tests", |item| item.tests)
        .sort("tests_now", |item| item.tests_now)
        .sort("results", |item| item.results)
        .sort("first_seen", |item| item.first_seen.time)
        .sort("last_seen", |item| item.last_seen.time)
        .sort("age_days", |item| item.age_days)
        .page()
}

pub fn skip_reason(scope: &Scope, id: &str) -> Result<SkipReason> {
    let missing = || Error::NotFound(format!("there is no skip reason {id:?} in this window: see the list of skips"));
    all::skips(scope)?.iter().find(|reason| reason.id == id).cloned().ok_or_else(missing)
}

pub fn skipped_tests(scope: &Scope, id: &str) -> Result<Page<SkippedTest>> {
    let reason = skip_reason(scope, id)?;
    let name = ("skipped tests", id);
    scope
        .list(name, all::cached(scope, name, |evidence| analysis::skipped_tests(evidence, &reason.reason))?)
        .test(|item| item.test.id)
        .text(|item| item.location.clone().unwrap_or_default())
        .sort("results", |item| item.results)
        .sort("since", |item| item.since.as_ref().map(|run| run.time))
        .sort("last_executed", |item| item.last_executed.as_ref().map(|run| run.time))
        .page()
}

pub fn gaps(scope: &Scope) -> Result<Page<Gap>> {
    scope
        .list("gaps", all::gaps(scope)?)
        .test(|gap| gap.test.id)
        .text(|gap| gap.reason.clone().unwrap_or_default())
        .kinds(&GAP_KINDS, |gap, kind| is_spelt(gap.kind, kind))
        .sort("kind", |gap| gap.kind as u8)
        .sort("reason", |gap| gap.reason.clone())
        .sort("since", |gap| gap.since.time)
        .sort("age_days", |gap| gap.age_days)
        .sort("last_executed", |gap| gap.last_executed.as_ref().map(|run| run.time))
        .page()
}

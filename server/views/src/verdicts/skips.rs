//! Pages of the skip ledger, and a project's rules for sorting reasons.

use testledger_analysis::skips::{self, Categories, DEFAULT_RULES};
use testledger_api::{Gap, GapKind, Page, SkipCategory, SkipReason, SkipRule, SkipRules, SkipState, SkippedTest};
use testledger_store::Project;

use super::all::{self, worded};
use crate::cache::Fingerprint;
use crate::{Error, Result, Scope, stored, wording};

pub fn default_skip_rules() -> SkipRules {
    SkipRules { rules: DEFAULT_RULES.map(|(category, pattern)| SkipRule { pattern: pattern.into(), category }).into() }
}

pub fn skip_rules(project: &Project) -> Result<SkipRules> {
    Ok(SkipRules { rules: stored::convert(&project.documents().get::<stored::SkipRules>()?.rules) })
}

pub fn save_skip_rules(project: &Project, rules: SkipRules) -> Result<()> {
    compile(&rules)?;
    Ok(project.documents().update(|old| *old = stored::SkipRules { rules: stored::convert(&rules.rules) })?)
}

pub(super) fn categories(project: &Project) -> Result<Categories> {
    compile(&skip_rules(project)?)
}

fn compile(SkipRules { rules }: &SkipRules) -> Result<Categories> {
    let rules: Vec<_> = rules.iter().map(|rule| (rule.category, rule.pattern.as_str())).collect();
    Categories::new(&rules).map_err(|bad| Error::Invalid(wording::skips::bad_rules(&bad)))
}

pub fn skip_reasons(scope: &Scope) -> Result<Page<SkipReason>> {
    let reasons = all::skip_groups(scope)?;
    scope
        .list("skips", reasons.items.clone())
        .any_test(|item, wanted| reasons.tests_of(&item.id).any(wanted))
        .text(|item| format!("{} {} {}", item.id, item.reason, item.locations.join(" ")))
        .kinds(&[&SkipCategory::NAMES[..], &SkipState::NAMES, &["cites_issue"]].concat(), |item, kind| {
            [item.category.as_str(), item.state.as_str()].contains(&kind)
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
    let missing =
        || Error::NotFound(format!("there is no skip reason {id:?} in this window and filter: see the list of skips"));
    all::skips(scope)?.iter().find(|reason| reason.id == id).cloned().ok_or_else(missing)
}

pub fn skipped_tests(scope: &Scope, id: &str) -> Result<Page<SkippedTest>> {
    let reason = skip_reason(scope, id)?;
    let name = ("skipped tests", id);
    let tests = all::cached(scope, name, |evidence| {
        worded(skips::skipped_tests(evidence, &reason.reason), wording::skips::skipped_test)
    })?;
    scope
        .list(name, tests)
        .test(|item| item.test.id)
        .fold_by(|item, _| Fingerprint::of((&item.lanes, item.since.as_ref().map(|since| &since.run))))
        .text(|item| item.location.clone().unwrap_or_default())
        .sort("results", |item| item.results)
        .sort("since", |item| item.since.as_ref().map(|run| run.time))
        .sort("last_executed", |item| item.last_executed.as_ref().map(|run| run.time))
        .page()
}

pub fn gaps(scope: &Scope) -> Result<Page<Gap>> {
    scope
        .list_of("gaps", || all::gaps(scope))
        .test(|gap| gap.test.id)
        .fold_by(|gap, _| Fingerprint::of((gap.kind, &gap.lanes, &gap.reason, &gap.since.run, &gap.executed_in)))
        .text(|gap| gap.reason.clone().unwrap_or_default())
        .kinds(&GapKind::NAMES, |gap, kind| gap.kind.as_str() == kind)
        .sort("kind", |gap| gap.kind as u8)
        .sort("reason", |gap| gap.reason.clone())
        .sort("since", |gap| gap.since.time)
        .sort("age_days", |gap| gap.age_days)
        .sort("last_executed", |gap| gap.last_executed.as_ref().map(|run| run.time))
        .page()
}

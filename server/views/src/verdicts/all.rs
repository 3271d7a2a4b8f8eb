//! Each list whole, in its default order and without strips, for the pages, the weekly review and the gate.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use testledger_analysis as analysis;
use testledger_api::{
    BrokenTest, FailureGroup, FlakyTest, Gap, OrderDependentTest, Outage, ResolvedTest, SkipReason, SpeedStep,
    StepLevel, SuiteEvent, TimeChange,
};
use testledger_model::TestId;

use super::skips::categories;
use super::{Branches, judge};
use crate::{Result, Scope};

/// Charged for one item with its names, lanes and sentence.
const ITEM_BYTES: usize = 1500;

type Items<T> = Arc<Vec<T>>;

struct Failures {
    flaky: Items<FlakyTest>,
    broken: Items<BrokenTest>,
    failing: Items<BrokenTest>,
    resolved: Items<ResolvedTest>,
    order_dependent: Items<OrderDependentTest>,
}

fn failures(scope: &Scope) -> Result<Arc<Failures>> {
    let bytes = |all: &Failures| {
        (all.flaky.len() + all.broken.len() + all.failing.len() + all.resolved.len() + all.order_dependent.len())
            * ITEM_BYTES
    };
    scope.cached_weighing("failure verdicts", bytes, || {
        let found = judge(scope, Branches::All, analysis::failure_verdicts)?;
        Ok(Failures {
            flaky: found.flaky.into(),
            broken: found.broken.into(),
            failing: found.failing.into(),
            resolved: found.resolved.into(),
            order_dependent: found.order_dependent.into(),
        })
    })
}

pub(crate) fn flaky(scope: &Scope) -> Result<Items<FlakyTest>> {
    Ok(failures(scope)?.flaky.clone())
}

/// Without the retries and reruns of other branches, where the change under test may be their cause.
pub(crate) fn flaky_on_branch(scope: &Scope) -> Result<Items<FlakyTest>> {
    cached(scope, "flaky on the branch", |evidence| analysis::failure_verdicts(evidence).flaky)
}

pub(crate) fn broken(scope: &Scope) -> Result<Items<BrokenTest>> {
    Ok(failures(scope)?.broken.clone())
}

pub(crate) fn failing(scope: &Scope) -> Result<Items<BrokenTest>> {
    Ok(failures(scope)?.failing.clone())
}

pub(crate) fn resolved(scope: &Scope) -> Result<Items<ResolvedTest>> {
    Ok(failures(scope)?.resolved.clone())
}

pub(crate) fn order_dependent(scope: &Scope) -> Result<Items<OrderDependentTest>> {
    Ok(failures(scope)?.order_dependent.clone())
}

/// Items that each stand for many tests.
pub(crate) struct Groups<T> {
    pub(crate) items: Items<T>,
    /// By the item's id.
    tests: HashMap<String, Vec<TestId>>,
}

impl<T> Groups<T> {
    fn new(groups: Vec<(T, Vec<TestId>)>, id: fn(&T) -> &String) -> Self {
        let (items, tests): (Vec<T>, Vec<_>) = groups.into_iter().unzip();
        Self { tests: items.iter().map(id).cloned().zip(tests).collect(), items: items.into() }
    }

    fn bytes(&self) -> usize {
        self.tests.values().map(|tests| ITEM_BYTES + size_of_val(&tests[..])).sum()
    }

    pub(crate) fn tests_of(&self, id: &str) -> impl Iterator<Item = TestId> {
        self.tests.get(id).into_iter().flatten().copied()
    }
}

pub(crate) fn failure_groups(scope: &Scope) -> Result<Arc<Groups<FailureGroup>>> {
    scope.cached_weighing("failure groups", Groups::bytes, || {
        Ok(Groups::new(judge(scope, Branches::Chosen, analysis::failure_groups)?, |group| &group.id))
    })
}

pub(crate) fn skip_groups(scope: &Scope) -> Result<Arc<Groups<SkipReason>>> {
    scope.cached_weighing("skip reasons", Groups::bytes, || {
        let categories = categories(&scope.project)?;
        let reasons = judge(scope, Branches::Chosen, |evidence| analysis::skip_reasons(evidence, &categories))?;
        Ok(Groups::new(reasons, |reason| &reason.id))
    })
}

pub(crate) fn skips(scope: &Scope) -> Result<Items<SkipReason>> {
    Ok(skip_groups(scope)?.items.clone())
}

pub(super) fn cached<T: Send + Sync + 'static>(
    scope: &Scope,
    name: impl std::hash::Hash,
    verdict: impl FnOnce(&analysis::Evidence<'_>) -> Vec<T>,
) -> Result<Items<T>> {
    scope.cached_weighing(name, |items: &Vec<T>| items.len() * ITEM_BYTES, || judge(scope, Branches::Chosen, verdict))
}

pub(crate) fn gaps(scope: &Scope) -> Result<Items<Gap>> {
    let bytes = |gaps: &Vec<Gap>| gaps.len() * ITEM_BYTES;
    scope.cached_weighing("gaps", bytes, || {
        let categories = categories(&scope.project)?;
        judge(scope, Branches::Chosen, |evidence| analysis::gaps(evidence, &categories))
    })
}

pub(crate) fn outages(scope: &Scope) -> Result<Items<Outage>> {
    cached(scope, "outages", analysis::outages)
}

pub(crate) fn time_changes(scope: &Scope) -> Result<Items<TimeChange>> {
    cached(scope, "time changes", analysis::time_changes)
}

pub(crate) fn suite_events(scope: &Scope) -> Result<Items<SuiteEvent>> {
    cached(scope, "suite events", analysis::suite_events)
}

/// Of tests and of functions, in both directions.
pub(super) fn steps(scope: &Scope) -> Result<Items<SpeedStep>> {
    cached(scope, "steps", analysis::speed_steps)
}

pub(crate) fn slowdowns(scope: &Scope) -> Result<Items<SpeedStep>> {
    steps_once(scope, true)
}

pub(crate) fn speedups(scope: &Scope) -> Result<Items<SpeedStep>> {
    steps_once(scope, false)
}

/// The tests, and each function whose step none of its tests shows.
fn steps_once(scope: &Scope, slower: bool) -> Result<Items<SpeedStep>> {
    scope.cached_rows(("steps once", slower), || {
        let steps = steps(scope)?;
        let directed = steps.iter().filter(|step| (step.ratio > 1.0) == slower);
        let tests = directed.clone().filter(|step| step.level == StepLevel::Test);
        let shown: HashSet<_> = tests.map(|step| (step.test.class.as_str(), step.test.function())).collect();
        let is_news = |step: &&SpeedStep| {
            step.level == StepLevel::Test || !shown.contains(&(step.test.class.as_str(), step.test.name.as_str()))
        };
        Ok(directed.filter(is_news).cloned().collect())
    })
}

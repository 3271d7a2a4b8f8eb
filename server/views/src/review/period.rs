//! The days of a project under review: its attempts, what was known before them, and whose tests count.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use testledger_analysis::{AttemptDigest, LaneDigest};
use testledger_api::{ReviewLine, ReviewTopic, SpanKind, Subject};
use testledger_model::{Lane, Spelling, Test, TestId, Time};
use testledger_store::Tests;
use testledger_words::counted;

use super::Ownership;
use super::titles::told_apart;
use crate::grouped::each_once;
pub(super) use crate::grouped::grouped;
use crate::scope::Selection;
use crate::stored::Triage;
use crate::{Result, Scope, wording};

const OWNERS_NAMED: usize = 3;

pub(super) struct Period {
    /// A window that ends with the period's last run: the usual one, or from the period's start if that is earlier.
    pub scope: Scope,
    /// The usual window, ending with the last run before the period.
    pub before: Option<Scope>,
    kind: SpanKind,
    pub start: Time,
    pub end: Time,
    /// Triage from after this time is not seen.
    pub known_until: Time,
    pub digests: Vec<Arc<LaneDigest>>,
    pub tests: Arc<Tests>,
    pub ownership: Arc<Ownership>,
    pub triage: Arc<Triage>,
    pub selection: Selection,
    has_one_class: OnceLock<bool>,
}

/// The attempts of a period in which some tests failed.
pub(super) struct Failures {
    pub attempts: usize,
    /// Passes that took more than one try.
    pub retried: usize,
    /// `attempts`, and the share of an attempt that each retry took.
    pub cost: f64,
}

impl Period {
    pub fn new(
        scope: Scope,
        before: Option<Scope>,
        kind: SpanKind,
        days: RangeInclusive<Time>,
        known_until: Time,
    ) -> Result<Self> {
        let (start, end) = days.into_inner();
        let Scope { project, .. } = &scope;
        let tests = scope.tests()?;
        let ownership = Ownership::of(project)?;
        let triage = scope.triage()?;
        let selection = scope.selection()?;
        Ok(Self {
            digests: scope.digests()?,
            selection,
            tests,
            ownership,
            triage,
            scope,
            before,
            kind,
            start,
            end,
            known_until,
            has_one_class: OnceLock::new(),
        })
    }

    /// `week`, `month` or `quarter`.
    pub fn noun(&self) -> &'static str {
        self.kind.as_str()
    }

    /// A list as it stood before the period.
    pub fn earlier<T: Default>(&self, list: fn(&Scope) -> Result<T>) -> Result<T> {
        self.before.as_ref().map_or_else(|| Ok(T::default()), list)
    }

    /// Whether the test has the chosen owner and tag, if any.
    pub fn covers(&self, test: &Test) -> bool {
        self.selection.covers(test)
    }

    pub fn digests_of<'a>(&'a self, lanes: &'a [Lane]) -> impl Iterator<Item = &'a LaneDigest> {
        let index_of = |lane| self.digests.binary_search_by(|digest| digest.lane.cmp(lane)).ok();
        lanes.iter().filter_map(index_of).map(|index| self.digests[index].as_ref())
    }

    /// A lane's attempts in the period, from `since` on.
    pub fn attempts<'a>(&self, digest: &'a LaneDigest, since: Time) -> &'a [AttemptDigest] {
        &digest.attempts[digest.attempts.partition_point(|one| one.attempt.run.time < since.max(self.start))..]
    }

    pub fn attempt_count(&self, lanes: &[Lane]) -> usize {
        self.digests_of(lanes).map(|digest| self.attempts(digest, self.start).len()).sum()
    }

    /// The attempts' worth of `tests` in each of these lanes going unexecuted from `since` on.
    pub fn unexecuted_cost(&self, lanes: &[Lane], since: Time, tests: usize) -> f64 {
        let attempts = self.digests_of(lanes).flat_map(|digest| self.attempts(digest, since));
        attempts.map(|attempt| tests as f64 / (attempt.counts.executed() as f64 + tests as f64)).sum()
    }

    /// Takes each test with the lanes in which its failures count, and the time from which they do.
    pub fn failures<'a>(&self, tests: impl Iterator<Item = (TestId, &'a [Lane], Time)>) -> Failures {
        let mut attempts = HashSet::default();
        let mut retried = 0;
        let mut retry_cost = 0.0;
        for (test, lanes, since) in tests {
            for digest in self.digests_of(lanes) {
                let since = since.max(self.start);
                for result in digest.results_of(test).filter(|result| digest.run_of(result).time >= since) {
                    if result.outcome.is_failure() {
                        attempts.insert((std::ptr::from_ref(digest), result.attempt));
                    } else if result.retries > 0 {
                        let attempt = &digest.attempts[result.attempt as usize];
                        let share =
                            result.seconds().filter(|_| attempt.seconds > 0.0).map(|seconds| seconds / attempt.seconds);
                        retry_cost += f64::from(result.retries) * share.unwrap_or(1.0 / attempt.counts.total() as f64);
                        retried += 1;
                    }
                }
            }
        }
        Failures { attempts: attempts.len(), retried, cost: attempts.len() as f64 + retry_cost }
    }

    /// A new line about some tests and lanes, which is still without evidence and cost.
    pub fn line<'a>(
        &self,
        topic: ReviewTopic,
        tests: impl IntoIterator<Item = &'a Test>,
        lanes: impl IntoIterator<Item = &'a Lane>,
    ) -> ReviewLine {
        let mut tests: Vec<_> = tests.into_iter().collect();
        tests.sort_by_key(|test| (&test.class, &test.name, test.id));
        tests.dedup_by_key(|test| test.id);
        ReviewLine {
            topic,
            title: self.names(&tests),
            evidence: String::new(),
            message: None,
            range: None,
            cost: 0.0,
            new: true,
            owners: self.owners(&tests),
            lanes: each_once(lanes),
            tests: tests.len(),
            examples: tests.iter().take(wording::FEW_EXAMPLES).copied().cloned().collect(),
            subject: tests.first().map(|test| Subject::Test(test.id)),
            triage: None,
        }
    }

    fn owners(&self, tests: &[&Test]) -> Vec<String> {
        let mut counts = BTreeMap::<String, usize>::new();
        for owner in tests.iter().flat_map(|test| self.ownership.of_test(test)) {
            *counts.entry(owner).or_default() += 1;
        }
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_by_key(|&(_, tests)| Reverse(tests));
        counts.into_iter().take(OWNERS_NAMED).map(|(owner, _)| owner).collect()
    }

    fn names(&self, tests: &[&Test]) -> String {
        let is_like = |one: &Test, other: &Test| one.class == other.class && one.function() == other.function();
        match tests {
            [] => String::new(),
            [test] => self.name(test, &test.name),
            [first, rest @ ..] if rest.iter().all(|other| is_like(first, other)) => {
                format!("{} ({})", self.name(first, first.function()), counted(tests.len(), "test"))
            }
            [first, second] => format!("{} and {}", self.name(first, &first.name), self.name(second, &second.name)),
            [first, rest @ ..] => {
                format!("{} and {}", self.name(first, &first.name), counted(rest.len(), "more test"))
            }
        }
    }

    /// With the last part of its class, where that tells tests apart.
    pub fn name(&self, test: &Test, name: &str) -> String {
        let module = test.class.rsplit('/').next().filter(|_| test.class.contains('.'));
        let class = module.filter(|_| !test.class.contains('/')).map_or(module, |module| module.rsplit('.').next());
        // CTest gives each test a class of its own name.
        let is_sibling = |other: &Spelling| other.class == test.class || other.class == other.name;
        let all = || self.tests.spellings().map(|(_, spelling)| spelling);
        let name = told_apart(name, all().filter(is_sibling).map(|other| other.name));
        let has_one_class = || all().all(|other| other.class == test.class);
        match test.class == test.name || *self.has_one_class.get_or_init(has_one_class) {
            true => name,
            false => format!("{}::{name}", wording::name(class.unwrap_or(&test.class))),
        }
    }
}

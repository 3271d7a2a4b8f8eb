//! A project's runs and reports at one moment. Immutable, and cheap to replace after an upload.

use std::cmp::{self, Reverse};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::{HashMap, HashSet};
use rpds::{HashTrieMapSync, RedBlackTreeMapSync};
use testledger_formats::BazelReport;
use testledger_model::{Attempt, Lane, Placement, Report, ReportId, Run};
use xxhash_rust::xxh3::Xxh3;

use crate::clocks::{misdated, without_cached};

/// Shared by all projects, so that one that is deleted and made again never repeats a revision.
pub(crate) fn next_revision() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(1);
    LAST.fetch_add(1, Ordering::Relaxed)
}

/// Its indexes share all that did not change with the snapshot before.
#[derive(Clone, Default)]
pub struct Snapshot {
    revision: u64,
    runs: Vec<Arc<Run>>,
    runs_by_key: HashTrieMapSync<String, Arc<Run>>,
    reports_by_id: HashTrieMapSync<ReportId, Arc<Report>>,
    lanes: Arc<Vec<Lane>>,
    /// One for each of `lanes`.
    lane_runs: Vec<Arc<LaneRuns>>,
    with_former_ids: HashTrieMapSync<ReportId, Arc<Report>>,
}

/// A lane's attempts in each run that has a report of it.
#[derive(Clone, Default)]
struct LaneRuns {
    by_run: RedBlackTreeMapSync<InOrder, LaneRun>,
    /// The sum of its runs'.
    fingerprint: u128,
}

/// One lane's part of one run.
#[derive(Clone)]
pub struct LaneRun {
    pub run: Arc<Run>,
    /// By number. Empty where none of the lane's reports counts.
    pub attempts: Vec<Attempt>,
    /// Of all that a history reads of it. The run's reports in other lanes are no part of that.
    pub fingerprint: u128,
}

impl LaneRuns {
    fn remove(&mut self, run: &Arc<Run>) {
        let key = InOrder(run.clone());
        self.fingerprint = self.fingerprint.wrapping_sub(self.by_run.get(&key).map_or(0, |own| own.fingerprint));
        self.by_run.remove_mut(&key);
    }

    /// `of_run` has hashed what the run says of itself.
    fn insert(&mut self, run: &Arc<Run>, mut of_run: Xxh3, attempts: Vec<Attempt>) {
        for Attempt { number, reports, .. } in &attempts {
            (number, Vec::from_iter(reports.iter().map(|report| report.id.0))).hash(&mut of_run);
        }
        let fingerprint = of_run.digest128();
        self.fingerprint = self.fingerprint.wrapping_add(fingerprint);
        self.by_run.insert_mut(InOrder(run.clone()), LaneRun { run: run.clone(), attempts, fingerprint });
    }
}

/// A run, compared by [`Run::order`].
struct InOrder(Arc<Run>);

impl Ord for InOrder {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.0.order().cmp(&other.0.order())
    }
}

impl PartialOrd for InOrder {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for InOrder {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for InOrder {}

impl Snapshot {
    pub(crate) fn of(reports: impl IntoIterator<Item = Arc<Report>>) -> Self {
        Self::default().changed(reports, [])
    }

    /// Costs as much as the runs that change, and one copy of the lists of runs and lanes.
    pub(crate) fn changed(
        &self,
        added: impl IntoIterator<Item = Arc<Report>>,
        removed: impl IntoIterator<Item = ReportId>,
    ) -> Self {
        let mut next = Self { revision: next_revision(), ..self.clone() };
        let mut added_by_run: HashMap<String, Vec<Arc<Report>>> = HashMap::default();
        for report in added {
            next.reports_by_id.insert_mut(report.id, report.clone());
            if !report.summary.former_ids.is_empty() {
                next.with_former_ids.insert_mut(report.id, report.clone());
            }
            added_by_run.entry(report.placement.run.clone()).or_default().push(report);
        }
        for id in removed {
            if let Some(report) = next.reports_by_id.get(&id) {
                added_by_run.entry(report.placement.run.clone()).or_default();
                next.reports_by_id.remove_mut(&id);
                next.with_former_ids.remove_mut(&id);
            }
        }
        let (mut old_runs, mut new_runs) = (Vec::new(), Vec::new());
        for (key, mut reports) in added_by_run {
            if let Some(old) = self.run(&key) {
                reports.extend(old.reports.iter().cloned());
                old_runs.push(old.clone());
            }
            reports.retain(|report| next.reports_by_id.contains_key(&report.id));
            if !reports.is_empty() {
                new_runs.push(run_of(reports));
            }
        }
        next.replace_runs(&old_runs, &new_runs);
        next.replace_attempts(&old_runs, &new_runs);
        next
    }

    fn replace_runs(&mut self, old_runs: &[Arc<Run>], new_runs: &[Arc<Run>]) {
        let replaced: HashSet<*const Run> = old_runs.iter().map(Arc::as_ptr).collect();
        self.runs.retain(|run| !replaced.contains(&Arc::as_ptr(run)));
        self.runs.extend_from_slice(new_runs);
        // This sort takes one pass over what is in order already.
        self.runs.sort_by(|left, right| left.order().cmp(&right.order()));
        for run in old_runs {
            self.runs_by_key.remove_mut(run.key.as_str());
        }
        for run in new_runs {
            self.runs_by_key.insert_mut(run.key.clone(), run.clone());
        }
    }

    fn replace_attempts(&mut self, old_runs: &[Arc<Run>], new_runs: &[Arc<Run>]) {
        let mut changed: BTreeMap<&Lane, LaneRuns> = BTreeMap::new();
        let present = |lane: &Lane| self.runs_of(lane).cloned().unwrap_or_default();
        for run in old_runs {
            for lane in lanes_of(run) {
                changed.entry(lane).or_insert_with(|| present(lane)).remove(run);
            }
        }
        for run in new_runs {
            let mut of_run = Xxh3::new();
            (&run.key, &run.commit, &run.branch, run.time, &run.url).hash(&mut of_run);
            (run.workflow(), run.base(), run.head()).hash(&mut of_run);
            for (lane, attempts) in attempts_by_lane(run) {
                changed.entry(lane).or_insert_with(|| present(lane)).insert(run, of_run.clone(), attempts);
            }
        }
        for (lane, runs) in changed {
            let is_gone = runs.by_run.is_empty();
            let runs = Arc::new(runs);
            match self.lanes.binary_search(lane) {
                Ok(index) if is_gone => {
                    Arc::make_mut(&mut self.lanes).remove(index);
                    self.lane_runs.remove(index);
                }
                Ok(index) => self.lane_runs[index] = runs,
                Err(index) => {
                    Arc::make_mut(&mut self.lanes).insert(index, lane.clone());
                    self.lane_runs.insert(index, runs);
                }
            }
        }
    }

    fn runs_of(&self, lane: &Lane) -> Option<&LaneRuns> {
        Some(&self.lane_runs[self.lanes.binary_search(lane).ok()?])
    }

    /// Changes whenever a report comes or goes, and is never used twice in one process.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Oldest first.
    pub fn runs(&self) -> &[Arc<Run>] {
        &self.runs
    }

    pub fn run(&self, key: &str) -> Option<&Arc<Run>> {
        self.runs_by_key.get(key)
    }

    /// In run order.
    pub fn reports(&self) -> impl DoubleEndedIterator<Item = &Arc<Report>> {
        self.runs.iter().flat_map(|run| &run.reports)
    }

    pub fn report_count(&self) -> usize {
        self.reports_by_id.size()
    }

    pub fn report(&self, id: ReportId) -> Option<&Arc<Report>> {
        self.reports_by_id.get(&id)
    }

    /// Sorted.
    pub fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    /// The reports whose tests an earlier reader named otherwise, in no particular order.
    pub fn reports_with_former_ids(&self) -> impl Iterator<Item = &Arc<Report>> {
        self.with_former_ids.values()
    }

    /// Of the runs that have a report of the lane, oldest first.
    pub fn lane_runs(&self, lane: &Lane) -> impl DoubleEndedIterator<Item = &LaneRun> + use<'_> {
        self.runs_of(lane).into_iter().flat_map(|runs| runs.by_run.values())
    }

    /// The sum of the fingerprints of [`Self::lane_runs`].
    pub fn lane_fingerprint(&self, lane: &Lane) -> u128 {
        self.runs_of(lane).map_or(0, |runs| runs.fingerprint)
    }

    pub fn lane_run(&self, lane: &Lane, run: &str) -> Option<&LaneRun> {
        self.runs_of(lane)?.by_run.get(&InOrder(self.run(run)?.clone()))
    }
}

fn lanes_of(run: &Run) -> BTreeSet<&Lane> {
    run.reports.iter().map(|report| &report.placement.lane).collect()
}

/// A lane whose reports do not count has no attempt.
fn attempts_by_lane(run: &Arc<Run>) -> BTreeMap<&Lane, Vec<Attempt>> {
    let mut by_lane: BTreeMap<_, Vec<Attempt>> = lanes_of(run).into_iter().map(|lane| (lane, Vec::new())).collect();
    let mut reports: Vec<&Arc<Report>> = run.counted_reports().collect();
    reports
        .sort_by_cached_key(|&report| (report.placement.attempt, !is_earlier_try(report), report_order(run, report)));
    for report in reports {
        let number = report.placement.attempt;
        let attempts = by_lane.entry(&report.placement.lane).or_default();
        match attempts.last_mut() {
            Some(attempt) if attempt.number == number => attempt.reports.push(report.clone()),
            _ => attempts.push(Attempt { run: run.clone(), number, reports: vec![report.clone()] }),
        }
    }
    by_lane.values_mut().for_each(Vec::shrink_to_fit);
    by_lane
}

/// Bazel's earlier tries may have no date, and be uploaded after the last.
pub(crate) fn is_earlier_try(report: &Report) -> bool {
    BazelReport::of(&report.name).is_some_and(|bazel| bazel.is_earlier_try)
}

/// An order that does not depend on the order of upload. Of two files with one time, the rerun is taken to be the one
/// with fewer results, or else with fewer failures.
fn report_order<'a>(run: &Run, report: &'a Report) -> impl Ord + use<'a> {
    let counts = &report.summary.counts;
    (run.time_of(report), report.placement.rank, Reverse((counts.total(), counts.failures())), &report.hash)
}

/// A run takes each fact from the earliest report that gives it.
fn run_of(mut reports: Vec<Arc<Report>>) -> Arc<Run> {
    reports.sort_by_key(|report| report.id);
    reports.dedup_by_key(|report| report.id);
    let key = reports[0].placement.run.clone();
    let dating = without_cached(&reports);
    let misdated = misdated(&dating);
    let believed = dating.iter().filter(|report| misdated.binary_search(&report.id).is_err());
    let time = believed.map(|report| report.placement.time).min().unwrap_or(reports[0].uploaded);
    let mut run = Run { key, commit: None, branch: None, time, url: None, misdated, reports };
    let mut in_order: Vec<&Report> = run.reports.iter().map(Arc::as_ref).collect();
    in_order.sort_by_key(|&report| report_order(&run, report));
    let first = |fact: fn(&Placement) -> &Option<String>| in_order.iter().find_map(|one| fact(&one.placement).clone());
    run.commit = first(|at| &at.commit);
    run.branch = first(|at| &at.branch);
    run.url = first(|at| &at.url);
    Arc::new(run)
}

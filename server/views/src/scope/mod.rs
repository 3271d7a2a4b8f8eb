//! One project as it stood at one moment, narrowed by a filter to a window, a branch and some lanes.

mod lanes;
mod selection;
mod timeline;

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;
use std::time::SystemTime;

use chrono::{SecondsFormat, TimeDelta};
use serde::Serialize;
use testledger_analysis::lanes::succession::lane_changes;
use testledger_api::Filter;
use testledger_model::{Aliases, Lane, Run, Test, TestId, Time};
use testledger_store::{Loading, Project, Snapshot, Tests};

pub(crate) use self::selection::Selection;
pub(crate) use self::timeline::Attempts;
use crate::branches::Branches;
use crate::cache::{Fingerprint, Held, Key, json_bytes};
use crate::lanes::Lineage;
use crate::list::{ItemSink, Paging};
use crate::verdicts::aliases;
use crate::window::{DEFAULT_DAYS, Window, given};
use crate::{Error, Ledger, Result};

/// Charged for the strings and vectors behind a cached row that owns any.
const ROW_HEAP_BYTES: usize = 160;

/// Everything read through one scope is of one moment, whatever is uploaded meanwhile.
#[derive(Clone)]
pub struct Scope {
    pub(crate) ledger: Ledger,
    pub(crate) project: Arc<Project>,
    pub(crate) snapshot: Arc<Snapshot>,
    /// Present if the snapshot lacks stored reports. It is no part of a cache's key.
    pub(crate) loading: Option<Loading>,
    pub(crate) aliases: Arc<Aliases>,
    pub(crate) aliases_fingerprint: Fingerprint,
    pub(crate) lineage: Arc<Lineage>,
    pub(crate) filter: Filter,
    pub(crate) window: Window,
    pub(crate) default_branch: Option<String>,
    /// See [`Branches::stand_in`].
    pub(crate) stand_in_branch: Option<String>,
    /// The filter's, else the default branch, else its stand-in.
    pub(crate) branch: Option<String>,
    /// The lanes that the filter admits, of all that ever reported, in order. A successor stands for its predecessors.
    pub(crate) lanes: Vec<Lane>,
    pub(crate) paging: Paging,
    pub(crate) download: Option<ItemSink>,
    labels: Lane,
    only_lane: Option<Lane>,
    is_as_recorded: bool,
    version: Fingerprint,
    /// Shared with the scopes that are made from this one.
    held: Held,
}

impl Scope {
    pub(crate) fn new(ledger: Ledger, project: Arc<Project>, filter: &Filter) -> Result<Self> {
        // Read before any document, so that nothing older is ever kept under this revision.
        let documents_revision = project.documents().revision();
        // Read before the snapshot, so that one that lacks reports never passes for whole.
        let loading = project.loading();
        let snapshot = project.snapshot();
        let version = Fingerprint::of((snapshot.revision(), documents_revision));
        ledger.note_version(Fingerprint::of(project.slug()), version);
        Ok(Self { loading, ..Self::narrow(ledger, project, snapshot, version, filter)? })
    }

    /// The same moment of the same project, under another filter.
    pub fn with_filter(&self, filter: &Filter) -> Result<Self> {
        let Self { ledger, project, snapshot, version, .. } = self.clone();
        let narrowed = Self::narrow(ledger, project, snapshot, version, filter)?;
        Ok(Self { loading: self.loading, held: self.held.clone(), ..narrowed })
    }

    /// The usual window up to an earlier time. Lanes keep this scope's names, so that the two can be compared.
    pub(crate) fn ending_at(&self, until: Time) -> Result<Self> {
        let until = Some(until.to_rfc3339_opts(SecondsFormat::Nanos, true));
        let earlier = self.with_filter(&Filter { until, ..self.filter.clone() })?;
        Ok(Self { lineage: self.lineage.clone(), ..earlier }.with_lanes())
    }

    fn narrow(
        ledger: Ledger,
        project: Arc<Project>,
        snapshot: Arc<Snapshot>,
        version: Fingerprint,
        filter: &Filter,
    ) -> Result<Self> {
        let paging = Paging::resolve(filter)?;
        let latest = paging.until.or_else(|| snapshot.runs().last().map(|run| run.time));
        let window = Window::resolve(filter, latest.unwrap_or_else(now))?;
        let labels = Lane::from_labels(&filter.label).map_err(|error| Error::parameter("label", error))?;
        let only_lane = given(&filter.lane).map(str::parse).transpose();
        let only_lane = only_lane.map_err(|error| Error::parameter("lane", error))?;

        let key = |name| Key { owner: Fingerprint::of(project.slug()), version, name: Fingerprint::of(name) };
        let aliases = ledger.0.answers.get_or_compute(key("aliases"), Aliases::bytes, || aliases(&project))?;
        let aliases_fingerprint =
            *ledger.0.answers.get_or_make(key("aliases"), size_of_val, || Fingerprint::of(&aliases));
        let branches = ledger.0.answers.get_or_compute(key("branches"), json_bytes, || {
            Ok(Branches::of(crate::settings(&project)?.default_branch, snapshot.runs().iter().map(Arc::as_ref)))
        })?;
        let unasked = || branches.default.clone().or_else(|| branches.stand_in.clone());
        let branch = given(&filter.branch).map(Into::into).or_else(unasked);

        let mut scope = Self {
            ledger,
            project,
            snapshot,
            loading: None,
            aliases,
            aliases_fingerprint,
            lineage: Arc::default(),
            filter: filter.clone(),
            window,
            default_branch: branches.default.clone(),
            stand_in_branch: branches.stand_in.clone(),
            branch,
            lanes: Vec::new(),
            paging,
            download: None,
            labels,
            only_lane,
            is_as_recorded: false,
            version,
            held: Held::default(),
        };
        scope.lineage = scope.lineage_of_branch()?;
        Ok(scope.with_lanes())
    }

    fn lineage_of_branch(&self) -> Result<Arc<Lineage>> {
        let name = Fingerprint::of(("lineage", &self.branch, self.window.until));
        self.ledger.0.answers.get_or_compute(self.key(name), Lineage::bytes, || {
            let runs = self.snapshot.runs().iter().map(Arc::as_ref);
            let runs: Vec<&Run> = runs.filter(|run| self.is_on_branch(run)).collect();
            let until = self.window.until;
            let runs_of = |lane| {
                let own = self.snapshot.lane_runs(lane).map(|own| own.run.as_ref());
                (lane, own.filter(move |run| run.time <= until && self.is_on_branch(run)))
            };
            let lanes = self.snapshot.lanes();
            let changes =
                lane_changes(&runs[..runs.partition_point(|run| run.time <= until)], lanes.iter().map(runs_of));
            Ok(Lineage::of(&*self.project.documents().get()?, lanes, &changes, &runs, until))
        })
    }

    /// What silence is measured up to: the window's end, or now where the filter gives it none.
    pub(crate) fn moment(&self) -> Time {
        if given(&self.filter.until).is_some() { self.window.until.min(now()) } else { now() }
    }

    /// Whether its window, branch and lanes' histories are those of a page on which nothing is chosen.
    pub(crate) fn shows_the_usual(&self) -> bool {
        let latest = self.snapshot.runs().last().map(|run| run.time);
        latest == Some(self.window.until)
            && self.window.until - self.window.since == TimeDelta::days(DEFAULT_DAYS.into())
            && self.branch == self.default_branch
            && !self.is_as_recorded
    }

    /// Whether the branch is only shown for want of a default branch.
    pub(crate) fn is_on_stand_in(&self) -> bool {
        self.stand_in_branch.is_some() && given(&self.filter.branch).is_none()
    }

    /// A run without a branch counts as on the default branch.
    pub(crate) fn branch_of<'a>(&'a self, run: &'a Run) -> Option<&'a str> {
        run.branch.as_deref().or(self.default_branch.as_deref())
    }

    pub(crate) fn is_on_branch(&self, run: &Run) -> bool {
        self.branch_of(run) == self.branch.as_deref()
    }

    /// The runs of the window on every branch, oldest first.
    pub(crate) fn runs_of_any_branch(&self) -> &[Arc<Run>] {
        let runs = self.snapshot.runs();
        let runs = &runs[..runs.partition_point(|run| run.time <= self.window.until)];
        &runs[runs.partition_point(|run| run.time < self.window.since)..]
    }

    /// The runs of the window on the branch, oldest first.
    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = &Arc<Run>> {
        self.runs_of_any_branch().iter().filter(|run| self.is_on_branch(run))
    }

    /// A run on any branch and at any time.
    pub(crate) fn run(&self, key: &str) -> Result<Arc<Run>> {
        let missing = || Error::NotFound(format!("there is no run {key:?} in this project: see the list of runs"));
        self.snapshot.run(key).cloned().ok_or_else(missing)
    }

    pub(crate) fn tests(&self) -> Result<Arc<Tests>> {
        Ok(self.project.tests()?)
    }

    pub(crate) fn test(&self, id: TestId) -> Result<Test> {
        let missing = || Error::NotFound(format!("there is no test {id} in this project: search the list of tests"));
        self.tests()?.copy(id).ok_or_else(missing)
    }

    /// Keeps an answer until the project or a document of it changes. The window, branch and lanes are part of the
    /// key; `name` must hold whatever else the answer depends on.
    pub(crate) fn cached<T: Serialize + Any + Send + Sync>(
        &self,
        name: impl Hash,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.cached_weighing(name, json_bytes, compute)
    }

    /// As [`Self::cached`], for a copy to send.
    pub(crate) fn answer<T: Serialize + Clone + Any + Send + Sync>(
        &self,
        name: impl Hash,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.cached(name, compute).map(Arc::unwrap_or_clone)
    }

    /// As [`Self::cached`], for the rows of a list.
    pub(crate) fn cached_rows<T: Any + Send + Sync>(
        &self,
        name: impl Hash,
        compute: impl FnOnce() -> Result<Vec<T>>,
    ) -> Result<Arc<Vec<T>>> {
        let row_bytes = size_of::<T>() + if std::mem::needs_drop::<T>() { ROW_HEAP_BYTES } else { 0 };
        self.cached_weighing(name, |rows: &Vec<T>| rows.len() * row_bytes, compute)
    }

    /// As [`Self::cached`], for a value that tells its own size in bytes.
    pub(crate) fn cached_weighing<T: Any + Send + Sync>(
        &self,
        name: impl Hash,
        bytes: impl FnOnce(&T) -> usize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let key = self.key_in_view(name);
        self.held.get_or_fetch(key, || self.ledger.0.answers.get_or_compute(key, bytes, compute))
    }

    /// As [`Self::cached`], but only for as long as this request lasts.
    pub(crate) fn held<T: Any + Send + Sync>(
        &self,
        name: impl Hash,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.held.get_or_fetch(self.key_in_view(name), || compute().map(Arc::new))
    }

    fn key_in_view(&self, name: impl Hash) -> Key {
        let lanes = (&self.labels, &self.only_lane, &self.lineage, self.is_as_recorded);
        self.key(Fingerprint::of((name, self.window, given(&self.filter.branch), lanes)))
    }

    fn key(&self, name: Fingerprint) -> Key {
        Key { owner: Fingerprint::of(self.project.slug()), version: self.version, name }
    }
}

pub(crate) fn now() -> Time {
    SystemTime::now().into()
}

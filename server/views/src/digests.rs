//! Reduces each lane of a scope to what lists and verdicts need of it.
//!
//! A lane's digest and its timing last until that lane gets a report. Only its figures depend on the window.

use std::any::Any;
use std::hash::Hash;
use std::sync::Arc;

use chrono::TimeDelta;
use testledger_analysis::coverage::RunCoverage;
use testledger_analysis::skips::{ModuleSkips, with_module_skips};
use testledger_analysis::{Digest, JUDGED_RUNS, LOOKBACK_RUNS, LaneDigest, Timing, WindowFigures};
use testledger_model::{Attempt, History, Lane, by_run};
use testledger_store::{HistoryRequest, LaneSeries, Tests};

use crate::lanes::expected_ranks;
use crate::results::{GroupTimes, Level, RecentSeconds};
use crate::scope::Attempts;
use crate::window::DEFAULT_DAYS;
use crate::{Result, Scope};

/// What a lane did before a longer pause is no longer judged, once it has a baseline of later runs.
const LONGEST_PAUSE: TimeDelta = TimeDelta::days(200);

/// A lane with the figures of the window.
#[derive(Clone)]
pub(crate) struct Measured {
    pub(crate) digest: Arc<LaneDigest>,
    pub(crate) figures: Arc<WindowFigures>,
    pub(crate) recent: Arc<RecentSeconds>,
}

/// The attempts of a lane that a digest is made of.
struct Source<'a> {
    scope: &'a Scope,
    lane: &'a Lane,
    attempts: Attempts,
    window_from: usize,
    /// The first attempt of the judged runs.
    complete_from: usize,
    /// They are what the pages show when nothing is chosen.
    is_usual: bool,
}

impl Scope {
    /// A digest of each lane that reported on the branch before the window's end, in the order of lanes.
    pub(crate) fn digests(&self) -> Result<Vec<Arc<LaneDigest>>> {
        self.of_each_lane("digests", |lane| self.attempts(lane), |source| source.digest())
    }

    /// One for each of [`Self::digests`].
    pub(crate) fn timings(&self) -> Result<Vec<Arc<Timing>>> {
        let digests = self.digests()?;
        self.of_each_lane("timings", |lane| self.attempts(lane), |source| source.timing(source.among(&digests)))
    }

    /// One for each of [`Self::digests`].
    pub(crate) fn measured(&self) -> Result<Vec<Measured>> {
        let digests = self.digests()?;
        self.of_each_lane("measured", |lane| self.attempts(lane), |source| source.measured(source.among(&digests)))
    }

    /// One for each of [`Self::digests`].
    pub(crate) fn group_times(&self, level: Level) -> Result<Vec<Arc<GroupTimes>>> {
        let digests = self.digests()?;
        let measured = self.measured()?;
        let of_lane = |source: &Source| source.group_times(level, &measured[source.place_among(&digests)]);
        self.of_each_lane(("group times", level), |lane| self.attempts(lane), of_lane)
    }

    /// As [`Self::digests`], of the window's runs on every other branch. Only the default branch looks at those.
    pub(crate) fn other_branch_digests(&self) -> Result<Vec<Arc<LaneDigest>>> {
        if self.branch != self.default_branch {
            return Ok(Vec::new());
        }
        self.of_each_lane("other branches", |lane| self.other_branch_attempts(lane), |source| source.digest())
    }

    /// None if there are no attempts.
    pub(crate) fn digest_of(&self, lane: &Lane, attempts: Attempts) -> Result<Option<Arc<LaneDigest>>> {
        Source::of(self, lane, attempts).map(|source| source.digest()).transpose()
    }

    /// The request holds on to them, so that it makes each once however little room the cache has.
    fn of_each_lane<T: Clone + Any + Send + Sync>(
        &self,
        name: impl Hash,
        attempts_of: impl Fn(&Lane) -> Attempts + Sync,
        reduce: impl Fn(&Source) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let all = self.held((name, &self.lanes), || {
            let of_lane = |lane: &Lane| Source::of(self, lane, attempts_of(lane)).map(|it| reduce(&it)).transpose();
            Ok(Vec::from_iter(self.in_parallel(&self.lanes, of_lane)?.into_iter().flatten()))
        })?;
        Ok(Arc::unwrap_or_clone(all))
    }
}

impl<'a> Source<'a> {
    fn of(scope: &'a Scope, lane: &'a Lane, attempts: Attempts) -> Option<Self> {
        let window_from = scope.window_start(&attempts);
        let complete_from = first_judged_attempt(&attempts, window_from)?;
        let is_usual = scope.shows_the_usual() && attempts.fingerprint() == scope.attempts(lane).fingerprint();
        Some(Self { scope, lane, attempts, window_from, complete_from, is_usual })
    }

    /// Its own of the scope's digests.
    fn among<'d>(&self, digests: &'d [Arc<LaneDigest>]) -> &'d Arc<LaneDigest> {
        &digests[self.place_among(digests)]
    }

    fn place_among(&self, digests: &[Arc<LaneDigest>]) -> usize {
        digests.partition_point(|digest| digest.lane < *self.lane)
    }

    fn is_silent(&self) -> bool {
        self.window_from == self.attempts.len()
    }

    fn digest(&self) -> Result<Arc<LaneDigest>> {
        let digest = self.cached("digest", None, Digest::bytes, |history, tests| {
            Ok(Digest::of(history, &self.coverages()?, &|test| tests.get(test))?)
        })?;
        Ok(Arc::new(LaneDigest::new(digest, self.window_from)))
    }

    fn timing(&self, digest: &LaneDigest) -> Result<Arc<Timing>> {
        if self.is_silent() {
            return Ok(Arc::default());
        }
        self.cached("timing", None, Timing::bytes, |history, tests| {
            Ok(Timing::of(digest, &history.series, &|test| tests.function_id(test))?)
        })
    }

    fn measured(&self, digest: &Arc<LaneDigest>) -> Result<Measured> {
        type Parts = (Arc<WindowFigures>, Arc<RecentSeconds>);
        if self.is_silent() {
            return Ok(Measured { digest: digest.clone(), figures: Arc::default(), recent: Arc::default() });
        }
        let bytes = |(figures, recent): &Parts| figures.bytes() + recent.bytes();
        let parts = self.cached("figures", Some(self.window_from), bytes, |history, _| {
            let (recent, figures) = RecentSeconds::with_figures(digest, &history.series)?;
            Ok((Arc::new(figures), Arc::new(recent)))
        })?;
        let (figures, recent) = Parts::clone(&parts);
        Ok(Measured { digest: digest.clone(), figures, recent })
    }

    fn group_times(&self, level: Level, Measured { digest, figures, .. }: &Measured) -> Result<Arc<GroupTimes>> {
        if self.is_silent() {
            return Ok(Arc::default());
        }
        self.cached(("group times", level), Some(self.window_from), GroupTimes::bytes, |history, tests| {
            Ok(GroupTimes::of(level, digest, figures, &history.series, &|test| tests.spelling(test))?)
        })
    }

    fn coverages(&self) -> Result<Arc<Vec<RunCoverage>>> {
        self.scope.coverages(self.lane, &self.attempts.with_precedents(self.attempts[self.complete_from].run.time))
    }

    /// Keeps what `reduce` makes of the lane's history. `window_from` is for what depends on the window.
    fn cached<T: Any + Send + Sync>(
        &self,
        kind: impl Hash + Copy,
        window_from: Option<usize>,
        bytes: impl FnOnce(&T) -> usize,
        reduce: impl FnOnce(&History<ModuleSkips<LaneSeries>>, &Tests) -> Result<T>,
    ) -> Result<Arc<T>> {
        let Self { scope, lane, attempts, complete_from, .. } = self;
        let name = (kind, window_from, complete_from, expected_ranks(scope, lane)?, &scope.default_branch);
        if self.is_usual {
            scope.free_outdated::<T>(kind, name, lane, attempts);
        }
        scope.cached_for_attempts(name, lane, attempts, bytes, || {
            let coverages = self.coverages()?;
            let tests = scope.tests()?;
            let _turn = scope.ledger.0.history_turns.wait();
            let request =
                HistoryRequest { lane, attempts, complete_from: *complete_from, tests: None, aliases: &scope.aliases };
            let history = scope.project.kept_history(request, scope.ledger.0.max_results_in_memory)?;
            let history = with_module_skips(history, &coverages, &|id| tests.get(id), &|id| tests.spelling(id))?;
            reduce(&history, &tests)
        })
    }
}

/// The judged runs are those of the usual window up to the lane's own latest run, so they stay as they are when another
/// lane moves the window. A longer window adds to them. A lane that is silent in the window has no verdict to give, and
/// is not read so far back.
fn first_judged_attempt(attempts: &[Attempt], window_from: usize) -> Option<usize> {
    let latest = attempts.last()?.run.time;
    let with_lookback = |first: usize| start_of_last_runs(&attempts[..first], LOOKBACK_RUNS);
    if window_from == attempts.len() {
        return Some(with_lookback(window_from));
    }
    let usual_from = attempts.partition_point(|one| latest - one.run.time > TimeDelta::days(DEFAULT_DAYS.into()));
    let first = with_lookback(window_from.min(usual_from)).min(start_of_last_runs(attempts, JUDGED_RUNS));
    let follows_a_break = |&index: &usize| attempts[index].run.time - attempts[index - 1].run.time > LONGEST_PAUSE;
    let with_enough_runs = window_from.min(start_of_last_runs(attempts, LOOKBACK_RUNS));
    Some((first + 1..=with_enough_runs).rfind(follows_a_break).unwrap_or(first))
}

/// The index of the first attempt of the last so many runs.
fn start_of_last_runs(attempts: &[Attempt], runs: usize) -> usize {
    attempts.len() - by_run(attempts).rev().take(runs).map(<[_]>::len).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use testledger_api::Filter;
    use testledger_formats::Limits;
    use testledger_store::{Options, Store, Upload};

    use super::*;
    use crate::Ledger;

    #[test]
    fn outdated_figures_are_freed_by_the_usual_window_and_by_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let ledger = Ledger::new(Store::open(&Options::new(folder.path().join("data"))).unwrap(), 512 << 20);
        let project = "ucx".parse().unwrap();
        let file = folder.path().join("junit.xml");
        std::fs::write(&file, r#"<testsuite><testcase name="send" time="1"/></testsuite>"#).unwrap();
        let upload = |run: &str| {
            let upload = Upload {
                name: "junit.xml".into(),
                file: &file,
                parsed: None,
                joins_previous: false,
                run: Some(run.into()),
                commit: None,
                branch: None,
                time: None,
                url: None,
                lane: Lane::default(),
                attempt: 1,
                rank: None,
                shard: None,
                job: None,
                workflow: None,
                base: None,
                head: None,
            };
            ledger.store().ingest(&project, vec![upload], &Limits::default()).unwrap();
        };
        let figures = |days: Option<u32>| {
            let scope = ledger.scope(&project, &Filter { days, ..Filter::default() }).unwrap();
            Arc::downgrade(&scope.measured().unwrap()[0].figures)
        };

        upload("1");
        let first = figures(None);
        upload("2");
        let second = figures(Some(7));
        assert!(first.upgrade().is_some());
        figures(None);
        assert!(first.upgrade().is_none());
        assert!(second.upgrade().is_some());
    }
}

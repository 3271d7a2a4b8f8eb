//! Loads lanes' histories a few at a time, and keeps what is made of them until the lane's reports change.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};
use testledger_model::{Aliases, Attempt, History, Lane, TestId};
use testledger_store::{HistoryRequest, Spool};

use crate::cache::{Fingerprint, Key};
use crate::scope::Attempts;
use crate::{Result, Scope};

/// Reading a history takes much memory, so only so many are read at once, over all requests.
pub(crate) struct Turns {
    at_once: usize,
    taken: Mutex<usize>,
    freed: Condvar,
}

pub(crate) struct Turn<'a>(&'a Turns);

impl Turns {
    pub(crate) fn new(at_once: usize) -> Self {
        Self { at_once, taken: Mutex::new(0), freed: Condvar::new() }
    }

    pub(crate) fn wait(&self) -> Turn<'_> {
        let mut taken = self.taken.lock();
        self.freed.wait_while(&mut taken, |taken| *taken == self.at_once);
        *taken += 1;
        Turn(self)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock() -= 1;
        self.0.freed.notify_one();
    }
}

/// Hashes all that a history of these attempts is made from. A run's reports in other lanes are no part of it.
struct Sources<'a>(&'a [Attempt]);

impl Hash for Sources<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for Attempt { run, number, reports } in self.0 {
            (&run.key, &run.commit, &run.branch, run.time, &run.url, number, reports.len()).hash(hasher);
            reports.iter().for_each(|report| (report.id, report.uploaded).hash(hasher));
        }
    }
}

impl Scope {
    /// Keeps a value for as long as `attempts` have the same reports. `name` must hold whatever else it depends on.
    pub(crate) fn cached_for_lane<T: Any + Send + Sync>(
        &self,
        name: impl Hash,
        lane: &Lane,
        attempts: &[Attempt],
        bytes: impl FnOnce(&T) -> usize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.ledger.0.lanes.get_or_compute(self.lane_key(name, lane, Sources(attempts)), bytes, compute)
    }

    /// As [`Self::cached_for_lane`], for attempts that may be too many to look at one by one.
    pub(crate) fn cached_for_attempts<T: Any + Send + Sync>(
        &self,
        name: impl Hash,
        lane: &Lane,
        attempts: &Attempts,
        bytes: impl FnOnce(&T) -> usize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        self.ledger.0.lanes.get_or_compute(self.lane_key(name, lane, attempts.fingerprint()), bytes, compute)
    }

    /// Frees the lane's value of this `kind` from before the latest uploads, unless it is still the one that
    /// [`Self::cached_for_attempts`] has under `name`. Left to the cache, it would push out values that are in use.
    pub(crate) fn free_outdated<T: Any>(&self, kind: impl Hash, name: impl Hash, lane: &Lane, attempts: &Attempts) {
        let key = self.lane_key(name, lane, attempts.fingerprint());
        self.ledger.0.lanes.succeed::<T>(Fingerprint::of((key.owner, kind)), self.snapshot.revision(), key);
    }

    /// What [`Self::cached_for_lane`] holds already.
    pub(crate) fn kept_for_lane<T: Any + Send + Sync>(
        &self,
        name: impl Hash,
        lane: &Lane,
        attempts: &[Attempt],
    ) -> Option<Arc<T>> {
        self.ledger.0.lanes.get(self.lane_key(name, lane, Sources(attempts)))
    }

    pub(crate) fn lane_key(&self, name: impl Hash, lane: &Lane, sources: impl Hash) -> Key {
        let version = Fingerprint::of((sources, self.aliases_fingerprint));
        Key { owner: Fingerprint::of((self.project.slug(), lane)), version, name: Fingerprint::of(name) }
    }

    /// Every result of these tests, under their former names too, in memory. It waits for its turn.
    pub(crate) fn history_of(&self, lane: &Lane, attempts: &[Attempt], tests: &[TestId]) -> Result<History> {
        let _turn = self.ledger.0.history_turns.wait();
        let request = HistoryRequest { lane, attempts, complete_from: 0, tests: Some(tests), aliases: &self.aliases };
        Ok(self.project.history(request)?.into_memory()?)
    }

    /// Reads every result under the name that it had, when its turn comes. `reduce` must not read another history,
    /// or wait for what does.
    pub(crate) fn with_history<T>(
        &self,
        lane: &Lane,
        attempts: &[Attempt],
        reduce: impl FnOnce(History<Spool>) -> Result<T>,
    ) -> Result<T> {
        let _turn = self.ledger.0.history_turns.wait();
        let request = HistoryRequest { lane, attempts, complete_from: 0, tests: None, aliases: Aliases::NONE };
        reduce(self.project.history_by_program(request)?)
    }

    /// Maps `items` on as many threads as histories may be loaded, keeping their order.
    pub(crate) fn in_parallel<I: Sync, T: Send + Sync>(
        &self,
        items: &[I],
        map: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        on_threads(self.ledger.0.history_turns.at_once, items, map)
    }
}

/// These are plain threads because a pool's worker that waits for polars takes up other work meanwhile, which could
/// then wait for a cache entry that the same worker is computing.
fn on_threads<I: Sync, T: Send + Sync>(
    count: usize,
    items: &[I],
    map: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mapped: Vec<OnceLock<Result<T>>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indexes.take_while(|&index| index < items.len()) {
            mapped[index].get_or_init(|| map(&items[index]));
        }
    };
    std::thread::scope(|threads| {
        for _ in 1..count.min(items.len()) {
            threads.spawn(work);
        }
        work();
    });
    mapped.into_iter().filter_map(OnceLock::into_inner).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_more_than_two_turns_are_taken_at_once() {
        let turns = Turns::new(2);
        let inside = AtomicUsize::new(0);
        let most = AtomicUsize::new(0);
        std::thread::scope(|threads| {
            for _ in 0..8 {
                threads.spawn(|| {
                    let _turn = turns.wait();
                    most.fetch_max(inside.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
                    std::thread::sleep(std::time::Duration::from_millis(5));
                    inside.fetch_sub(1, Ordering::SeqCst);
                });
            }
        });
        assert!(most.into_inner() <= 2);
    }

    #[test]
    fn parallel_work_keeps_its_order() {
        assert_eq!(on_threads(2, &[1, 2, 3, 4, 5], |number| Ok(number * 2)).unwrap(), [2, 4, 6, 8, 10]);
    }
}

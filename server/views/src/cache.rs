//! Remembers values of any type within a budget of bytes, and computes each once however many threads ask.
//!
//! Nothing here is ever invalidated: a key spells out everything that its value depends on.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use quick_cache::sync::{Cache as Entries, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use crate::Result;

/// What the cache itself spends on an entry.
const ENTRY_BYTES: usize = 256;
const TYPICAL_ENTRIES: usize = 4096;
/// The part of the budget for entries that were used again. By default it is nearly all, and entries that an upload
/// outdated would then keep their successors out.
const HOT_SHARE: f64 = 0.25;

/// A value that is larger than that part is not admitted. So many of those are kept beside the budget, since each had
/// to fit in memory to be made at all.
const MAX_OVERSIZED: usize = 3;

/// A hash wide enough to stand for what was hashed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(u128);

impl Fingerprint {
    pub(crate) fn of(parts: impl Hash) -> Self {
        let mut hasher = Xxh3::new();
        parts.hash(&mut hasher);
        Self(hasher.digest128())
    }
}

/// Where a value belongs. A newer `version` under the same `owner` makes it unreachable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) owner: Fingerprint,
    pub(crate) version: Fingerprint,
    pub(crate) name: Fingerprint,
}

type Value = Arc<dyn Any + Send + Sync>;

#[derive(Clone)]
struct Entry {
    value: Value,
    bytes: usize,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<(Key, TypeId), Entry> for ByBytes {
    fn weight(&self, _: &(Key, TypeId), entry: &Entry) -> u64 {
        (entry.bytes + ENTRY_BYTES) as u64
    }
}

pub(crate) struct Cache {
    entries: Entries<(Key, TypeId), Entry, ByBytes>,
    max_entry_bytes: usize,
    /// The latest last.
    oversized: Mutex<VecDeque<(Key, Value)>>,
    /// See [`Self::succeed`]: for each role, the revision and the key of the value that fills it.
    roles: Mutex<HashMap<Fingerprint, (u64, Key)>>,
}

impl Cache {
    pub(crate) fn new(budget_bytes: u64) -> Self {
        // One shard, since a value must fit its shard's part of the budget.
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(TYPICAL_ENTRIES)
            .weight_capacity(budget_bytes)
            .hot_allocation(HOT_SHARE)
            .build()
            .expect("both capacities are given");
        Self {
            entries: Entries::with_options(options, ByBytes, Default::default(), DefaultLifecycle::default()),
            max_entry_bytes: (budget_bytes as f64 * HOT_SHARE) as usize,
            oversized: Mutex::default(),
            roles: Mutex::default(),
        }
    }

    pub(crate) fn get<T: Any + Send + Sync>(&self, key: Key) -> Option<Arc<T>> {
        self.entries.get(&(key, TypeId::of::<T>()))?.value.downcast().ok()
    }

    /// A failure is not remembered: the next caller tries again.
    pub(crate) fn get_or_compute<T: Any + Send + Sync>(
        &self,
        key: Key,
        bytes: impl FnOnce(&T) -> usize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let mut oversized = self.oversized.lock();
        // What an upload outdated is freed before its successor is made.
        oversized.retain(|(own, _)| (own.owner, own.name) != (key.owner, key.name) || own.version == key.version);
        if let Some(kept) =
            oversized.iter().filter(|(own, _)| *own == key).find_map(|(_, it)| it.clone().downcast().ok())
        {
            return Ok(kept);
        }
        drop(oversized);
        let entry = self.entries.get_or_insert_with(&(key, TypeId::of::<T>()), || -> Result<Entry> {
            let entry = compute().map(|value| Entry { bytes: bytes(&value), value: Arc::new(value) })?;
            if entry.bytes + ENTRY_BYTES > self.max_entry_bytes {
                self.keep_oversized(key, entry.value.clone());
            }
            Ok(entry)
        })?;
        Ok(entry.value.downcast().expect("the type is part of the key"))
    }

    fn keep_oversized(&self, key: Key, value: Value) {
        let mut oversized = self.oversized.lock();
        if oversized.len() == MAX_OVERSIZED {
            oversized.pop_front();
        }
        oversized.push_back((key, value));
    }

    /// As [`Self::get_or_compute`], of what cannot fail.
    pub(crate) fn get_or_make<T: Any + Send + Sync>(
        &self,
        key: Key,
        bytes: impl FnOnce(&T) -> usize,
        make: impl FnOnce() -> T,
    ) -> Arc<T> {
        self.get_or_compute(key, bytes, || Ok(make())).expect("only `compute` can fail")
    }

    /// Gives a role to `key`, and frees the value that had it. A request that is still at work on an earlier `revision`
    /// changes nothing.
    pub(crate) fn succeed<T: Any>(&self, role: Fingerprint, revision: u64, key: Key) {
        let mut roles = self.roles.lock();
        let holder = roles.entry(role).or_insert((revision, key));
        if holder.0 > revision {
            return;
        }
        let (_, outdated) = std::mem::replace(holder, (revision, key));
        drop(roles);
        if outdated != key {
            // One that is still being made stays, for those who wait for it.
            self.entries.remove_if(&(outdated, TypeId::of::<T>()), |_| true);
            self.oversized.lock().retain(|(own, _)| *own != outdated);
        }
    }

    /// Frees what belongs to other versions of `owner`.
    pub(crate) fn keep_only(&self, owner: Fingerprint, version: Fingerprint) {
        let is_current = |key: &Key| key.owner != owner || key.version == version;
        self.entries.retain(|(key, _), _| is_current(key));
        self.oversized.lock().retain(|(key, _)| is_current(key));
    }
}

/// What one request has used. A value that is too large for a cache, or was pushed out of it, is then still made once.
#[derive(Clone, Default)]
pub(crate) struct Held(Arc<Mutex<HashMap<(Key, TypeId), Value>>>);

impl Held {
    pub(crate) fn get_or_fetch<T: Any + Send + Sync>(
        &self,
        key: Key,
        fetch: impl FnOnce() -> Result<Arc<T>>,
    ) -> Result<Arc<T>> {
        let key = (key, TypeId::of::<T>());
        if let Some(value) = self.0.lock().get(&key).and_then(|value| value.clone().downcast().ok()) {
            return Ok(value);
        }
        let value = fetch()?;
        self.0.lock().insert(key, value.clone());
        Ok(value)
    }
}

/// A stand-in for the memory that a wire value holds.
pub(crate) fn json_bytes(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::Error;

    fn key(version: u32, name: u32) -> Key {
        Key { owner: Fingerprint::of("project"), version: Fingerprint::of(version), name: Fingerprint::of(name) }
    }

    #[test]
    fn threads_that_ask_together_compute_once() {
        let cache = Cache::new(1 << 20);
        let computed = AtomicUsize::new(0);
        let start = Barrier::new(8);
        std::thread::scope(|threads| {
            for _ in 0..8 {
                threads.spawn(|| {
                    start.wait();
                    let count = || {
                        std::thread::sleep(std::time::Duration::from_millis(20));
                        Ok(computed.fetch_add(1, Ordering::SeqCst))
                    };
                    assert_eq!(*cache.get_or_compute(key(0, 0), |_| 0, count).unwrap(), 0);
                });
            }
        });
        assert_eq!(computed.into_inner(), 1);
    }

    #[test]
    fn the_budget_bounds_what_is_kept() {
        let cache = Cache::new(1 << 20);
        for name in 0..100 {
            cache.get_or_compute(key(0, name), |_| 100_000, || Ok(name)).unwrap();
        }
        let kept = (0..100).filter(|&name| cache.get::<u32>(key(0, name)).is_some()).count();
        assert!((1..=10).contains(&kept), "{kept}");
    }

    #[test]
    fn the_latest_few_values_that_are_too_large_are_kept_too() {
        let cache = Cache::new(1 << 20);
        let ask = |name, made: &'static str| *cache.get_or_make(key(0, name), |_| 300_000, || made);
        assert_eq!([0, 1, 2, 3].map(|name| ask(name, "first")), ["first"; 4]);
        assert_eq!([3, 2, 1, 0].map(|name| ask(name, "again")), ["first", "first", "first", "again"]);
    }

    #[test]
    fn a_value_is_freed_once_a_later_revision_has_given_its_role_to_another() {
        let cache = Cache::new(1 << 20);
        let fill = |revision: u32| {
            cache.succeed::<u32>(Fingerprint::of("digest"), revision.into(), key(revision, 0));
            cache.get_or_make(key(revision, 0), |_| 0, || revision);
            [1, 2, 3].map(|version| cache.get::<u32>(key(version, 0)).is_some())
        };
        assert_eq!(fill(2), [false, true, false]);
        assert_eq!(fill(1), [true, true, false]);
        assert_eq!(fill(3), [true, false, true]);
    }

    #[test]
    fn a_failure_is_tried_again_and_an_old_version_is_freed() {
        let cache = Cache::new(1 << 20);
        assert!(cache.get_or_compute::<u32>(key(0, 0), |_| 0, || Err(Error::Invalid("no".into()))).is_err());
        assert_eq!(*cache.get_or_compute(key(0, 0), |_| 0, || Ok(7_u32)).unwrap(), 7);
        cache.keep_only(key(1, 0).owner, key(1, 0).version);
        assert_eq!(cache.get::<u32>(key(0, 0)), None);
    }
}

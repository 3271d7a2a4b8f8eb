//! The store with the caches in front of it.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use testledger_api::Filter;
use testledger_model::ProjectSlug;
use testledger_store::{Store, cores};

use crate::cache::{Cache, Fingerprint};
use crate::per_lane::Turns;
use crate::{Error, Result, Scope};

/// Of the memory, the caches' part. The rest is for the work in hand, uploads and the catalog.
/// One is for what is reduced from one lane's reports, which outlives uploads to other lanes.
const LANE_CACHE_PERCENT: u64 = 25;
/// The other is for whole answers, which last until their project changes.
const ANSWER_CACHE_PERCENT: u64 = 10;
/// The memory that allows one more lane to be read at once, on a core of its own.
const BYTES_A_HISTORY: u64 = 128 << 20;
/// A lane's sheets are read into memory if it has this much for each result. They take between 2 and 18 bytes.
const BYTES_A_RESULT: u64 = 64;

/// Cheap to clone.
#[derive(Clone)]
pub struct Ledger(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    store: Arc<Store>,
    pub(crate) lanes: Cache,
    pub(crate) answers: Cache,
    pub(crate) history_turns: Turns,
    pub(crate) max_results_in_memory: u64,
    /// The version of each project that was last asked about.
    versions: Mutex<HashMap<Fingerprint, Fingerprint>>,
}

impl Ledger {
    /// `memory` is in bytes, for the whole server.
    pub fn new(store: impl Into<Arc<Store>>, memory: u64) -> Self {
        Self(Arc::new(Shared {
            store: store.into(),
            lanes: Cache::new(memory / 100 * LANE_CACHE_PERCENT),
            answers: Cache::new(memory / 100 * ANSWER_CACHE_PERCENT),
            history_turns: Turns::new(cores().min((memory / BYTES_A_HISTORY) as usize).max(1)),
            max_results_in_memory: memory / BYTES_A_RESULT,
            versions: Mutex::default(),
        }))
    }

    pub fn store(&self) -> &Arc<Store> {
        &self.0.store
    }

    /// The project as it stands now, narrowed by `filter`.
    pub fn scope(&self, slug: &ProjectSlug, filter: &Filter) -> Result<Scope> {
        let project = self.0.store.project(slug).ok_or_else(|| {
            Error::NotFound(format!("there is no project {:?}: its first upload creates it", slug.as_str()))
        })?;
        Scope::new(self.clone(), project, filter)
    }

    /// Frees a project's answers once it has changed, without waiting for newer ones to push them out.
    pub(crate) fn note_version(&self, project: Fingerprint, version: Fingerprint) {
        if self.0.versions.lock().insert(project, version).is_some_and(|before| before != version) {
            self.0.answers.keep_only(project, version);
        }
    }
}

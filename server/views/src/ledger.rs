//! The store with the caches in front of it.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use testledger_api::Filter;
use testledger_model::ProjectSlug;
use testledger_store::Store;

use crate::cache::{Cache, Fingerprint};
use crate::per_lane::Turns;
use crate::{Error, Result, Scope};

/// For what is reduced from one lane's reports, which outlives uploads to other lanes.
const LANE_CACHE_BYTES: u64 = 128 << 20;
/// For whole answers, which last until their project changes.
const ANSWER_CACHE_BYTES: u64 = 48 << 20;

/// Cheap to clone.
#[derive(Clone)]
pub struct Ledger(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    store: Arc<Store>,
    pub(crate) lanes: Cache,
    pub(crate) answers: Cache,
    pub(crate) history_turns: Turns,
    /// The version of each project that was last asked about.
    versions: Mutex<HashMap<Fingerprint, Fingerprint>>,
}

impl Ledger {
    pub fn new(store: impl Into<Arc<Store>>) -> Self {
        Self(Arc::new(Shared {
            store: store.into(),
            lanes: Cache::new(LANE_CACHE_BYTES),
            answers: Cache::new(ANSWER_CACHE_BYTES),
            history_turns: Turns::default(),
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

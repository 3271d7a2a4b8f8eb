//! Shows what is written to readers: the server's own through the state, and others through the manifest's file.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use testledger_model::{Report, ReportId};

use crate::admission::Rosters;
use crate::columns::{Manifest, NameFile, Segment};
use crate::project::{State, Writer};
use crate::{Project, Result, Snapshot};

/// An upload saves a manifest of this size before it is answered.
const CHEAP_MANIFEST_BYTES: u64 = 64 << 10;
/// And a byte more for so many of its own.
const UPLOADED_BYTES_A_MANIFEST_BYTE: u64 = 8;
/// A larger one is saved in the background after this long, once for all the uploads of that time.
const MIN_MANIFEST_LAG: Duration = Duration::from_secs(1);
/// A huge one waits longer, so that saving it takes a bounded share of the disk.
const MANIFEST_BYTES_A_SECOND: u64 = 1 << 20;
const MAX_ROSTERS: usize = 1024;

/// What uploads have committed.
#[derive(Default)]
pub(crate) struct Additions {
    pub reports: Vec<Arc<Report>>,
    /// By a move to another lane, or by masking.
    pub replaced: Vec<ReportId>,
    pub segments: Vec<Arc<Segment>>,
    pub names: Vec<Arc<NameFile>>,
}

impl Additions {
    fn manifest_after(&self, before: &Manifest) -> Manifest {
        let mut manifest = before.clone();
        manifest.segments.extend_from_slice(&self.segments);
        manifest.tests.extend_from_slice(&self.names);
        manifest
    }
}

/// The manifest's file.
#[derive(Default)]
struct Saved {
    bytes: u64,
    is_behind: bool,
    has_timer: bool,
}

/// Its locks are taken in the order of their fields.
pub(crate) struct Published {
    /// Held while the manifest is written, so that an older one never replaces a newer.
    saving: Mutex<()>,
    rosters: Mutex<Rosters>,
    state: Mutex<Arc<State>>,
    /// They wait here for the next reader, so that a stream of uploads makes no state that nobody reads.
    additions: Mutex<Additions>,
    saved: Mutex<Saved>,
    changes: AtomicU64,
}

impl Default for Published {
    fn default() -> Self {
        let empty = State { snapshot: Arc::new(Snapshot::of([])), manifest: Manifest::default() };
        Self {
            saving: Mutex::default(),
            rosters: Mutex::default(),
            state: Mutex::new(Arc::new(empty)),
            additions: Mutex::default(),
            saved: Mutex::default(),
            changes: AtomicU64::default(),
        }
    }
}

impl Project {
    /// Holds every upload that was acknowledged before the call.
    pub(crate) fn state(&self) -> Arc<State> {
        let mut state = self.published.state.lock();
        let additions = std::mem::take(&mut *self.published.additions.lock());
        if !additions.reports.is_empty() {
            let manifest = additions.manifest_after(&state.manifest);
            let snapshot = Arc::new(state.snapshot.changed(additions.reports, additions.replaced));
            *state = Arc::new(State { snapshot, manifest });
        }
        Arc::clone(&state)
    }

    /// Rises with each change. Unlike a snapshot's revision, it costs nothing during a stream of uploads.
    pub fn changes(&self) -> u64 {
        self.published.changes.load(Ordering::Relaxed)
    }

    /// Shows a state that was made while the writer's lock was held, and saves its manifest.
    pub(crate) fn publish(&self, _proof: &Writer, state: State) {
        {
            let mut rosters = self.published.rosters.lock();
            let mut shown = self.published.state.lock();
            if !Arc::ptr_eq(&shown.snapshot, &state.snapshot) {
                *rosters = Rosters::default();
            }
            *shown = Arc::new(state);
            *self.published.additions.lock() = Additions::default();
        }
        self.published.changes.fetch_add(1, Ordering::Relaxed);
        self.published.saved.lock().is_behind = true;
        self.save_manifest();
    }

    /// See [`Rosters::admit`].
    pub(crate) fn admit(&self, _proof: &Writer, reports: &[&Arc<Report>]) -> Result<Vec<Option<Arc<Report>>>> {
        let mut rosters = self.published.rosters.lock();
        if rosters.runs() > MAX_ROSTERS {
            self.forget_rosters(&mut rosters);
        }
        let snapshot = self.published.state.lock().snapshot.clone();
        rosters.admit(&snapshot, reports)
    }

    /// The snapshot catches up first, since the next rosters are made from it.
    fn forget_rosters(&self, rosters: &mut Rosters) {
        self.state();
        *rosters = Rosters::default();
    }

    /// Whether a report of the run may be misdated. Cheap, unlike a snapshot just after an upload to a huge run.
    pub fn may_have_wrong_clock(&self, run: &str) -> bool {
        !self.published.rosters.lock().clocks_agree(run)
    }

    /// Cheap likewise.
    pub(crate) fn may_have_log(&self, run: &str) -> bool {
        self.published.rosters.lock().may_have_log(run)
    }

    /// Shows reports that were admitted under this hold of the lock. It leaves the manifest's file behind.
    pub(crate) fn append(&self, _proof: &Writer, added: Additions) {
        let is_move = !added.replaced.is_empty();
        let mut rosters = self.published.rosters.lock();
        added.reports.iter().for_each(|report| rosters.add(report));
        {
            let mut additions = self.published.additions.lock();
            additions.reports.extend(added.reports);
            additions.replaced.extend(added.replaced);
            additions.segments.extend(added.segments);
            additions.names.extend(added.names);
        }
        if is_move {
            self.forget_rosters(&mut rosters);
        }
        self.published.changes.fetch_add(1, Ordering::Relaxed);
        self.published.saved.lock().is_behind = true;
    }

    /// At once where that costs little beside an upload of this size, and otherwise soon.
    pub(crate) fn save_manifest_after_upload(self: &Arc<Self>, uploaded_bytes: u64) {
        let mut saved = self.published.saved.lock();
        if saved.bytes <= CHEAP_MANIFEST_BYTES + uploaded_bytes / UPLOADED_BYTES_A_MANIFEST_BYTE {
            drop(saved);
            return self.save_manifest_if_behind();
        }
        if saved.has_timer {
            return;
        }
        let lag = MIN_MANIFEST_LAG.max(Duration::from_secs(saved.bytes / MANIFEST_BYTES_A_SECOND));
        let project = Arc::downgrade(self);
        let timer = move || {
            std::thread::sleep(lag);
            if let Some(project) = project.upgrade() {
                project.published.saved.lock().has_timer = false;
                project.save_manifest_if_behind();
            }
        };
        saved.has_timer = std::thread::Builder::new().spawn(timer).is_ok();
    }

    /// Uploads go on meanwhile.
    pub(crate) fn save_manifest_if_behind(&self) {
        let _project_stays = self.archiving.read();
        let is_deleted = self.writer().is_err();
        if !is_deleted {
            self.save_manifest();
        }
    }

    /// If that fails, the next start derives the difference again.
    fn save_manifest(&self) {
        let _in_order = self.published.saving.lock();
        if !std::mem::take(&mut self.published.saved.lock().is_behind) {
            return;
        }
        let manifest = {
            let state = self.published.state.lock();
            self.published.additions.lock().manifest_after(&state.manifest)
        };
        match self.columns.save_manifest(&manifest) {
            Ok(bytes) => self.published.saved.lock().bytes = bytes as u64,
            Err(error) => {
                self.published.saved.lock().is_behind = true;
                tracing::warn!("the manifest of {} was not saved: {error}", self.slug());
            }
        }
    }
}

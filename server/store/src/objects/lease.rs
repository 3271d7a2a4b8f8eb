//! Keeps a second server from writing the same bucket prefix.
//!
//! The writer rewrites one object every few seconds. A newcomer watches that object for a whole term, and takes over
//! only if it stands still. A writer whose term has run out looks at the object before it writes anything else.
//! No clocks are compared between machines.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use object_store::{ObjectStore, ObjectStoreExt, PutMode, UpdateVersion};
use parking_lot::Mutex;
use url::Url;

use super::{RUNTIME, unreachable_bucket};
use crate::{Error, Result};

const KEY: &str = "writer";
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// How long a renewal entitles its writer.
const TERM: Duration = Duration::from_secs(6);
/// Longer than a term, to let the last write of a term land.
const WATCH_FOR: Duration = Duration::from_secs(12);

pub(crate) struct Lease(Arc<Holder>);

struct Holder {
    objects: Arc<dyn ObjectStore>,
    url: Url,
    name: String,
    /// When the last successful renewal began. `None` once released.
    renewed: Mutex<Option<Instant>>,
    renewing: Mutex<()>,
}

/// The lease object as read: its writer's name on the first line, and a second line that changes.
struct Seen {
    text: String,
    version: UpdateVersion,
}

impl Lease {
    pub(super) fn acquire(objects: Arc<dyn ObjectStore>, url: &Url) -> Result<Self> {
        // New at every start: a name kept on disk would be shared by every clone of that disk.
        let name = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let holder = Holder { objects, url: url.clone(), name, renewed: Mutex::new(None), renewing: Mutex::new(()) };
        let mut seen = holder.read()?;
        if seen.is_some() {
            tracing::info!("waiting up to {} s to see whether another server still writes {url}", WATCH_FOR.as_secs());
            let began = Instant::now();
            while let Some(other) = seen.take_if(|_| began.elapsed() < WATCH_FOR) {
                std::thread::sleep(RENEW_EVERY / 2);
                // It is gone if the other server was just stopping.
                seen = holder.read()?;
                if seen.as_ref().is_some_and(|now| now.text != other.text) {
                    return Err(Error::CannotOpen(holder.taken()));
                }
            }
        }
        holder.write(seen)?;

        let holder = Arc::new(holder);
        let weak = Arc::downgrade(&holder);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(RENEW_EVERY);
                let Some(holder) = weak.upgrade() else { return };
                if let Err(error) = holder.renew() {
                    tracing::warn!("{error}");
                }
            }
        });
        Ok(Self(holder))
    }

    /// Succeeds while this server may write.
    pub(super) fn confirm(&self) -> Result<()> {
        let in_term = self.0.renewed.lock().is_some_and(|renewed| renewed.elapsed() < TERM);
        if in_term { Ok(()) } else { self.0.renew() }
    }
}

impl Holder {
    fn renew(&self) -> Result<()> {
        let _one_at_a_time = self.renewing.lock();
        match self.read()? {
            Some(seen) if self.is_writer(&seen) => self.write(Some(seen)),
            _ => Err(Error::Unavailable(format!("another server has taken over {}; stop this one", self.url))),
        }
    }

    fn is_writer(&self, seen: &Seen) -> bool {
        seen.text.lines().next() == Some(&self.name)
    }

    fn taken(&self) -> String {
        format!("another server is writing {}; stop it, or give this one a prefix of its own", self.url)
    }

    fn read(&self) -> Result<Option<Seen>> {
        let read = RUNTIME.block_on(async {
            let object = self.objects.get(&KEY.into()).await?;
            let version = UpdateVersion { e_tag: object.meta.e_tag.clone(), version: object.meta.version.clone() };
            Ok(Seen { text: String::from_utf8_lossy(&object.bytes().await?).into(), version })
        });
        match read {
            Ok(seen) => Ok(Some(seen)),
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(unreachable_bucket(&self.url, &error)),
        }
    }

    /// Replaces exactly what was seen, so that one of two newcomers loses.
    fn write(&self, seen: Option<Seen>) -> Result<()> {
        let began = Instant::now();
        let mode = seen.map_or(PutMode::Create, |seen| PutMode::Update(seen.version));
        let text = format!("{}\n{}\n", self.name, chrono::Utc::now());
        match RUNTIME.block_on(self.objects.put_opts(&KEY.into(), text.into(), mode.into())) {
            Ok(_) => *self.renewed.lock() = Some(began),
            Err(object_store::Error::Precondition { .. } | object_store::Error::AlreadyExists { .. }) => {
                return Err(Error::Unavailable(self.taken()));
            }
            Err(error) => return Err(unreachable_bucket(&self.url, &error)),
        }
        Ok(())
    }
}

impl Drop for Lease {
    /// Spares the next server its wait.
    fn drop(&mut self) {
        let holder = self.0.clone();
        // On a thread of its own, since the last owner may be inside another runtime.
        let release = std::thread::spawn(move || {
            let _no_renewal = holder.renewing.lock();
            if holder.renewed.lock().take().is_some_and(|renewed| renewed.elapsed() < TERM) {
                let _ = RUNTIME.block_on(holder.objects.delete(&KEY.into()));
            }
        });
        let _ = release.join();
    }
}

//! The archive, the Parquet columns and the catalog. The only crate that sees object_store, polars, sled or Trino.
//!
//! The archive is the truth; columns and catalog are derived from it. Every call blocks.

mod admission;
mod archive;
mod backlog;
mod catalog;
mod clocks;
mod columns;
mod commit;
mod compact;
mod copy;
mod derive;
mod documents;
mod edit;
mod error;
mod history;
mod ingest;
mod journal;
mod loading;
mod merges;
mod objects;
mod originals;
mod project;
mod publish;
mod reconcile;
mod secrets;
mod snapshot;
mod step;
mod store;
mod sweep;
mod threads;
mod trino;
mod upgrade;
mod verify;

pub use backlog::Loading;
pub use catalog::{Event, EventKind, MAX_EVENTS};
pub use columns::{ReportedResult, Tests};
pub use copy::copy;
pub use documents::{Document, Documents};
pub use error::{Error, Result};
pub use history::{HistoryRequest, LaneSeries, Spool};
pub use ingest::{Stored, Upload};
pub use journal::{Journal, JournalContents, JournalEntry};
pub use project::Project;
pub use snapshot::{LaneRun, Snapshot};
pub use store::{Options, Progress, Store};
pub use threads::cores;
pub use verify::{Verification, verify};

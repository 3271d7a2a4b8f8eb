//! What was sent lately: stored reports, duplicates and refusals. It goes by arrival, so no window applies.

use std::cmp::Reverse;
use std::sync::Arc;

use testledger_api::{Page, UploadEntry, UploadState};
use testledger_model::{Lane, Report, Time};
use testledger_store::{Event, EventKind};

use super::runs::report_entry;
use crate::{Result, Scope};

enum Upload<'a> {
    Stored(&'a Arc<Report>),
    Other(&'a Event),
}

impl Upload<'_> {
    fn time(&self) -> Time {
        match self {
            Self::Stored(report) => report.uploaded,
            Self::Other(event) => event.time,
        }
    }

    /// Its file's name, its run and its lane.
    fn place(&self) -> (&str, Option<&str>, Option<&Lane>) {
        match self {
            Self::Stored(report) => (&report.name, Some(&report.placement.run), Some(&report.placement.lane)),
            Self::Other(event) => (&event.name, event.run.as_deref(), event.lane.as_ref()),
        }
    }

    fn state(&self) -> UploadState {
        match self {
            Self::Stored(_) => UploadState::Stored,
            Self::Other(Event { kind: EventKind::Duplicate, .. }) => UploadState::Duplicate,
            Self::Other(Event { kind: EventKind::Refused, .. }) => UploadState::Refused,
        }
    }

    fn is_of_kind(&self, kind: &str) -> bool {
        match (self, kind) {
            (Self::Stored(report), "warned") => report.summary.truncated || !report.summary.warnings.is_empty(),
            _ => matches!(
                (self.state(), kind),
                (UploadState::Stored, "stored")
                    | (UploadState::Duplicate, "duplicate")
                    | (UploadState::Refused, "refused")
            ),
        }
    }

    fn dress(&self, scope: &Scope) -> UploadEntry {
        let (name, run, lane) = self.place();
        let (report, cause) = match self {
            Self::Stored(report) => (Some(*report), None),
            Self::Other(event) => (event.report.and_then(|id| scope.snapshot.report(id)), event.cause.clone()),
        };
        UploadEntry {
            time: self.time(),
            name: name.into(),
            state: self.state(),
            run: run.map(Into::into),
            lane: lane.cloned(),
            report: report.map(|report| report_entry(report)),
            cause,
        }
    }
}

/// Latest first.
pub fn uploads(scope: &Scope) -> Result<Page<UploadEntry>> {
    let events = scope.ledger.store().events(scope.project.slug());
    let all = scope.snapshot.reports().map(Upload::Stored).chain(events.iter().map(Upload::Other));
    let mut uploads: Vec<_> = all.filter(|upload| upload.place().2.is_none_or(|lane| scope.admits(lane))).collect();
    uploads.sort_by_key(|upload| Reverse(upload.time()));
    // An event does not change the project, so the events are part of the name.
    let event_times: Vec<_> = events.iter().map(|event| event.time).collect();
    scope
        .list(("uploads", event_times), uploads)
        .text(|upload| format!("{} {}", upload.place().0, upload.place().1.unwrap_or_default()))
        .kinds(&["stored", "warned", "duplicate", "refused"], Upload::is_of_kind)
        .sort("time", Upload::time)
        .sort("name", |upload| upload.place().0.to_owned())
        .page_with(|uploads| Ok(uploads.iter().map(|upload| upload.dress(scope)).collect()))
}

//! What was sent lately, and what became of it.

use testledger_api::{UploadEntry, UploadState};

use super::{Control, Page, Section, run, settings, welcome};
use crate::shell::if_admin;
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "uploads",
    title: "Uploads",
    about: "What arrived, newest first, and why anything was refused. Times are in UTC.",
    section: Some(Section::Manage),
    filters: &[Control::Search, Control::Lane],
    view,
};

fn view() -> AnyView {
    let columns = [
        main_column("File").sort("name"),
        column("State"),
        column("Arrived").sort("-time"),
        column("Run"),
        column("Lane"),
        column("Results"),
        column(""),
    ];
    let uploads = list("uploads", &columns).follow("kind").empty("No such upload.").rows(|upload: UploadEntry| {
        let refusal = || {
            group(
                "lines",
                vec![span("strong", &upload.name), span("warn", upload.cause.as_deref().unwrap_or_default())],
            )
        };
        let stored = upload.report.as_ref().zip(upload.lane.as_ref()).filter(|_| upload.state == UploadState::Stored);
        row(vec![
            upload.report.as_ref().map_or_else(refusal, run::file),
            match upload.state {
                UploadState::Stored => badge(Tone::Good, "stored"),
                UploadState::Duplicate => badge(Tone::Plain, "duplicate"),
                UploadState::Refused => badge(Tone::Bad, "refused"),
            },
            span("nowrap", &words::moment(upload.time)),
            match (&upload.run, &upload.report) {
                (Some(run), Some(_)) => group("branch", vec![link(run_address(run), &words::short(run))]),
                (run, _) => span("branch muted", run.as_deref().unwrap_or_default()),
            },
            upload.lane.as_ref().map_or_else(nothing, lane_chip),
            upload.report.as_ref().map_or_else(nothing, |report| tally(&report.counts)),
            stored.map_or_else(nothing, |(report, lane)| settings::report_correction(report.id, lane)),
        ])
    });
    let kinds = [
        ("", "All"),
        ("stored", "Stored"),
        ("warned", "With warnings"),
        ("duplicate", "Duplicates"),
        ("refused", "Refused"),
    ];
    let drop_zone = if_admin(|| address::project().parse().map_or_else(|_| nothing(), welcome::drop_zone));
    group("stack", vec![drop_zone, tabs("kind", &kinds), uploads])
}

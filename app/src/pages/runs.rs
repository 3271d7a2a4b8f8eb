//! The window's runs, newest first.

use testledger_api::RunEntry;

use super::{Control, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "runs",
    title: "Runs",
    about: "Each test's latest attempt in each lane. Times are in UTC.",
    section: Some(Section::Status),
    filters: &[Control::Search, Control::Lane, Control::Branch, Control::Window],
    view,
};

fn view() -> AnyView {
    let columns = [
        main_column("Run").sort("run"),
        column("Time").sort("-time"),
        column("Commit").sort("commit"),
        column("Branch").sort("branch"),
        column("Lanes").sort("-lanes"),
        number_column("Passed").sort("-passed"),
        number_column("Failed").sort("-failed"),
        number_column("Skipped").sort("-skipped"),
        column(""),
        number_column("Suite time").sort("-seconds"),
    ];
    let runs = list("runs", &columns).follow("kind").empty("No such run in this window.").rows(|run: RunEntry| {
        let name = strong_link(run_address(&run.run), &words::short(&run.run));
        row(vec![
            marked(overall(&run.counts), name, caveats(run.truncated, run.sanitizer_errors)),
            span("nowrap", &words::moment(run.time)),
            span("mono muted", &run.commit.as_deref().map(words::short).unwrap_or_default()),
            span("branch", run.branch.as_deref().unwrap_or_default()),
            lane_chips(&run.lanes),
            figure(run.counts.passed, Tone::Plain),
            figure(run.counts.failures(), Tone::Bad),
            figure(run.counts.skipped, Tone::Plain),
            tally_bar(&run.counts),
            plain(&words::seconds(run.seconds)),
        ])
    });
    group("stack", vec![tabs("kind", &[("", "All"), ("failing", "Failing"), ("passing", "Passing")]), runs])
}

/// What a run's counts leave unsaid.
pub fn caveats(is_truncated: bool, sanitizer_errors: u64) -> AnyView {
    let truncated = is_truncated.then(|| badge(Tone::Warning, "truncated"));
    let errors = (sanitizer_errors > 0).then(|| badge(Tone::Bad, &words::plural(sanitizer_errors, "sanitizer error")));
    group("contents", truncated.into_iter().chain(errors).collect())
}

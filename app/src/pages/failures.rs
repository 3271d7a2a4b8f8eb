//! Failures grouped by cause, and the tests of one group.

use testledger_api::{FailureGroup, GroupedTest};
use testledger_model::Test;

use super::flaky::triaged_test;
use super::review::TriageMarks;
use super::{ALL_FILTERS, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "failures",
    title: "Failures",
    about: "One row for each cause: the message, with numbers, paths and ids masked.",
    section: Some(Section::Failing),
    filters: ALL_FILTERS,
    view,
};

pub const GROUP_PAGE: Page = Page { path: "failures/*", section: None, view: one_group, ..PAGE };

fn view() -> AnyView {
    let columns = [
        main_column("Cause"),
        column("Now"),
        number_column("Tests").sort("-tests"),
        number_column("Failures").sort("-results"),
        column("Lanes"),
        column("Onset").sort("-onset"),
        column("Latest"),
    ];
    let groups = list("failures", &columns).follow("kind").empty("No such failure in this window.").rows(
        |cause: FailureGroup| {
            let message =
                message_link(address::link(&format!("failures/{}", cause.id), &[]), &cause.latest_failure.message);
            row(vec![
                group("lines", vec![message, examples(&cause.examples, cause.tests)]),
                state(cause.failing_tests),
                figure(cause.tests as u64, Tone::Plain),
                figure(cause.results, Tone::Plain),
                lane_chips(&cause.lanes),
                run_link(&cause.onset),
                run_link(&cause.latest_failure.run),
            ])
        },
    );
    let kinds = [
        ("", "All", "failures", ""),
        ("failing", "Failing now", "failures", "failing"),
        ("ended", "Ended", "failures", "ended"),
    ];
    group("stack", vec![counted_tabs("kind", &kinds), groups])
}

fn state(failing_tests: usize) -> AnyView {
    if failing_tests == 0 {
        badge(Tone::Plain, "ended")
    } else {
        badge(Tone::Bad, &format!("{} failing", words::count(failing_tests as u64)))
    }
}

/// The first of `all` tests by name, on one line.
pub fn examples(examples: &[Test], all: usize) -> AnyView {
    let Some(first) = examples.first() else { return nothing() };
    let more = (all > 1).then(|| span("nowrap", &format!("and {} more", words::count(all as u64 - 1))));
    group("examples", std::iter::once(link(test_address(first.id), &first.name)).chain(more).collect())
}

fn one_group() -> AnyView {
    let route = format!("failures/{}", address::id());
    let columns =
        [main_column("Test").sort("name"), column("Now"), column("Lanes"), number_column("Failures").sort("-results")];
    let triage = TriageMarks::fetch();
    let tests = list(&format!("{route}/tests"), &columns).rows(move |item: GroupedTest| {
        let now = if item.failing { badge(Tone::Bad, "failing") } else { badge(Tone::Plain, "ended") };
        row(vec![triaged_test(&item.test, triage), now, lane_chips(&item.lanes), figure(item.results, Tone::Plain)])
            .below(failure_link(item.test.id, &item.latest_failure))
    });
    let top = loaded(
        move || api::filtered(&route, &[("search", "")]),
        |cause: FailureGroup| {
            let known = facts(vec![
                ("Now", state(cause.failing_tests)),
                ("Tests", figure(cause.tests as u64, Tone::Plain)),
                ("Failures", figure(cause.results, Tone::Plain)),
                ("Lanes", lane_chips(&cause.lanes)),
                ("Onset", run_link(&cause.onset)),
                ("Latest", run_link(&cause.latest_failure.run)),
            ]);
            let title = if cause.pattern.is_empty() { "No message" } else { &cause.pattern };
            heading(
                link(address::link("failures", &[]), "Failures"),
                title,
                group("lines", vec![span("why", &cause.why), known]),
            )
        },
    );
    group("stack", vec![top, tests])
}

//! Flaky tests, costliest first, each with its evidence.

use testledger_api::{FailureRef, FlakyEvidence, FlakyTest, Strip, Subject};
use testledger_model::{Test, TestId};

use super::review::TriageMarks;
use super::{ALL_FILTERS, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "flaky",
    title: "Flaky",
    about: "Tests that fail and recover with no change to explain it, costliest first.",
    section: Some(Section::Failing),
    filters: ALL_FILTERS,
    view,
};

fn view() -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Evidence"),
        number_column("Rate").sort("-rate"),
        number_column("Time lost").sort("-seconds_lost"),
        column("First seen"),
        column("Last seen").sort("-last_seen"),
    ];
    let triage = TriageMarks::fetch();
    let tests = list("flaky", &columns).follow("kind").empty("No test is flaky in this window.").rows(
        move |flaky: FlakyTest| {
            let kind = match flaky.evidence {
                FlakyEvidence::Retry => "passed on retry",
                FlakyEvidence::Rerun => "passed on rerun",
                FlakyEvidence::Pattern => "fails and recovers",
            };
            let interval = format!("{} to {}", words::percent(flaky.rate_low), words::percent(flaky.rate_high));
            row(vec![
                triaged_test(&flaky.test, triage),
                badge(Tone::Warning, kind),
                two_lines(&words::percent(flaky.rate), &interval),
                two_lines(&words::seconds(flaky.seconds_lost), &words::plural(flaky.flakes, "flake")),
                run_link(&flaky.first_seen),
                run_link(&flaky.last_seen),
            ])
            .below(evidence(
                flaky.test.id,
                &flaky.why,
                &flaky.latest_failure,
                &flaky.strips,
                flaky.lanes.len(),
            ))
        },
    );
    let kinds = tabs("kind", &[("", "All"), ("retry", "On retry"), ("rerun", "On rerun"), ("pattern", "By pattern")]);
    group("stack", vec![group("row spread", vec![kinds, strip_key(true)]), tests])
}

/// A test's link, with its note and quarantine.
pub fn triaged_test(test: &Test, triage: TriageMarks) -> AnyView {
    group("row", vec![test_link(test), triage.of(Subject::Test(test.id))])
}

/// Why a verdict holds, the latest failure, and the results lane by lane.
pub fn evidence(test: TestId, why: &str, latest: &FailureRef, shown: &[Strip], lanes: usize) -> AnyView {
    group(
        "evidence",
        vec![group("lines", vec![span("why", why), failure_link(test, latest)]), strips(test, shown, lanes)],
    )
}

//! Tests that end on failures, and those whose failures ended: fixed, or only silenced.

use testledger_api::{BrokenTest, Resolution, ResolvedTest};

use super::flaky::{evidence, triaged_test};
use super::review::TriageMarks;
use super::{ALL_FILTERS, Page, Section};
use crate::ui::*;

/// A longer range of suspect commits is given by its ends.
const MAX_COMMITS: usize = 3;

pub const PAGE: Page = Page {
    path: "broken",
    title: "Broken",
    about: "Tests that keep failing, with the commits that could have caused it.",
    section: Some(Section::Failing),
    filters: ALL_FILTERS,
    view,
};

fn view() -> AnyView {
    let triage = TriageMarks::fetch();
    let body = by_parameter("kind", move |kind| match kind {
        "failing" => failing("failing", "No test ends on a short streak of failures.", triage),
        "fixed" => resolved(kind, "No broken test was fixed in this window.", triage),
        "silenced" => resolved(kind, "No broken test turned skipped, xfailed or absent in this window.", triage),
        _ => failing("broken", "No test is broken.", triage),
    });
    let kinds = counted_tabs(
        "kind",
        &[
            ("", "Broken", "broken", ""),
            ("failing", "Failing, unconfirmed", "failing", ""),
            ("silenced", "Silenced", "resolved", "silenced"),
            ("fixed", "Fixed", "resolved", "fixed"),
        ],
    );
    group("stack", vec![group("row spread", vec![kinds, strip_key(true)]), body])
}

fn failing(route: &str, if_none: &'static str, triage: TriageMarks) -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        number_column("Streak").sort("-failures"),
        column("Last good"),
        column("First bad").sort("-first_bad"),
        column("Suspect commits"),
    ];
    list(route, &columns).empty(if_none).rows(move |broken: BrokenTest| {
        row(vec![
            triaged_test(&broken.test, triage),
            figure(broken.failures, Tone::Bad),
            run_link_or(broken.last_good.as_ref(), "never passed"),
            run_link(&broken.first_bad),
            commits(&broken),
        ])
        .below(evidence(
            broken.test.id,
            &broken.why,
            &broken.latest_failure,
            &broken.strips,
            broken.lanes.len(),
        ))
    })
}

/// The commits that could have broken a test, with the `git log` range that also takes in those that CI did not run.
pub fn commits(broken: &BrokenTest) -> AnyView {
    let shown: Vec<_> = broken.commits.iter().map(|commit| words::short(commit)).collect();
    let text = match &shown[..] {
        [] => return nothing(),
        [first, .., last] if shown.len() > MAX_COMMITS => format!("{first} … {last} ({})", shown.len()),
        all => all.join(", "),
    };
    let good = broken.last_good.as_ref().and_then(|run| run.commit.as_ref());
    let range = good.zip(broken.commits.last()).map(|(good, bad)| copy_button(&format!("{good}..{bad}"), "Copy range"));
    group("row tight", std::iter::once(span("mono nowrap", &text)).chain(range).collect())
}

fn resolved(kind: &str, if_none: &'static str, triage: TriageMarks) -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Now"),
        column("Lanes"),
        number_column("Streak").sort("-failures"),
        column("First bad"),
        column("Ended").sort("-ended"),
    ];
    list("resolved", &columns).with("kind", kind).empty(if_none).rows(move |resolved: ResolvedTest| {
        row(vec![
            triaged_test(&resolved.test, triage),
            if resolved.kind == Resolution::Fixed {
                badge(Tone::Good, "fixed")
            } else {
                badge(Tone::Warning, "silenced")
            },
            lane_chips(&resolved.lanes),
            figure(resolved.failures, Tone::Plain),
            run_link(&resolved.first_bad),
            run_link(&resolved.ended),
        ])
        .below(evidence(resolved.test.id, &resolved.why, &resolved.latest_failure, &[], 0))
    })
}

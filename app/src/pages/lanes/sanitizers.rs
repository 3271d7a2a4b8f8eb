//! What each sanitizer lane costs, and how much of the suite it exercises.

use testledger_api::{SanitizedState, SanitizedTest, SanitizerCost};
use testledger_charts::Unit;

use crate::pages::{ALL_FILTERS, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "sanitizers",
    title: "Sanitizer cost",
    about: "Each sanitizer lane against the plain lane nearest to it: its slowdown, and what it leaves out.",
    section: Some(Section::Lanes),
    filters: ALL_FILTERS,
    view,
};

fn view() -> AnyView {
    let choices = [
        ("", "All"),
        ("executed", "Executed"),
        ("too_slow", "Skipped as too slow"),
        ("skipped", "Skipped otherwise"),
        ("absent", "Absent"),
    ];
    group("stack costs", vec![card("Lanes", nothing(), lanes()), tabs("kind", &choices), tests()])
}

fn times(ratio: Option<f64>) -> AnyView {
    ratio.map_or_else(|| muted("–"), |ratio| span("strong", &format!("{}×", Unit::Number.format(ratio))))
}

fn lanes() -> AnyView {
    let columns = [
        main_column("Lane"),
        number_column("Slowdown").sort("-slowdown"),
        number_column("Time").sort("-seconds"),
        number_column("Plain time"),
        column("Tests exercised").sort("share_of_tests"),
        column("Of plain time"),
        number_column("Skipped as too slow"),
    ];
    let when_empty = "No lane with a sanitizer label has results in this window.";
    list("sanitizer-costs", &columns).prefix("lanes-").with("search", "").empty(when_empty).rows(|it: SanitizerCost| {
        let against = it.plain.as_ref().map_or("no plain lane has its tests".into(), |lane| format!("against {lane}"));
        let name =
            named_link(address::changed(&[("lane", &it.lane.to_string())]), &words::lane(&it.lane), "", &against);
        let share = |share: Option<f64>, text: &str| share.map_or_else(|| muted("–"), |share| meter(share, text));
        let too_slow = match it.too_slow as u64 {
            0 => muted("none"),
            count => plain(&format!("{}, about {}", words::plural(count, "test"), words::seconds(it.too_slow_seconds))),
        };
        row(vec![
            name,
            times(it.slowdown),
            plain(&words::seconds(it.seconds)),
            plain(&words::seconds(it.plain_seconds)),
            share(
                it.share_of_tests,
                &format!("{} of {}", words::count(it.tests as u64), words::count(it.plain_tests as u64)),
            ),
            share(it.share_of_time, &words::percent(it.share_of_time.unwrap_or_default())),
            too_slow,
        ])
    })
}

fn tests() -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Lane"),
        number_column("Plain").sort("-plain_seconds"),
        number_column("Under the sanitizer").sort("-seconds"),
        number_column("Slowdown").sort("-slowdown"),
    ];
    list("sanitized-tests", &columns).follow("kind").empty("No such tests.").rows(|it: SanitizedTest| {
        let (why, seconds) = match it.state {
            SanitizedState::Executed => (nothing(), plain(&words::seconds(it.seconds))),
            _ => (
                span(
                    "muted clamp",
                    &it.reason.map_or("Absent from the lane".into(), |reason| format!("Skipped: {reason}")),
                ),
                muted(
                    &it.seconds.map_or("unknown".into(), |seconds| format!("would take {}", words::seconds(seconds))),
                ),
            ),
        };
        let test = group("lines", vec![test_link(&it.test), why]);
        row(vec![test, lane_chip(&it.lane), plain(&words::seconds(it.plain_seconds)), seconds, times(it.slowdown)])
    })
}

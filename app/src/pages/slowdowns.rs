//! Lasting steps in a test's time, and what each lane's change in time is made of.

use testledger_api::{SpeedStep, StepLevel, TimeChange, TimePart};
use testledger_charts::Unit;

use super::{ALL_FILTERS, Page, Section, suite_events};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "slowdowns",
    title: "Slowdowns",
    about: "Lasting steps in duration, once the machine's own speed is divided out.",
    section: Some(Section::Time),
    filters: ALL_FILTERS,
    view,
};

/// `2.5× slower`, of the new time divided by the old.
pub fn change(ratio: f64) -> String {
    let (factor, word) = if ratio < 1.0 { (ratio.recip(), "faster") } else { (ratio, "slower") };
    format!("{}× {word}", Unit::Number.format((factor * 10.0).round() / 10.0))
}

fn view() -> AnyView {
    let body = by_parameter("kind", |kind| match kind {
        "faster" => steps("speedups", "No test became faster in this window."),
        "lanes" => lanes(),
        _ => steps("slowdowns", "No test became slower in this window."),
    });
    let kinds = [
        ("", "Slower", "slowdowns", ""),
        ("faster", "Faster", "speedups", ""),
        ("lanes", "Change by lane", "time-changes", ""),
    ];
    group("stack", vec![suite_events::of_speed(), counted_tabs("kind", &kinds), body])
}

fn steps(route: &str, if_none: &'static str) -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Change").sort("-ratio"),
        number_column("Before"),
        number_column("After"),
        number_column("Each run").sort("-seconds_per_run"),
        column("Lanes"),
        column("Since").sort("-run"),
    ];
    list(route, &columns).empty(if_none).rows(|step: SpeedStep| {
        let level = if step.level == StepLevel::Function { badge(Tone::Plain, "all parameters") } else { nothing() };
        row(vec![
            group("row", vec![test_link(&step.test), level]),
            badge(if step.ratio > 1.0 { Tone::Warning } else { Tone::Good }, &change(step.ratio)),
            plain(&words::seconds(step.before)),
            span("strong", &words::seconds(step.after)),
            plain(&words::added_seconds(step.seconds_per_run)),
            lane_chips(&step.lanes),
            run_link(&step.run),
        ])
        .below(span("why", &step.why))
    })
}

fn lanes() -> AnyView {
    let figures =
        ["Before", "After", "Change", "New", "Removed", "Skipped", "Failing", "Slower", "Faster", "Machine, noise"]
            .map(number_column);
    let columns: Vec<_> = std::iter::once(main_column("Lane")).chain(figures).collect();
    let part = |part: TimePart| match part.tests {
        0 => muted("–"),
        tests => two_lines(&words::added_seconds(part.seconds), &words::plural(tests as u64, "test")),
    };
    list("time-changes", &columns).empty("No lane has enough runs in this window to compare.").rows(
        move |lane: TimeChange| {
            let mut cells = vec![
                lane_link(address::link("slowdowns", &[("lane", &lane.lane.to_string())]), &lane.lane),
                two_lines(&words::seconds(lane.before), &words::date(lane.first.time)),
                two_lines(&words::seconds(lane.after), &words::date(lane.last.time)),
                span("strong", &words::added_seconds(lane.after - lane.before)),
            ];
            cells.extend([lane.new, lane.removed, lane.skipped, lane.failing, lane.slower, lane.faster].map(part));
            cells.push(muted(&words::added_seconds(lane.other)));
            row(cells)
        },
    )
}

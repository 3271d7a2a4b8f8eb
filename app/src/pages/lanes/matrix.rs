//! Every lane's latest result of each test, side by side.

use std::cell::RefCell;

use testledger_api::{LaneState, MatrixCell, MatrixRow, Overview, RunDetail};
use testledger_model::{Lane, TestId};

use crate::pages::{ALL_FILTERS, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "matrix",
    title: "Matrix",
    about: "Each test in every lane. A cell leads to its result.",
    section: Some(Section::Lanes),
    filters: ALL_FILTERS,
    view,
};

fn view() -> AnyView {
    let grid = by_parameter("run", |run| if run.is_empty() { of_latest_runs() } else { of_run(run.into()) });
    let choices = tabs("show", &[("", "Lanes differ"), ("failing", "Failing"), ("all", "All tests")]);
    group("stack", vec![choices, group("matrix", vec![grid])])
}

/// Lanes need not have run together, so each heading has its date.
fn of_latest_runs() -> AnyView {
    let heading = |state: LaneState| {
        let latest = state.runs.iter().rfind(|run| run.counts.total() > 0)?;
        Some((lasting(format!("{}\n{}", words::lane(&state.lane), words::date(latest.run.time))), state.lane))
    };
    loaded(
        || api::filtered("overview", &[("search", "")]),
        move |overview: Overview| {
            let lanes: Vec<_> = overview.lanes.into_iter().filter_map(heading).collect();
            by_parameter("show", move |show| grid(lanes.clone(), show))
        },
    )
}

fn of_run(key: String) -> AnyView {
    loaded(
        move || api::filtered("run", &[("run", &key), ("search", "")]),
        |run: RunDetail| {
            let lanes: Vec<_> = run.entry.lanes.into_iter().map(|lane| (lasting(words::lane(&lane)), lane)).collect();
            let grid = by_parameter("show", move |show| grid(lanes.clone(), show));
            let title = format!("Run {}, {}", words::short(&run.entry.run), words::moment(run.entry.time));
            card(&title, link(address::changed(&[("run", "")]), "Show each lane's latest run"), grid)
        },
    )
}

/// Each lane comes with its heading.
fn grid(lanes: Vec<(&'static str, Lane)>, show: &str) -> AnyView {
    let (kind, when_empty) = match show {
        "all" => ("", "No lane has results in this window."),
        "failing" => ("failing", "No test is failing in any lane."),
        _ => ("differing", "Each test has the same outcome in every lane that lists it."),
    };
    let mut columns = vec![main_column("Test").sort("name")];
    columns.extend(lanes.iter().map(|(heading, _)| column(heading)));
    list("matrix", &columns).with("kind", kind).follow("run").empty(when_empty).rows(move |it: MatrixRow| {
        let cells = lanes.iter().map(|(_, lane)| cell(it.test.id, it.cells.iter().find(|cell| cell.lane == *lane)));
        row([test_link(&it.test)].into_iter().chain(cells).collect())
    })
}

/// A column's title must last for ever. There are few, and each is kept once.
fn lasting(title: String) -> &'static str {
    thread_local!(static TITLES: RefCell<Vec<&'static str>> = RefCell::default());
    TITLES.with_borrow_mut(|titles| {
        titles.iter().copied().find(|known| *known == title).unwrap_or_else(|| {
            let title = &*title.leak();
            titles.push(title);
            title
        })
    })
}

/// A result that leads to its details, or that the lane does not list the test.
pub fn cell(test: TestId, cell: Option<&MatrixCell>) -> AnyView {
    let Some(MatrixCell { lane, run, outcome, seconds, message, findings }) = cell else {
        return view! { <span class="muted" title="The lane does not list this test">"–"</span> }.into_any();
    };
    let text =
        if outcome.is_failure() || !outcome.is_executed() { outcome.as_str().into() } else { words::seconds(*seconds) };
    let flag = if *findings > 0 { badge(Tone::Warning, "finding") } else { nothing() };
    let title = format!("{} in {lane}, run {run}\n{}", outcome.as_str(), message.as_deref().unwrap_or_default());
    let parts = vec![outcome_mark(*outcome), plain(&text), flag];
    view! { <a class="cell" href=result_address(test, run, lane) title=title>{parts}</a> }.into_any()
}

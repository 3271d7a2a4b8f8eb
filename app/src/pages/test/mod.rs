//! One test: what history says of it, its results lane by lane, its times and its messages.

mod grid;
mod trends;
mod verdicts;

use testledger_api::{Subject, TestCell, TestDetail, TestMessage, TestVerdicts};
use testledger_model::{Outcome, TestId};

use super::{Page, SCOPE_FILTERS, renames, result, review};
use crate::ui::*;

pub const PAGE: Page = Page { path: "tests/*", title: "Test", about: "", section: None, filters: SCOPE_FILTERS, view };

fn view() -> AnyView {
    let id = match address::id().parse::<TestId>() {
        Ok(id) => id,
        Err(invalid) => return notice(Tone::Bad, plain(&invalid.0)),
    };
    let detail = Answer::to(move || api::filtered(&format!("tests/{id}"), &[]));
    let verdicts = Answer::to(move || api::filtered(&format!("tests/{id}/verdicts"), &[]));
    // Outside the answers' views, so that a new upload does not clear a half-written note.
    let triage = review::triage(Subject::Test(id));
    let head = shown(detail, move |detail: TestDetail| {
        let said = shown(verdicts, |verdicts: TestVerdicts| verdicts::view(&verdicts));
        let results = match detail.lanes.is_empty() {
            true => empty("This test has no result in this window on this branch."),
            false => grid::view(&detail),
        };
        let (history, chosen) = (card("Results", strip_key(false), results), chosen_result(&detail));
        let (top, properties, messages) = (top(&detail), trends::properties(&detail), messages(id, &detail.messages));
        let duration = live(move || {
            trends::duration(
                &detail,
                &verdicts.value::<TestVerdicts>().map(|verdicts| verdicts.steps).unwrap_or_default(),
            )
        });
        group("stack", vec![top, said, history, chosen, duration, properties, messages])
    });
    let test = Memo::new(move |_| detail.value::<TestDetail>().map(|detail| detail.test));
    group("stack", vec![head, triage, live(move || test.get().map_or_else(nothing, renames::join_former_name))])
}

fn top(TestDetail { test, owners, tags, .. }: &TestDetail) -> AnyView {
    let known = [
        ("Variant", test.variant.clone()),
        ("File", test.file.clone().unwrap_or_default()),
        ("Suite", test.suite.clone()),
        ("Owners", owners.join(", ")),
        ("Tags", tags.join(", ")),
    ];
    let known = known.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| (label, plain(&text)));
    heading(link(address::link("tests", &[("search", &test.class)]), &test.class), &test.name, facts(known.collect()))
}

/// The run and lane that the page opens on: its latest failure, else its latest result. An error counts only while it
/// lasts, since one that has passed was mostly the machine's.
fn opening(detail: &TestDetail) -> Option<(String, String)> {
    let cells = detail.lanes.iter().flat_map(|lane| lane.results.iter().map(move |cell| (lane, cell)));
    let is_telling = |cell: &TestCell| cell.outcome == Outcome::Failed || cell.retries > 0 || cell.findings > 0;
    let (lane, cell) = cells.max_by_key(|(_, cell)| (is_telling(cell), cell.run, cell.outcome))?;
    Some((detail.runs.get(cell.run)?.run.clone(), lane.lane.to_string()))
}

/// The run and lane of the result that is shown in full.
fn chosen(detail: &TestDetail) -> Memo<Option<(String, String)>> {
    let opening = opening(detail);
    Memo::new(move |_| match address::parameter("run") {
        run if run.is_empty() => opening.clone(),
        run => Some((run, address::parameter("in"))),
    })
}

fn chosen_result(detail: &TestDetail) -> AnyView {
    let (id, runs, chosen) = (detail.test.id, detail.runs.clone(), chosen(detail));
    live(move || {
        let Some((run, lane)) = chosen.get() else { return nothing() };
        let when = runs.iter().find(|known| known.run == run).map(|run| format!(", {} UTC", words::moment(run.time)));
        let title = format!("In run {}{}", words::short(&run), when.unwrap_or_default());
        untrack(|| {
            card(&title, link(run_address(&run), "Open the run"), group("padded", vec![result::view(id, &run, &lane)]))
        })
    })
}

fn messages(test: TestId, messages: &[TestMessage]) -> AnyView {
    if messages.is_empty() {
        return nothing();
    }
    let message_row = |message: &TestMessage| {
        let lane = match &message.lanes[..] {
            [only] => only.to_string(),
            _ => String::new(),
        };
        let href = address::link(&format!("tests/{test}"), &[("run", &message.last.run), ("in", &lane)]);
        let location = span("mono muted", message.location.as_deref().unwrap_or_default());
        row(vec![
            group("lines", vec![message_link(href, &message.message), location]),
            outcome_label(message.outcome),
            lane_chips(&message.lanes),
            figure(message.results, Tone::Plain),
            run_link(&message.first),
            run_link(&message.last),
        ])
    };
    let columns = [
        main_column("Message"),
        column("Outcome"),
        column("Lanes"),
        number_column("Results"),
        column("First"),
        column("Last"),
    ];
    card("Messages", nothing(), table(&columns, messages.iter().map(message_row).collect()))
}

//! Outcomes as marks, tallies and strips. Each outcome has a shape and a name as well as a colour.

use leptos::prelude::*;
use testledger_api::{Mark, RunRef, Strip};
use testledger_model::{Counts, Outcome, TestId};

use super::{group, lane_chip, muted, nothing, result_address, span, words};

const MAX_STRIP_COLUMNS: usize = 40;

pub fn outcome_mark(outcome: Outcome) -> AnyView {
    let name = outcome.as_str();
    view! { <span class=format!("mark {name}") role="img" aria-label=name title=name></span> }.into_any()
}

/// A name after an outcome's mark, and then any badges.
pub fn marked(outcome: Outcome, name: AnyView, badges: AnyView) -> AnyView {
    group("marked", vec![outcome_mark(outcome), group("row tight", vec![name, badges])])
}

/// The mark and the word.
pub fn outcome_label(outcome: Outcome) -> AnyView {
    let name = outcome.as_str();
    view! { <span class="outcome"><span class=format!("mark {name}")></span>{name}</span> }.into_any()
}

/// A mark and a number for each outcome that occurs.
pub fn tally(counts: &Counts) -> AnyView {
    let part = |outcome| group("outcome", vec![outcome_mark(outcome), span("", &words::count(counts.of(outcome)))]);
    if counts.total() == 0 { muted("no results") } else { group("tally", occurring(counts).map(part).collect()) }
}

/// `229 passed, 7 skipped`.
pub fn tally_text(counts: &Counts) -> String {
    let part = |outcome: Outcome| format!("{} {}", words::count(counts.of(outcome)), outcome.as_str());
    if counts.total() == 0 { "no results".into() } else { occurring(counts).map(part).collect::<Vec<_>>().join(", ") }
}

/// The outcomes' shares of one bar.
pub fn tally_bar(counts: &Counts) -> AnyView {
    let part =
        |outcome: Outcome| view! { <i class=outcome.as_str() style:flex-grow=counts.of(outcome).to_string()></i> };
    let text = tally_text(counts);
    view! { <div class="bar" role="img" aria-label=text.clone() title=text>{occurring(counts).map(part).collect_view()}</div> }
        .into_any()
}

/// A fraction of one as a bar, beside its text.
pub fn meter(fraction: f64, text: &str) -> AnyView {
    let width = format!("{:.1}%", fraction.clamp(0.0, 1.0) * 100.0);
    view! { <span class="meter">{text.to_owned()}<span><i style:width=width></i></span></span> }.into_any()
}

fn occurring(counts: &Counts) -> impl Iterator<Item = Outcome> {
    Outcome::ALL.into_iter().filter(|&outcome| counts.of(outcome) > 0)
}

/// The one outcome that stands for many: a failure if there is any, and a skip only if nothing executed.
pub fn overall(counts: &Counts) -> Outcome {
    let order = [Outcome::Failed, Outcome::Errored, Outcome::Passed, Outcome::Xfailed];
    order.into_iter().find(|&outcome| counts.of(outcome) > 0).unwrap_or(Outcome::Skipped)
}

/// How a result is drawn and described. A pass after retries has a shape of its own.
pub fn result_look(outcome: Outcome, retries: u8) -> (&'static str, String) {
    match (outcome, retries) {
        (Outcome::Passed, 1..) => ("retried", format!("passed on try {}", u32::from(retries) + 1)),
        _ => (outcome.as_str(), outcome.as_str().into()),
    }
}

/// One run in a strip. The keyboard passes over it, since the page that it opens is reached in other ways too.
pub fn tick(look: &str, run: &RunRef, what: &str, href: String) -> AnyView {
    let title =
        format!("{}, {}: {what}", words::moment(run.time), words::short(run.commit.as_deref().unwrap_or(&run.run)));
    view! { <a class=format!("tick {look}") href=href tabindex="-1" aria-label=title.clone() title=title></a> }
        .into_any()
}

/// The place in a strip of a run that the lane took no part in.
pub fn absent_tick() -> AnyView {
    span("tick absent", "")
}

/// A test's latest results: a line for each lane, with the results of one run above each other.
pub fn strips(test: TestId, shown: &[Strip], lanes: usize) -> AnyView {
    let columns = shared_columns(shown);
    let columns = &columns[columns.len().saturating_sub(MAX_STRIP_COLUMNS)..];
    let (Some((first, _)), Some((last, _))) = (columns.first(), columns.last()) else { return nothing() };
    let mut cells = Vec::new();
    for Strip { lane, marks } in shown {
        let cell = |&(run, nth): &(&RunRef, usize)| {
            let Some(mark) = marks.iter().filter(|mark| mark.run == *run).nth(nth) else { return absent_tick() };
            let (look, what) = result_look(mark.outcome, mark.retries);
            let (look, what) = if mark.outage { ("outage", format!("{what} in an outage")) } else { (look, what) };
            tick(look, run, &what, result_address(test, &run.run, lane))
        };
        cells.extend([lane_chip(lane), group("strip", columns.iter().map(cell).collect())]);
    }
    let more =
        if lanes > shown.len() { words::plural((lanes - shown.len()) as u64, "more lane") } else { String::new() };
    let dates = [first, last].map(|run| span("date", &words::date(run.time)));
    cells.extend([span("date", &more), group("ends", dates.into())]);
    group("strips", cells)
}

/// Each run of any strip, oldest first, as often as one lane has a result in it.
fn shared_columns(strips: &[Strip]) -> Vec<(&RunRef, usize)> {
    let mut columns: Vec<(&RunRef, usize)> = Vec::new();
    for same_run in strips.iter().flat_map(|strip| strip.marks.chunk_by(|one, other| one.run == other.run)) {
        for (nth, Mark { run, .. }) in same_run.iter().enumerate() {
            let place =
                columns.binary_search_by_key(&(run.time, &run.run, nth), |(run, nth)| (run.time, &run.run, *nth));
            if let Err(place) = place {
                columns.insert(place, (run, nth));
            }
        }
    }
    columns
}

/// What the shapes in a strip mean.
pub fn strip_key(has_outages: bool) -> AnyView {
    let looks = Outcome::ALL.into_iter().map(|outcome| (outcome.as_str(), outcome.as_str()));
    let looks = looks.chain([("retried", "passed on retry")]).chain(has_outages.then_some(("outage", "outage")));
    let entry = |(look, name)| view! { <span><i class=format!("tick {look}")></i>{name}</span> }.into_any();
    group("key", looks.map(entry).collect())
}

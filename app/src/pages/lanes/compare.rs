//! Two lanes, or two runs, with only their differences.

use testledger_api::{Comparison, Difference, DifferenceKind as Kind, LaneRun, MatrixCell, RunEntry};
use testledger_model::TestId;

use super::matrix::cell;
use crate::pages::{Control, Page, Section};
use crate::shell;
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "compare",
    title: "Compare",
    about: "What differs between two lanes or two runs. It opens on each lane's latest run against the one before.",
    section: Some(Section::Lanes),
    filters: &[Control::Search, Control::Owner, Control::Branch, Control::Window],
    view,
};

/// The parameters of one side: labels, one lane and a run.
type Side = [&'static str; 3];
const HERE: Side = ["here", "here_lane", "here_run"];
const THERE: Side = ["there", "there_lane", "there_run"];
/// Marks a choice as labels, where others are one lane.
const GATHERING: &str = "*";
const MAX_REASONS: usize = 8;

fn view() -> AnyView {
    let runs = Answer::to(|| api::filtered("runs", &[("search", ""), ("lane", ""), ("label", "")]));
    let summary = Answer::to(|| {
        let sides: Vec<_> = HERE.into_iter().chain(THERE).map(|name| (name, address::parameter(name))).collect();
        let sides = sides.iter().map(|(name, value)| (*name, value.as_str()));
        api::filtered("comparison", &sides.chain([("lane", ""), ("label", "")]).collect::<Vec<_>>())
    });
    let side = |title, side: Side, chosen: fn(Comparison) -> Vec<LaneRun>| {
        let resolved = live(move || summary.value().map_or_else(nothing, |it| resolved(&chosen(it))));
        card(title, nothing(), group("padded stack", vec![live(move || pickers(side, runs)), resolved]))
    };
    let sides = group("columns", vec![side("Here", HERE, |it| it.here), side("There", THERE, |it| it.there)]);
    group("stack", vec![sides, shown(summary, differences)])
}

fn pickers([labels, lane, run]: Side, runs: Answer) -> AnyView {
    let lanes = shell::lanes();
    let mut choices = vec![(String::new(), "Every lane".to_owned())];
    choices.extend(lanes.iter().map(|lane| (lane.to_string(), lane.to_string())));
    for label in lanes.iter().flat_map(|lane| lane.labels()) {
        let count = lanes.iter().filter(|lane| lane.get(label.0) == Some(label.1)).count();
        let choice =
            (format!("{GATHERING}{}={}", label.0, label.1), format!("All {count} lanes with {}={}", label.0, label.1));
        if count > 1 && !choices.contains(&choice) {
            choices.push(choice);
        }
    }
    let gathering = Some(address::parameter(labels)).filter(|text| !text.is_empty());
    let chosen = gathering.map_or_else(|| address::parameter(lane), |labels| format!("{GATHERING}{labels}"));
    let lane_picker = picker("Lanes", &chosen, choices, move |value| match value.strip_prefix(GATHERING) {
        Some(value) => address::changed(&[(labels, value), (lane, "")]),
        None => address::changed(&[(labels, ""), (lane, value)]),
    });

    let mut choices =
        vec![(String::new(), if run == HERE[2] { "Latest" } else { "Latest, or the one before" }.to_owned())];
    for it in runs.value::<testledger_api::Page<RunEntry>>().into_iter().flat_map(|page| page.items) {
        let label = format!("{} · {} {}", words::moment(it.time), words::short(&it.run), it.branch.unwrap_or_default());
        choices.push((it.run, label));
    }
    let run_picker = picker("Run", &address::parameter(run), choices, move |value| address::changed(&[(run, value)]));
    group("pickers", vec![lane_picker, run_picker])
}

fn picker(
    label: &str,
    chosen: &str,
    mut choices: Vec<(String, String)>,
    target: impl Fn(&str) -> String + 'static,
) -> AnyView {
    // An address may name what is not on offer, such as a run from before the window.
    if choices.iter().all(|(value, _)| value != chosen) {
        choices.push((chosen.into(), chosen.trim_start_matches(GATHERING).into()));
    }
    let choices: Vec<_> = choices.iter().map(|(value, label)| (value.as_str(), label.as_str())).collect();
    let change = move |event| address::go(&target(&event_target_value(&event)));
    view! { <label class="field">{span("label", label)}<select on:change=change>{options(chosen, &choices)}</select></label> }
        .into_any()
}

/// Each run of a side, with its lanes.
fn resolved(side: &[LaneRun]) -> AnyView {
    let is_first = |(index, it): &(usize, &LaneRun)| side[..*index].iter().all(|other| other.run != it.run);
    let line = |(_, first): (usize, &LaneRun)| {
        let lanes: Vec<_> = side.iter().filter(|it| it.run == first.run).map(|it| it.lane.clone()).collect();
        group("row", vec![run_link(&first.run), lane_chips(&lanes)])
    };
    group("lines", side.iter().enumerate().filter(is_first).map(line).collect())
}

fn look(kind: Kind) -> (&'static str, Tone) {
    match kind {
        Kind::FailsHere => ("Fails only here", Tone::Bad),
        Kind::FailsThere => ("Fails only there", Tone::Bad),
        Kind::NotExecutedHere => ("Not executed here", Tone::Warning),
        Kind::NotExecutedThere => ("Not executed there", Tone::Warning),
        Kind::SlowerHere => ("Slower here", Tone::Info),
        Kind::SlowerThere => ("Slower there", Tone::Info),
    }
}

fn differences(Comparison { groups, tests, here, .. }: Comparison) -> AnyView {
    if here.is_empty() {
        return empty("There is no earlier run of these lanes to compare with. Choose two lanes, or another run.");
    }
    let count = |kind| groups.iter().filter(|group| group.kind == kind).map(|group| group.tests as u64).sum::<u64>();
    let figure = |kind: Kind| {
        let ((label, tone), count) = (look(kind), count(kind));
        let href = (count > 0).then(|| address::changed(&[("kind", kind.as_str())]));
        stat(
            label,
            &words::count(count),
            &format!("of {}", words::plural(tests as u64, "test")),
            tone.when(count > 0),
            href,
        )
    };
    let unexecuted = groups.iter().filter(|group| matches!(group.kind, Kind::NotExecutedHere | Kind::NotExecutedThere));
    let reasons: Vec<_> = unexecuted
        .take(MAX_REASONS)
        .map(|it| {
            let reason =
                it.reason.as_deref().map_or_else(|| muted("Absent from its reports"), |reason| span("clamp", reason));
            row(vec![reason, span("nowrap", look(it.kind).0), plain(&words::count(it.tests as u64))])
        })
        .collect();
    let reasons = if reasons.is_empty() {
        nothing()
    } else {
        card(
            "Why tests are not executed",
            nothing(),
            table(&[main_column("Reason"), column("Side"), number_column("Tests")], reasons),
        )
    };
    let mut choices = vec![("", "All differences")];
    choices.extend(Kind::ALL.into_iter().filter(|&kind| count(kind) > 0).map(|kind| (kind.as_str(), look(kind).0)));
    group("stack", vec![group("stats", Kind::ALL.map(figure).into()), reasons, tabs("kind", &choices), listed()])
}

fn listed() -> AnyView {
    let columns = [main_column("Test").sort("name"), column("Difference"), column("Here"), column("There")];
    let list = HERE.into_iter().chain(THERE).fold(list("differences", &columns), List::follow);
    list.with("lane", "").with("label", "").follow("kind").empty("No differences.").rows(|it: Difference| {
        let (label, tone) = look(it.kind);
        let reason = it.reason.map_or_else(nothing, |reason| span("muted clamp", &reason));
        let test = group("lines", vec![test_link(&it.test), reason]);
        row(vec![test, badge(tone, label), side_cell(it.test.id, it.here), side_cell(it.test.id, it.there)])
    })
}

fn side_cell(test: TestId, result: Option<MatrixCell>) -> AnyView {
    result.map_or_else(|| muted("absent"), |it| group("lines", vec![cell(test, Some(&it)), lane_chips(&[it.lane])]))
}

//! One run. It opens on its failures.

mod tree;

use testledger_api::{LaneResult, ReportEntry, ResultEntry, RunDetail, RunEntry, RunLane, RunRef};
use testledger_model::{Counts, TestId};

use super::{Control, Page, result, runs, settings};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "run",
    title: "Run",
    about: "",
    section: None,
    filters: &[Control::Search, Control::Owner, Control::Lane],
    view,
};

fn view() -> AnyView {
    let route = || api::filtered("run", &[("run", &address::parameter("run")), ("search", "")]);
    loaded(route, |detail: RunDetail| {
        let files = card("Lanes and files", settings::run_deletion(&detail.entry.run), lanes(&detail.by_lane));
        let truncated = match detail.entry.truncated {
            true => notice(Tone::Warning, plain("A report of this run ends early, so some results are missing.")),
            false => nothing(),
        };
        group("stack", vec![top(&detail), truncated, results(&detail.entry), files])
    })
}

fn top(RunDetail { entry, by_lane, previous, next }: &RunDetail) -> AnyView {
    let neighbour =
        |run: &Option<RunRef>, text| run.as_ref().map_or_else(nothing, |run| link(run_address(&run.run), text));
    let above = group(
        "row",
        vec![
            link(address::link("runs", &[]), "All runs"),
            neighbour(previous, "← Previous"),
            neighbour(next, "Next →"),
        ],
    );
    let mut known = vec![(
        "Results",
        group("row", vec![tally(&entry.counts), runs::caveats(entry.truncated, entry.sanitizer_errors)]),
    )];
    known.push(("Time", plain(&format!("{} UTC", words::moment(entry.time)))));
    known.extend(entry.commit.as_ref().map(|commit| {
        ("Commit", group("row tight", vec![span("mono", &words::short(commit)), copy_button(commit, "Copy")]))
    }));
    known.extend(entry.branch.as_ref().map(|branch| ("Branch", plain(branch))));
    known.push(("Suite time", plain(&words::seconds(entry.seconds))));
    let see = |page, parameter, text| link(address::link(page, &[(parameter, &entry.run)]), text);
    let related = [
        previous.is_some().then(|| see("compare", "here_run", "What changed")),
        (by_lane.len() > 1).then(|| see("matrix", "run", "Matrix")),
        by_lane.iter().any(|lane| !lane.ranks.is_empty()).then(|| see("ranks", "run", "Ranks")),
        entry.url.as_ref().map(|url| external_link(url, "CI job")),
    ];
    let related: Vec<_> = related.into_iter().flatten().collect();
    known.extend((!related.is_empty()).then(|| ("See also", group("row", related))));
    heading(above, &format!("Run {}", words::short(&entry.run)), facts(known))
}

/// The list's `kind` for each tab, with its count. The first tab is the one that the page opens on.
fn kinds(counts: &Counts) -> Vec<(&'static str, &'static str, u64)> {
    let mut kinds = vec![
        ("failures", "Failures", counts.failures()),
        ("all", "All", counts.total()),
        ("passed", "Passed", counts.passed),
        ("skipped", "Skipped", counts.skipped),
        ("xfailed", "Xfailed", counts.xfailed),
    ];
    kinds.retain(|&(kind, _, count)| count > 0 || kind == "all");
    kinds
}

fn results(entry: &RunEntry) -> AnyView {
    let (run, kinds) = (entry.run.clone(), kinds(&entry.counts));
    by_parameter("kind", move |chosen| {
        let value = |kind: &'static str| if kind == kinds[0].0 { "" } else { kind };
        let choices: Vec<_> = kinds.iter().map(|&(kind, label, count)| (value(kind), label, count)).collect();
        let kind = match kinds.iter().find(|(kind, ..)| *kind == chosen).unwrap_or(&kinds[0]).0 {
            "all" => "",
            kind => kind,
        };
        // A list shows messages at a glance, and a tree makes sense of thousands of passes.
        let is_mostly_passes = matches!(kind, "" | "passed");
        let layouts =
            if is_mostly_passes { [("", "Tree"), ("list", "List")] } else { [("", "List"), ("tree", "Tree")] };
        let run = run.clone();
        let body =
            by_parameter("layout", move |layout| match layout == "tree" || (layout != "list" && is_mostly_passes) {
                true => tree::view(&run, kind),
                false => flat(&run, kind),
            });
        let kinds = tabs_with_counts("kind", &choices);
        group("stack", vec![group("row spread", vec![kinds, tabs("layout", &layouts)]), body])
    })
}

fn flat(run: &str, kind: &str) -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Outcome").sort("-outcome"),
        column("Lane").sort("lane"),
        number_column("Time").sort("-seconds"),
    ];
    let results = list("results", &columns).with("run", run).with("kind", kind).empty("No such result in this run.");
    let run = run.to_owned();
    results.rows(move |ResultEntry { test, result }| {
        let name = named_link(result_address(test.id, &run, &result.lane), &test.name, &test.variant, &test.class);
        let cells = row(vec![name, outcome(&result), lane_chip(&result.lane), plain(&words::seconds(result.seconds))]);
        match result.message.as_deref().filter(|message| !message.is_empty()) {
            Some(message) => cells.below(details(test.id, &run, &result, span("message", message))),
            None => cells,
        }
    })
}

fn outcome(result: &LaneResult) -> AnyView {
    let retried = (result.retries > 0).then(|| badge(Tone::Warning, &format!("try {}", u32::from(result.retries) + 1)));
    let attempt = (result.attempt > 1).then(|| badge(Tone::Plain, &format!("attempt {}", result.attempt)));
    let findings = (result.findings > 0).then(|| badge(Tone::Bad, &words::plural(result.findings as u64, "finding")));
    group(
        "row tight",
        [Some(outcome_label(result.outcome)), retried, attempt, findings].into_iter().flatten().collect(),
    )
}

/// Unfolds to a result's whole text, output and properties.
fn details(test: TestId, run: &str, result: &LaneResult, summary: AnyView) -> AnyView {
    let (run, lane) = (run.to_owned(), result.lane.to_string());
    disclosure(summary, false, move || result::view(test, &run, &lane))
}

fn lanes(lanes: &[RunLane]) -> AnyView {
    let lane_row = |lane: &RunLane| {
        let name = lane_link(address::changed(&[("lane", &lane.lane.to_string())]), &lane.lane);
        row(vec![
            marked(overall(&lane.counts), name, runs::caveats(lane.truncated, lane.sanitizer_errors)),
            group("lines files", lane.reports.iter().map(file).collect()),
            tally(&lane.counts),
            plain(&words::seconds(lane.seconds)),
        ])
    };
    table(
        &[column("Lane"), main_column("Original files"), column("Results"), number_column("Time")],
        lanes.iter().map(lane_row).collect(),
    )
}

/// A stored file: the link to its original, its place in the lane, and its warnings.
pub fn file(report: &ReportEntry) -> AnyView {
    let mut about = vec![words::bytes(report.bytes)];
    about.extend(report.runner.clone());
    about.extend((report.attempt > 1).then(|| format!("attempt {}", report.attempt)));
    about.extend(report.rank.map(|rank| format!("rank {rank}")));
    about.extend(report.shard.as_ref().map(|shard| format!("shard {shard}")));
    let original = download_link(&api::route(&format!("reports/{}/original", report.id)), "", &report.name);
    let mut lines =
        vec![group("row tight", vec![original, muted(&about.join(" · ")), runs::caveats(report.truncated, 0)])];
    lines.extend(report.warnings.iter().map(|warning| span("warn", warning)));
    group("lines", lines)
}

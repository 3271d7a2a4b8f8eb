//! The defects that sanitizers reported, and one of them with its stack.

use testledger_api::{FindingEntry, FindingState, FindingTest, Subject};

use crate::pages::review::{TriageMarks, triage};
use crate::pages::{ALL_FILTERS, Page, SCOPE_FILTERS, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "findings",
    title: "Findings",
    about: "What the sanitizers reported. One defect is one row, however many threads, tests and runs hit it.",
    section: Some(Section::Lanes),
    filters: ALL_FILTERS,
    view,
};

pub const ONE: Page =
    Page { path: "findings/*", title: "Finding", about: "", section: None, filters: SCOPE_FILTERS, view: one };

fn view() -> AnyView {
    let columns = [
        main_column("Defect").sort("kind"),
        column("Tool").sort("tool"),
        column("State"),
        column("First seen").sort("-first"),
        column("Lanes"),
        number_column("Runs").sort("-runs"),
    ];
    let marks = TriageMarks::fetch();
    let findings = list("findings", &columns).follow("kind").empty("No sanitizer reported anything in this window.");
    let findings = findings.rows(move |it: FindingEntry| {
        let href = address::link(&format!("findings/{}", it.id), &[]);
        let name = named_link(href, &title(&it), "", it.location.as_deref().unwrap_or_default());
        row(vec![
            group("lines", vec![name, flags(&it), marks.of(Subject::Finding(it.id.clone()))]),
            plain(it.tool.as_str()),
            state(it.state),
            run_link(&it.first),
            lane_chips(&it.lanes),
            plain(&words::count(it.runs as u64)),
        ])
    });
    group("stack", vec![tabs("kind", &[("", "All"), ("new", "New"), ("open", "Open"), ("gone", "Gone")]), findings])
}

fn title(finding: &FindingEntry) -> String {
    finding.function.as_ref().map_or_else(|| finding.kind.clone(), |function| format!("{} in {function}", finding.kind))
}

fn state(state: FindingState) -> AnyView {
    let tone = match state {
        FindingState::New => Tone::Bad,
        FindingState::Open => Tone::Warning,
        FindingState::Gone => Tone::Good,
    };
    badge(tone, state.as_str())
}

/// The ways in which CI kept quiet about it.
fn flags(finding: &FindingEntry) -> AnyView {
    let passing = finding.tests.iter().filter(|it| it.passed).count() as u64;
    let flags = [
        (passing > 0).then(|| format!("in {}", words::plural(passing, "passing test"))),
        (!finding.green_lanes.is_empty()).then(|| "in a green run".into()),
    ];
    let flags: Vec<_> = flags.iter().flatten().map(|text| badge(Tone::Warning, text)).collect();
    if flags.is_empty() { nothing() } else { group("row", flags) }
}

fn one() -> AnyView {
    loaded(
        || api::filtered("findings", &[("search", &address::id()), ("owner", ""), ("tag", "")]),
        |page: testledger_api::Page<FindingEntry>| match page.items.into_iter().find(|it| it.id == address::id()) {
            Some(finding) => detail(&finding),
            None => empty("This finding was not seen in these lanes and this window. Try a longer window."),
        },
    )
}

fn detail(it: &FindingEntry) -> AnyView {
    let mut known = vec![
        ("Tool", plain(it.tool.as_str())),
        ("Location", span("mono", it.location.as_deref().unwrap_or("unknown"))),
        ("Lanes", lane_chips(&it.lanes)),
        ("First seen", run_link(&it.first)),
        ("Last seen", run_link(&it.last)),
        ("Hits in that run", plain(&words::count(it.hits))),
    ];
    known.extend(it.gone.as_ref().map(|run| ("Gone since", run_link(run))));
    let frame = |frame: &testledger_model::Frame| {
        let is_own = frame.function.is_some() && frame.function == it.function;
        let function = span(if is_own { "mono strong" } else { "mono" }, frame.function.as_deref().unwrap_or("?"));
        row(vec![function, span("mono muted place", frame.location.as_deref().unwrap_or_default())])
    };
    let stack = match it.stack.as_slice() {
        [] => empty("The tool printed no stack."),
        frames => table(&[main_column("Function"), column("Location")], frames.iter().map(frame).collect()),
    };
    let test = |FindingTest { test, passed }: &FindingTest| {
        row(vec![test_link(test), if *passed { badge(Tone::Warning, "passed in spite of it") } else { nothing() }])
    };
    let tests = match it.tests.as_slice() {
        [] => empty("It stood in a file of sanitizer output, which names no test."),
        tests => table(&[main_column("Test"), column("")], tests.iter().map(test).collect()),
    };
    let above = link(address::link("findings", &[]), "Findings");
    let parts = vec![
        heading(above, &title(it), group("row", vec![state(it.state), flags(it)])),
        card("What the tool said", nothing(), group("padded stack", vec![code(&it.message), facts(known)])),
        card("Stack", nothing(), stack),
        card("Tests", nothing(), tests),
        triage(Subject::Finding(it.id.clone())),
    ];
    group("stack", parts)
}

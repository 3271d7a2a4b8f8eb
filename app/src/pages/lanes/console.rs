//! Tests whose time is mostly set-up or teardown, and unexpected passes.

use testledger_api::{ConsoleRemark, RemarkKind};

use crate::pages::{ALL_FILTERS, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "console-logs",
    title: "Console logs",
    about: "What only pytest's console output tells: time spent in set-up and teardown, and unexpected passes.",
    section: Some(Section::Lanes),
    filters: ALL_FILTERS,
    view,
};

fn label(kind: RemarkKind) -> &'static str {
    match kind {
        RemarkKind::MostlySetup => "Mostly set-up",
        RemarkKind::MostlyTeardown => "Mostly teardown",
        RemarkKind::UnexpectedPass => "Unexpected pass",
    }
}

fn view() -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Remark"),
        column("Lane"),
        column("Run"),
        number_column("Set-up").sort("-setup"),
        number_column("Call").sort("-call"),
        number_column("Teardown").sort("-teardown"),
    ];
    let when_empty =
        "Nothing to point out. Upload the output of pytest -rxXs -v --durations=0, alone or beside its XML.";
    let remarks = list("console-remarks", &columns).follow("kind").empty(when_empty).rows(|it: ConsoleRemark| {
        let href = result_address(it.test.id, &it.run.run, &it.lane);
        let phases = it.phases.map_or([None; 3], |phases| [phases.setup, phases.call, phases.teardown].map(Some));
        let mut cells = vec![
            named_link(href, &it.test.name, &it.test.variant, &it.test.class),
            badge(if it.kind == RemarkKind::UnexpectedPass { Tone::Info } else { Tone::Warning }, label(it.kind)),
            lane_chip(&it.lane),
            run_link(&it.run),
        ];
        cells.extend(phases.map(|seconds| plain(&words::seconds(seconds))));
        row(cells)
    });
    let choices: Vec<_> =
        [("", "All")].into_iter().chain(RemarkKind::ALL.map(|kind| (kind.as_str(), label(kind)))).collect();
    group("stack", vec![tabs("kind", &choices), remarks])
}

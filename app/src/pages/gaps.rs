//! Tests that are not being exercised.

use testledger_api::{Gap, GapKind};

use super::renames::Joiner;
use super::{ALL_FILTERS, Page, Section, suite_events};
use crate::ui::*;

const KINDS: [(GapKind, &str, &str); 5] = [
    (GapKind::Vanished, "vanished", "Vanished"),
    (GapKind::NeverRuns, "never_runs", "Never runs"),
    (GapKind::NewlySkipped, "newly_skipped", "Newly skipped"),
    (GapKind::SanitizerSkipped, "sanitizer_skipped", "Skipped under sanitizers"),
    (GapKind::LaneSkipped, "lane_skipped", "Skipped in some lanes"),
];

pub const PAGE: Page = Page {
    path: "gaps",
    title: "Gaps",
    about: "Tests that are not being exercised, and since when.",
    section: Some(Section::NotRun),
    filters: ALL_FILTERS,
    view,
};

pub fn kind_name(kind: GapKind) -> &'static str {
    KINDS.iter().find(|(known, ..)| *known == kind).map_or("", |(.., label)| label)
}

fn view() -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Gap"),
        column("Lanes"),
        number_column("For").sort("-age_days"),
        column("Last executed").sort("last_executed"),
    ];
    let joiner = Joiner::fetch();
    let gaps = list("gaps", &columns).follow("kind").empty("No such gap in this window.").rows(move |gap: Gap| {
        let is_blind = matches!(gap.kind, GapKind::Vanished | GapKind::NeverRuns | GapKind::NewlySkipped);
        let reason =
            gap.reason.as_deref().filter(|reason| !gap.why.contains(reason)).map(|reason| span("clamp", reason));
        let mut below = vec![group("row", reason.into_iter().chain([span("why", &gap.why)]).collect())];
        below.extend(gap.successor.as_ref().map(|new| joiner.successor(&gap.test, new)));
        row(vec![
            test_link(&gap.test),
            badge(Tone::Warning.when(is_blind), kind_name(gap.kind)),
            lane_chips(&gap.lanes),
            plain(&words::age(gap.age_days)),
            run_link_or(gap.last_executed.as_ref(), "never"),
        ])
        .below(group("lines", below))
    });
    let kinds = std::iter::once(("", "All")).chain(KINDS.map(|(_, kind, label)| (kind, label)));
    let kinds = counted_tabs("kind", &kinds.map(|(kind, label)| (kind, label, "gaps", kind)).collect::<Vec<_>>());
    let renames = live(|| link(address::link("renames", &[]), "Renames"));
    group("stack", vec![suite_events::of_size(joiner), group("row spread", vec![kinds, renames]), gaps])
}

//! Changes to a whole suite, each shown once above the list that it would otherwise flood.

use testledger_api::{Page, SuiteEvent, SuiteEventKind};

use super::renames::Joiner;
use crate::ui::*;

/// Lanes that stopped or shrank, and mass renames.
pub fn of_size(joiner: Joiner) -> AnyView {
    events(move |event| match event.kind {
        SuiteEventKind::Stopped => Some(("Stopped", nothing())),
        SuiteEventKind::Shrank => Some(("Shrank", nothing())),
        SuiteEventKind::Renamed => Some(("Renamed", joiner.button(event.renames.clone()))),
        SuiteEventKind::Slower | SuiteEventKind::Faster => None,
    })
}

/// Lanes whose tests changed speed together.
pub fn of_speed() -> AnyView {
    events(|event| match event.kind {
        SuiteEventKind::Slower => Some(("A lane slowed", nothing())),
        SuiteEventKind::Faster => Some(("A lane sped up", nothing())),
        _ => None,
    })
}

/// `pick` gives the name of each event to show, and what can be done about it.
fn events(pick: impl Fn(&SuiteEvent) -> Option<(&'static str, AnyView)> + Send + Sync + 'static) -> AnyView {
    let events = loaded(
        || api::filtered("suite-events", &[("search", "")]),
        move |page: Page<SuiteEvent>| {
            group(
                "contents",
                page.items
                    .iter()
                    .filter_map(|event| pick(event).map(|(name, action)| said(event, name, action)))
                    .collect(),
            )
        },
    );
    group("optional", vec![events])
}

fn said(event: &SuiteEvent, name: &str, action: AnyView) -> AnyView {
    let about = group("row", vec![lane_chips(&event.lanes), run_link(&event.run), action]);
    notice(Tone::Info, group("verdict", vec![span("strong", name), group("lines", vec![plain(&event.why), about])]))
}

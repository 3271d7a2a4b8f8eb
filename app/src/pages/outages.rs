//! Stretches of failures that the machine or the set-up caused.

use testledger_api::Outage;

use super::{Page, SCOPE_FILTERS, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "outages",
    title: "Outages",
    about: "The machine or the set-up failed. These failures count in no rate.",
    section: Some(Section::Failing),
    filters: SCOPE_FILTERS,
    view,
};

fn view() -> AnyView {
    let columns = [
        main_column("Commonest message"),
        column("Lanes"),
        number_column("Jobs"),
        number_column("Failures").sort("-results"),
        column("From").sort("-first"),
        column("To"),
    ];
    list("outages", &columns).empty("No outage in this window.").rows(|outage: Outage| {
        row(vec![
            group(
                "lines",
                vec![message_link(run_address(&outage.first.run), &outage.message), span("why", &outage.why)],
            ),
            lane_chips(&outage.lanes),
            figure(outage.attempts as u64, Tone::Plain),
            figure(outage.results, Tone::Plain),
            run_link(&outage.first),
            if outage.ongoing { badge(Tone::Bad, "ongoing") } else { run_link(&outage.last) },
        ])
    })
}

//! Where the time goes: by test, by function and by class.

use testledger_api::DurationEntry;
use testledger_charts::Colour;

use super::{ALL_FILTERS, Page, Section};
use crate::ui::*;

const TOP_CLASSES: &str = "6";

pub const PAGE: Page = Page {
    path: "durations",
    title: "Durations",
    about: "Where the time goes. Median and p95 are those of the slowest lane.",
    section: Some(Section::Time),
    filters: ALL_FILTERS,
    view,
};

fn view() -> AnyView {
    let body = by_parameter("kind", |kind| match kind {
        "function" => durations(kind, "Function"),
        "class" => durations(kind, "Class"),
        _ => durations("test", "Test"),
    });
    group(
        "stack",
        vec![shares(), tabs("kind", &[("", "By test"), ("function", "By function"), ("class", "By class")]), body],
    )
}

/// The costliest classes' parts of all time, as one bar.
fn shares() -> AnyView {
    let route = || api::filtered("durations", &[("kind", "class"), ("sort", "-share"), ("limit", TOP_CLASSES)]);
    let shares = loaded(route, |page: testledger_api::Page<DurationEntry>| {
        if page.total < 2 {
            return nothing();
        }
        let (mut parts, mut key) = (Vec::new(), Vec::new());
        for (index, entry) in page.items.iter().enumerate() {
            let (colour, share) = (Colour::nth(index).hex(), words::percent(entry.share));
            let title = format!("{}: {share}", entry.class);
            parts.push(view! { <i style:background=colour.clone() style:width=format!("{}%", entry.share * 100.0) title=title></i> });
            key.push(view! { <div><i style:background=colour></i>{link(class_address(&entry.class), &entry.class)}{muted(&share)}</div> });
        }
        let body =
            view! { <div class="shares padded"><div class="whole">{parts}</div><div class="parts">{key}</div></div> };
        card(
            "Share of all time, by class",
            muted(&format!("{} classes", words::count(page.total as u64))),
            body.into_any(),
        )
    });
    group("optional", vec![shares])
}

fn class_address(class: &str) -> String {
    address::link("durations", &[("kind", "function"), ("search", class)])
}

fn durations(kind: &str, title: &'static str) -> AnyView {
    let is_summed = kind != "test";
    let columns = [
        main_column(title).sort(if kind == "class" { "class" } else { "name" }),
        if is_summed { number_column("Tests").sort("-tests") } else { number_column("Results") },
        column("Slowest lane"),
        number_column("Median").sort("-median"),
        number_column("p95").sort("-p95"),
        number_column("Share of all time").sort("-share"),
        column("Trend"),
    ];
    list("durations", &columns).with("kind", kind).empty("No test has a known time in this window.").rows(
        move |entry: DurationEntry| {
            row(vec![
                entry_link(&entry),
                figure(if is_summed { entry.tests as u64 } else { entry.results }, Tone::Plain),
                lane_chip(&entry.lane),
                span("strong", &words::seconds(entry.median)),
                plain(&words::seconds(entry.p95)),
                meter(entry.share, &words::percent(entry.share)),
                sparkline(&entry.trend, Colour::ACCENT),
            ])
        },
    )
}

/// A test leads to its page, a function to its tests and a class to its functions.
pub fn entry_link(DurationEntry { id, class, name, variant, .. }: &DurationEntry) -> AnyView {
    match id {
        Some(id) => named_link(test_address(*id), name, variant, class),
        None if name.is_empty() => strong_link(class_address(class), class),
        None => named_link(address::link("durations", &[("search", &format!("{class} {name}"))]), name, "", class),
    }
}

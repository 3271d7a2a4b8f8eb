//! The skip ledger: reasons ranked, and the tests of one reason.

use testledger_api::{SkipReason, SkipState, SkippedTest, Subject};
use testledger_charts::Colour;

use super::review::{self, TriageMarks};
use super::skip_rules::{category_choices, category_name};
use super::{ALL_FILTERS, Page, Section, failures};
use crate::ui::*;

const NO_REASON: &str = "No reason given";
const KINDS: [(&str, &str); 5] =
    [("", "All"), ("new", "New"), ("growing", "Growing"), ("gone", "Gone"), ("cites_issue", "Citing an issue")];

pub const PAGE: Page = Page {
    path: "skips",
    title: "Skips",
    about: "Why tests are not run, most results first.",
    section: Some(Section::NotRun),
    filters: ALL_FILTERS,
    view,
};

pub const REASON_PAGE: Page = Page { path: "skips/*", section: None, view: one_reason, ..PAGE };

fn view() -> AnyView {
    let columns = [
        main_column("Reason").sort("reason"),
        column("Category").sort("category"),
        number_column("Tests").sort("-tests"),
        number_column("Results").sort("-results"),
        column("Lanes"),
        number_column("Age").sort("-age_days"),
        column("Trend"),
    ];
    let triage = TriageMarks::fetch();
    let reasons =
        list("skips", &columns).follow("kind").empty("No such skip in this window.").rows(move |reason: SkipReason| {
            let mut title =
                vec![reason_link(&reason), state(reason.state), triage.of(Subject::Reason(reason.reason.clone()))];
            title.extend(
                reason.issues.iter().filter(|issue| issue.starts_with("http")).map(|url| external_link(url, "issue")),
            );
            let place = reason.locations.first().map(|first| {
                let file = first.rsplit(['/', '\\']).next().unwrap_or(first);
                span(
                    "mono",
                    &if reason.locations.len() == 1 {
                        file.into()
                    } else {
                        format!("{file} +{}", reason.locations.len() - 1)
                    },
                )
            });
            let about = std::iter::once(failures::examples(&reason.examples, reason.tests)).chain(place);
            row(vec![
                group("lines", vec![group("row tight", title), group("examples", about.collect())]),
                badge(Tone::Plain, category_name(reason.category)),
                figure(reason.tests as u64, Tone::Plain),
                figure(reason.results, Tone::Plain),
                lane_chips(&reason.lanes),
                plain(&words::age(reason.age_days)),
                trend(&reason),
            ])
        });
    let rules = live(|| link(address::link("skip-rules", &[]), "Rules"));
    group("stack", vec![group("row", vec![tabs("kind", &KINDS), tabs("kind", &category_choices()), rules]), reasons])
}

pub fn reason_link(reason: &SkipReason) -> AnyView {
    let text = if reason.reason.is_empty() { NO_REASON } else { &reason.reason };
    strong_link(address::link(&format!("skips/{}", reason.id), &[]), text)
}

fn state(state: SkipState) -> AnyView {
    match state {
        SkipState::New => badge(Tone::Info, "new"),
        SkipState::Growing => badge(Tone::Warning, "growing"),
        SkipState::Steady => nothing(),
        SkipState::Shrinking => badge(Tone::Good, "shrinking"),
        SkipState::Gone => badge(Tone::Good, "gone"),
    }
}

fn trend(reason: &SkipReason) -> AnyView {
    sparkline(&reason.trend.iter().map(|&results| results as f64).collect::<Vec<_>>(), Colour::SKIPPED)
}

fn one_reason() -> AnyView {
    let route = format!("skips/{}", address::id());
    let columns = [
        main_column("Test").sort("name"),
        column("Location"),
        column("Lanes"),
        number_column("Results").sort("-results"),
        column("Skipped since").sort("since"),
        column("Last executed").sort("last_executed"),
    ];
    let tests = list(&format!("{route}/tests"), &columns).rows(|item: SkippedTest| {
        row(vec![
            test_link(&item.test),
            span("mono muted location", item.location.as_deref().unwrap_or_default()),
            lane_chips(&item.lanes),
            figure(item.results, Tone::Plain),
            run_link_or(item.since.as_ref(), "no longer"),
            run_link_or(item.last_executed.as_ref(), "never"),
        ])
    });
    let answer = Answer::to(move || api::filtered(&route, &[("search", "")]));
    let text = Memo::new(move |_| answer.value::<SkipReason>().map(|reason| reason.reason));
    let triage =
        live(move || text.get().map_or_else(nothing, |text| untrack(|| review::triage(Subject::Reason(text)))));
    group("stack", vec![shown(answer, |reason: SkipReason| top(&reason)), tests, triage])
}

fn top(reason: &SkipReason) -> AnyView {
    let mut known = vec![
        ("Category", group("row tight", vec![badge(Tone::Plain, category_name(reason.category)), state(reason.state)])),
        ("Tests", figure(reason.tests as u64, Tone::Plain)),
        ("Skipped now", figure(reason.tests_now as u64, Tone::Plain)),
        ("Results", figure(reason.results, Tone::Plain)),
        ("Lanes", lane_chips(&reason.lanes)),
        ("First seen", run_link(&reason.first_seen)),
        ("Last seen", run_link(&reason.last_seen)),
    ];
    known.extend(reason.issues.iter().map(|issue| ("Cites", external_link(issue, issue))));
    known.extend((reason.trend.len() > 1).then(|| ("Trend", trend(reason))));
    let title = if reason.reason.is_empty() { NO_REASON } else { &reason.reason };
    heading(
        link(address::link("skips", &[]), "Skips"),
        title,
        group("lines", vec![span("why", &reason.why), facts(known)]),
    )
}

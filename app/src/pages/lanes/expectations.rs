//! What the project expects of its lanes, and where they fall short.

use testledger_api::{Expectations, LaneExpectation, LaneProblem, LaneProblemKind as Kind};
use testledger_model::Lane;

use crate::pages::{Page, Section};
use crate::shell;
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "expectations",
    title: "Expectations",
    about: "Which lanes must report and how often, and which tests a lane must execute.",
    section: Some(Section::Manage),
    filters: &[],
    view,
};

fn view() -> AnyView {
    let stored = loaded(
        || api::route("expectations"),
        |now: Expectations| {
            let in_force = card("In force", nothing(), in_force(&now));
            group("stack", vec![in_force, shell::if_admin(move || editor(now.clone()))])
        },
    );
    group("stack", vec![card("Falling short now", nothing(), problems()), stored])
}

fn problems() -> AnyView {
    let columns = [column("Lane"), column("Problem"), main_column("Why"), column("Latest run")];
    list("lane-problems", &columns).empty("Every lane reports as it should.").rows(|it: LaneProblem| {
        let label = match it.kind {
            Kind::Silent => "silent",
            Kind::RanNothing => "ran nothing",
            Kind::Shrank => "shrank",
            Kind::NotExecuted => "required tests left out",
            Kind::MissingRanks => "ranks missing",
            Kind::GreenWithErrors => "green with errors",
        };
        row(vec![lane_chip(&it.lane), badge(Tone::Bad, label), plain(&it.why), run_link_or(it.run.as_ref(), "never")])
    })
}

/// Stores `now` without the expectation of `lane`, and with `added`.
fn replacing(now: &Expectations, lane: &Lane, added: Option<LaneExpectation>) -> Request {
    let lanes = now.lanes.iter().filter(|it| it.lane != *lane).cloned().chain(added).collect();
    Request::put(api::route("expectations")).json(&Expectations { lanes })
}

fn in_force(now: &Expectations) -> AnyView {
    if now.lanes.is_empty() {
        return empty("Nothing is expected yet, so lanes are held only against their own past.");
    }
    let line = |it: &LaneExpectation| {
        let (now, lane) = (now.clone(), it.lane.clone());
        let remove = shell::if_admin(move || {
            let (now, lane) = (now.clone(), lane.clone());
            form("Remove", move |_| Ok(replacing(&now, &lane, None))).button()
        });
        row(vec![
            span("mono nowrap", &it.lane.to_string()),
            it.every_hours.map_or_else(|| muted("–"), |hours| plain(&words::plural(hours.into(), "hour"))),
            it.ranks.map_or_else(|| muted("–"), |ranks| plain(&words::count(ranks.into()))),
            group("lines", it.must_execute.iter().map(|pattern| span("mono", pattern)).collect()),
            remove,
        ])
    };
    let columns = [
        column("Lanes with"),
        number_column("Report every"),
        number_column("Ranks"),
        main_column("Must execute"),
        column(""),
    ];
    table(&columns, now.lanes.iter().map(line).collect())
}

fn editor(now: Expectations) -> AnyView {
    let fields = vec![
        input_field(
            "text",
            "lane",
            "Labels",
            "",
            "Such as transport=nvlink. It applies to each lane that carries them.",
        ),
        input_field("text", "hours", "Report at least every … hours", "", "On the default branch. Allow for weekends."),
        input_field("text", "ranks", "Ranks", "", "How many must report."),
        text_area("tests", "Must execute", "", "One a line: name or class::name, where * stands for any text."),
    ];
    let request = move |values: &Values| {
        let number =
            |name| values.optional(name).map(|text| text.parse()).transpose().or(Err("Give a whole number, or none."));
        let labels = values.optional("lane").ok_or("Give the lane's labels, or default for the lane without any.")?;
        let lane: Lane = labels.parse().map_err(|error: testledger_model::InvalidText| error.0)?;
        let must_execute =
            values.text("tests").lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into).collect();
        let added = LaneExpectation {
            lane: lane.clone(),
            every_hours: number("hours")?,
            ranks: number("ranks")?,
            must_execute,
        };
        Ok(replacing(&now, &lane, Some(added)))
    };
    card("Add or replace", nothing(), group("padded", vec![form("Save", request).fields(fields)]))
}

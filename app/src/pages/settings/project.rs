//! One project's settings, and deleting it.

use testledger_api::ProjectSettings;

use crate::pages::{Page, Section};
use crate::shell;
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "settings",
    title: "Settings",
    about: "The default branch, how long history is kept, and who may read it.",
    section: Some(Section::Manage),
    filters: &[],
    view,
};

fn view() -> AnyView {
    let settings = Answer::to(|| api::route("settings"));
    let present = shown(settings, |ProjectSettings { default_branch, retention_days, public }| {
        let kept = retention_days.map_or("for ever".into(), |days| words::plural(days.into(), "day"));
        let present = facts(vec![
            ("Default branch", plain(default_branch.as_deref().unwrap_or("chosen from the runs"))),
            ("Runs are kept", plain(&kept)),
            ("Public", plain(if public { "yes" } else { "no" })),
        ]);
        card("In force", nothing(), group("padded", vec![present]))
    });
    let changes = shell::if_admin(move || shown(settings, |now| group("stack", vec![editing(now), deletion()])));
    group("stack", vec![present, changes])
}

fn editing(now: ProjectSettings) -> AnyView {
    let (branch, days) = (now.default_branch.unwrap_or_default(), now.retention_days);
    let shown_days = days.map(|days| days.to_string()).unwrap_or_default();
    let fields = vec![
        input_field("text", "branch", "Default branch", &branch, "Verdicts read it. Empty: main, master or develop."),
        input_field(
            "text",
            "days",
            "Days to keep runs",
            &shown_days,
            "Older runs are deleted. Empty keeps everything.",
        ),
        checkbox("public", "yes", "Anyone may read this project without a token", now.public),
    ];
    let request = move |values: &Values| {
        let retention_days = values.optional("days").map(|days| days.parse::<u32>()).transpose();
        let retention_days = retention_days.or(Err("Give a whole number of days, or none."))?;
        if let Some(shorter) = retention_days.filter(|&new| new > 0 && days.is_none_or(|old| new < old)) {
            let question = format!("Delete runs older than {} now, for good?", words::plural(shorter.into(), "day"));
            window().confirm_with_message(&question).ok().filter(|agreed| *agreed).ok_or("Nothing was changed.")?;
        }
        let (default_branch, public) = (values.optional("branch"), values.optional("public").is_some());
        Ok(Request::put(api::route("settings")).json(&ProjectSettings { default_branch, retention_days, public }))
    };
    card("Change", nothing(), group("padded", vec![form("Save", request).fields(fields)]))
}

fn deletion() -> AnyView {
    let project = address::project();
    let question = format!("Delete {project} for good?");
    let hint = "Its runs, reports, settings, triage and own tokens go with it. Only a back-up brings them back.";
    let field = input_field("text", "project", &format!("Type {project} to confirm"), "", hint);
    let request = move |values: &Values| match values.text("project") == project {
        true => Ok(Request::delete(api::route(""))),
        false => Err(format!("Type {project} to delete it.")),
    };
    let form = form("Delete project", request).confirm(&question).then(|_| address::go("projects"));
    card("Delete the project", nothing(), group("padded", vec![form.fields(vec![field])]))
}

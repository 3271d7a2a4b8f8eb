//! The projects that the reader may see.

use testledger_api::ProjectEntry;

use super::{Page, welcome};
use crate::ui::*;

pub const ROUTE: &str = "projects?limit=1000";
/// Goes straight on to the only project, where there is just one.
pub const HOME: Page = Page { path: "/", ..PAGE };
pub const PAGE: Page = Page { path: "/projects", title: "Projects", about: "", section: None, filters: &[], view };

fn view() -> AnyView {
    loaded(
        || ROUTE.into(),
        |page: testledger_api::Page<ProjectEntry>| match &page.items[..] {
            [] => welcome::view(),
            [only] if address::path().is_empty() => {
                address::replace(&project_address(only));
                nothing()
            }
            projects => {
                let tile = |item: &ProjectEntry| {
                    let latest = item.latest.as_ref().map(|run| format!(", latest on {}", words::date(run.time)));
                    let hint = format!("{}{}", words::plural(item.runs as u64, "run"), latest.unwrap_or_default());
                    stat("", item.project.as_str(), &hint, Tone::Plain, Some(project_address(item)))
                };
                let another = disclosure(plain("Add a project"), false, welcome::first_upload);
                group(
                    "stack",
                    vec![
                        heading(nothing(), "Projects", nothing()),
                        group("projects", projects.iter().map(tile).collect()),
                        another,
                    ],
                )
            }
        },
    )
}

fn project_address(item: &ProjectEntry) -> String {
    format!("projects/{}", item.project)
}

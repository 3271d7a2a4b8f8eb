//! What surrounds every page: navigation, the filter bar, and what is known of the project and the reader.

mod filters;
mod navigation;
mod theme;

use std::time::Duration;

use testledger_api::{ProjectFacts, Session};
use testledger_model::Lane;

use crate::pages::{self, Page};
use crate::ui::*;

/// A page left open on a wall screen follows new uploads.
const REFRESH_EVERY: Duration = Duration::from_secs(60);
const NOT_FOUND: u16 = 404;

#[derive(Clone, Copy)]
struct Known {
    facts: Memo<Option<ProjectFacts>>,
    session: Memo<Option<Session>>,
}

/// The present project, once it has loaded.
pub fn project_facts() -> Option<ProjectFacts> {
    expect_context::<Known>().facts.get()
}

/// Who the server takes the reader for, once it has said.
pub fn session() -> Option<Session> {
    expect_context::<Known>().session.get()
}

/// Every lane of the project, once it has loaded.
pub fn lanes() -> Vec<Lane> {
    project_facts().map(|facts| facts.lanes).unwrap_or_default()
}

/// Shows `view` only to a reader who may change the project.
pub fn if_admin(view: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let session = expect_context::<Known>().session;
    let is_admin = Memo::new(move |_| {
        session
            .read()
            .as_ref()
            .zip(address::project().parse().ok())
            .is_some_and(|(session, slug)| session.administers(&slug))
    });
    live(move || if is_admin.get() { untrack(&view) } else { nothing() })
}

pub fn name_tab(title: &str) {
    let project = untrack(address::project);
    let parts: Vec<_> = [title, &project, "testledger"].into_iter().filter(|part| !part.is_empty()).collect();
    document().set_title(&parts.join(" · "));
}

pub fn view() -> AnyView {
    address::follow_router();
    let session = Answer::to(|| "session".into());
    let project = Answer::to(|| match address::project().as_str() {
        "" => String::new(),
        _ => address::scoped(&api::route(""), &[]),
    });
    let facts = Memo::new(move |_| project.value().filter(|facts: &ProjectFacts| is_open(facts.project.as_str())));
    provide_context(Known { facts, session: Memo::new(move |_| session.value()) });
    set_interval(|| _ = (!document().hidden()).then(api::refresh), REFRESH_EVERY);

    let is_empty = Memo::new(move |_| {
        let is_missing =
            !project.is_busy() && matches!(project.text(), Some(Err(failure)) if failure.status == NOT_FOUND);
        is_missing || facts.read().as_ref().is_some_and(|facts| facts.runs == 0)
    });
    let needs_sign_in = Memo::new(|_| api::NEEDS_SIGN_IN.get());
    Effect::new(|| {
        address::path();
        api::NEEDS_SIGN_IN.set(false);
    });
    let content = live(move || {
        address::path();
        let page = untrack(pages::present);
        if needs_sign_in.get() {
            untrack(pages::settings::sign_in)
        } else if page.is_some_and(Page::needs_runs) && is_empty.get() {
            untrack(pages::welcome::view)
        } else {
            untrack(|| page.map_or_else(missing, framed))
        }
    });
    let stale = live(|| match api::IS_STALE.get() {
        true => notice(Tone::Warning, plain("The server is not answering, so these figures may be old.")),
        false => nothing(),
    });
    let main = NodeRef::<leptos::html::Main>::new();
    view! {
        <button type="button" class="skip" on:click=move |_| _ = main.get_untracked().map(|main| main.focus())>
            "Skip to the content"
        </button>
        {navigation::view()}
        <main tabindex="-1" node_ref=main>{stale}{content}</main>
    }
    .into_any()
}

fn is_open(project: &str) -> bool {
    address::project().eq_ignore_ascii_case(project)
}

fn framed(page: &'static Page) -> AnyView {
    name_tab(page.title);
    let title = page.section.map(|_| view! { <div class="title"><h1>{page.title}</h1><p>{page.about}</p></div> });
    let top = view! { <header class="top">{title}{filters::view(page.filters)}</header> };
    group("page", vec![top.into_any(), (page.view)()])
}

fn missing() -> AnyView {
    group("page", vec![heading(nothing(), "No such page", link("projects".into(), "See all projects"))])
}

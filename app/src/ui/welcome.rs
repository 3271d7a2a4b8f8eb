//! What an empty server or project shows: the ways to send a first report.

use std::time::Duration;

use leptos::prelude::*;
use testledger_api::{ClientItem, Page, TokenScope};
use testledger_model::ProjectSlug;

use super::code::code;
use super::context::{if_allowed, session};
use super::drop_zone::DropZone;
use super::layout::{
    Tone, by_parameter, group, heading, lines, live, muted, nothing, notice, padded_card, plain, stack,
};
use super::loading::shown;
use super::recipes::{CI_SYSTEMS, CiSystem, Destination, inert_address};
use super::tabs::{tab, tab_bar};
use crate::address;
use crate::api::{self, Answer};

const EXAMPLE_PROJECT: &str = "my-project";
/// Whoever sees this page is waiting for a first report.
const LOOK_EVERY: Duration = Duration::from_secs(3);
const SYSTEM_PARAMETER: &str = "ci";
const NO_CLIENT: &str = "This server has no client to hand out, so this needs testledger on the PATH. To give it one, \
                         put testledger-ci beside its executable and restart it.";
const ONLY_THIS_MACHINE: &str = "This address works on your machine, and a CI job on another machine cannot reach it. \
                                 Serve with --listen or behind a proxy, and open this page at that address.";

pub fn welcome() -> AnyView {
    if let Ok(looking) = set_interval_with_handle(|| _ = (!document().hidden()).then(api::refresh), LOOK_EVERY) {
        on_cleanup(move || looking.clear());
    }
    let about = muted("Send a JUnit XML report from any test runner. The first upload creates the project.");
    group("page welcome", vec![heading(nothing(), "No reports yet", about), view! { <FirstUpload /> }.into_any()])
}

#[component]
pub fn FirstUpload() -> impl IntoView {
    let open = address::project();
    let name = RwSignal::new(if open.is_empty() { EXAMPLE_PROJECT.into() } else { open.clone() });
    let naming = view! {
        <label class="field">
            <span class="label">"Project"</span>
            <input name="project" value=name.get_untracked() on:input=move |event| name.set(event_target_value(&event)) />
        </label>
    };
    let clients = Answer::to(|| "clients".into());
    let needs_token = Memo::new(|_| session().is_some_and(|session| session.tokens_required));
    // Only a valid name reaches the commands, so that pasting them is safe.
    let ways = live(move || match name.read().trim().parse::<ProjectSlug>() {
        Ok(project) => {
            let needs_token = needs_token.get();
            untrack(|| ways_to_upload(project, needs_token, clients))
        }
        Err(invalid) => notice(Tone::Bad, plain(&invalid.0)),
    });
    stack(vec![if open.is_empty() { naming.into_any() } else { nothing() }, ways])
}

fn ways_to_upload(project: ProjectSlug, needs_token: bool, clients: Answer) -> AnyView {
    let base = web_sys::Url::new(&address::base()).expect("a page's base is an address");
    // The base itself may hold the reader's password.
    let url = inert_address(&[base.origin(), base.pathname()].concat());
    let destination = Destination { url, project: project.clone(), needs_token };
    let afterwards = padded_card("For a report that you already have", sending_a_report(&destination));
    let choice = shown(clients, move |page: Page<ClientItem>| choice_of_recipes(destination.clone(), page.items));
    let reach = if is_loopback(&base.hostname()) { notice(Tone::Info, plain(ONLY_THIS_MACHINE)) } else { nothing() };

    let target = project.clone();
    let zone = move || {
        let project = project.clone();
        view! { <DropZone project /> }.into_any()
    };
    let drop_zone = if_allowed(TokenScope::Upload, move || Some(target.clone()), zone);
    stack(vec![padded_card("Run your tests", stack(vec![choice, reach])), afterwards, drop_zone])
}

/// A browser has already put `host` into its usual form.
fn is_loopback(host: &str) -> bool {
    let is_number = host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    matches!(host, "localhost" | "[::1]" | "0.0.0.0")
        || host.ends_with(".localhost")
        || (is_number && host.starts_with("127."))
}

fn choice_of_recipes(destination: Destination, clients: Vec<ClientItem>) -> AnyView {
    let platforms: Vec<_> = clients.into_iter().map(|client| client.platform).collect();
    let default = &CI_SYSTEMS[0];
    let tabs = CI_SYSTEMS.iter().map(|system| tab(system.id, system.name).fallback(system.id == default.id));
    let chosen = by_parameter(SYSTEM_PARAMETER, move |id| {
        let system = CI_SYSTEMS.iter().find(|system| system.id == id).unwrap_or(default);
        recipe(system, &destination, &platforms)
    });
    stack(vec![tab_bar(SYSTEM_PARAMETER, tabs.collect()), chosen])
}

fn recipe(system: &CiSystem, destination: &Destination, platforms: &[String]) -> AnyView {
    let has_client = !platforms.is_empty();
    let mut parts = vec![muted(system.where_to_paste), code(&system.recipe(destination, has_client))];
    if destination.needs_token {
        parts.push(plain(&format!("Create a token with the upload scope, and {}", system.where_the_token_goes)));
    }
    parts.push(muted("Your tests' command goes in place of pytest's. A job that crashes is recorded too."));
    parts.push(if has_client {
        let platforms = platforms.join(", ");
        muted(&format!("The client comes from this server, for {platforms}. A job that cannot fetch it fails."))
    } else {
        muted(NO_CLIENT)
    });
    lines(parts)
}

fn sending_a_report(Destination { url, project, needs_token }: &Destination) -> AnyView {
    let header = if *needs_token { r#" -H "Authorization: Bearer $TESTLEDGER_TOKEN""# } else { "" };
    lines(vec![
        code(&format!("testledger upload junit.xml --url '{url}' --project {project}")),
        muted("Or, with nothing installed:"),
        code(&format!("curl{header} --data-binary @junit.xml '{url}/api/v1/projects/{project}/reports'")),
    ])
}

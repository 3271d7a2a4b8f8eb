//! The manifests' tests against their timeouts and lanes, and importing a manifest.

use testledger_api::{DeclaredEntry, ManifestEntry};

use crate::pages::{ALL_FILTERS, Page, Section};
use crate::shell;
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "declared",
    title: "Declared tests",
    about: "What the manifests declare: tests close to their timeout, and tests that a lane should run and never has.",
    section: Some(Section::Lanes),
    filters: ALL_FILTERS,
    view,
};

/// A p95 past this part of the timeout is marked.
const TIGHT: f64 = 0.8;

fn view() -> AnyView {
    let choices = tabs("kind", &[("", "Tightest first"), ("never_ran", "Never ran")]);
    group("stack declared", vec![choices, tests(), card("Manifests", nothing(), manifests()), shell::if_admin(import)])
}

fn tags(tags: &[String]) -> AnyView {
    group("row", tags.iter().map(|tag| link(address::changed(&[("tag", tag)]), tag)).collect())
}

fn tests() -> AnyView {
    let columns = [
        main_column("Test").sort("name"),
        column("Tags"),
        column("Never ran in"),
        number_column("p95").sort("-p95"),
        number_column("Timeout").sort("-timeout"),
        column("Of the timeout").sort("-tightness"),
    ];
    list("declared-tests", &columns).follow("kind").empty("No such test is declared.").rows(|it: DeclaredEntry| {
        let name = match it.test {
            Some(test) => named_link(test_address(test), &it.name, "", &it.manifest),
            None => group("lines", vec![span("strong", &it.name), muted(&it.manifest)]),
        };
        let mut never_ran = vec![lane_chips(&it.never_ran)];
        if !it.never_ran.is_empty() && !it.conditions.is_empty() {
            never_ran.push(muted(&format!("needs {}", it.conditions.join(", "))));
        }
        let slowest = it.slowest_lane.as_ref().map_or_else(nothing, |lane| muted(&words::lane(lane)));
        let tightness = it.tightness.map_or_else(nothing, |part| {
            let mark = if part >= TIGHT { badge(Tone::Bad, "tight") } else { nothing() };
            group("row", vec![meter(part, &words::percent(part)), mark])
        });
        row(vec![
            name,
            tags(&it.tags),
            group("lines", never_ran),
            group("lines", vec![plain(&words::seconds(it.p95)), slowest]),
            plain(&words::seconds(it.timeout)),
            tightness,
        ])
    })
}

fn route(name: &str) -> String {
    api::route(&format!("manifests/{}", js_sys::encode_uri_component(name)))
}

fn manifests() -> AnyView {
    let columns = [main_column("Name"), column("Tags"), number_column("Tests"), column("")];
    list("manifests", &columns).prefix("manifests-").with("search", "").empty("None yet.").rows(|it: ManifestEntry| {
        let cells = [span("strong", &it.name), tags(&it.tags), plain(&words::count(it.tests as u64))];
        let delete = shell::if_admin(move || {
            let route = route(&it.name);
            form("Delete", move |_| Ok(Request::delete(route.clone())))
                .confirm(&format!("Delete {}?", it.name))
                .button()
        });
        row(cells.into_iter().chain([delete]).collect())
    })
}

fn import() -> AnyView {
    let input = NodeRef::<leptos::html::Input>::new();
    let hint = "A testslist.csv, or the output of ctest --show-only=json-v1.";
    let file =
        view! { <label class="field">{span("label", "File")}<input type="file" node_ref=input />{muted(hint)}</label> };
    let request = move |values: &Values| {
        let file = input.get_untracked().and_then(|input| input.files()?.get(0)).ok_or("Choose a file.")?;
        let name = values.optional("name").unwrap_or_else(|| file.name());
        Ok(Request::put(route(&name)).body("application/octet-stream", file.into()))
    };
    let name =
        input_field("text", "name", "Name", "", "It replaces the manifest of this name. Empty: the file's name.");
    card(
        "Import a manifest",
        nothing(),
        group("padded", vec![form("Import", request).fields(vec![file.into_any(), name])]),
    )
}

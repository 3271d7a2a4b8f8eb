//! Links that choose between the divisions of a page. Each sets one query parameter, whose default is empty.

use leptos::prelude::*;
use serde::Deserialize;

use super::{live, nothing, span, words};
use crate::address;
use crate::api::{self, Answer};

/// The part of any list's page that a tab needs.
#[derive(Deserialize)]
struct Total {
    total: u64,
}

/// Each choice is a value and its label.
pub fn tabs(name: &'static str, choices: &[(&str, &str)]) -> AnyView {
    tabs_resetting(name, "", choices)
}

/// Choosing also removes the parameter `other`.
pub fn tabs_resetting(name: &'static str, other: &'static str, choices: &[(&str, &str)]) -> AnyView {
    bar(name, choices.iter().map(|(value, label)| tab(name, other, value, label, nothing())).collect())
}

/// Each choice is a value, its label, and the list and `kind` whose length it shows.
pub fn counted_tabs(name: &'static str, choices: &[(&str, &str, &'static str, &'static str)]) -> AnyView {
    let counted = |&(value, label, route, kind): &(&str, &str, &'static str, &'static str)| {
        let answer = Answer::to(move || api::filtered(route, &[("kind", kind), ("limit", "1")]));
        let count =
            live(move || answer.value().map_or_else(nothing, |Total { total }| span("count", &words::count(total))));
        tab(name, "", value, label, count)
    };
    bar(name, choices.iter().map(counted).collect())
}

fn bar(name: &'static str, tabs: Vec<AnyView>) -> AnyView {
    view! { <nav class="tabs" aria-label=name>{tabs}</nav> }.into_any()
}

fn tab(name: &'static str, other: &'static str, value: &str, label: &str, count: AnyView) -> AnyView {
    let (value, chosen) = (value.to_owned(), value.to_owned());
    // Another tab may have other columns.
    let href = move || address::changed(&[(name, &value), (other, ""), ("sort", "")]);
    let current = move || (address::parameter(name) == chosen).then_some("true");
    view! { <a href=href aria-current=current data-noscroll="">{label.to_owned()}{count}</a> }.into_any()
}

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
    bar(name, choices.iter().map(|(value, label)| tab(name, value, label, nothing())).collect())
}

/// Each choice is a value, its label and its count.
pub fn tabs_with_counts(name: &'static str, choices: &[(&str, &str, u64)]) -> AnyView {
    bar(name, choices.iter().map(|&(value, label, total)| tab(name, value, label, count(total))).collect())
}

fn count(total: u64) -> AnyView {
    span("count", &format!(" {}", words::count(total)))
}

/// Each choice is a value, its label, and the list and `kind` whose length it shows.
pub fn counted_tabs(name: &'static str, choices: &[(&str, &str, &'static str, &'static str)]) -> AnyView {
    let counted = |&(value, label, route, kind): &(&str, &str, &'static str, &'static str)| {
        let answer = Answer::to(move || api::filtered(route, &[("kind", kind), ("limit", "1")]));
        tab(name, value, label, live(move || answer.value().map_or_else(nothing, |Total { total }| count(total))))
    };
    bar(name, choices.iter().map(counted).collect())
}

fn bar(name: &'static str, tabs: Vec<AnyView>) -> AnyView {
    view! { <nav class="tabs" aria-label=name>{tabs}</nav> }.into_any()
}

fn tab(name: &'static str, value: &str, label: &str, count: AnyView) -> AnyView {
    let (value, chosen) = (value.to_owned(), value.to_owned());
    // Another tab may have other columns, and another default layout.
    let href = move || address::changed(&[("sort", ""), ("layout", ""), (name, &value)]);
    let current = move || (address::parameter(name) == chosen).then_some("true");
    view! { <a href=href aria-current=current data-noscroll="">{label.to_owned()}{count}</a> }.into_any()
}

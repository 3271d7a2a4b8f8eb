//! The filter bar. Each control shows a parameter of the address and changes it, and keeps no state of its own.

use std::time::Duration;

use leptos::ev::{Event, keydown};
use leptos::html::Input;
use testledger_api::ProjectFacts;
use testledger_model::Lane;

use super::project_facts;
use crate::pages::Control;
use crate::ui::*;

/// A search waits for a pause in typing.
const TYPING_PAUSE: Duration = Duration::from_millis(200);
const WINDOWS: [(&str, &str); 6] =
    [("7", "7 days"), ("14", "14 days"), ("", "28 days"), ("90", "90 days"), ("365", "1 year"), ("3650", "10 years")];
const BY_DATES: &str = "dates";
/// Marks a choice in the lane control that is one label, and so may stand for several lanes.
const ANY_WITH: &str = "\u{1}";

type Choices = Vec<(String, String)>;

pub fn view(controls: &'static [Control]) -> AnyView {
    if controls.is_empty() {
        return nothing();
    }
    let draw = |control: &Control| match control {
        Control::Search => search(),
        Control::Lane => select("Lane", lane_choices, chosen_lane, |value| match value.strip_prefix(ANY_WITH) {
            Some(label) => set(&[("label", label), ("lane", "")]),
            None => set(&[("lane", value), ("label", "")]),
        }),
        Control::Branch => {
            select("Branch", branch_choices, || address::parameter("branch"), |value| set(&[("branch", value)]))
        }
        Control::Window => window_control(),
        Control::Owner => group(
            "contents",
            vec![
                select(
                    "Owner",
                    |facts| named("Any owner", &facts.owners),
                    || address::parameter("owner"),
                    |value| set(&[("owner", value)]),
                ),
                select(
                    "Tag",
                    |facts| named("Any tag", &facts.tags),
                    || address::parameter("tag"),
                    |value| set(&[("tag", value)]),
                ),
            ],
        ),
    };
    let clear = move || {
        let cleared =
            ["lane", "label", "branch", "days", "since", "until", "owner", "tag", "search"].map(|name| (name, ""));
        address::is_filtered().then(|| link(address::changed(&cleared), "Clear"))
    };
    view! { <div class="filters" role="search">{clear}{controls.iter().map(draw).collect_view()}</div> }.into_any()
}

fn set(changes: &[(&str, &str)]) {
    address::go(&address::changed(changes));
}

/// Hidden while there is nothing to choose between.
fn select(
    label: &'static str,
    choices: fn(&ProjectFacts) -> Choices,
    chosen: fn() -> String,
    choose: fn(&str),
) -> AnyView {
    let choices = Memo::new(move |_| {
        let (mut choices, chosen) = (project_facts().as_ref().map(choices).unwrap_or_default(), chosen());
        if !chosen.is_empty() && choices.iter().all(|(value, _)| *value != chosen) {
            choices.push((chosen.clone(), chosen.trim_start_matches(ANY_WITH).into()));
        }
        choices
    });
    live(move || {
        let choices = choices.read();
        if choices.len() < 2 {
            return nothing();
        }
        let choices: Vec<_> = choices.iter().map(|(value, label)| (value.as_str(), label.as_str())).collect();
        view! {
            <select aria-label=label title=label class:set=move || !chosen().is_empty() prop:value=chosen
                on:change=move |event| choose(&event_target_value(&event))>
                {options(&untrack(chosen), &choices)}
            </select>
        }
        .into_any()
    })
}

fn named(default: &str, names: &[String]) -> Choices {
    std::iter::once((String::new(), default.into()))
        .chain(names.iter().map(|name| (name.clone(), name.clone())))
        .collect()
}

fn branch_choices(facts: &ProjectFacts) -> Choices {
    let default = if address::page() == "runs" { "All branches" } else { "Default branch" };
    named(default, if facts.branches.len() > 1 { &facts.branches } else { &[] })
}

fn lane_choices(facts: &ProjectFacts) -> Choices {
    let mut choices = named("All lanes", &[]);
    if facts.lanes.len() < 2 {
        return choices;
    }
    choices.extend(facts.lanes.iter().map(|lane| (lane.to_string(), words::lane(lane))));
    let mut labels: Vec<_> = facts.lanes.iter().flat_map(Lane::labels).collect();
    labels.sort_unstable();
    for same in labels.chunk_by(PartialEq::eq).filter(|same| (2..facts.lanes.len()).contains(&same.len())) {
        let (key, value) = same[0];
        choices.push((format!("{ANY_WITH}{key}={value}"), format!("{} lanes with {key}={value}", same.len())));
    }
    choices
}

fn chosen_lane() -> String {
    match address::parameter("label") {
        label if label.is_empty() => address::parameter("lane"),
        label => format!("{ANY_WITH}{label}"),
    }
}

fn chosen_window() -> String {
    let is_dated = ["since", "until"].iter().any(|name| !address::parameter(name).is_empty());
    if is_dated { BY_DATES.into() } else { address::parameter("days") }
}

fn window_control() -> AnyView {
    let day = |time: testledger_model::Time| time.date_naive().to_string();
    let choices = |facts: &ProjectFacts| {
        let spans =
            WINDOWS.iter().map(|(days, span)| ((*days).into(), format!("{span} to {}", words::date(facts.until))));
        spans.chain([(BY_DATES.into(), "Between dates".into())]).collect()
    };
    let choose = |value: &str| match project_facts().filter(|_| value == BY_DATES) {
        Some(facts) => set(&[("since", &facts.since.date_naive().to_string()), ("days", "")]),
        None => set(&[("days", value), ("since", ""), ("until", "")]),
    };
    let is_dated = Memo::new(|_| chosen_window() == BY_DATES);
    let end = move |name: &'static str| {
        let facts = untrack(project_facts);
        let value = facts.map(|facts| day(if name == "since" { facts.since } else { facts.until }));
        let value = untrack(|| address::parameter(name)).get(..10).map(str::to_owned).or(value);
        let change = move |event: Event| set(&[(name, &event_target_value(&event))]);
        view! { <input type="date" aria-label=name title=name value=value on:change=change /> }.into_any()
    };
    let dates = live(move || if is_dated.get() { group("row", vec![end("since"), end("until")]) } else { nothing() });
    group("contents", vec![select("Window", choices, chosen_window, choose), dates])
}

fn search() -> AnyView {
    let (field, pending) = (NodeRef::<Input>::new(), StoredValue::new(None::<TimeoutHandle>));
    let cancel = move || pending.try_get_value().flatten().map(|timeout| timeout.clear());
    let typed = move |event: Event| {
        cancel();
        let words = event_target_value(&event);
        let search = move || address::replace(&address::changed(&[("search", &words)]));
        pending.set_value(set_timeout_with_handle(search, TYPING_PAUSE).ok());
    };
    let shortcut = window_event_listener(keydown, move |event| {
        let is_typing =
            document().active_element().is_some_and(|active| active.matches("input, textarea, select") == Ok(true));
        if event.key() == "/" && !is_typing {
            event.prevent_default();
            _ = field.get_untracked().map(|field| field.focus());
        }
    });
    on_cleanup(move || {
        cancel();
        shortcut.remove();
    });
    let words = Memo::new(|_| address::parameter("search"));
    view! {
        <input type="search" placeholder="Search  /" aria-label="Search" node_ref=field prop:value=move || words.get() on:input=typed />
    }
    .into_any()
}

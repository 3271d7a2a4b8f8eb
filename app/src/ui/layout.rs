//! The boxes and small pieces of text that give pages one look.

use std::time::Duration;

use leptos::prelude::*;

use crate::address;

const COPIED_SHOWS_FOR: Duration = Duration::from_secs(2);

/// A colour that backs up what the words already say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Good,
    Bad,
    Warning,
    Info,
}

impl Tone {
    /// This tone where `applies`, else none.
    pub fn when(self, applies: bool) -> Self {
        if applies { self } else { Self::Plain }
    }

    fn class(self, base: &str) -> String {
        let tone = match self {
            Self::Plain => "plain",
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Warning => "warning",
            Self::Info => "info",
        };
        format!("{base} {tone}")
    }
}

pub fn nothing() -> AnyView {
    ().into_any()
}

/// Text with classes of the style sheet: `muted`, `mono`, `strong`, `nowrap`, `clamp`.
pub fn span(class: &'static str, text: &str) -> AnyView {
    view! { <span class=class>{text.to_owned()}</span> }.into_any()
}

pub fn plain(text: &str) -> AnyView {
    span("", text)
}

pub fn muted(text: &str) -> AnyView {
    span("muted", text)
}

/// A count for a table. Zero recedes, and anything else takes `tone`.
pub fn figure(count: u64, tone: Tone) -> AnyView {
    let class = if count == 0 { "zero".into() } else { tone.class("figure") };
    view! { <span class=class>{super::words::count(count)}</span> }.into_any()
}

/// A value above a smaller remark.
pub fn two_lines(value: &str, remark: &str) -> AnyView {
    group("two-lines", vec![span("", value), muted(remark)])
}

/// A `div`. For layout: `stack`, `lines` (a tight stack), `row`, `columns` and `stats`. `padded` suits a card's body.
pub fn group(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

/// A titled box. `aside` stands at the right of the title.
pub fn card(title: &str, aside: AnyView, body: AnyView) -> AnyView {
    view! { <section class="card"><header><h2>{title.to_owned()}</h2>{aside}</header>{body}</section> }.into_any()
}

/// The heading of a page that is not in the navigation. It also names the browser's tab.
pub fn heading(above: AnyView, title: &str, below: AnyView) -> AnyView {
    crate::shell::name_tab(title);
    view! { <header class="heading"><div class="above">{above}</div><h1>{title.to_owned()}</h1>{below}</header> }
        .into_any()
}

/// A headline figure, for a `stats` group. With an address it is a link.
pub fn stat(label: &str, value: &str, hint: &str, tone: Tone, href: Option<String>) -> AnyView {
    let parts = vec![span("label", label), span("value", value), span("hint", hint)];
    view! { <a class=tone.class("stat") href=href>{parts}</a> }.into_any()
}

pub fn badge(tone: Tone, text: &str) -> AnyView {
    view! { <span class=tone.class("badge")>{text.to_owned()}</span> }.into_any()
}

pub fn notice(tone: Tone, body: AnyView) -> AnyView {
    let role = if tone == Tone::Bad { "alert" } else { "note" };
    view! { <div class=tone.class("notice") role=role>{body}</div> }.into_any()
}

pub fn empty(text: &str) -> AnyView {
    view! { <p class="empty">{text.to_owned()}</p> }.into_any()
}

/// Labelled values, side by side.
pub fn facts(facts: Vec<(&str, AnyView)>) -> AnyView {
    let fact = |(label, value): (&str, AnyView)| view! { <div><dt>{label.to_owned()}</dt><dd>{value}</dd></div> };
    view! { <dl class="facts">{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}

/// Draws `view` again whenever the query parameter `name` changes, and only then.
pub fn by_parameter(name: &'static str, view: impl Fn(&str) -> AnyView + Send + Sync + 'static) -> AnyView {
    let value = Memo::new(move |_| address::parameter(name));
    live(move || {
        let value = value.get();
        untrack(|| view(&value))
    })
}

/// Draws `view` afresh whenever a signal that it reads changes.
pub fn live(view: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    fn erased(view: Box<dyn Fn() -> AnyView + Send + Sync>) -> AnyView {
        (move || group("contents", vec![view()])).into_any()
    }
    erased(Box::new(view))
}

/// Folded away until it is opened. `body` is built only then.
pub fn disclosure(summary: AnyView, is_open: bool, body: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let was_opened = RwSignal::new(is_open);
    let body = live(move || if was_opened.get() { untrack(&body) } else { nothing() });
    let open = move |_| {
        if !was_opened.get_untracked() {
            was_opened.set(true);
        }
    };
    view! { <details open=is_open on:toggle=open><summary>{summary}</summary>{body}</details> }.into_any()
}

/// Preformatted text, with a button that copies it.
pub fn code(text: &str) -> AnyView {
    view! { <div class="code"><pre tabindex="0">{text.to_owned()}</pre>{copy_button(text, "Copy")}</div> }.into_any()
}

pub fn copy_button(text: &str, label: &'static str) -> AnyView {
    // Browsers have no clipboard for a page served over plain HTTP from another machine.
    if !window().is_secure_context() {
        return nothing();
    }
    let (text, is_copied) = (text.to_owned(), RwSignal::new(false));
    let copy = move |_| {
        let written = wasm_bindgen_futures::JsFuture::from(window().navigator().clipboard().write_text(&text));
        leptos::task::spawn_local(async move {
            is_copied.try_set(written.await.is_ok());
            set_timeout(move || _ = is_copied.try_set(false), COPIED_SHOWS_FOR);
        });
    };
    let label = move || if is_copied.get() { "Copied" } else { label };
    view! { <button type="button" class="small copy" on:click=copy>{label}</button> }.into_any()
}

//! The side bar: the project switcher and a link to each page. On a phone it folds into a menu.

use testledger_api::ProjectEntry;

use super::theme;
use crate::pages::{self, Page, Section};
use crate::ui::*;

pub fn view() -> AnyView {
    let is_open = RwSignal::new(false);
    Effect::new(move || {
        address::path();
        is_open.set(false);
    });
    let is_in_project = Memo::new(|_| !address::project().is_empty());
    let links = live(move || match is_in_project.get() {
        true => group("contents", Section::ALL.into_iter().map(section).collect()),
        false => group("section", vec![link("projects".into(), "Projects")]),
    });
    view! {
        <aside class="side" class:open=move || is_open.get()>
            <div class="masthead">
                <a class="brand" href="projects">"testledger"</a>
                {theme::toggle()}
                <button type="button" class="small menu" aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| is_open.set(!is_open.get_untracked())>"Menu"</button>
            </div>
            {switcher()}
            <nav aria-label="Pages">{links}</nav>
            <div class="account">{pages::settings::account()}</div>
        </aside>
    }
    .into_any()
}

fn section(section: Section) -> AnyView {
    let entry = |page: &'static Page| {
        let current = move || pages::present().is_some_and(|present| present.parent() == page.path).then_some("page");
        view! { <a href=move || address::link(page.path, &[]) aria-current=current>{page.title}</a> }.into_any()
    };
    let entries = pages::all().filter(|page| page.section == Some(section)).map(entry);
    let entries = group("section", entries.collect());
    if section == Section::Status {
        return entries;
    }
    // Folded so that the rest fits a laptop's screen.
    let is_open = Memo::new(move |_| {
        section != Section::Manage || pages::present().is_some_and(|page| page.section == Some(section))
    });
    view! { <details open=move || is_open.get()><summary>{section.title()}</summary>{entries}</details> }.into_any()
}

fn switcher() -> AnyView {
    let project = Memo::new(|_| address::project());
    let projects =
        Answer::to(move || if project.read().is_empty() { String::new() } else { pages::projects::ROUTE.into() });
    live(move || {
        let project = project.get();
        if project.is_empty() {
            return nothing();
        }
        let known = projects.value::<testledger_api::Page<ProjectEntry>>().map(|page| page.items).unwrap_or_default();
        let mut choices: Vec<_> = known.iter().map(|item| (item.project.as_str(), item.project.as_str())).collect();
        if !choices.contains(&(&project, &project)) {
            choices.push((&project, &project));
        }
        let switch = |event| {
            let page = pages::present().map_or("", Page::parent);
            address::go(&format!("projects/{}/{page}", event_target_value(&event)));
        };
        view! { <select class="project" aria-label="Project" on:change=switch>{options(&project, &choices)}</select> }
            .into_any()
    })
}

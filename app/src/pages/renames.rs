//! Joining an old name's history to a new one, and the list of what has been joined.

use testledger_api::{Rename, RenamedName, Renames};
use testledger_model::Test;

use super::Page;
use crate::shell::if_admin;
use crate::ui::*;

const ROUTE: &str = "renames";
const NAME_HINT: &str = "A test's name, or a function's for all its parameters. Leave both empty for a whole class.";

pub const PAGE: Page = Page { path: "renames", title: "Renames", about: "", section: None, filters: &[], view };

/// The project's renames, fetched once for all the buttons of a page.
#[derive(Clone, Copy)]
pub struct Joiner(Answer);

impl Joiner {
    pub fn fetch() -> Self {
        Self(Answer::to(|| api::route(ROUTE)))
    }

    fn saving(self, change: impl FnOnce(&mut Vec<Rename>)) -> Result<Request, String> {
        let mut stored: Renames =
            untrack(|| self.0.value()).ok_or("The project's renames have not loaded. Try again.")?;
        change(&mut stored.renames);
        Ok(Request::put(api::route(ROUTE)).json(&stored))
    }

    fn adding(self, added: &[Rename]) -> Result<Request, String> {
        self.saving(|renames| {
            renames.retain(|known| added.iter().all(|rename| rename.from != known.from));
            renames.extend_from_slice(added);
        })
    }

    pub fn button(self, renames: Vec<Rename>) -> AnyView {
        if renames.is_empty() {
            return nothing();
        }
        if_admin(move || {
            let renames = renames.clone();
            form("Join the histories", move |_| self.adding(&renames)).button()
        })
    }

    /// A vanished test's likely new name, with the button that confirms it.
    pub fn successor(self, old: &Test, new: &Test) -> AnyView {
        let join = self.button(vec![Rename { from: name_of(old), to: name_of(new) }]);
        group("row", vec![muted("Perhaps renamed to"), test_link(new), join])
    }

    fn editor(self, new: &RenamedName) -> AnyView {
        let new_name = new.name.as_deref().unwrap_or_default();
        let join = move |values: &Values| {
            let name = |class, name| RenamedName { class: values.text(class), name: values.optional(name) };
            self.adding(&[Rename { from: name("old_class", "old_name"), to: name("new_class", "new_name") }])
        };
        form("Join the histories", join).fields(vec![
            group(
                "pair",
                vec![
                    input_field("text", "old_class", "Old class", &new.class, ""),
                    input_field("text", "old_name", "Old name", "", ""),
                ],
            ),
            group(
                "pair",
                vec![
                    input_field("text", "new_class", "New class", &new.class, ""),
                    input_field("text", "new_name", "New name", new_name, ""),
                ],
            ),
            muted(NAME_HINT),
        ])
    }
}

fn name_of(test: &Test) -> RenamedName {
    RenamedName { class: test.class.clone(), name: Some(test.name.clone()) }
}

/// For a test's own page.
pub fn join_former_name(test: Test) -> AnyView {
    if_admin(move || {
        let name = name_of(&test);
        disclosure(muted("This test had another name"), false, move || {
            group("padded", vec![Joiner::fetch().editor(&name)])
        })
    })
}

fn view() -> AnyView {
    let joiner = Joiner::fetch();
    let joined = shown(joiner.0, move |Renames { renames }| {
        if renames.is_empty() {
            return empty("No histories have been joined.");
        }
        let name = |name: &RenamedName| two_lines(name.name.as_deref().unwrap_or("Every test"), &name.class);
        let rename_row = |rename: Rename| {
            let names = [name(&rename.from), name(&rename.to)];
            let undo = if_admin(move || {
                let rename = rename.clone();
                form("Separate", move |_| joiner.saving(|renames| renames.retain(|known| *known != rename))).button()
            });
            row(names.into_iter().chain([undo]).collect())
        };
        table(&[column("Old name"), main_column("New name"), column("")], renames.into_iter().map(rename_row).collect())
    });
    let blank = RenamedName { class: String::new(), name: None };
    let about = span("why", "An old name's results count as the new name's, in all history.");
    group(
        "stack",
        vec![
            heading(link(address::link("gaps", &[]), "Gaps"), PAGE.title, about),
            card("Joined histories", nothing(), joined),
            if_admin(move || {
                card("Join an old name to a new one", nothing(), group("padded", vec![joiner.editor(&blank)]))
            }),
        ],
    )
}

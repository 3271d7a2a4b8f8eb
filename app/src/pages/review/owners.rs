//! The project's CODEOWNERS file, and how many tests it gives each owner.

use testledger_api::{OwnerShare, OwnersFile, OwnersView};

use crate::pages::{Page, Section};
use crate::shell::if_admin;
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "owners",
    title: "Owners",
    about: "From a CODEOWNERS file, matched by a test's file or else its module path.",
    section: Some(Section::Manage),
    filters: &[],
    view: || loaded(|| api::route("owners"), view),
};

fn view(OwnersView { codeowners, owners, unowned_tests }: OwnersView) -> AnyView {
    let count = |tests: usize| plain(&words::count(tests as u64));
    let draw = |OwnerShare { owner, tests }: &OwnerShare| {
        let review = link(address::link("", &[("owner", owner)]), "This week");
        row(vec![
            link(address::link("tests", &[("owner", owner)]), owner),
            count(*tests),
            group("nowrap", vec![review]),
        ])
    };
    let rows = owners.iter().map(draw).chain([row(vec![muted("No owner"), count(unowned_tests), nothing()])]);
    let shares = table(&[main_column("Owner"), number_column("Tests"), column("Review")], rows.collect());
    let editor = if_admin(move || {
        let save = |values: &Values| {
            Ok(Request::put(api::route("owners")).json(&OwnersFile { codeowners: values.text("codeowners") }))
        };
        let hint = "Each line is a pattern and its owners. The last line that matches wins.";
        let file = form("Save", save).fields(vec![text_area("codeowners", "CODEOWNERS", &codeowners, hint)]);
        card("The file", nothing(), group("padded owners-file", vec![file]))
    });
    group("stack", vec![card("Tests by owner", nothing(), shares), editor])
}

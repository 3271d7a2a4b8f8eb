//! The commands that act on a review: notes and the quarantine.

mod note;
mod quarantine;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;
use testledger_analysis::plan::Selectors;
use testledger_api::{Filter, Page};
use testledger_model::{Test, TestId};
use testledger_render::words::full_name;

use crate::connection::Project;
pub use note::Note;
pub use quarantine::Quarantine;

const ID_DIGITS: usize = 16;
const LARGEST_PAGE: usize = 1000;
const MOST_CANDIDATES_NAMED: usize = 5;

/// The test of the default branch that `spelling` means.
fn find_test(project: &Project, spelling: &str) -> Result<TestId> {
    let last_word =
        spelling.rsplit(|letter: char| !letter.is_alphanumeric() && letter != '_').find(|word| !word.is_empty());
    choose_test(spelling, "on the default branch", || all_items(project, "tests", last_word))
}

/// `spelling` is an id, `class::name`, a name, or a runner's own spelling.
fn choose_test(spelling: &str, place: &str, candidates: impl FnOnce() -> Result<Vec<Test>>) -> Result<TestId> {
    if let Some(id) = spelling.parse().ok().filter(|_| spelling.len() == ID_DIGITS) {
        return Ok(id);
    }
    let tests = candidates()?;
    let mut meant: Vec<_> = tests.iter().filter(|test| name_of(test) == spelling).collect();
    if meant.is_empty() {
        meant = Selectors::of(tests.iter()).select(spelling).iter().map(|position| &tests[*position]).collect();
    }
    match meant[..] {
        // A file or a class selects its tests, but only a test's own name means that test.
        [test] if spelling.contains(test.function()) => Ok(test.id),
        [] => bail!("there is no test {spelling:?} {place}: write class::name, or the id that ends its page's address"),
        _ => {
            let named = meant.iter().take(MOST_CANDIDATES_NAMED).map(|test| format!("{} ({})", name_of(test), test.id));
            bail!("{spelling:?} is not one test: give a name or id such as {}", named.collect::<Vec<_>>().join(", "))
        }
    }
}

fn name_of(test: &Test) -> String {
    full_name(&test.class, &test.name, &test.variant)
}

fn all_items<T: DeserializeOwned>(project: &Project, route: &str, search: Option<&str>) -> Result<Vec<T>> {
    let mut filter = Filter { search: search.map(Into::into), limit: Some(LARGEST_PAGE), ..Filter::default() };
    let mut items = Vec::new();
    loop {
        let page: Page<T> = project.connection.get(&project.route(route), &filter)?;
        items.extend(page.items);
        filter.cursor = page.next;
        if filter.cursor.is_none() {
            return Ok(items);
        }
    }
}

//! Every page: its address, its place in the navigation and the filters that apply to it.

mod broken;
mod durations;
mod failures;
mod flaky;
mod gaps;
mod lanes;
mod order_dependent;
mod outages;
mod overview;
pub mod projects;
mod renames;
mod result;
mod review;
mod run;
mod runs;
pub mod settings;
mod skip_rules;
mod skips;
mod slowdowns;
mod suite_events;
mod test;
mod tests;
mod uploads;
pub mod welcome;

use crate::ui::*;

pub struct Page {
    /// What follows the project in the address. A final `*` stands for an id. With a `/` first, it is outside any project.
    pub path: &'static str,
    pub title: &'static str,
    /// One line under the title.
    pub about: &'static str,
    /// A page outside the navigation has none, and draws its own heading.
    pub section: Option<Section>,
    pub filters: &'static [Control],
    pub view: fn() -> AnyView,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Status,
    Failing,
    NotRun,
    Time,
    Lanes,
    Manage,
}

/// A part of the filter bar.
pub enum Control {
    Search,
    Lane,
    Branch,
    Window,
    /// Owner and tag.
    Owner,
}

/// For a list of tests.
pub const ALL_FILTERS: &[Control] = &[Control::Search, Control::Owner, Control::Lane, Control::Branch, Control::Window];
/// For a page about runs or lanes.
pub const SCOPE_FILTERS: &[Control] = &[Control::Lane, Control::Branch, Control::Window];

const PAGES: &[Page] = &[
    projects::HOME,
    projects::PAGE,
    overview::PAGE,
    runs::PAGE,
    run::PAGE,
    tests::PAGE,
    test::PAGE,
    failures::PAGE,
    failures::GROUP_PAGE,
    broken::PAGE,
    flaky::PAGE,
    order_dependent::PAGE,
    outages::PAGE,
    skips::PAGE,
    skips::REASON_PAGE,
    skip_rules::PAGE,
    gaps::PAGE,
    renames::PAGE,
    durations::PAGE,
    slowdowns::PAGE,
    uploads::PAGE,
];

impl Section {
    pub const ALL: [Self; 6] = [Self::Status, Self::Failing, Self::NotRun, Self::Time, Self::Lanes, Self::Manage];

    pub fn title(self) -> &'static str {
        match self {
            Self::Status => "Status",
            Self::Failing => "Failing",
            Self::NotRun => "Not run",
            Self::Time => "Time",
            Self::Lanes => "Across lanes",
            Self::Manage => "Manage",
        }
    }
}

impl Page {
    /// The path of the page in the navigation that it belongs under.
    pub fn parent(&self) -> &'static str {
        match self.path {
            "run" => runs::PAGE.path,
            "skip-rules" => skips::PAGE.path,
            "renames" => gaps::PAGE.path,
            path => path.trim_end_matches("/*"),
        }
    }

    /// Whether it has nothing to show of a project without runs.
    pub fn needs_runs(&self) -> bool {
        !self.path.starts_with('/') && self.section != Some(Section::Manage)
    }
}

/// In the order of the navigation.
pub fn all() -> impl Iterator<Item = &'static Page> {
    [review::PAGES, PAGES, lanes::PAGES, settings::PAGES].into_iter().flatten()
}

/// The page at the present address.
pub fn present() -> Option<&'static Page> {
    let path = if address::project().is_empty() { format!("/{}", address::page()) } else { address::page() };
    let pattern =
        path.rsplit_once('/').filter(|(parent, _)| !parent.is_empty()).map(|(parent, _)| format!("{parent}/*"));
    all().find(|page| page.path == path || Some(page.path) == pattern.as_deref())
}

//! Tests that need isolation, with the tests that probably pollute them.

use testledger_api::OrderDependentTest;
use testledger_model::Test;

use super::flaky::{evidence, triaged_test};
use super::review::TriageMarks;
use super::{ALL_FILTERS, Page, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "order-dependent",
    title: "Order-dependent",
    about: "Tests that fail after another has run, and pass otherwise.",
    section: Some(Section::Failing),
    filters: ALL_FILTERS,
    view,
};

fn view() -> AnyView {
    let columns = [main_column("Test").sort("name"), column("Lanes"), number_column("Failures").sort("-failures")];
    let triage = TriageMarks::fetch();
    list("order-dependent", &columns).empty("No test is known to depend on order.").rows(
        move |item: OrderDependentTest| {
            let failures = format!("{} of {}", words::count(item.failures), words::count(item.results));
            let why = evidence(item.test.id, &item.why, &item.latest_failure, &[], 0);
            row(vec![triaged_test(&item.test, triage), lane_chips(&item.lanes), plain(&failures)])
                .below(group("lines", vec![why, suspects(&item.suspects)]))
        },
    )
}

pub fn suspects(suspects: &[Test]) -> AnyView {
    let Some((likeliest, others)) = suspects.split_first() else { return nothing() };
    let mut known = vec![("To confirm, run this one first", test_link(likeliest))];
    known.extend(others.iter().map(|other| ("Also suspected", test_link(other))));
    facts(known)
}

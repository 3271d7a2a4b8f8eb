//! What history says of the tests, and the rules and renames that a project gives it.

use testledger_model::TestId;
use testledger_views::{Scope, verdicts};

use crate::http::api::{Id, Json, Routes};

pub fn routes() -> Routes {
    Routes::new()
        .list("skips", "Skip reasons, most results first", verdicts::skip_reasons)
        .get("skips/{reason}", "One skip reason", |scope: Scope, Id(reason): Id<String>| {
            Ok(Json(verdicts::skip_reason(&scope, &reason)?))
        })
        .get("skips/{reason}/tests", "The tests of one skip reason", |scope: Scope, Id(reason): Id<String>| {
            Ok(verdicts::skipped_tests(&scope, &reason)?)
        })
        .list("gaps", "Tests that are not being exercised", verdicts::gaps)
        .list("flaky", "Flaky tests, costliest first", verdicts::flaky)
        .list("broken", "Broken tests, with the commits that could have broken them", verdicts::broken)
        .list("failing", "Tests that end on too few failures to call them broken", verdicts::failing)
        .list("resolved", "Failing tests that were fixed or silenced", verdicts::resolved)
        .list("order-dependent", "Tests that fail after another, with their suspects", verdicts::order_dependent)
        .list("failures", "Failures grouped by their messages", verdicts::failure_groups)
        .get("failures/{group}", "One failure group", |scope: Scope, Id(group): Id<String>| {
            Ok(Json(verdicts::failure_group(&scope, &group)?))
        })
        .get("failures/{group}/tests", "The tests of one failure group", |scope: Scope, Id(group): Id<String>| {
            Ok(verdicts::grouped_tests(&scope, &group)?)
        })
        .list("outages", "Runs in which the machine or the set-up failed", verdicts::outages)
        .list("slowdowns", "Tests and functions that became slower", verdicts::slowdowns)
        .list("speedups", "Tests and functions that became faster", verdicts::speedups)
        .list("time-changes", "Each lane's change in time over the window, by cause", verdicts::time_changes)
        .list("suite-events", "Lanes that stopped, shrank or changed speed, and mass renames", verdicts::suite_events)
        .get("tests/{test}/verdicts", "Every verdict on one test", |scope: Scope, Id(test): Id<TestId>| {
            Ok(Json(verdicts::of_test(&scope, test)?))
        })
        .document("skip-rules", "The rules that sort skip reasons", verdicts::skip_rules, verdicts::save_skip_rules)
        .view("default-skip-rules", "The rules that follow a project's own", |_| Ok(verdicts::default_skip_rules()))
        .document("renames", "Old names whose history belongs to new ones", verdicts::renames, verdicts::save_renames)
}

//! What was recorded: the overview, runs, results, tests, durations and uploads.

use testledger_api::RunQuery;
use testledger_model::{ReportId, TestId};
use testledger_views::{Scope, results};

use crate::http::api::{Download, Id, Json, Query, Routes};

pub fn routes() -> Routes {
    Routes::new()
        .view("", "The project's lanes, branches, owners and tags, and the window that a filter gives", results::facts)
        .view("overview", "Each lane's runs and problems, and the trend over all lanes", results::overview)
        .list("runs", "Runs, newest first", results::runs)
        .get("run", "One run with its lanes and reports", |scope: Scope, Query(query): Query<RunQuery>| {
            Ok(Json(results::run(&scope, &query)?))
        })
        .get("results", "One run's results, failures first", |scope: Scope, Query(query): Query<RunQuery>| {
            Ok(results::results(&scope, &query)?)
        })
        .get("tree", "One level of a run's tree of tests", |scope: Scope, Query(query): Query<RunQuery>| {
            Ok(results::tree(&scope, &query)?)
        })
        .list("durations", "Tests, functions or classes, slowest first", results::durations)
        .list("tests", "The tests of the window", results::tests)
        .get("tests/{test}", "One test's history", |scope: Scope, Id(test): Id<TestId>| {
            Ok(Json(results::test(&scope, test)?))
        })
        .get(
            "tests/{test}/result",
            "One test's output and properties in one run",
            |scope: Scope, Id(test): Id<TestId>, Query(query): Query<RunQuery>| {
                Ok(Json(results::result(&scope, test, &query)?))
            },
        )
        .list("uploads", "Stored, duplicate and refused uploads, latest first", results::uploads)
        .get("reports/{report}/original", "A report as it was uploaded", |scope: Scope, Id(id): Id<i64>| {
            let (name, file) = results::original(&scope, ReportId(id))?;
            Ok(Download::attachment(&name, file))
        })
}

//! What each lane finds, costs and leaves out.

use std::sync::Arc;

use bytes::Bytes;
use testledger_api::{CompareQuery, RunQuery};
use testledger_store::Project;
use testledger_views::{Scope, lanes};

use crate::http::api::{Id, Json, Query, Routes};

pub fn routes() -> Routes {
    Routes::new()
        .list("findings", "The defects that sanitizers reported", lanes::findings)
        .get("comparison", "Two lanes or runs, in sum", |scope: Scope, Query(query): Query<CompareQuery>| {
            Ok(Json(lanes::comparison(&scope, &query)?))
        })
        .get("differences", "Two lanes or runs, test by test", |scope: Scope, Query(query): Query<CompareQuery>| {
            Ok(lanes::differences(&scope, &query)?)
        })
        .get("matrix", "Each test's latest result in every lane", |scope: Scope, Query(query): Query<RunQuery>| {
            Ok(lanes::matrix(&scope, &query)?)
        })
        .list("sanitizer-costs", "Each sanitizer lane against its nearest plain lane", lanes::sanitizer_costs)
        .list("sanitized-tests", "What each test costs under a sanitizer, or would", lanes::sanitized_tests)
        .get("ranks", "Attempts that reported by rank", |scope: Scope, Query(query): Query<RunQuery>| {
            Ok(lanes::ranks(&scope, &query)?)
        })
        .list("console-remarks", "Heavy set-up and teardown, and unexpected passes", lanes::console_remarks)
        .list("lane-problems", "Lanes that are silent, shrank or fall short otherwise", lanes::lane_problems)
        .document(
            "expectations",
            "What the project expects of its lanes",
            lanes::expectations,
            lanes::save_expectations,
        )
        .list("declared-tests", "The manifests' tests against their timeouts and lanes", lanes::declared_tests)
        .list("manifests", "The imported manifests", lanes::manifests)
        .put(
            "manifests/{name}",
            "Import a testslist.csv or the output of ctest --show-only=json-v1",
            |project: Arc<Project>, Id(name): Id<String>, file: Bytes| {
                Ok(Json(lanes::import_manifest(&project, &name, &file)?))
            },
        )
        .delete("manifests/{name}", "Delete a manifest", |project: Arc<Project>, Id(name): Id<String>| {
            Ok(lanes::delete_manifest(&project, &name)?)
        })
}

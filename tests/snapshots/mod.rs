//! Holds the OpenAPI document, and the answer of every GET route on the demo, to the files in `answers`.
//!
//! `UPDATE_SNAPSHOTS=1 cargo test --workspace --test product snapshots` rewrites the files that differ. Commit them
//! with the change that caused the difference, and give the reason.

mod demo;
mod files;

use std::collections::BTreeMap;

use serde_json::Value;

use self::demo::{Demo, LATEST_RUN, PROJECT_PATH};
use crate::support::Server;

/// The first counts requests, the second is random, and the rest do not depend on the demo and have tests of their own.
const LEFT_OUT: [&str; 6] = [
    "/metrics",
    "/api/v1/projects/{project}/webhooks/{webhook}/secret",
    "/api/v1/openapi.json",
    "/api/v1/clients",
    "/client/install.sh",
    "/client/{file}",
];

/// The queries with which a route is asked. A list whose items are many and alike gives only its first.
fn queries(name: &str) -> &'static [&'static str] {
    match name {
        "against-base" => &["pull_request=899"],
        "baseline" => &["lane=transport=nvlink", "lane=sanitizer=asan,suite=cpp"],
        "commit-range" => &["good=demo-nightly-1050&bad=demo-nightly-1053"],
        "comparison" | "differences" => {
            &["here_lane=transport=nvlink&there_lane=transport=tcp", "here=transport=nvlink&there=transport=nvlink"]
        }
        "durations" => &["limit=40", "kind=function&limit=15", "kind=class"],
        "flaky" => &["", "label=transport=tcp", "days=56"],
        "functions" | "matrix" | "results" | "sanitized-tests" | "tests" | "uploads" => &["limit=25"],
        "nearest-jobs" => &["time=2025-02-20T00:00:00Z&workflow=nightly"],
        "next-attempt" => &["run=demo-nightly-1053&job=unit"],
        "note" => &["subject=reason:needs 8 GPUs, found 2"],
        "pulled-runs" => &["run=demo-nightly-1053&run=1"],
        "quarantine-export" => &["runner=pytest&label=transport=nvlink"],
        "review" => &["week=2025-W07", "week=2025-W08", "week=2025-W08&owner=@example/transport&format=markdown"],
        "run" => &["", "run=demo-nightly-1053"],
        "slowdowns" => &["", "format=csv"],
        _ => &[""],
    }
}

/// The route's path with some of the demo's ids in place of its parameter.
fn paths(demo: &Demo, route: &str) -> Vec<String> {
    let route = route.replace("{project}", testledger_demo::PROJECT);
    let Some(parameter) = route.split('/').find(|part| part.starts_with('{')) else { return vec![route] };
    let ids = match parameter {
        "{test}" => ["flaky", "broken", "order-dependent", "gaps"].map(|list| demo.first_ids(list, 1)).concat(),
        "{reason}" => demo.first_ids("skips", 3),
        "{group}" => demo.first_ids("failures", 3),
        "{report}" => vec![demo.latest_report()],
        _ => panic!("choose the ids that stand for {parameter} in {route}"),
    };
    ids.iter().map(|id| route.replace(parameter, id)).collect()
}

/// `tests-test-result` for the route `tests/{test}/result` of a project.
fn file_name(route: &str) -> String {
    match route.strip_prefix(PROJECT_PATH).unwrap_or(route.trim_start_matches("/api/v1")) {
        "" => "project".into(),
        rest => rest[1..].replace(['{', '}'], "").replace('/', "-"),
    }
}

#[test]
fn every_answer_on_the_demo_is_as_stored() {
    let demo = Demo::upload();
    let mut texts = BTreeMap::<String, String>::new();
    for (route, operations) in demo.server.get("openapi.json").ok()["paths"].as_object().unwrap() {
        let Some(operation) = operations.get("get").filter(|_| !LEFT_OUT.contains(&route.as_str())) else { continue };
        let has_window = operation["parameters"].as_array().into_iter().flatten().any(|one| one["name"] == "until");
        let name = file_name(route);
        let text = texts.entry(name.clone()).or_default();
        for path in paths(&demo, route) {
            for query in queries(&name) {
                // Without an end to the window, a lane's silence is measured up to today.
                let until = if has_window { format!("until={LATEST_RUN}&") } else { String::new() };
                *text += &demo.describe(format!("{path}?{until}{query}").trim_end_matches(['?', '&']));
            }
        }
    }

    // The latest week's review measures a scheduled lane's silence up to today, whatever is asked.
    demo.drop_schedules();
    let unscheduled = |rest: &str| demo.describe(&format!("projects/{}/{rest}", testledger_demo::PROJECT));
    texts.insert("unscheduled-lane-problems".into(), unscheduled("lane-problems"));
    for format in ["json", "markdown", "slack", "html"] {
        texts.insert(format!("unscheduled-review-{format}"), unscheduled(&format!("review?format={format}")));
    }
    files::compare("demo", &texts);
}

#[test]
fn the_openapi_document_is_as_stored() {
    let mut document = Server::start().get("openapi.json").ok();
    document.sort_all_objects();
    let mut take = |pointer: &str| document.pointer_mut(pointer).unwrap().take();
    assert_eq!(take("/info/version"), env!("CARGO_PKG_VERSION"));
    let schemas = take("/components/schemas");
    let mut paths = take("/paths");

    let mut parameters = Vec::new();
    let mut operations = String::new();
    for (path, methods) in paths.as_object_mut().unwrap() {
        for (method, operation) in methods.as_object_mut().unwrap() {
            for parameter in operation.get_mut("parameters").and_then(Value::as_array_mut).into_iter().flatten() {
                *parameter = short_name(parameter, &mut parameters).into();
            }
            operations += &format!("{method} {path} {operation}\n");
        }
    }
    let mut parameters: Vec<_> = parameters.iter().map(|named| format!("{} {}\n", named.name, named.whole)).collect();
    parameters.sort();
    let schemas = schemas.as_object().unwrap().iter().map(|(name, schema)| format!("{name} {schema}\n"));
    let texts = [
        ("operations", operations),
        ("parameters", parameters.concat()),
        ("schemas", schemas.collect()),
        ("rest", format!("{document}\n")),
    ];
    files::compare("openapi", &texts.map(|(name, text)| (name.into(), text)).into());
}

/// Most operations share their parameters, so each is written out once.
struct NamedParameter {
    name: String,
    whole: Value,
}

/// The parameter's own name, with a prime for each other parameter of that name that came before it.
fn short_name(parameter: &Value, known: &mut Vec<NamedParameter>) -> String {
    if let Some(named) = known.iter().find(|named| named.whole == *parameter) {
        return named.name.clone();
    }
    let namesakes = known.iter().filter(|named| named.whole["name"] == parameter["name"]).count();
    let name = format!("{}{}", parameter["name"].as_str().unwrap(), "'".repeat(namesakes));
    known.push(NamedParameter { name: name.clone(), whole: parameter.clone() });
    name
}

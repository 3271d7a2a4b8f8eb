//! Walks every route of the OpenAPI document with no token, each scope and role, and each kind of sign-in.

use reqwest::Method;
use serde_json::json;

use super::issuer::{Issuer, REPOSITORY};
use super::visitor::{PUBLIC_URL, ask, provider_flags, sign_in, sign_in_with_token};
use super::{create_token, guarded_server, run_keys};
use crate::support::Server;

const PROJECT: &str = "/api/v1/projects/{project}";

/// The rules, stated apart from the server's own. A new route gets the strictest that fits its method.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Rule {
    Open,
    Read,
    Upload,
    UploadOrRead,
    Triage,
    Admin,
}

fn rule(method: &Method, path: &str) -> Rule {
    match (method.as_str(), path.strip_prefix(PROJECT).unwrap_or(path)) {
        ("GET", "/healthz" | "/api/v1/openapi.json" | "/api/v1/projects" | "/api/v1/review")
        | (_, "/api/v1/session") => Rule::Open,
        ("GET", "/baseline" | "/against-base" | "/next-attempt" | "/quarantine-export") => Rule::UploadOrRead,
        ("POST", "/reports" | "/pinned-times" | "/commits") => Rule::Upload,
        ("GET", "/api/v1/session/oidc" | "/api/v1/session/oidc/callback") => Rule::Open,
        ("PUT", "/notes" | "/skip-rules" | "/renames") | ("PUT" | "DELETE", "/quarantine/{test}") => Rule::Triage,
        ("POST", "/quarantine/{test}/restore") => Rule::Triage,
        ("GET", "/api/v1/clients" | "/client/install.sh" | "/client/{file}") => Rule::Open,
        ("GET", "/api/v1/edits") => Rule::Admin,
        ("POST", "/pull-notes") => Rule::Upload,
        ("GET", "/pulled-runs" | "/nearest-jobs") => Rule::UploadOrRead,
        ("GET", path) if !path.starts_with("/webhooks") && path != "/api/v1/tokens" => Rule::Read,
        _ => Rule::Admin,
    }
}

/// Deletions come last, and then that of the project, which revokes its tokens. What ends a cookie follows even that.
fn routes(server: &Server, has_cookie: bool) -> Vec<(Method, String)> {
    let document = server.get("openapi.json").ok();
    let mut routes = Vec::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        let methods = operations.as_object().unwrap().keys().map(|method| method.to_uppercase().parse().unwrap());
        routes.extend(methods.map(|method: Method| (method, path.clone())));
    }
    assert!(routes.len() > 40, "{routes:?}");
    routes.sort_by_key(|(method, path)| {
        (has_cookie && path.starts_with("/api/v1/session"), method == Method::DELETE, path == PROJECT)
    });
    routes
}

/// What each scope or role opens beside the open routes.
fn opens(scope: &str, rule: Rule) -> bool {
    use Rule::*;
    match scope {
        "upload" => matches!(rule, Upload | UploadOrRead),
        "read" => matches!(rule, Read | UploadOrRead),
        "triage" => matches!(rule, Read | UploadOrRead | Triage),
        _ => scope == "admin",
    }
}

/// The walk is in the project `ucx`. `lets_in` is given the rule, and whether the route is a project's.
#[track_caller]
fn walk(server: &Server, headers: &[(&str, &str)], refusal: u16, lets_in: impl Fn(Rule, bool) -> bool) {
    for (method, template) in routes(server, headers.iter().any(|(name, _)| *name == "cookie")) {
        let filled = template.replace("{project}", "ucx");
        let parts: Vec<_> = filled.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect();
        let answer = ask(server, method.clone(), &parts.join("/"), headers);
        let rule = rule(&method, &template);
        if rule == Rule::Open || lets_in(rule, template.starts_with(PROJECT)) {
            assert!(![401, 403, 405, 500].contains(&answer.status), "{method} {template}: {answer:?}");
        } else {
            assert_eq!(answer.status, refusal, "{method} {template}: {answer:?}");
        }
    }
}

/// For a caller who has this scope for one project, or for all.
#[track_caller]
fn walk_as(server: &Server, headers: &[(&str, &str)], scope: &str, project: Option<&str>) {
    walk(server, headers, 403, |rule, of_project| {
        opens(scope, rule) && project.is_none_or(|own| own == "ucx" && of_project)
    });
}

/// With a public project, the list of projects is open to all.
fn start(flags: &[&str]) -> Server {
    let server = guarded_server(flags);
    server.upload("open", super::report(1), "");
    server.put("projects/open/settings", &json!({"public": true})).ok();
    server
}

/// The last may delete the project.
const GRANTS: [(&str, Option<&str>); 8] = [
    ("read", None),
    ("read", Some("ucx")),
    ("read", Some("other")),
    ("triage", None),
    ("triage", Some("ucx")),
    ("triage", Some("other")),
    ("admin", Some("other")),
    ("admin", Some("ucx")),
];

/// For each grant, a rule that gives it to the group of its index.
fn rules() -> Vec<String> {
    let rule = |(group, (role, project)): (usize, (&str, Option<&str>))| match project {
        Some(project) => format!("{role}:{project}=group:{group}"),
        None => format!("{role}=group:{group}"),
    };
    GRANTS.into_iter().enumerate().map(rule).collect()
}

#[test]
fn each_token_opens_only_its_own_routes() {
    let server = start(&[]);
    walk(&server, &[], 401, |_, _| false);
    let cookie = sign_in_with_token(&server, &create_token(&server, "triage", Some("ucx")));
    walk_as(&server, &[("cookie", &cookie)], "triage", Some("ucx"));
    // That walk ended by signing out, and this server trusts no proxy.
    walk(&server, &[("cookie", &cookie), ("x-forwarded-user", "one")], 401, |_, _| false);
    for (scope, project) in
        [None, Some("ucx"), Some("other")].map(|project| ("upload", project)).into_iter().chain(GRANTS)
    {
        assert_eq!(run_keys(&server, "ucx"), ["1"]);
        let bearer = format!("Bearer {}", create_token(&server, scope, project));
        walk_as(&server, &[("authorization", &bearer)], scope, project);
    }
    walk_as(&server, &[("authorization", &format!("Bearer {}", create_token(&server, "admin", None)))], "admin", None);
}

#[test]
fn each_role_of_a_providers_person_opens_only_its_own_routes() {
    let (issuer, rules) = (Issuer::start(), rules().join(";"));
    let server = start(&provider_flags(&issuer, PUBLIC_URL, &[&rules, "admin=group:operators"]));
    let cookie = |group: &str| sign_in(&server, &issuer, &json!({"groups": [group]})).unwrap();
    walk(&server, &[], 401, |_, _| false);
    for (group, (role, project)) in GRANTS.into_iter().enumerate() {
        assert_eq!(run_keys(&server, "ucx"), ["1"]);
        walk_as(&server, &[("cookie", &cookie(&group.to_string()))], role, project);
    }
    let operator = cookie("operators");
    walk_as(&server, &[("cookie", &operator)], "admin", None);
    // That walk ended by signing out.
    walk(&server, &[("cookie", &operator)], 401, |_, _| false);
}

#[test]
fn each_role_of_a_proxys_user_opens_only_its_own_routes() {
    let server = start(&["--trusted-proxy=127.0.0.1", "--proxy-groups-header=x-groups", "--role", &rules().join(";")]);
    walk(&server, &[("x-forwarded-user", "one"), ("x-groups", "visitors")], 403, |_, _| false);
    for (group, (role, project)) in GRANTS.into_iter().enumerate() {
        assert_eq!(run_keys(&server, "ucx"), ["1"]);
        walk_as(&server, &[("x-forwarded-user", "one"), ("x-groups", &group.to_string())], role, project);
    }
}

#[test]
fn a_jobs_identity_token_opens_what_its_projects_upload_token_does() {
    let issuer = Issuer::start();
    let rules = [&format!("ucx=github:{REPOSITORY}"), "ucx=gitlab:gpu/ucx", "other=github:example/other"];
    let rules = rules.map(|rule| format!("{rule},issuer={}", issuer.url)).join(";");
    let server = start(&["--public-url", PUBLIC_URL, "--trusted-ci", &rules]);
    for (claim, repository, project) in [
        ("repository", REPOSITORY, "ucx"),
        ("project_path", "gpu/ucx", "ucx"),
        ("repository", "example/other", "other"),
        ("repository", "someone/ucx", "none"),
    ] {
        let bearer = format!("Bearer {}", issuer.token(&json!({"aud": PUBLIC_URL, claim: repository})));
        walk_as(&server, &[("authorization", &bearer)], "upload", Some(project));
    }
}

#[test]
fn a_public_project_opens_its_reading_and_nothing_else() {
    let server = guarded_server(&[]);
    server.put("projects/ucx/settings", &json!({"public": true})).ok();
    walk(&server, &[], 401, |rule, of_project| of_project && opens("read", rule));
}

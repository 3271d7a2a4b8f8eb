//! Tokens: when they are required, and how they are made, kept and revoked.

use reqwest::Method;
use serde_json::json;

use super::{create_token, files_under, guarded_server, printed_token, report, text};
use crate::support::{Server, run, send};

#[test]
fn the_first_token_ends_open_access_and_must_be_an_administrators() {
    let mut server = Server::start();
    server.upload("ucx", report(1), "");
    assert!(server.post("tokens", &json!({"name": "ci", "scope": "upload"})).refused(409).contains("admin"));
    let secret = create_token(&server, "admin", None);
    server.restart();
    server.get("projects").refused(401);
    let refusal = server.get("projects/ucx/runs");
    assert!(refusal.refused(401).contains("TESTLEDGER_TOKEN") && refusal.header("www-authenticate") == "Bearer");
    server.token = Some(secret);
    server.get("projects/ucx/runs").ok();
}

#[test]
fn beyond_loopback_tokens_are_required_at_once_and_the_first_is_printed_once() {
    let mut server = Server::start_with(&["--listen", "0.0.0.0:0"]);
    server.try_upload("ucx", report(1), "").refused(401);
    server.token = printed_token(&server);
    server.restart();
    assert_eq!(printed_token(&server), None);
    server.upload("ucx", report(1), "");
}

#[test]
fn a_lost_admin_token_can_be_replaced_by_whoever_starts_the_server() {
    let mut server = Server::start_with(&["--new-admin-token"]);
    let lost = printed_token(&server);
    server.restart();
    server.token = printed_token(&server);
    assert_ne!(server.token, lost);
    assert_eq!(server.get("tokens").ok()["total"], 2);
}

#[test]
fn the_command_creates_lists_and_revokes_and_no_secret_is_kept() {
    let mut server = guarded_server(&["--log", "debug"]);
    let token = |server: &Server, arguments: &[&str]| run(server.command(&["token"]).args(arguments));
    let secret = token(&server, &["create", "nightly", "--scope", "upload", "--project", "ucx"]).ok().trim().to_owned();
    let upload = |server: &Server| {
        let request = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
        send(request.post(format!("{}/api/v1/projects/ucx/reports", server.url())).bearer_auth(&secret).body(report(2)))
    };
    upload(&server).ok();
    let listed = token(&server, &["list"]).ok();
    let [administrator, nightly] = [0, 1].map(|line| listed.lines().nth(line).unwrap().split('\t').collect::<Vec<_>>());
    assert_eq!([nightly[1], nightly[2], nightly[4]], ["upload", "ucx", "nightly"]);
    let holds_secret = |content: &[u8]| String::from_utf8_lossy(content).contains(&secret[3..]);
    assert!(!holds_secret(server.get("tokens").text.as_bytes()));
    assert!(!files_under(server.scratch()).iter().any(|(_, content)| holds_secret(content)));

    token(&server, &["revoke", nightly[0]]).ok();
    assert!(upload(&server).refused(401).contains("revoked"));
    server.restart();
    upload(&server).refused(401);
    let lockout = token(&server, &["revoke", administrator[0]]);
    assert!(lockout.code == 2 && lockout.stderr.contains("last admin token"), "{lockout:?}");
}

#[test]
fn the_list_of_projects_holds_only_what_the_caller_may_read() {
    let mut server = guarded_server(&[]);
    server.upload("open", report(1), "");
    server.upload("secret", report(1), "");
    server.put("projects/open/settings", &json!({"public": true})).ok();
    let tokens = [("read", None), ("read", Some("ucx")), ("upload", None)];
    let [everywhere, here, uploader] = tokens.map(|(scope, project)| Some(create_token(&server, scope, project)));
    let mut listed = |token| {
        server.token = token;
        server.get("projects").ok()["items"].as_array().unwrap().iter().map(|item| text(&item["project"])).collect()
    };
    let lists: [Vec<_>; 4] = [everywhere, here, uploader, None].map(&mut listed);
    assert_eq!(lists, [vec!["open", "secret", "ucx"], vec!["open", "ucx"], vec!["open"], vec!["open"]]);
    assert_eq!(server.get("projects/secret/runs").refused(401), server.get("projects/missing/runs").refused(401));
}

#[test]
fn only_a_trusted_proxy_can_name_a_user() {
    let as_user =
        |server: &Server, method, path| send(server.request(method, path).header("x-forwarded-user", "user-1"));
    let mut trusting = guarded_server(&["--trusted-proxy", "127.0.0.0/8"]);
    trusting.token = None;
    assert_eq!(as_user(&trusting, Method::GET, "session").ok()["name"], "user-1");
    as_user(&trusting, Method::GET, "projects/ucx/runs").ok();
    as_user(&trusting, Method::DELETE, "projects/ucx").refused(403);
    trusting.get("projects/ucx/runs").refused(401);

    let trusting_another = Server::start_with(&["--trusted-proxy", "127.0.0.2"]);
    as_user(&trusting_another, Method::GET, "projects/ucx/runs").refused(401);
}

//! The upload route's receipt, defaults and refusals.

use reqwest::Method;
use serde_json::json;

use super::wire::Wire;
use super::{report, run_keys};
use crate::support::{Server, send};

#[test]
fn a_report_is_stored_once_and_outlives_a_restart() {
    let mut server = Server::start();
    let first = server.try_upload("ucx", report(1), "run=7&name=junit.xml");
    let entry = &first.json()["reports"][0];
    assert_eq!((first.status, &first.json()["run"], &first.json()["lane"]), (201, &json!("7"), &json!("default")));
    assert_eq!(entry["counts"], json!({"passed": 1, "failed": 0, "errored": 0, "skipped": 1, "xfailed": 0}));
    assert_eq!(json!([entry["name"], entry["cases"], entry["duplicate"]]), json!(["junit.xml", 2, false]));

    server.restart();
    let again = server.try_upload("ucx", report(1), "run=7&name=renamed.xml");
    assert_eq!((again.status, &again.json()["reports"][0]["duplicate"]), (200, &json!(true)));
    assert_eq!(server.items("ucx", "runs", "")[0]["counts"], entry["counts"]);
    assert_eq!(server.items("ucx", "uploads", "kind=duplicate")[0]["name"], "renamed.xml");
    for elsewhere in ["run=8", "run=7&attempt=2", "run=7&rank=1", "run=7&label=gpu=a100"] {
        assert_eq!(server.try_upload("ucx", report(1), elsewhere).status, 201, "{elsewhere}");
    }
}

#[test]
fn the_name_gives_the_lane_only_without_a_label() {
    let server = Server::start();
    let lane =
        |labels: &str| server.upload("ucx", report(1), &format!("name=NVLink-asan.xml&{labels}"))["lane"].clone();
    assert_eq!(lane(""), "sanitizer=asan,transport=nvlink");
    assert_eq!(lane("label="), "sanitizer=asan,transport=nvlink");
    assert_eq!(lane("label=os=linux&label=gpu=a100"), "gpu=a100,os=linux");
    assert_eq!(lane("label=default"), "default");
}

#[test]
fn a_run_is_named_by_its_commit_or_else_its_file() {
    let server = Server::start();
    assert_eq!(server.upload("ucx", report(1), "run=&commit=abc&attempt=&time=")["run"], "abc");
    let run_of = |mark| server.upload("ucx", report(mark), "")["run"].clone();
    assert_eq!(run_of(2), run_of(2));
    assert_ne!(run_of(2), run_of(3));
}

#[test]
fn a_second_commit_under_one_run_is_a_conflict() {
    let server = Server::start();
    server.upload("ucx", report(1), "run=7&commit=abc");
    let detail = server.try_upload("ucx", report(2), "run=7&commit=def").refused(409);
    assert!(detail.contains("abc") && detail.contains("def"), "{detail}");
    assert_eq!(server.items("ucx", "uploads", "kind=stored").len(), 1);
}

#[test]
fn a_zone_keeps_its_sign_whether_or_not_it_was_escaped() {
    let server = Server::start();
    let spellings = [
        "2026-01-05T14:00:00+02:00",
        "2026-01-05T14:00:00%2B02:00",
        "2026-01-05T14:00:00.000+0200",
        "2026-01-05+14:00:00++0200",
        "2026-01-05T07:00:00-05:00",
        "2026-01-05+12:00",
        "2026-01-05T12:00:00",
    ];
    for (run, time) in spellings.iter().enumerate() {
        server.upload("ucx", report(1), &format!("run={run}&time={time}"));
    }
    let times: Vec<_> = server.items("ucx", "runs", "").iter().map(|run| run["time"].clone()).collect();
    assert_eq!(times, vec![json!("2026-01-05T12:00:00Z"); spellings.len()]);
}

#[test]
fn a_wrong_parameter_is_named_and_stores_nothing() {
    let server = Server::start();
    let long_branch = format!("branch={}", "x".repeat(257));
    for (query, named) in [
        ("attempt=0", "attempt"),
        ("attempt=two", "attempt"),
        ("rank=-1", "rank"),
        ("time=yesterday", "yesterday"),
        ("label=nvlink", "KEY=VALUE"),
        ("url=javascript:alert(1)", "https://"),
        ("run=a%0Ab", "run"),
        ("run=1&run=2", "run"),
        (&long_branch, "branch"),
    ] {
        let detail = server.try_upload("ucx", report(1), query).refused(400);
        assert!(detail.contains(named), "{query}: {detail}");
    }
    assert!(server.try_upload("..%2Foutside", report(1), "").refused(400).contains("project name"));
    assert_eq!(server.get("projects").ok()["items"], json!([]));
}

#[test]
fn a_file_that_is_no_report_is_refused_and_listed() {
    let server = Server::start();
    server.upload("ucx", report(1), "run=1");
    let detail = server.try_upload("ucx", "<coverage/>", "run=2&name=cov.xml").refused(422);
    assert!(detail.starts_with("cov.xml: "), "{detail}");
    server.try_upload("ucx", "", "run=3").refused(422);
    assert_eq!(run_keys(&server, "ucx"), ["1"]);
    let refusals = server.items("ucx", "uploads", "kind=refused");
    assert_eq!((refusals.len(), &refusals[1]["cause"]), (2, &json!(detail)));
}

#[test]
fn any_content_type_carries_a_report() {
    let server = Server::start();
    for media_type in ["application/x-www-form-urlencoded", "text/xml", "application/json"] {
        let request = server.request(Method::POST, "projects/ucx/reports").header("content-type", media_type);
        assert_eq!(send(request.body(report(media_type))).status, 201);
    }
}

#[test]
fn a_body_that_breaks_off_is_not_taken_for_a_truncated_report() {
    let (server, file) = (Server::start(), report(1));
    let mut wire = Wire::begin_upload(&server, "run=1", file.len());
    wire.send(&file[..file.len() - 20]);
    wire.hang_up();
    wire.answer();
    super::wire::await_uploads_in_flight(&server, 0);
    assert_eq!(run_keys(&server, "ucx"), [""; 0]);
    assert_eq!(super::files_under(&server.data().join("scratch")), []);
}

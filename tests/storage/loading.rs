//! A server answers and takes uploads while it reads its history again. `--load-workers 0` holds it part-way.

use std::fs;

use serde_json::{Value, json};

use super::{answers, assert_answers, compact, files_in, nights, server_with, wait_for_result_files};
use crate::browser::Browser;
use crate::results::field;
use crate::support::{Server, Suite, day, eventually, run};

/// Eleven small reports, so five whole nights.
const HELD: [&str; 4] = ["--load-first", "352kB", "--load-workers", "0"];
const PROGRESS: &str = "History is still loading, newest runs first: 10 of 48 reports so far.";

/// As after an upgrade of the readers.
fn outdate_columns(server: &mut Server) {
    server.stop();
    fs::write(server.data().join("columns/p/manifest.json"), r#"{"version": 0}"#).unwrap();
}

fn held(reports: &[(String, String)]) -> Server {
    let mut server = server_with(reports);
    outdate_columns(&mut server);
    server.restart_with(&HELD);
    server
}

fn finish(server: &mut Server) {
    server.restart_with(&["--load-first", "0"]);
    eventually("history is loaded", || server.get("/healthz?loaded=true").status == 200);
}

fn progress(server: &Server) -> Value {
    server.get("projects/p").ok()["loading"].clone()
}

#[test]
fn the_newest_runs_come_first_and_a_kill_loses_none_of_them() {
    let mut server = server_with(&nights(24));
    compact(&server);
    let expected = answers(&server);
    let old_files = files_in(&server.data().join("columns/p/results"));
    outdate_columns(&mut server);
    server.restart_with(&HELD);

    assert!(old_files.iter().all(|file| !file.exists()), "an older reader's files are still there");
    assert_eq!(progress(&server), json!({"done": 10, "total": 48}));
    let runs = server.get("projects/p/runs");
    assert_eq!((runs.header("testledger-loading"), &runs.ok()["note"]), ("10/48", &json!(PROGRESS)));
    let runs = server.items("p", "runs", "");
    assert_eq!(field(&runs, "run"), json!(["r23", "r22", "r21", "r20", "r19"]));
    assert!(runs.iter().all(|run| run["lanes"] == json!(["transport=nvlink", "transport=tcp"])));
    assert_eq!([server.get("/healthz").status, server.get("/healthz?loaded=true").status], [200, 503]);

    server.kill();
    server.restart();
    assert_eq!(progress(&server), json!({"done": 20, "total": 48}));

    finish(&mut server);
    assert_eq!((progress(&server), server.get("projects/p/runs").header("testledger-loading")), (Value::Null, ""));
    assert_answers(&server, &expected, "loaded");
    wait_for_result_files(&server, 4, "two lanes in two months have a file each");
}

#[test]
fn a_few_missing_reports_are_read_before_the_server_answers() {
    let mut server = server_with(&nights(8));
    let expected = answers(&server);
    outdate_columns(&mut server);
    server.restart_with(&["--load-first", "0", "--load-workers", "0"]);
    assert_eq!(progress(&server), Value::Null);
    assert_answers(&server, &expected, "whole at once");
}

#[test]
fn an_upload_is_checked_against_its_run_though_that_is_unread() {
    let mut reports = nights(25);
    let tonight = reports.split_off(48);
    let mut server = held(&reports);

    assert_eq!(server.try_upload("p", &reports[0].0, &reports[0].1).status, 200);
    assert_eq!(progress(&server), json!({"done": 12, "total": 48}));
    assert!(server.try_upload("p", &reports[2].0, "run=r1&commit=other").refused(409).contains("\"c1\""));
    let late = (Suite::new().pass("late", 1.0).xml(), format!("run=r2&time={}&label=transport=ib", day(4)));
    for (report, query) in tonight.into_iter().chain([late]) {
        assert_eq!(server.try_upload("p", &report, &query).status, 201);
        reports.push((report, query));
    }
    assert_eq!(server.get("projects/p/run?run=r2").ok()["by_lane"].as_array().unwrap().len(), 3);

    finish(&mut server);
    assert_answers(&server, &answers(&server_with(&reports)), "loaded among uploads");
    assert_eq!(server.items("p", "uploads", "kind=stored").len(), reports.len());
}

#[test]
fn nothing_is_green_excused_or_deleted_for_want_of_history() {
    let passing = Suite::new().pass("t", 1.0).xml();
    let query = |night: u64| format!("run=r{night}&time={}&job=build", day(night));
    let reports: Vec<_> = (0..48).map(|night| (passing.clone(), query(night))).collect();
    let mut server = server_with(&reports);
    let is_green = |server: &Server| {
        let health = server.get(&format!("projects/p/health?until={}", day(47))).ok();
        let badge = server.get(&format!("projects/p/badge.svg?until={}", day(47))).text;
        [health["state"] == "passing", badge.contains("1 passed")]
    };
    assert_eq!(is_green(&server), [true, true]);
    outdate_columns(&mut server);
    server.restart_with(&["--load-first", "320kB", "--load-workers", "0"]);

    assert_eq!(is_green(&server), [false, false]);
    let status = run(&mut server.command(&["status", "--project", "p"]));
    assert_eq!((status.code, status.stdout.matches(PROGRESS).count()), (1, 1), "{}", status.stdout);
    assert!(server.get("projects/p/review").ok()["summary"].as_str().unwrap().starts_with(PROGRESS));
    let test = server.items("p", "tests", "")[0]["id"].as_str().unwrap().to_owned();
    let why = run(&mut server.command(&["why", &test, "--project", "p"]));
    assert_eq!((why.code, why.stderr.matches(PROGRESS).count()), (0, 1), "{}", why.stderr);
    let newest = server.items("p", "uploads", "").remove(0)["report"]["id"].take();
    for refusal in [
        server.get("projects/p/baseline?lane=default"),
        server.get("projects/p/against-base?run=r47"),
        server.get("projects/p/pulled-runs?run=r0"),
        server.get("projects/p/run?run=r0"),
        server.get("projects/p/runs?format=csv"),
        server.get("projects/p/quarantine-export?runner=pytest"),
        server.put("projects/p/lane-decisions", &json!({"joins": [], "splits": [], "retired": [{"lane": "os=mac"}]})),
        server.put(&format!("projects/p/quarantine/{test}"), &json!({"reason": "slow", "lanes": ["os=mac"]})),
        // Every unread report has the same original.
        server.delete("projects/p/run?run=r47"),
        server.put(&format!("projects/p/reports/{newest}/lane"), &json!({"lane": "os=mac"})),
    ] {
        assert!(refusal.refused(503).contains("still loading"), "{refusal:?}");
    }
    assert_eq!(server.get("projects/p/next-attempt?run=r0&job=build").ok()["attempt"], 2);

    finish(&mut server);
    assert_eq!(is_green(&server), [true, true]);
    assert_eq!(server.get("projects/p").ok()["runs"], 48);
}

#[test]
fn shards_are_split_and_no_setting_is_said_to_match_nothing() {
    let on_main = nights(24).into_iter().map(|(report, query)| (report, query + "&branch=main"));
    let mut server = held(&on_main.collect::<Vec<_>>());
    let pinned = |server: &Server| {
        server.post("projects/p/pinned-times", &json!({"lane": "transport=tcp", "key": "tonight"})).ok()
    };
    let of_first_shard = pinned(&server);
    assert_eq!(of_first_shard["runs"], 5);
    let renames = json!({"renames": [{"from": {"class": "old"}, "to": {"class": "new"}}]});
    server.put("projects/p/renames", &renames).ok();
    server.put("projects/p/settings", &json!({"default_branch": "trunk"})).ok();
    let has_warnings = |server: &Server| {
        ["renames", "settings"].map(|it| server.get(&format!("projects/p/{it}")).ok()["warnings"][0].is_string())
    };
    assert_eq!(has_warnings(&server), [false, false]);

    finish(&mut server);
    assert_eq!((pinned(&server), has_warnings(&server)), (of_first_shard, [true, true]));
}

#[test]
fn a_stranger_learns_nothing_of_a_project_that_is_loading() {
    let server = held(&nights(24));
    server.post("tokens", &json!({"name": "root", "scope": "admin"})).ok();
    for refusal in [server.get("projects/p/runs"), server.delete("projects/p/runs")] {
        assert!(refusal.status > 400 && refusal.header("testledger-loading").is_empty(), "{refusal:?}");
    }
}

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn in_a_browser_every_page_says_that_history_is_loading() {
    let (server, browser) = (held(&nights(24)), Browser::start());
    for page in ["", "/durations"] {
        browser.open(&format!("{}/projects/p{page}", server.url()));
        browser.see(".notice", "The rest are missing here");
    }
}

#[test]
fn damage_during_loading_is_repaired_and_the_project_can_be_deleted() {
    let server = held(&nights(24));
    fs::remove_dir_all(server.data().join("columns")).unwrap();
    assert_eq!(server.items("p", "durations", "").len(), 15);
    assert_eq!(progress(&server), json!({"done": 10, "total": 48}));

    server.delete("projects/p").ok();
    assert_eq!(server.get("/healthz?loaded=true").status, 200);
    server.get("projects/p").refused(404);
}

#[test]
fn two_jobs_with_the_same_file_both_outlast_a_restart_and_a_rebuild() {
    let report = Suite::new().pass("t", 1.0).xml();
    let mut server = server_with(&["run=1&job=a", "run=1&job=b"].map(|query| (report.clone(), query.to_owned())));
    server.restart();
    assert_eq!(server.items("p", "uploads", "kind=stored").len(), 2);
    outdate_columns(&mut server);
    server.restart();
    assert_eq!(server.items("p", "uploads", "kind=stored").len(), 2);
}

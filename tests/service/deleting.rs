//! Deleting reports, runs and projects, moving a report, and retention.

use chrono::{TimeDelta, Utc};
use serde_json::json;

use super::{create_token, eventually, files_under, guarded_server, report, run_keys};
use crate::support::{Server, run};

fn rebuild(server: &mut Server) {
    server.stop();
    run(&mut server.command(&["rebuild", "--data", "data"])).ok();
    server.restart();
}

#[test]
fn a_deleted_run_or_report_stays_deleted_through_a_rebuild() {
    let mut server = Server::start();
    server.upload("ucx", report("kept"), "run=kept");
    // The same bytes as in the run that stays.
    server.upload("ucx", report("kept"), "run=a/b%26c");
    let id = server.upload("ucx", report("stray"), "run=kept")["reports"][0]["id"].to_string();
    run(&mut server.command(&["delete", "run", "a/b&c", "--project", "ucx"])).ok();
    run(&mut server.command(&["delete", "report", &id, "--project", "ucx"])).ok();
    assert!(server.delete("projects/ucx/run?run=a/b%26c").refused(404).contains("a/b&c"));
    for _before_and_after in 0..2 {
        assert_eq!(run_keys(&server, "ucx"), ["kept"]);
        let reasons = server.items("ucx", "skips", "");
        assert_eq!((reasons.len(), &reasons[0]["results"]), (1, &json!(1)));
        rebuild(&mut server);
    }
}

#[test]
fn a_deleted_project_leaves_no_file_setting_or_token() {
    let mut server = guarded_server(&[]);
    server.upload("other", report(1), "run=1");
    server.put("projects/ucx/settings", &json!({"public": true})).ok();
    let uploader = create_token(&server, "upload", Some("ucx"));
    run(&mut server.command(&["delete", "project", "ucx"])).ok();
    assert!(files_under(&server.data()).iter().all(|(path, _)| path.iter().all(|part| part != "ucx")));
    assert_eq!(run_keys(&server, "other"), ["1"]);

    server.upload("ucx", report(2), "run=2");
    assert_eq!(run_keys(&server, "ucx"), ["2"]);
    assert_eq!(server.get("projects/ucx/settings").ok()["public"], false);
    server.token = Some(uploader);
    server.try_upload("ucx", report(3), "").refused(401);
}

#[test]
fn uploads_that_meet_a_deletion_leave_no_original() {
    let server = Server::start();
    for round in 0..10 {
        let project = format!("p{round}");
        server.upload(&project, report(0), "run=0");
        std::thread::scope(|threads| {
            let (server, project) = (&server, &project);
            for job in 1..4 {
                threads.spawn(move || server.try_upload(project, report(job), &format!("run={job}")).status);
            }
            server.delete(&format!("projects/{project}")).ok();
        });
        // An upload that comes after the deletion makes the project again.
        let folder = server.data().join("archive/projects").join(&project);
        let count = |name: &str| std::fs::read_dir(folder.join(name)).map_or(0, Iterator::count);
        assert_eq!(count("files"), count("uploads"), "round {round}");
    }
}

#[test]
fn a_moved_report_counts_in_its_new_lane_alone() {
    let mut server = Server::start();
    let id = server.upload("ucx", report(1), "run=1&label=transport=nvlnik")["reports"][0]["id"].to_string();
    run(&mut server.command(&["move", &id, "transport=nvlink", "--project", "ucx"])).ok();
    for _before_and_after in 0..2 {
        assert_eq!(server.items("ucx", "skips", "")[0]["lanes"], json!(["transport=nvlink"]));
        assert_eq!(server.get("projects/ucx").ok()["lanes"], json!(["transport=nvlink"]));
        rebuild(&mut server);
    }
    server.put("projects/ucx/reports/5/lane", &json!({"lane": "default"})).refused(404);
}

#[test]
fn a_report_that_is_moved_several_times_at_once_ends_in_one_lane() {
    let mut server = Server::start_with(&["--query-workers", "4"]);
    let id = server.upload("ucx", report(1), "run=1")["reports"][0]["id"].to_string();
    let route = format!("projects/ucx/reports/{id}/lane");
    std::thread::scope(|threads| {
        for gpu in 0..4 {
            let (server, route) = (&server, &route);
            threads.spawn(move || server.put(route, &json!({"lane": format!("gpu={gpu}")})).status);
        }
    });
    for _before_and_after in 0..2 {
        let lanes = server.get("projects/ucx").ok()["lanes"].clone();
        assert_eq!(lanes.as_array().unwrap().len(), 1, "{lanes}");
        assert_ne!(lanes[0], "default");
        rebuild(&mut server);
    }
}

#[test]
fn retention_deletes_only_old_runs_of_the_project_that_asks_for_it() {
    let server = Server::start();
    for (project, run, days) in
        [("keeps", "old", 400), ("ucx", "old", 31), ("ucx", "recent", 29), ("ucx", "mixed", 900), ("ucx", "mixed", 1)]
    {
        let time = (Utc::now() - TimeDelta::days(days)).to_rfc3339();
        server.upload(project, report(days), &format!("run={run}&time={time}"));
    }
    server.put("projects/ucx/settings", &json!({"retention_days": 0})).refused(400);
    server.put("projects/ucx/settings", &json!({"retention_days": 30})).ok();
    eventually("the old run is deleted", || run_keys(&server, "ucx").len() < 3);
    assert_eq!(run_keys(&server, "ucx"), ["mixed", "recent"]);
    assert_eq!(run_keys(&server, "keeps"), ["old"]);
}

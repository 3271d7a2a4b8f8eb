//! Whatever is derived comes back from the archive, and damage to the archive is named.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{answers, assert_answers, compact, files_in, nights, rows_in_manifest, server_with, wait_for_result_files};
use crate::support::run;

fn flip_a_byte(path: &Path) {
    let mut bytes = fs::read(path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(path, bytes).unwrap();
}

fn first_file(data: &Path, folder: &str) -> std::path::PathBuf {
    files_in(&data.join(folder)).remove(0)
}

#[test]
fn every_derived_file_is_made_again_with_settings_triage_and_tokens_intact() {
    let mut server = server_with(&nights(10));
    compact(&server);
    let test = server.items("p", "broken", "")[0]["id"].as_str().unwrap().to_owned();
    server.put(&format!("projects/p/quarantine/{test}"), &json!({"reason": "under repair"})).ok();
    server.put("projects/p/settings", &json!({"default_branch": "trunk", "public": false})).ok();
    server.token = Some(run(&mut server.command(&["token", "create", "root", "--scope", "admin"])).ok().trim().into());
    let expected = answers(&server);

    type Harm = fn(&Path);
    let harms: [(&str, Harm); 9] = [
        ("no catalog", |data| fs::remove_dir_all(data.join("catalog")).unwrap()),
        ("a catalog of noise", |data| {
            files_in(&data.join("catalog")).iter().for_each(|file| fs::write(file, [7; 5000]).unwrap())
        }),
        ("no results file", |data| fs::remove_file(first_file(data, "columns/p/results")).unwrap()),
        ("a flipped byte in the results", |data| flip_a_byte(&first_file(data, "columns/p/results"))),
        ("an emptied results file", |data| fs::write(first_file(data, "columns/p/results"), "").unwrap()),
        ("a flipped byte in the names", |data| flip_a_byte(&first_file(data, "columns/p/tests"))),
        ("a flipped byte in the reports, and no catalog", |data| {
            flip_a_byte(&first_file(data, "columns/p/reports"));
            fs::remove_dir_all(data.join("catalog")).unwrap();
        }),
        ("a manifest cut short", |data| {
            fs::write(data.join("columns/p/manifest.json"), r#"{"version":1,"seg"#).unwrap()
        }),
        ("no columns", |data| fs::remove_dir_all(data.join("columns")).unwrap()),
    ];
    for (name, harm) in harms {
        server.stop();
        harm(&server.data());
        server.restart();
        assert_answers(&server, &expected, name);
        assert_eq!(server.get("projects/p/settings").ok()["default_branch"], "trunk", "{name}");
        assert_eq!(server.items("p", "quarantine", "").len(), 1, "{name}");
        // The lists may come from the catalog's sheets, but a test's page reads the results files.
        server.get(&format!("projects/p/tests/{test}")).ok();
        run(&mut server.command(&["verify", "--data", "data"])).ok();
    }
    server.token = None;
    server.get("projects/p/runs").refused(401);
}

#[test]
fn columns_that_vanish_under_a_running_server_are_made_again() {
    let reports = nights(6);
    let server = server_with(&reports[1..]);
    fs::remove_dir_all(server.data().join("columns")).unwrap();
    server.upload("p", &reports[0].0, &reports[0].1);
    assert_answers(&server, &answers(&server_with(&reports)), "repaired");
}

#[test]
fn verify_names_the_file_with_a_flipped_byte() {
    let mut server = server_with(&nights(1)[..1]);
    let report = format!("report {} of p", server.items("p", "uploads", "")[0]["report"]["id"]);
    server.stop();
    for (folder, expected) in [
        ("archive/projects/p/files", format!(r#"{report} ("junit.xml", run "r0", lane transport=tcp)"#)),
        ("archive/projects/p/uploads", report),
        ("columns/p/results", "testledger rebuild".into()),
    ] {
        let file = first_file(&server.data(), folder);
        flip_a_byte(&file);
        let verified = run(&mut server.command(&["verify", "--data", "data"]));
        assert_eq!(verified.code, 1, "{folder}");
        assert!(verified.stdout.contains(&expected), "{}", verified.stdout);
        assert!(verified.stdout.contains(file.file_name().unwrap().to_str().unwrap()), "{}", verified.stdout);
        flip_a_byte(&file);
    }
    run(&mut server.command(&["verify", "--data", "data"])).ok();
}

#[test]
fn a_damaged_original_costs_a_rebuild_that_report_alone_until_it_is_sent_again() {
    let reports: Vec<_> = nights(10).into_iter().step_by(2).skip(2).take(3).collect();
    let mut server = server_with(&reports);
    server.stop();
    flip_a_byte(&first_file(&server.data(), "archive/projects/p/files"));
    let rebuilt = run(&mut server.command(&["rebuild", "--data", "data"]));
    assert!(rebuilt.stderr.contains("is left out"), "{}", rebuilt.stderr);
    server.restart();
    assert_eq!(server.items("p", "runs", "").len(), 2);

    reports.iter().for_each(|(report, query)| drop(server.upload("p", report, query)));
    server.restart();
    assert_answers(&server, &answers(&server_with(&reports)), "repaired");
}

#[test]
fn a_deleted_run_leaves_no_row_and_no_name() {
    let server = server_with(&nights(2));
    let secret = crate::support::Suite::new().pass("only_in_the_deleted_run", 1.0).xml();
    server.upload("p", secret, &format!("run=gone&label=transport=tcp&time={}", crate::support::day(1)));
    compact(&server);
    server.delete("projects/p/run?run=gone").ok();

    assert_eq!(rows_in_manifest(&server), (4 * 17, 17));
    wait_for_result_files(&server, 2, "each lane has one file");
    assert_eq!(files_in(&server.data().join("archive/projects/p/uploads")).len(), 4);
}

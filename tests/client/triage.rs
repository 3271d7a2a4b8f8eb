//! Notes, the quarantine, owners, manifests and the review, from the command line.

use serde_json::{Value, json};

use super::{PROJECT, assert_says, testledger, write};
use crate::support::{Server, Suite, day};

fn server_with_a_run() -> Server {
    let server = Server::start();
    let suite = Suite::new()
        .fail("t.test_io::test_read[a]", "boom")
        .pass("t.test_io::test_read[b]", 1.0)
        .skip("t.test_gpu::test_p2p", "slow");
    server.upload(PROJECT, suite.xml(), &format!("run=1&time={}&label=gpu=a100", day(0)));
    write(server.scratch(), "junit.xml", suite.xml());
    server
}

#[test]
fn a_quarantine_holds_in_its_lanes_until_it_is_removed() {
    let server = server_with_a_run();
    let gates = || ["a100", "h200"].map(|gpu| testledger(&server, &format!("gate junit.xml --label gpu={gpu}")).code);
    assert_eq!(gates(), [1, 1]);
    let added = testledger(&server, "quarantine add t/test_io.py::test_read[a] --reason racy --lane gpu=a100").ok();
    assert_says(&added, &["Quarantined t.test_io::test_read[a] in gpu=a100 until"]);
    assert_eq!(gates(), [0, 1]);
    assert_says(
        &testledger(&server, "quarantine list").ok(),
        &["held\t", "\tt.test_io::test_read[a]\tgpu=a100\tracy\n"],
    );
    testledger(&server, "quarantine remove test_read[a]").ok();
    assert_eq!(gates(), [1, 1]);
}

#[test]
fn a_name_must_mean_exactly_one_test() {
    let server = server_with_a_run();
    for (name, message) in
        [("test_read", "test_read[b]"), ("t.test_gpu", "is not one test"), ("test_write", "there is no test")]
    {
        let ran = testledger(&server, &format!("quarantine add {name} --reason racy"));
        assert_eq!(ran.code, 2);
        assert_says(&ran.stderr, &[message]);
    }
    assert_eq!(testledger(&server, "quarantine list").ok(), "");
}

#[test]
fn notes_are_set_and_removed() {
    let server = server_with_a_run();
    testledger(&server, "note --test test_p2p tracked --link https://issues.example/7").ok();
    testledger(&server, "note --reason slow wasteful").ok();
    assert_eq!(server.items(PROJECT, "notes", "").len(), 2);
    testledger(&server, "note --reason slow --remove").ok();
    let notes: Vec<_> =
        server.items(PROJECT, "notes", "").iter().map(|note| json!([note["text"], note["link"]])).collect();
    assert_eq!(notes, [json!(["tracked", "https://issues.example/7"])]);
}

#[test]
fn owners_and_manifests_are_sent_from_their_files() {
    let server = server_with_a_run();
    write(server.scratch(), "CODEOWNERS", "\u{feff}/t/test_io.py @acme/io\r\n");
    assert_eq!(testledger(&server, "owners CODEOWNERS").ok(), "Stored 1 owner; 1 test without one\n");
    write(server.scratch(), "testslist.csv", "name,os,arch,timeout\ntest_io,linux,gpu,120\n");
    assert_eq!(testledger(&server, "manifest testslist.csv --name unit").ok(), "Stored the manifest unit: 1 test\n");
    testledger(&server, "manifest --name unit --remove").ok();
    assert!(server.items(PROJECT, "manifests", "").is_empty());
}

#[test]
fn the_review_comes_in_each_format() {
    let server = server_with_a_run();
    let review: Value = serde_json::from_str(&testledger(&server, "review --format json").ok()).unwrap();
    assert_eq!(review["week"], "2026-W02");
    assert!(testledger(&server, "review --format markdown").ok().starts_with('#'));
    assert!(testledger(&server, "review --week 2026-W02 --format html").ok().starts_with("<!DOCTYPE html>"));
    let ran = testledger(&server, "review --week soon");
    assert_eq!((ran.code, &*ran.stdout), (2, ""));
}

#[test]
fn an_upload_token_is_all_that_a_job_needs() {
    let mut server = server_with_a_run();
    let create = |server: &Server, scope| {
        testledger(server, &format!("token create {scope} --scope {scope}")).ok().trim().to_owned()
    };
    server.token = Some(create(&server, "admin"));
    server.token = Some(create(&server, "upload"));
    write(server.scratch(), "list", "a\nb");
    let codes = [
        "upload junit.xml",
        "gate junit.xml",
        "split list --shard 1/2",
        "quarantine export ctest",
        "note --reason slow mine",
    ];
    assert_eq!(codes.map(|arguments| testledger(&server, arguments).code), [0, 1, 0, 0, 2]);
}

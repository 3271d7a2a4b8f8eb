//! The manual's recipes, read from its pages and run in a shell with the real runners. None may turn red into green.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

use super::runners::{CTEST_SUITE, GOOGLETEST_SUITE, PYTEST_SUITE};
use super::{PROJECT, assert_says, testledger, write};
use crate::support::{Ran, Server, command, run};

const REPORTS: &str = include_str!("../../docs/reports.md");
const GATE: &str = include_str!("../../docs/gate.md");
const REVIEW: &str = include_str!("../../docs/review.md");

/// The shell block that holds these words.
fn block<'a>(page: &'a str, words: &str) -> &'a str {
    let mut blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.find(|block| block.contains(words)).expect(words)
}

/// The first code in a runner's row of the table.
fn row(runner: &str) -> &'static str {
    REPORTS.lines().find_map(|line| line.strip_prefix(&format!("| {runner} | `"))?.split('`').next()).expect(runner)
}

/// Without `-e` or `pipefail`, which not every CI system sets.
fn shell(server: &Server, script: &str) -> Ran {
    let folder = TempDir::new().unwrap();
    for name in ["testledger", "testledger-ci"] {
        symlink(command(&[]).get_program(), folder.path().join(name)).unwrap();
    }
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(server.scratch()).env_clear();
    bash.env("PATH", format!("{}:{}", folder.path().display(), std::env::var("PATH").unwrap()));
    run(bash.env("TESTLEDGER_URL", server.url()).env("TESTLEDGER_PROJECT", PROJECT).env("TESTLEDGER_RETRIES", "0"))
}

#[track_caller]
fn check_fails(server: &Server, script: &str, file: &str, counts: &str) {
    let ran = shell(server, script);
    assert_ne!(ran.code, 0, "{ran:?}");
    assert_says(&testledger(server, &format!("inspect {file}")).ok(), &[counts]);
}

fn export_line(runner: &str) -> &'static str {
    let command = format!("quarantine export {runner}");
    block(REVIEW, &command).lines().find(|line| line.contains(&command)).unwrap()
}

#[test]
#[ignore = "needs pytest 8.2 or later"]
fn pytest_writes_its_report_and_its_log_and_keeps_its_status() {
    let server = Server::start();
    write(server.scratch(), "tests/test_ring.py", PYTEST_SUITE);
    check_fails(&server, row("pytest"), "junit.xml", "3 passed, 3 failed");
    check_fails(&server, block(REPORTS, "| tee"), "pytest.log", "3 passed, 3 failed");
}

#[test]
#[ignore = "needs pytest 8.2 or later"]
fn pytest_runs_each_test_in_one_shard_and_a_module_that_does_not_import_fails_them() {
    let server = Server::start();
    write(server.scratch(), "tests/test_ring.py", PYTEST_SUITE);
    shell(&server, row("pytest"));
    testledger(&server, "upload junit.xml --label gpu=a100 --run 1").ok();
    let shard = |number| {
        let flags = format!("--label gpu=a100 --shard {number}/2 --run 2");
        shell(&server, &block(GATE, "--collect-only").replace("--label gpu=a100", &flags))
    };
    for number in [1, 2] {
        assert_says(&shard(number).stderr, &["timed 6 of 6 lines"]);
    }
    let counts = &server.get(&format!("projects/{PROJECT}/run?run=2")).ok()["counts"];
    assert_eq!([&counts["passed"], &counts["failed"]], [3, 3]);

    write(server.scratch(), "tests/test_ring.py", "def test_a(): ...\ndef test_b(): ...");
    shard(1).ok();
    write(server.scratch(), "tests/test_device.py", "import no_such_module");
    let ran = shard(1);
    assert_eq!(ran.code, 1);
    assert_says(&ran.stdout, &["no_such_module"]);
}

#[test]
#[ignore = "needs ctest 3.21 or later"]
fn ctest_writes_its_report_and_runs_every_test_when_the_export_fails() {
    let mut server = Server::start();
    write(server.scratch(), "CTestTestfile.cmake", CTEST_SUITE);
    check_fails(&server, row("CTest"), "junit.xml", "2 passed, 3 failed");
    server.stop();
    check_fails(&server, &format!("{} --output-junit all.xml", export_line("ctest")), "all.xml", "2 passed, 3 failed");
}

#[test]
#[ignore = "needs a C++ compiler and GoogleTest"]
fn googletest_writes_its_report_and_runs_every_test_when_the_export_fails() {
    let mut server = Server::start();
    write(server.scratch(), "ring.cpp", GOOGLETEST_SUITE);
    shell(&server, "c++ ring.cpp -o unit_tests -lgtest -lgtest_main -pthread").ok();
    server.stop();
    check_fails(
        &server,
        &format!("{} {}", export_line("gtest"), row("GoogleTest")),
        "junit.xml",
        "12 passed, 2 failed",
    );
    let mistyped = export_line("gtest").replace("--project", "--porject");
    check_fails(&server, &format!("{mistyped} --gtest_output=xml:all.xml"), "all.xml", "12 passed, 2 failed");
    assert_eq!(testledger(&server, "quarantine export gtest --retries 0").code, 2);
}

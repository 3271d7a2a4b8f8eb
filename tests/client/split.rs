//! Shards that agree with each other while uploads arrive.

use super::{PROJECT, against, assert_says, testledger, variables, write};
use crate::support::{Ran, Server, Suite, day, run};

const LIST: &str = "t/test_a.py\r\nt/test_b.py\r\n\r\nt/test_c.py::test_it\r\nt/test_a.py\r\nt/test_d.py\r\n";

fn upload(server: &Server, night: u64, seconds: [f64; 4], place: &str) {
    let classes = ["a", "b", "c", "d"].into_iter().zip(seconds);
    let suite =
        classes.fold(Suite::new(), |suite, (class, seconds)| suite.pass(&format!("t.test_{class}::test_it"), seconds));
    server.upload(PROJECT, suite.xml(), &format!("run={night}&time={}&{place}", day(night)));
}

/// As GitLab runs a job with `parallel: 2`.
fn shard(server: &Server, pipeline: u32, number: u32) -> Ran {
    write(server.scratch(), "list", LIST);
    let job = format!("GITLAB_CI=true CI_PIPELINE_ID={pipeline} CI_NODE_INDEX={number} CI_NODE_TOTAL=2");
    run(against(server, "split list").envs(variables(&job)))
}

#[test]
fn a_late_shard_agrees_with_the_first_across_uploads_and_a_restart() {
    let mut server = Server::start();
    upload(&server, 0, [9.0, 3.0, 3.0, 3.0], "branch=main");
    upload(&server, 1, [0.0, 90.0, 0.0, 0.0], "branch=feature");
    upload(&server, 2, [0.0, 90.0, 0.0, 0.0], "branch=main&label=gpu=other");
    assert_eq!(shard(&server, 100, 1).ok(), "t/test_a.py\n");
    for night in 3..6 {
        upload(&server, night, [3.0, 3.0, 3.0, 9.0], "branch=main");
    }
    server.restart();
    assert_eq!(shard(&server, 100, 2).ok(), "t/test_b.py\nt/test_c.py::test_it\nt/test_d.py\n");
    assert_eq!(shard(&server, 101, 1).ok(), "t/test_d.py\n");
}

#[test]
fn the_first_pipeline_of_a_project_agrees_with_itself_too() {
    let server = Server::start();
    assert_eq!(shard(&server, 1, 1).ok(), "t/test_a.py\nt/test_c.py::test_it\n");
    upload(&server, 1, [9.0, 3.0, 3.0, 3.0], "branch=main");
    assert_eq!(shard(&server, 1, 2).ok(), "t/test_b.py\nt/test_d.py\n");
}

#[test]
fn every_line_lands_once_and_ranks_count_as_their_slowest() {
    let server = Server::start();
    upload(&server, 0, [1.0, 2.0, 2.0, 2.0], "rank=0");
    upload(&server, 0, [8.0, 2.0, 2.0, 2.0], "rank=1");
    write(server.scratch(), "list", format!("{LIST}t/test_new.py"));
    let ran = testledger(&server, "split list --shards 2");
    assert_says(&ran.stderr, &["timed 4 of 5 lines from 1 run"]);
    assert_eq!(ran.ok(), "1\tt/test_a.py\n2\tt/test_b.py\n2\tt/test_c.py::test_it\n2\tt/test_d.py\n2\tt/test_new.py\n");
}

#[test]
fn a_shard_that_cannot_get_the_same_times_prints_nothing() {
    let server = Server::start();
    upload(&server, 0, [9.0, 3.0, 3.0, 3.0], "branch=main");
    shard(&server, 100, 1).ok();
    server.delete("projects/ring/run?run=0").ok();
    let ran = shard(&server, 100, 2);
    assert_eq!((ran.code, &*ran.stdout), (2, ""));
    assert_says(&ran.stderr, &["has been deleted"]);
    assert_says(&testledger(&server, "split list").stderr, &["pass --shard"]);
}

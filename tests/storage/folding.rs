//! How the several files of one run and lane become results.

use serde_json::{Value, json};

use super::server_with;
use crate::support::{Server, Suite, day};

/// Each file is one test's outcome, with the rest of its query.
fn run_of(files: &[(Suite, &str)]) -> Server {
    let query = |rest| format!("run=1&commit=c&time={}&{rest}", day(0));
    server_with(&files.iter().map(|(suite, rest)| (suite.xml(), query(rest))).collect::<Vec<_>>())
}

fn counts(server: &Server) -> Value {
    let counts = &server.items("p", "runs", "")[0]["counts"];
    json!([counts["passed"], counts["failed"], counts["skipped"]])
}

#[test]
fn ranks_fold_to_the_worst_outcome_and_the_longest_time() {
    let server = run_of(&[
        (Suite::new().pass("a", 1.0).pass("b", 3.0).skip("c", "rank 0 only").skip("d", "no"), "rank=0"),
        (Suite::new().fail("a", "boom").pass("b", 7.0).pass("c", 1.0).skip("d", "no"), "rank=1"),
    ]);
    assert_eq!(counts(&server), json!([2, 1, 1]));
    assert_eq!(server.items("p", "durations", "")[0]["median"], 7.0);
    assert!(server.items("p", "flaky", "").is_empty());
}

#[test]
fn shards_add_up() {
    let server = run_of(&[(Suite::new().pass("a", 1.0), "shard=1"), (Suite::new().fail("b", "boom"), "shard=2")]);
    assert_eq!(counts(&server), json!([1, 1, 0]));
}

#[test]
fn a_test_in_a_later_file_of_the_attempt_is_a_rerun() {
    let first = Suite::new().fail("a", "boom").pass("b", 1.0);
    let server =
        server_with(&[(first.xml(), "run=1&commit=c".into()), (Suite::new().pass("a", 1.0).xml(), "run=1".into())]);
    assert_eq!(counts(&server), json!([2, 0, 0]));
    assert_eq!(server.items("p", "flaky", "")[0]["evidence"], "rerun");
}

#[test]
fn a_rerun_with_the_same_time_as_its_first_try_still_comes_after_it() {
    for seconds in 1..=6 {
        let rerun = Suite::new().pass("a", f64::from(seconds));
        let server = run_of(&[(rerun, ""), (Suite::new().fail("a", "boom").pass("b", 1.0), "")]);
        assert_eq!(counts(&server), json!([2, 0, 0]));
    }
}

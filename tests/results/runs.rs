//! The list of runs and the overview.

use serde_json::{Value, json};

use super::{all, field, fields};
use crate::support::{Server, Suite, day};

fn counts(passed: u64, failed: u64, skipped: u64) -> Value {
    json!({"passed": passed, "failed": failed, "errored": 0, "skipped": skipped, "xfailed": 0})
}

#[test]
fn a_run_counts_each_tests_latest_attempt_in_each_lane() {
    let server = Server::start();
    let send = |suite: Suite, query: &str| server.upload("p", suite.xml(), &format!("run=1&time={}&{query}", day(0)));
    send(Suite::new().pass("retried", 2.0), "label=os=linux&attempt=2");
    send(Suite::new().fail("retried", "boom").pass("steady", 1.0).skip("left", "no GPU"), "label=os=linux");
    send(Suite::new().fail("retried", "boom"), "label=os=mac");

    let run = server.get("projects/p/run?run=1").ok();
    assert_eq!(run["counts"], counts(2, 1, 1));
    assert_eq!(server.items("p", "runs", "")[0]["counts"], run["counts"]);
    assert_eq!(
        fields(all(&run["by_lane"]), &["lane", "attempts", "counts"]),
        json!([["os=linux", [1, 2], counts(2, 0, 1)], ["os=mac", [1], counts(0, 1, 0)]])
    );
}

#[test]
fn shards_add_up_and_ranks_and_reruns_fold() {
    let server = Server::start();
    let send = |suite: Suite, query: String| server.upload("p", suite.xml(), &query);
    send(Suite::new().pass("a", 1.0), format!("run=shards&time={}", day(0)));
    send(Suite::new().pass("b", 2.0), format!("run=shards&time={}", day(0)));
    send(Suite::new().pass("a", 1.0).skip("b", "rank 1 only"), format!("run=ranks&rank=0&time={}", day(1)));
    send(Suite::new().fail("a", "boom").pass("b", 2.0), format!("run=ranks&rank=1&time={}", day(1)));
    send(Suite::new().pass("a", 1.0), format!("run=rerun&time={}", day(3)));
    send(Suite::new().fail("a", "boom"), format!("run=rerun&time={}", day(2)));
    assert_eq!(
        fields(&server.items("p", "runs", ""), &["run", "counts", "seconds"]),
        json!([["rerun", counts(1, 0, 0), 1.0], ["ranks", counts(1, 1, 0), 3.0], ["shards", counts(2, 0, 0), 3.0]])
    );
    assert_eq!(field(&server.items("p", "runs", "kind=failing"), "run"), json!(["ranks"]));
    assert_eq!(field(&server.items("p", "runs", "sort=-passed&search=R"), "run"), json!(["shards", "rerun", "ranks"]));
}

#[test]
fn a_truncated_report_marks_its_run_and_its_lane() {
    let server = Server::start();
    let whole = Suite::new().pass("a", 1.0).pass("b", 1.0).xml();
    server.upload("p", &whole[..whole.rfind("<testcase").unwrap()], "run=1");
    assert_eq!(fields(&server.items("p", "runs", ""), &["truncated", "counts"]), json!([[true, counts(1, 0, 0)]]));
    assert_eq!(server.get("projects/p/overview").ok()["lanes"][0]["runs"][0]["truncated"], true);
}

#[test]
fn the_overview_follows_each_lane_on_the_default_branch() {
    let server = Server::start();
    let send = |suite: Suite, run: u64, query: &str| {
        server.upload("p", suite.xml(), &format!("run={run}&time={}&{query}", day(run)))
    };
    send(Suite::new().pass("a", 1.0), 0, "branch=main&label=os=linux");
    send(Suite::new().pass("a", 2.0), 0, "branch=main&label=os=mac");
    send(Suite::new().fail("a", "boom"), 1, "branch=topic&label=os=mac");
    send(Suite::new().fail("a", "boom"), 2, "branch=main&label=os=linux");

    let overview = server.get("projects/p/overview").ok();
    assert_eq!(
        fields(all(&overview["trend"]), &["run", "counts"]),
        json!([["0", counts(2, 0, 0)], ["2", counts(0, 1, 0)]])
    );
    let runs: Vec<_> = all(&overview["lanes"]).iter().map(|lane| field(all(&lane["runs"]), "run")).collect();
    assert_eq!(runs, [json!(["0", "2"]), json!(["0"])]);
    assert_eq!(server.get("projects/p/run?run=2").ok()["previous"]["run"], "0");
}

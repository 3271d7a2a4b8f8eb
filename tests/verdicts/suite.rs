//! Slowdowns and renames.

use serde_json::json;

use super::{PROJECT, marked, rows, upload_nights};
use crate::support::{Server, Suite};

#[test]
fn a_slowdown_names_its_commit_and_explains_the_lanes_time() {
    let server = Server::start();
    upload_nights(&server, 10, "", |night| {
        let seconds = if night < 6 { 2.0 } else { 4.0 };
        Suite::new().pass("Net::copy[small]", seconds).pass("Net::copy[large]", 1.0)
    });
    assert_eq!(rows(&server, "slowdowns", "", &["/name", "/commit"]), json!([["copy[small]", "c6"]]));
    assert_eq!(rows(&server, "slowdowns", "kind=function", &["/name", "/commit"]), json!([["copy", "c6"]]));
    assert_eq!(rows(&server, "speedups", "", &[]), json!([]));
    assert_eq!(rows(&server, "time-changes", "", &["/before", "/after", "/slower/tests"]), json!([[3.0, 5.0, 1]]));
}

#[test]
fn a_proposed_rename_joins_the_old_history_to_the_new() {
    let server = Server::start();
    upload_nights(&server, 8, "", |night| {
        let class = if night < 6 { "Old" } else { "New" };
        let suite = (0..12).fold(Suite::new(), |suite, index| suite.pass(&format!("{class}::test_{index}"), 1.0));
        marked(suite, &format!("{class}::peer"), "....FFFF", night)
    });
    for view in ["gaps", "broken", "resolved"] {
        assert_eq!(rows(&server, view, "", &[]), json!([]), "{view}");
    }

    let path = format!("projects/{PROJECT}/renames");
    let event = server.items(PROJECT, "suite-events", "kind=renamed").remove(0);
    server.put(&path, &json!({"renames": event["renames"]})).ok();
    assert_eq!(rows(&server, "broken", "", &["/class", "/commits"]), json!([["New", ["c4"]]]));
    assert_eq!(rows(&server, "suite-events", "", &[]), json!([]));

    let lopsided = json!({"renames": [{"from": {"class": "Old", "name": "peer"}, "to": {"class": "New"}}]});
    assert!(server.put(&path, &lopsided).refused(400).contains("on one side only"));
}

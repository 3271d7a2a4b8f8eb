//! The skip ledger and its rules.

use serde_json::json;

use super::{PROJECT, marked, rows, upload_nights};
use crate::support::{Server, Suite};

#[test]
fn reasons_are_ranked_and_lead_to_their_tests() {
    let server = Server::start();
    upload_nights(&server, 4, "", |night| {
        let suite = marked(Suite::new(), "Net::peer", "..ss", night);
        suite.skip("Net::tag", "hangs, see #12").skip("Net::stream", "hangs, see #12")
    });
    assert_eq!(
        rows(&server, "skips", "", &["/reason", "/tests", "/results", "/category", "/state", "/issues", "/trend"]),
        json!([
            ["hangs, see #12", 2, 8, "disabled", "steady", ["#12"], [2, 2, 2, 2]],
            ["needs 2 GPUs", 1, 2, "hardware", "new", [], [0, 0, 1, 1]],
        ])
    );
    let new = server.items(PROJECT, "skips", "kind=new").remove(0);
    let members = format!("skips/{}/tests", new["id"].as_str().unwrap());
    assert_eq!(
        rows(&server, &members, "", &["/name", "/since/run", "/last_executed/run"]),
        json!([["peer", "2", "1"]])
    );
    assert_eq!(
        rows(&server, "gaps", "", &["/name", "/kind"]),
        json!([["stream", "never_runs"], ["tag", "never_runs"], ["peer", "newly_skipped"]])
    );
    assert!(server.get(&format!("projects/{PROJECT}/skips/0/tests")).refused(404).contains("no skip reason"));
}

#[test]
fn an_edited_rule_applies_to_all_history_and_a_bad_one_changes_nothing() {
    let mut server = Server::start();
    upload_nights(&server, 2, "", |_| Suite::new().skip("Net::peer", "needs 2 GPUs"));
    assert_eq!(rows(&server, "skips", "", &["/category"]), json!([["hardware"]]));

    let path = format!("projects/{PROJECT}/skip-rules");
    let rules = |pattern| json!({"rules": [{"pattern": pattern, "category": "quarantined"}]});
    server.put(&path, &rules(r"\d gpus")).ok();
    assert_eq!(rows(&server, "skips", "", &["/category"]), json!([["quarantined"]]));
    assert!(server.put(&path, &rules("(unclosed")).refused(400).contains("skip rule 1"));

    server.restart();
    assert_eq!(rows(&server, "gaps", "", &["/category"]), json!([["quarantined"]]));
}

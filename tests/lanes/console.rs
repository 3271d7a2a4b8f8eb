//! What a console log adds to the XML report beside it.

use serde_json::json;

use super::{send, send_file};
use crate::results::{all, fields};
use crate::support::{Server, Suite};

const LOG: &str = "\
============================= test session starts ==============================
collecting ... collected 4 items

test_net.py::test_cluster PASSED                                         [ 25%]
test_net.py::test_close PASSED                                           [ 50%]
test_net.py::test_send PASSED                                            [ 75%]
test_net.py::test_old XPASS (fixed upstream)                             [100%]

============================== slowest durations ===============================
9.00s call     test_net.py::test_send
8.00s setup    test_net.py::test_cluster
2.00s teardown test_net.py::test_close
1.00s setup    test_net.py::test_send
0.50s call     test_net.py::test_cluster
0.10s call     test_net.py::test_close
========================= 3 passed, 1 xpassed in 20.60s ========================
";

pub(super) fn log_beside_xml() -> Server {
    let server = Server::start();
    let times = [("cluster", 8.5), ("close", 2.1), ("send", 10.0), ("old", 0.0)];
    let suite = times
        .iter()
        .fold(Suite::new(), |suite, (name, seconds)| suite.pass(&format!("test_net::test_{name}"), *seconds));
    send_file(&server, LOG, 0, "name=pytest.log");
    send(&server, suite, 0, "name=junit.xml");
    server
}

#[test]
fn a_log_points_out_heavy_set_up_and_teardown_and_counts_nothing_twice() {
    let server = log_beside_xml();
    assert_eq!(server.items("p", "runs", "")[0]["counts"]["passed"], 4);
    let remarks = server.items("p", "console-remarks", "");
    assert_eq!(
        fields(&remarks, &["name", "kind"]),
        json!([["test_cluster", "mostly_setup"], ["test_close", "mostly_teardown"], ["test_old", "unexpected_pass"]])
    );
    let result = server.get(&format!("projects/p/tests/{}/result", remarks[0]["id"].as_str().unwrap())).ok();
    assert_eq!(
        fields(all(&result["cases"]), &["report_name", "phases"]),
        json!([["junit.xml", {"setup": 8.0, "call": 0.5, "teardown": 0.0}]])
    );
}

//! What a sanitizer lane costs.

use serde_json::json;

use super::send;
use crate::results::fields;
use crate::support::{Server, Suite};

pub(super) fn sanitized() -> Server {
    let server = Server::start();
    let plain = |factor: f64| {
        Suite::new().pass("a", factor).pass("b", 3.0 * factor).pass("big", 10.0 * factor).pass("c", 2.0 * factor)
    };
    send(&server, plain(1.0), 0, "label=transport=nvlink");
    send(&server, plain(2.0), 0, "label=transport=tcp");
    let sanitized = Suite::new().pass("a", 25.0).pass("b", 15.0).skip("big", "too slow under memcheck");
    send(&server, sanitized, 0, "label=transport=nvlink,sanitizer=memcheck");
    server
}

#[test]
fn a_sanitizer_lane_is_held_against_its_nearest_plain_lane_whatever_the_filter() {
    let server = sanitized();
    let figures = ["plain", "slowdown", "share_of_tests", "share_of_time", "too_slow", "too_slow_seconds"];
    for query in ["", "label=sanitizer=memcheck"] {
        let costs = server.items("p", "sanitizer-costs", query);
        assert_eq!(fields(&costs, &figures), json!([["transport=nvlink", 10.0, 0.5, 0.25, 1, 100.0]]));
    }
    assert_eq!(server.items("p", "sanitizer-costs", "label=transport=tcp").len(), 0);
    assert_eq!(
        fields(&server.items("p", "sanitized-tests", ""), &["name", "state", "seconds", "slowdown"]),
        json!([
            ["big", "too_slow", 100.0, null],
            ["a", "executed", 25.0, 25.0],
            ["c", "absent", 20.0, null],
            ["b", "executed", 15.0, 5.0]
        ])
    );
}

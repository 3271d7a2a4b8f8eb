//! An answer depends on the reports alone: not on caches, compaction or the order of upload.

use super::{answers, assert_answers, compact, nights, server_with, wait_for_result_files};
use crate::support::{Suite, run};

#[test]
fn cached_uncached_compacted_and_shuffled_stores_agree() {
    let mut reports = nights(40);
    let expected = answers(&server_with(&reports));
    for list in ["runs", "skips", "durations", "flaky", "broken", "slowdowns", "gaps", "failures"] {
        assert!(expected[list][0].is_object(), "the history gives no {list}");
    }

    fastrand::Rng::with_seed(7).shuffle(&mut reports);
    let mut server = server_with(&[]);
    for (index, (report, query)) in reports.iter().enumerate() {
        server.upload("p", report, query);
        // Each of these leaves caches and merged files that the next upload outdates.
        if index % 13 == 0 || index + 3 > reports.len() {
            answers(&server);
        }
        if index % 29 == 0 {
            compact(&server);
        }
    }
    assert_answers(&server, &expected, "uploaded out of order");
    assert_answers(&server, &expected, "from the cache");

    compact(&server);
    wait_for_result_files(&server, 6, "two lanes in three months have a file each");
    server.restart();
    assert_answers(&server, &expected, "compacted");

    server.stop();
    run(&mut server.command(&["rebuild", "--data", "data"])).ok();
    server.restart();
    assert_answers(&server, &expected, "rebuilt");
}

#[test]
fn a_report_of_several_row_groups_keeps_every_result_and_name() {
    let suite = (0..140_000).fold(Suite::new(), |suite, test| suite.pass(&format!("t{test}"), 1.0));
    let server = server_with(&[(suite.pass("last", 9.0).xml(), "run=1".into())]);
    let slowest = server.get("projects/p/durations?limit=1").ok();
    assert_eq!((&slowest["total"], &slowest["items"][0]["name"]), (&140_001.into(), &"last".into()));
}

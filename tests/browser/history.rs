//! A small history with one of everything, whose figures can be worked out by eye.

use crate::support::{Server, Suite, day};

pub const RUNS: u64 = 14;
pub const REASON: &str = "needs 2 GPUs";

/// Uploads the project `gpu` and returns its address. Runs `1` to `14` each have the lanes `nvlink` and `tcp`.
///
/// - `test_peer[a]` and `test_peer[b]` are always skipped over TCP.
/// - `test_wobbly` fails over NVLink in runs 3, 7 and 11.
/// - `test_reduce` fails in both lanes from run 11, and `test_mended` from run 4 to run 7.
/// - `test_sort` goes from 2 seconds to 8 in run 8, and reports a bandwidth.
/// - `test_old` is gone from run 10.
pub fn upload(server: &Server) -> String {
    for run in 1..=RUNS {
        for transport in ["nvlink", "tcp"] {
            let query =
                format!("run={run}&commit=c0ffee{run:02}&branch=main&time={}&label=transport={transport}", day(run));
            server.upload("gpu", suite(run, transport).xml(), &format!("{query}&name=junit-{transport}.xml"));
        }
    }
    format!("{}/projects/gpu", server.url())
}

fn suite(run: u64, transport: &str) -> Suite {
    let mut suite = (0..20).fold(Suite::new(), |suite, index| suite.pass(&format!("basics::test_basic[{index}]"), 0.5));
    for test in ["peers::test_peer[a]", "peers::test_peer[b]"] {
        suite = if transport == "tcp" { suite.skip(test, REASON) } else { suite.pass(test, 1.0) };
    }
    let failing = [
        ("kernels::test_wobbly", transport == "nvlink" && run % 4 == 3, "timed out waiting for the peer"),
        ("kernels::test_reduce", run >= 11, "the sum is wrong"),
        ("kernels::test_mended", (4..=7).contains(&run), "index out of range"),
    ];
    for (test, fails, message) in failing {
        let failure =
            format!(r#"<failure message="{message}">at kernels.cu:7</failure><system-out>seed 42</system-out>"#);
        suite = suite.case(test, 1.0, if fails { &failure } else { "" });
    }
    let bandwidth = format!(r#"<properties><property name="bandwidth" value="{}"/></properties>"#, 100 + run);
    suite = suite.case("kernels::test_sort", if run < 8 { 2.0 } else { 8.0 }, &bandwidth);
    if run < 10 { suite.pass("legacy::test_old", 0.25) } else { suite }
}

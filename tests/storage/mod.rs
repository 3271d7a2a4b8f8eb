//! The store through the front door: folding, compaction, damage and stored formats.

mod batches;
#[cfg(target_os = "linux")]
mod costs;
mod damage;
mod deleting;
mod equivalence;
mod extending;
mod folding;
mod formats;
mod loading;
mod opening;
mod reach_back;

use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use crate::support::{Server, Suite, day, eventually};

const LISTS: [&str; 9] =
    ["runs", "skips", "durations", "flaky", "broken", "order-dependent", "slowdowns", "gaps", "failures"];

/// Each night's report and query in two lanes, with a flake, a breakage, a slowdown and two kinds of skip.
fn nights(count: u64) -> Vec<(String, String)> {
    let report = |night: u64, lane: &str| {
        let wobble = 1.0 + (night * 7 % 5) as f64 / 100.0;
        let steady = (0..12).fold(Suite::new(), |suite, test| suite.pass(&format!("steady_{test}"), 0.5 * wobble));
        let suite =
            steady.skip("never", "needs 8 GPUs").pass("slower", if night + 8 < count { 2.0 } else { 5.0 } * wobble);
        let suite =
            if night % 5 == 2 && lane == "tcp" { suite.fail("flaky", "timed out") } else { suite.pass("flaky", 0.1) };
        let suite = if night >= 4 { suite.fail("broken", "wrong sum") } else { suite.pass("broken", 0.1) };
        let suite = if night >= 6 { suite.skip("retired", "see #12") } else { suite.pass("retired", 0.1) };
        (
            suite.xml(),
            format!("name=junit.xml&run=r{night}&commit=c{night}&time={}&label=transport={lane}", day(night * 2)),
        )
    };
    (0..count).flat_map(|night| ["tcp", "nvlink"].map(|lane| report(night, lane))).collect()
}

fn server_with(reports: &[(String, String)]) -> Server {
    let server = Server::start();
    reports.iter().for_each(|(report, query)| drop(server.upload("p", report, query)));
    server
}

fn compact(server: &Server) {
    server.post("projects/p/compact", &Value::Null).ok();
}

fn answers(server: &Server) -> Value {
    LISTS.into_iter().map(|list| (list, server.items("p", list, ""))).collect()
}

/// Names the first line that differs, since whole answers are too long to compare by eye.
#[track_caller]
fn assert_answers(server: &Server, expected: &Value, when: &str) {
    let [found, expected] = [&answers(server), expected].map(|answers| format!("{answers:#}"));
    let difference = found.lines().zip(expected.lines()).find(|(found, expected)| found != expected);
    assert_eq!(difference, None, "{when}");
}

fn manifest(server: &Server) -> Value {
    serde_json::from_slice(&std::fs::read(server.data().join("columns/p/manifest.json")).unwrap()).unwrap()
}

/// How many results and how many tests the manifest shows to other programs.
fn rows_in_manifest(server: &Server) -> (u64, u64) {
    let manifest = manifest(server);
    let rows = |files: &Value, pointer: &str| -> u64 {
        files.as_array().unwrap().iter().map(|file| file.pointer(pointer).unwrap().as_u64().unwrap()).sum()
    };
    (rows(&manifest["segments"], "/results/rows"), rows(&manifest["tests"], "/rows"))
}

/// Sorted.
/// A file that was merged stays until its last reader has ended, which may be the server's own warming.
#[track_caller]
fn wait_for_result_files(server: &Server, count: usize, what: &str) {
    eventually(what, || files_in(&server.data().join("columns/p/results")).len() == count);
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

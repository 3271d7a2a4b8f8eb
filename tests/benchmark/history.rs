//! Loads 20,000 tests in 10 lanes through the upload route, and measures at 10 and at 100 million results.

use std::path::Path;

use chrono::{DateTime, TimeDelta};
use indicatif::ProgressBar;
use serde_json::Value;
use walkdir::WalkDir;

use crate::reads;
use crate::support::Server;
use crate::timing::{medians, peak_mebibytes, seconds};
use crate::uploads::{fifty_reports, on_an_empty_store, upload};
use crate::workload::Workload;

pub const PROJECT: &str = "bench";
const LANES: usize = 10;
const RUNS_A_YEAR: usize = 500;
const TRANSPORTS: [&str; 5] = ["nvlink", "tcp", "ib", "shm", "efa"];

/// Hands out the reports of a history in order.
pub struct Feed {
    workload: Workload,
    pub sent: usize,
}

impl Feed {
    /// Whether the next report is the first of its run, which moves the default window.
    pub fn opens_a_run(&self) -> bool {
        self.sent.is_multiple_of(LANES)
    }

    /// Returns the request's seconds.
    pub fn send(&mut self, server: &Server) -> f64 {
        self.send_this(server, self.workload.report(self.sent as u64))
    }

    fn send_this(&mut self, server: &Server, report: String) -> f64 {
        let (run, lane) = (self.sent / LANES, self.sent % LANES);
        let start = DateTime::parse_from_rfc3339("2025-01-01T00:00:00Z").unwrap();
        let time = (start + TimeDelta::days(365) / RUNS_A_YEAR as i32 * run as i32).format("%FT%TZ");
        let sanitizer = if lane < TRANSPORTS.len() { "" } else { "&label=sanitizer=memcheck" };
        let labels = format!("label=transport={}{sanitizer}", TRANSPORTS[lane % TRANSPORTS.len()]);
        self.sent += 1;
        upload(server, PROJECT, report, &format!("run={run}&commit={run:040x}&branch=main&time={time}&{labels}"))
    }

    fn fill_to(&mut self, server: &Server, runs: usize) {
        let progress = ProgressBar::new((runs * LANES) as u64);
        while self.sent < runs * LANES {
            self.send(server);
            progress.set_position(self.sent as u64);
        }
        progress.finish_and_clear();
    }

    fn bytes_a_result(&self, folder: &Path) -> f64 {
        let files = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().metadata().unwrap());
        let bytes: u64 = files.filter(|file| file.is_file()).map(|file| file.len()).sum();
        bytes as f64 / (self.sent * self.workload.cases) as f64
    }
}

pub fn compact(server: &Server) {
    server.post(&format!("projects/{PROJECT}/compact"), &Value::Null).ok();
}

pub fn measure() {
    let (server, mut feed) =
        (Server::start(), Feed { workload: Workload { shuffled: true, ..Workload::SUITE }, sent: 0 });
    feed.fill_to(&server, RUNS_A_YEAR / 12);
    compact(&server);
    println!(
        "a month in shuffled order: columns {:.2} bytes a result",
        feed.bytes_a_result(&server.data().join("columns"))
    );
    drop(server);

    let (mut server, mut feed) = (Server::start(), Feed { workload: Workload::SUITE, sent: 0 });
    for runs in [RUNS_A_YEAR / 10, RUNS_A_YEAR] {
        println!("\n### {} million results\n", runs * LANES * Workload::SUITE.cases / 1_000_000);
        server.restart();
        feed.fill_to(&server, runs);
        let compaction = seconds(|| compact(&server));
        println!(
            "loading and compaction: peak {:.0} MiB; the last compaction took {compaction:.1} s",
            peak_mebibytes(&server)
        );
        let [columns, archive] = ["columns", "archive"].map(|layer| feed.bytes_a_result(&server.data().join(layer)));
        println!("bytes a result: columns {columns:.2}, archive {archive:.2}");
        reads::measure(&mut server, &mut feed);
        measure_uploads(&server, &mut feed);
    }
}

fn measure_uploads(server: &Server, feed: &mut Feed) {
    let reports = fifty_reports();
    let [empty, full] = medians(|_| {
        compact(server);
        [on_an_empty_store(&reports), reports.iter().map(|report| feed.send_this(server, report.clone())).sum()]
    });
    println!("50 uploads: {full:.2} s, {:.2} times their {empty:.2} s on an empty store", full / empty);
}

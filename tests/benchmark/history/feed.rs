//! Sends the reports of a long history in order. Its number alone decides a report, so any load can be continued.

use std::sync::OnceLock;

use chrono::{DateTime, TimeDelta};
use indicatif::ProgressBar;

use crate::answers::{PROJECT, compact, items};
use crate::support::Server;
use crate::uploads::upload;
use crate::workload::Workload;

pub const LANES: usize = 10;
const RUNS_A_YEAR: usize = 500;
/// On a busy machine, one request could not wait for the compaction of a whole year.
const RUNS_A_COMPACTION: usize = 125;
const TRANSPORTS: [&str; 5] = ["nvlink", "tcp", "ib", "shm", "efa"];
/// Histories of every length end here, so that their windows cut the same weeks and months.
const END: &str = "2024-12-25T00:00:00Z";
/// Generating a report costs about as much as storing it. This number shares no factor with that of the lanes, so a
/// lane gets the same times again only after as many runs, which is longer than two windows.
const DISTINCT_REPORTS: usize = 101;
const SENDERS: usize = 2;

pub struct Feed {
    workload: Workload,
    runs_before_end: usize,
    pool: Vec<OnceLock<String>>,
    sent: usize,
}

impl Feed {
    pub fn new(workload: Workload, runs_before_end: usize) -> Self {
        Self { workload, runs_before_end, pool: vec![OnceLock::new(); DISTINCT_REPORTS], sent: 0 }
    }

    pub fn runs_sent(&self) -> usize {
        self.sent / LANES
    }

    pub fn runs_after_end(&self) -> usize {
        self.runs_sent() - self.runs_before_end
    }

    pub fn results_sent(&self) -> usize {
        self.sent * self.workload.cases
    }

    /// Whether the next report is the first of its run, which moves the default window.
    pub fn opens_a_run(&self) -> bool {
        self.sent.is_multiple_of(LANES)
    }

    /// Goes on after the server's latest run, which it first completes.
    pub fn resume(&mut self, server: &Server) {
        let answer = server.get(&format!("projects/{PROJECT}/runs?limit=1"));
        if answer.status == 404 {
            return;
        }
        let runs = answer.ok();
        let Some(latest) = items(&runs["items"]).first() else { return };
        let run: usize = latest["run"].as_str().unwrap().parse().unwrap();
        if items(&latest["lanes"]).len() < LANES {
            self.send_run(server, run);
        }
        self.sent = (run + 1) * LANES;
    }

    /// Returns the request's seconds.
    pub fn send(&mut self, server: &Server) -> f64 {
        let time = upload(server, PROJECT, self.report(self.sent), &self.query(self.sent));
        self.sent += 1;
        time
    }

    pub fn finish_run(&mut self, server: &Server) {
        while !self.opens_a_run() {
            self.send(server);
        }
    }

    /// Leaves the history compacted.
    pub fn fill_to(&mut self, server: &Server, runs: usize) {
        self.finish_run(server);
        let progress = ProgressBar::new(runs as u64);
        for run in self.runs_sent()..runs {
            self.send_run(server, run);
            self.sent += LANES;
            progress.set_position(self.runs_sent() as u64);
            if self.runs_sent().is_multiple_of(RUNS_A_COMPACTION) {
                compact(server);
                progress.suspend(|| println!("{} of {runs} runs are loaded", self.runs_sent()));
            }
        }
        progress.finish_and_clear();
        compact(server);
    }

    /// The server may have some of its reports already.
    fn send_run(&self, server: &Server, run: usize) {
        std::thread::scope(|threads| {
            for sender in 0..SENDERS {
                threads.spawn(move || {
                    for number in (run * LANES..(run + 1) * LANES).skip(sender).step_by(SENDERS) {
                        server.upload(PROJECT, self.report(number), &self.query(number));
                    }
                });
            }
        });
    }

    fn report(&self, number: usize) -> String {
        let seed = number % DISTINCT_REPORTS;
        let report = self.pool[seed].get_or_init(|| self.workload.report(seed as u64));
        // The archive would keep only one copy of the same bytes.
        format!("{report}<!-- {number} -->")
    }

    fn query(&self, number: usize) -> String {
        let (run, lane) = (number / LANES, number % LANES);
        let between_runs = TimeDelta::days(365) / RUNS_A_YEAR as i32;
        let after_end = between_runs * (run as i32 - self.runs_before_end as i32);
        let time = (DateTime::parse_from_rfc3339(END).unwrap() + after_end).format("%FT%TZ");
        let transport = TRANSPORTS[lane % TRANSPORTS.len()];
        let sanitizer = if lane < TRANSPORTS.len() { "" } else { "&label=sanitizer=memcheck" };
        format!("run={run}&commit={run:040x}&branch=main&time={time}&label=transport={transport}{sanitizer}")
    }
}

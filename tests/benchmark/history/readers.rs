//! Many people browse a long history while uploads arrive.

use std::time::Duration;

use super::{History, LANES, duckdb, read, views};
use crate::answers::PROJECT;
use crate::support::Server;
use crate::timing::{against, quantile, seconds};
use crate::usage::peak_mebibytes;

const READERS: usize = 16;
/// A busy team, and a flood of 1.7 billion results a day.
const SECONDS_BETWEEN_UPLOADS: [u64; 2] = [5, 1];
/// The default of `--memory`.
const TARGET_MEBIBYTES: f64 = 512.0;

pub fn measure(history: &mut History) {
    let (views, duckdb) = (views::all(&history.server), duckdb(&history.server));
    for pause in SECONDS_BETWEEN_UPLOADS {
        let times = browse_during_a_run(history, &views, Duration::from_secs(pause));
        let [p95, p99] = [0.95, 0.99].map(|share| quantile(&times, share));
        println!("{READERS} readers, {} requests, an upload every {pause} s:", times.len());
        println!("- p99 {p99:.3} s; p95 {p95:.3} s, in DuckDB's queries {}", against(p95 / duckdb, 0.1));
        println!("- peak MiB: {}", against(peak_mebibytes(&history.server), TARGET_MEBIBYTES));
    }
}

/// There is an upload for each lane, so one of them moves the window.
fn browse_during_a_run(History { server, feed }: &mut History, views: &[String], pause: Duration) -> Vec<f64> {
    // The peak is to be that of these readers and uploads, and not of a compaction before them.
    server.restart();
    let server = &*server;
    views.iter().for_each(|view| _ = read(server, view));
    std::thread::scope(|threads| {
        let uploads = threads.spawn(|| {
            for _ in 0..LANES {
                std::thread::sleep(pause);
                feed.send(server);
            }
        });
        let browse = |reader: usize| {
            let turns = views.iter().cycle().skip(reader).take_while(|_| !uploads.is_finished());
            turns.map(|view| fetch(server, view)).collect::<Vec<_>>()
        };
        std::thread::scope(|threads| {
            let readers: Vec<_> = (0..READERS).map(|reader| threads.spawn(move || browse(reader))).collect();
            readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
        })
    })
}

/// Its seconds. The answer is not parsed, since that would take half of the cores that the server is measured on.
fn fetch(server: &Server, view: &str) -> f64 {
    seconds(|| {
        let answer = server.get(&format!("projects/{PROJECT}/{view}"));
        assert_eq!(answer.status, 200, "{view}: {}", answer.text);
    })
}

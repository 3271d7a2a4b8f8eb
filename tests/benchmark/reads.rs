//! The time of every list and page on a loaded history, against DuckDB's for one query on the same files.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::history::{Feed, PROJECT, compact};
use crate::peers::python;
use crate::support::Server;
use crate::timing::{ROUNDS, medians, peak_mebibytes, quantile, seconds};

const VIEWS: &str = "overview runs skips durations flaky broken failures outages order-dependent slowdowns gaps \
                     time-changes findings matrix sanitizer-costs tests uploads review";
const READERS: usize = 16;
/// One run, so that one of them moves the window.
const UPLOADS_UNDER_READERS: usize = 10;
/// A busy team, and a flood of 1.7 billion results a day.
const SECONDS_BETWEEN_UPLOADS: [u64; 2] = [5, 1];

fn read(server: &Server, view: &str) -> f64 {
    seconds(|| {
        let answer = server.get(&format!("projects/{PROJECT}/{view}"));
        assert_eq!(answer.status, 200, "{view}: {}", answer.text);
    })
}

fn duckdb(server: &Server) -> f64 {
    python("duckdb", &server.data().join("columns").join(PROJECT))
}

pub fn measure(server: &mut Server, feed: &mut Feed) {
    let first = |view: &str, field: &str| {
        server.get(&format!("projects/{PROJECT}/{view}")).ok()["items"][0][field].as_str().unwrap().to_owned()
    };
    let mut test_page = String::new();
    let unasked = seconds(|| test_page = format!("tests/{}", first("flaky", "id")));
    println!("the first answer that this store ever gives: {unasked:.2} s");
    let run_page = format!("results?run={}", first("runs", "run"));
    let views: Vec<_> = VIEWS.split_whitespace().chain([test_page.as_str(), run_page.as_str()]).collect();

    let restarts = after_restarts(server, &views);
    let uploads = after_uploads(server, feed, &views);
    println!("\n| View | After a restart | times DuckDB | After an upload | times DuckDB |\n|---|---|---|---|---|");
    for (index, view) in views.iter().enumerate() {
        let [restart, upload] = [&restarts, &uploads].map(|table| table.figure(index));
        println!("| {view} | {restart} | {upload} |");
    }
    println!("\nDuckDB: {:.2} s beside the restarts, {:.2} s beside the uploads", restarts.duckdb(), uploads.duckdb());
    SECONDS_BETWEEN_UPLOADS.into_iter().for_each(|pause| under_readers(server, feed, &views, pause));
    whole_year(server);
}

/// A row of times for each view, and DuckDB's time in the same rounds.
struct Table {
    views: Vec<Vec<f64>>,
    duckdb: Vec<f64>,
}

impl Table {
    fn of(server: &mut Server, views: &[&str], mut time: impl FnMut(&mut Server, &str) -> f64) -> Self {
        let mut table = Self { views: vec![Vec::new(); views.len()], duckdb: Vec::new() };
        for _ in 0..ROUNDS {
            compact(server);
            table.duckdb.push(duckdb(server));
            views.iter().zip(&mut table.views).for_each(|(view, times)| times.push(time(server, view)));
        }
        table
    }

    fn duckdb(&self) -> f64 {
        quantile(&self.duckdb, 0.5)
    }

    fn figure(&self, view: usize) -> String {
        let median = quantile(&self.views[view], 0.5);
        format!("{median:.3} s | {:.2}", median / self.duckdb())
    }
}

fn after_restarts(server: &mut Server, views: &[&str]) -> Table {
    let (mut starts, mut peak) = (Vec::new(), 0.0_f64);
    let table = Table::of(server, views, |server, view| {
        server.stop();
        starts.push(seconds(|| server.restart()));
        let time = read(server, view);
        peak = peak.max(peak_mebibytes(server));
        time
    });
    println!("start-up: {:.3} s; peak memory of any one view: {peak:.0} MiB", quantile(&starts, 0.5));
    table
}

/// The report that opens a run moves every lane's window, so it is timed apart.
fn after_uploads(server: &mut Server, feed: &mut Feed, views: &[&str]) -> Table {
    let mut openings = Vec::new();
    let table = Table::of(server, views, |server, view| {
        read(server, view);
        if feed.opens_a_run() {
            read(server, "flaky");
            feed.send(server);
            openings.push(read(server, "flaky"));
            read(server, view);
        }
        feed.send(server);
        read(server, view)
    });
    let opening = quantile(&openings, 0.5);
    println!("flaky, after the upload that opens a run: {opening:.2} s, {:.2} times DuckDB", opening / table.duckdb());
    table
}

fn under_readers(server: &mut Server, feed: &mut Feed, views: &[&str], pause: u64) {
    compact(server);
    // The peak is to be that of these readers and uploads, and not of the compaction before them.
    server.restart();
    views.iter().for_each(|view| _ = read(server, view));
    let server = &*server;
    let [duckdb] = medians(|_| [duckdb(server)]);
    let finished = AtomicBool::new(false);
    let browse = |reader: usize| {
        let turns = views.iter().cycle().skip(reader).take_while(|_| !finished.load(Ordering::Relaxed));
        turns.map(|view| read(server, view)).collect::<Vec<_>>()
    };
    let times: Vec<f64> = std::thread::scope(|threads| {
        let readers: Vec<_> = (0..READERS).map(|reader| threads.spawn(move || browse(reader))).collect();
        for _ in 0..UPLOADS_UNDER_READERS {
            std::thread::sleep(Duration::from_secs(pause));
            feed.send(server);
        }
        finished.store(true, Ordering::Relaxed);
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    });
    let [p95, p99] = [0.95, 0.99].map(|share| quantile(&times, share));
    println!(
        "{READERS} readers, {} requests, an upload every {pause} s: p95 {p95:.3} s, {:.2} times DuckDB; p99 {p99:.3} s; peak {:.0} MiB",
        times.len(),
        p95 / duckdb,
        peak_mebibytes(server)
    );
}

fn whole_year(server: &mut Server) {
    compact(server);
    let [default, year, peak] = medians(|_| {
        let [default, year] = ["flaky", "flaky?days=365"].map(|view| {
            server.restart();
            read(server, view)
        });
        [default, year, peak_mebibytes(server)]
    });
    println!("flaky over a year: {year:.2} s, {:.1} times the default window; peak {peak:.0} MiB", year / default);
}

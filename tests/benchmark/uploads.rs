//! The cost of an upload on an empty store: many small reports, a million new tests, and a huge file.

use reqwest::Method;

use crate::support::{Server, send};
use crate::timing::{floor, medians, peak_mebibytes, seconds};
use crate::workload::Workload;

/// Times the request alone, and checks that the report was new.
pub fn upload(server: &Server, project: &str, report: String, query: &str) -> f64 {
    let request = server.request(Method::POST, &format!("projects/{project}/reports?{query}")).body(report);
    seconds(|| {
        let answer = send(request);
        assert_eq!(answer.status, 201, "{}", answer.text);
    })
}

pub fn fifty_reports() -> Vec<String> {
    (0..50).map(|seed| Workload::SUITE.report(seed)).collect()
}

pub fn on_an_empty_store(reports: &[String]) -> f64 {
    let server = Server::start();
    let query = |index: usize| format!("run={}&label=lane={}", index / 10, index % 10);
    reports.iter().enumerate().map(|(index, report)| upload(&server, "bench", report.clone(), &query(index))).sum()
}

pub fn measure() {
    let million = Workload { cases: 1_000_000, ..Workload::SUITE };
    for (work, reports) in
        [("50 reports of 20,000 cases", fifty_reports()), ("a million new tests", vec![million.report(0)])]
    {
        let [floor, ours] = medians(|_| [floor(&reports), on_an_empty_store(&reports)]);
        println!("{work}: {ours:.2} s, {:.1} times the floor of {floor:.2} s", ours / floor);
    }

    let reports = [190_000, 1_900_000].map(|cases| Workload { cases, shuffled: false, output_bytes: 112 }.report(0));
    let [small, large, memory] = medians(|_| {
        let (small, server) = (on_an_empty_store(&reports[..1]), Server::start());
        let idle = peak_mebibytes(&server);
        [small, upload(&server, "bench", reports[1].clone(), ""), peak_mebibytes(&server) - idle]
    });
    let megabytes = reports[1].len() / 1_000_000;
    println!(
        "a report of {megabytes} MB: {large:.2} s, {:.1} times a tenth of it; {memory:.0} MiB above idle",
        large / small
    );
}

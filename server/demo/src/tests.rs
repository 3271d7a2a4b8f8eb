//! The demo's files, read as any upload is.

use std::collections::BTreeSet;

use testledger_formats::{Keep, Limits, Parsed, read};
use testledger_model::{ReportKind, Time};

use crate::{DemoReport, reports};

fn now() -> Time {
    "2026-08-21T02:30:00Z".parse().unwrap()
}

fn parse(report: &DemoReport) -> Parsed {
    read(&report.bytes[..], &Limits::default(), Keep::Nothing).unwrap()
}

#[test]
fn the_same_moment_gives_the_same_eight_weeks() {
    let all: Vec<_> = reports(now()).collect();
    assert!(all.iter().cloned().eq(reports(now())));
    let times: BTreeSet<_> = all.iter().map(|report| report.placement.time).collect();
    assert_eq!(times.last().unwrap().to_rfc3339(), "2026-08-20T02:00:00+00:00");
    assert_eq!((*times.last().unwrap() - *times.first().unwrap()).num_days(), 55);
    assert!(all.len() <= 400, "{}", all.len());
}

#[test]
fn one_report_is_truncated_and_four_defects_are_found() {
    let summaries: Vec<_> = reports(now()).map(|report| parse(&report).summary).collect();
    assert_eq!(summaries.iter().filter(|summary| summary.truncated).count(), 1);
    assert_eq!(summaries.iter().map(|summary| summary.warnings.len()).sum::<usize>(), 1);
    let findings: BTreeSet<_> =
        summaries.iter().flat_map(|summary| &summary.findings).map(|finding| &finding.id).collect();
    assert_eq!(findings.len(), 4);
}

#[test]
fn the_console_log_agrees_with_the_report_beside_it() {
    let all: Vec<_> = reports(now()).collect();
    let log = all.iter().find(|report| report.name == "pytest.log").unwrap();
    let xml = all.iter().find(|report| report.placement == log.placement).unwrap();
    let (log, xml) = (parse(log), parse(xml));
    assert_eq!((log.summary.kind, xml.summary.kind), (ReportKind::ConsoleLog, ReportKind::Junit));
    assert!(
        log.results()
            .map(|entry| (entry.test, entry.outcome))
            .eq(xml.results().map(|entry| (entry.test, entry.outcome)))
    );
}

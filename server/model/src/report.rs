//! One uploaded file: where it belongs and what it held.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Counts, Finding, FormerId, GOOGLE_BENCHMARK, Lane, ReportId, TestId, Time};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReportKind {
    #[default]
    Junit,
    /// A runner's console output. Beside an XML report of the same attempt and rank, it adds no results.
    ConsoleLog,
    /// Findings alone, and no results.
    SanitizerOutput,
    /// How a job ended and on what machine, and no results.
    Job,
}

impl ReportKind {
    /// What a job printed. It declares no secrets, and may hold those that the job's reports declare.
    pub fn is_log(self) -> bool {
        matches!(self, Self::ConsoleLog | Self::SanitizerOutput)
    }
}

/// Where a report belongs, as resolved when it was uploaded.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    pub run: String,
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub time: Time,
    /// The CI job's page.
    pub url: Option<String>,
    pub lane: Lane,
    /// From 1.
    pub attempt: u32,
    pub rank: Option<u32>,
    pub shard: Option<String>,
    /// Tells apart the jobs of one attempt. What follows ` #` tells apart jobs that CI gives one name.
    #[serde(default)]
    pub job: Option<String>,
    #[serde(default)]
    pub workflow: Option<String>,
    /// The branch that its pull request is to be merged into.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    /// Its pull request's own last commit, of which `commit` may be a merge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
}

/// Of a run, or of a lane's part in one.
pub fn workflow_of<'a>(mut reports: impl Iterator<Item = &'a Report>) -> Option<&'a str> {
    reports.find_map(|report| report.placement.workflow.as_deref())
}

/// What reading a file gave, apart from its results.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ReportSummary {
    pub kind: ReportKind,
    /// The runner that wrote it, where that shows: `pytest`, `googletest`, `ctest`.
    pub runner: Option<String>,
    /// The test program that wrote it, where that shows: in the file for Catch2, doctest and Boost.Test, and in its
    /// name for GoogleTest and Bazel.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// A junit2html page, CTest's `Test.xml` or a benchmark's JSON. Beside JUnit XML, it adds no results for the tests in that.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_converted: bool,
    /// Whether cases stand in the order in which they were executed.
    pub in_execution_order: bool,
    pub truncated: bool,
    pub warnings: Vec<String>,
    pub cases: u64,
    /// Results, after retries and phases are folded.
    pub counts: Counts,
    /// The sum of the cases' known times.
    pub seconds: f64,
    /// Some case has a numeric property. Other reports are not scanned for metrics.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_metrics: bool,
    /// It declares secrets, which the log beside it may print.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_secrets: bool,
    pub findings: Vec<Finding>,
    /// The errors that a sanitizer's own summary lines count, which may be more than it printed.
    pub sanitizer_errors: u64,
    /// Of a job's record.
    #[serde(default)]
    pub exit_status: Option<i32>,
    /// What it says of its machine, such as `host`, `gpu` and `driver`.
    #[serde(default)]
    pub facts: BTreeMap<String, String>,
    /// The ids under which an earlier release showed its tests. Links, notes and quarantines may hold them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_ids: Vec<FormerId>,
    /// The results that each stand for all the tests of a module that skipped itself, as by `pytest.importorskip`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_modules: Vec<TestId>,
}

impl ReportSummary {
    /// JUnit XML as a runner wrote it. Logs and converted files may word the same failure otherwise.
    pub fn is_own_xml(&self) -> bool {
        self.kind == ReportKind::Junit && !self.is_converted
    }

    /// Where a job's reports lie in several lanes, its record joins the highest: results, and best those that failed.
    pub fn claim_to_record(&self) -> u8 {
        2 * u8::from(self.kind == ReportKind::Junit) + u8::from(self.counts.failures() > 0)
    }
}

/// A stored report.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub id: ReportId,
    /// The file's name.
    pub name: String,
    pub uploaded: Time,
    /// The BLAKE3 hash of the file, in hex.
    pub hash: String,
    pub bytes: u64,
    pub placement: Placement,
    pub summary: ReportSummary,
    /// Each skip reason in the file, so that a reason's age needs no scan. The empty string is no reason.
    pub skip_reasons: Vec<String>,
    /// Its few lowest test ids. Ids are hashes, so two reports of mostly the same tests share some.
    #[serde(default)]
    pub sample: Vec<TestId>,
}

impl Report {
    /// Whether this is a console log or a converted file whose results give way to that report's, for the tests that both
    /// list. A log without a rank is the launcher's, and repeats every rank.
    pub fn repeats(&self, xml: &Self) -> bool {
        let here = &self.placement;
        let there = &xml.placement;
        (self.summary.kind == ReportKind::ConsoleLog || self.summary.is_converted && !xml.summary.is_converted)
            && [self, xml].iter().all(|report| report.summary.runner_of_tests() != GOOGLE_BENCHMARK)
            && xml.summary.kind == ReportKind::Junit
            && (&here.run, &here.lane, here.attempt, &here.job) == (&there.run, &there.lane, there.attempt, &there.job)
            && (here.rank.is_none() || here.rank == there.rank)
    }

    /// Whether a sum that reads no results may leave this out: it is no other runner's suite that merely ran beside.
    pub(crate) fn only_repeats(&self, xml: &Self) -> bool {
        self.repeats(xml)
            && (self.summary.kind == ReportKind::ConsoleLog
                || self.summary.runner_of_tests() == xml.summary.runner_of_tests()
                || self.sample.iter().any(|test| xml.sample.contains(test)))
    }
}

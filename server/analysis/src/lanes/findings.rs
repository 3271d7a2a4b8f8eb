//! Follows each sanitizer finding through one lane's runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use testledger_model::{
    Aliases, Attempt, Counts, Finding, History, Outcome, Placement, Report, ReportKind, Run, TestId, by_run,
};

use crate::coverage::{Coverage, RunCoverage};

/// One finding in one lane.
#[derive(Debug, Clone)]
pub struct Trail {
    /// As its last run has it, with that run's hits and tests.
    pub finding: Finding,
    pub first: Arc<Run>,
    /// The latest run of the window in which it came back after it was gone.
    pub returned: Option<Arc<Run>>,
    /// The window's last run that would have shown it, before it came back or else before it first came.
    pub last_clean: Option<Arc<Run>>,
    /// The runs of the window that have it, oldest first. Empty if it was last seen before.
    pub runs: Vec<Arc<Run>>,
    /// The first run after the last of those that would have shown it.
    pub gone: Option<Arc<Run>>,
    /// Those of its tests that passed in its last run.
    pub passing: Vec<TestId>,
    /// Its last run has results in this lane, and no failure among them.
    pub green: bool,
}

/// What is known of one lane.
pub struct LaneFindings<'a> {
    /// The attempts before the window.
    pub earlier: &'a [Attempt],
    /// The window's attempts, with the results of [`tests_with_findings`].
    pub window: &'a History,
    /// Of each of the window's runs. Needed only where the window has a finding.
    pub coverages: Vec<&'a RunCoverage>,
    pub aliases: &'a Aliases,
}

/// All the attempts of one run.
type LaneRun<'a> = &'a [Attempt];

fn reports(run: LaneRun<'_>) -> impl Iterator<Item = &Report> {
    run.iter().flat_map(|attempt| &attempt.reports).map(AsRef::as_ref)
}

fn findings(run: LaneRun<'_>) -> impl Iterator<Item = &Finding> {
    reports(run).flat_map(|report| &report.summary.findings)
}

pub fn has_findings(attempts: &[Attempt]) -> bool {
    findings(attempts).next().is_some()
}

pub fn tests_with_findings(attempts: &[Attempt], aliases: &Aliases) -> Vec<TestId> {
    findings(attempts).flat_map(|finding| &finding.tests).map(|test| aliases.current(*test)).collect()
}

impl LaneFindings<'_> {
    /// Every finding of the lane, by id.
    pub fn trails(&self) -> Vec<Trail> {
        let mut runs: Vec<LaneRun> = by_run(self.earlier).collect();
        let window_from = runs.len();
        runs.extend(by_run(&self.window.attempts));

        let mut sightings = BTreeMap::<&str, Vec<usize>>::new();
        for (index, run) in runs.iter().enumerate() {
            for finding in findings(run) {
                let seen = sightings.entry(&finding.id).or_default();
                seen.extend((seen.last() != Some(&index)).then_some(index));
            }
        }
        let is_clean_output =
            |report: &Report| report.summary.kind == ReportKind::SanitizerOutput && report.summary.findings.is_empty();
        let sends_clean_output = runs.iter().copied().flat_map(reports).any(is_clean_output);

        let trail = |(id, seen): (&str, Vec<usize>)| {
            // The first of the window's runs among `others` that would have shown what the run `with_it` shows.
            let clearing = |with_it: usize, others: &mut dyn Iterator<Item = usize>| {
                let coverage = self.coverages.get(with_it.checked_sub(window_from)?)?;
                let finding = self.merged(id, runs[with_it])?;
                let sighting = Sighting { finding, run: runs[with_it], coverage, sends_clean_output };
                let mut in_window = others.filter(|other| *other >= window_from);
                in_window.find(|other| self.would_show(&sighting, runs[*other], self.coverages[other - window_from]))
            };
            let run_at = |index: usize| runs[index][0].run.clone();
            let last = *seen.last()?;
            let finding = self.merged(id, runs[last])?;
            let returned = seen.windows(2).rfind(|pair| clearing(pair[1], &mut (pair[0] + 1..pair[1])).is_some());
            let onset = returned.map_or(seen[0], |pair| pair[1]);
            let passed = |test: &TestId| self.outcome(*test, runs[last]) == Some(Outcome::Passed);
            let counts: Counts = reports(runs[last]).map(|report| report.summary.counts).sum();
            Some(Trail {
                first: run_at(seen[0]),
                returned: returned.map(|pair| run_at(pair[1])),
                last_clean: clearing(onset, &mut (0..onset).rev()).map(run_at),
                runs: seen.iter().copied().filter(|&index| index >= window_from).map(run_at).collect(),
                gone: clearing(last, &mut (last + 1..runs.len())).map(run_at),
                passing: finding.tests.iter().copied().filter(passed).collect(),
                green: counts.executed() > 0 && counts.failures() == 0,
                finding,
            })
        };
        sightings.into_iter().filter_map(trail).collect()
    }

    /// One finding over all the reports of a run.
    fn merged(&self, id: &str, run: LaneRun) -> Option<Finding> {
        let mut alike = findings(run).filter(|finding| finding.id == id);
        let mut finding = alike.next()?.clone();
        for other in alike {
            finding.hits += other.hits;
            finding.tests.extend(&other.tests);
        }
        finding.tests.iter_mut().for_each(|test| *test = self.aliases.current(*test));
        finding.tests.sort_unstable();
        finding.tests.dedup();
        Some(finding)
    }

    /// Of the test's latest attempt in the run.
    fn outcome(&self, test: TestId, run: LaneRun) -> Option<Outcome> {
        let mut results = self.window.series_of(test)?.results.iter();
        results.rfind(|result| self.window.attempt_of(result).run.key == run[0].run.key).map(|result| result.outcome)
    }

    /// Whether another run, which does not have the finding, would have shown it.
    fn would_show(&self, seen: &Sighting, other: LaneRun, coverage: &RunCoverage) -> bool {
        // A test that is skipped, or fails for another reason, may never reach the defect.
        let got_through = |test: &TestId| {
            let outcome = self.outcome(*test, other);
            coverage.of_test(outcome, seen.coverage) == Coverage::Executed && !outcome.is_some_and(Outcome::is_failure)
        };
        let has_tests = match seen.finding.tests.as_slice() {
            [] if seen.coverage.size == 0 => true,
            [] => coverage.would_list_tests_of(seen.coverage) && gets_through_as_many(other, seen.run),
            tests => tests.iter().any(got_through),
        };
        let is_in_report = |report: &&Report| report.summary.findings.iter().any(|own| own.id == seen.finding.id);
        let mut sources = reports(seen.run).filter(is_in_report);
        coverage.shortfalls.is_empty() && has_tests && sources.any(|source| seen.has_counterpart(source, other))
    }
}

/// A finding in one run that has it.
struct Sighting<'a> {
    finding: Finding,
    run: LaneRun<'a>,
    coverage: &'a RunCoverage,
    /// The lane sends its sanitizer's output even when that is clean, so a run without it is not whole.
    sends_clean_output: bool,
}

impl Sighting<'_> {
    /// Whether another run has the file in which the finding would stand, as it stood in `source`.
    fn has_counterpart(&self, source: &Report, other: LaneRun) -> bool {
        let at = &source.placement;
        let is_same_part = |there: &Placement| there.shard == at.shard && there.rank == at.rank;
        let is_log =
            |report: &Report| matches!(report.summary.kind, ReportKind::SanitizerOutput | ReportKind::ConsoleLog);
        let logs = |run| reports(run).filter(|report| is_log(report) && is_same_part(&report.placement)).count();
        let last_attempt = &self.run[self.run.len() - 1..];
        let is_witnessed =
            reports(other).any(|own| own.summary.exit_status.is_some() && own.placement.shard == at.shard);
        match source.summary.kind {
            ReportKind::Junit => true,
            _ if self.sends_clean_output => logs(other) >= logs(last_attempt).max(1),
            // Many sanitizers write no file when they find nothing. The job's record then says that none was lost.
            _ => logs(other) > 0 || is_witnessed,
        }
    }
}

/// Where a finding names no test, any test that was skipped, left out or not set up may be the one that showed it.
fn gets_through_as_many(run: LaneRun, before: LaneRun) -> bool {
    let counts = |attempt: &Attempt| attempt.without_repeats().map(|report| report.summary.counts).sum::<Counts>();
    let most = |run: LaneRun, of: fn(Counts) -> u64| run.iter().map(counts).map(of).max().unwrap_or(0);
    let passed = |counts: Counts| counts.passed;
    let finished = |counts: Counts| counts.passed + counts.failed;
    most(run, passed) >= most(before, passed).max(1) && most(run, finished) >= most(before, finished)
}

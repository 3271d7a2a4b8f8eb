//! The review's lines about tests that fail now: broken, failing, and those that never passed.

use foldhash::{HashMap, HashSet};
use testledger_analysis::failure_pattern;
use testledger_api::{FailureRef, FindingEntry, ProblemKind, Resolution, ReviewLine, ReviewTopic, RunRef};
use testledger_model::{Lane, Test, TestId};
use testledger_words::{count, counted};

use super::period::{Failures, Period, grouped};
use crate::commits::widest;
use crate::lanes::all_findings;
use crate::verdicts::all;
use crate::verdicts::problems::{FailingTest, failing_tests, kind_of};
use crate::{Result, wording};

pub(super) fn lines(period: &Period) -> Result<Vec<ReviewLine>> {
    let verdicts = all::failures(&period.scope)?;
    let findings = all_findings(&period.scope)?;
    let earlier = period.earlier(all::failures)?;
    let known = failing_tests(&earlier).filter(|test| test.kind != ProblemKind::Failing);
    let known: HashSet<_> = known.flat_map(|test| test.onset.lanes.iter().map(|lane| (test.test.id, lane))).collect();
    // What is confirmed only now is news now.
    let is_new = |test: &FailingTest| {
        let is_known = test.onset.lanes.iter().any(|lane| known.contains(&(test.test.id, lane)));
        test.onset.first_bad.time >= period.start || test.kind == ProblemKind::Broken && !is_known
    };
    let silenced = verdicts.resolved.iter().filter(|test| test.kind == Resolution::Silenced);
    let silenced: HashMap<_, _> = silenced.map(|test| (test.test.id, test.ended.time)).collect();
    // A lane that has not run since a test was silenced still ends on its failure.
    let is_own_news = |FailingTest { test, onset, .. }: &FailingTest| {
        silenced.get(&test.id).is_none_or(|&ended| onset.latest_failure.run.time >= ended)
            && !is_from_finding(&findings, test.id, &onset.lanes, &onset.first_bad)
    };
    let tests = failing_tests(&verdicts).filter(|test| period.covers(test.test) && is_own_news(test));
    let dated = |problem: &Vec<FailingTest>| ReviewLine { new: problem.iter().any(is_new), ..line(period, problem) };
    Ok(grouped(tests, |test| &test.onset.problem).iter().map(dated).collect())
}

pub(super) fn line(period: &Period, problem: &[FailingTest<'_>]) -> ReviewLine {
    match kind_of(problem) {
        ProblemKind::NeverPassed => never_passed(period, problem),
        _ => breakage(period, problem),
    }
}

/// Whether the test began to fail with a finding in its output, whose line then tells of both.
pub(super) fn is_from_finding(findings: &[FindingEntry], test: TestId, lanes: &[Lane], first_bad: &RunRef) -> bool {
    findings.iter().any(|finding| {
        finding.first.run == first_bad.run
            && lanes.iter().all(|lane| finding.lanes.contains(lane))
            && finding.tests.iter().any(|hit| hit.test.id == test && !hit.passed)
    })
}

/// Tests that began to fail on one commit.
fn breakage(period: &Period, problem: &[FailingTest<'_>]) -> ReviewLine {
    let topic = if kind_of(problem) == ProblemKind::Broken { ReviewTopic::Broken } else { ReviewTopic::Failing };
    let (line, failures) = line_of(period, topic, problem);
    let range = widest(problem.iter().map(|test| &test.onset.range));
    let since = wording::run(&problem[0].onset.first_bad);
    let lanes = wording::lanes(&line.lanes);
    let variety = variety(problem);
    let is_undecided = period.digests_of(&line.lanes).any(|digest| digest.ends_undecided());
    let doubt = if topic == ReviewTopic::Failing && is_undecided { " It may yet prove to be an outage." } else { "" };
    let toll = toll(period, &line, &failures);
    ReviewLine { evidence: format!("Failing in {lanes} since {since}. {toll}{variety}{doubt}"), range, ..line }
}

fn never_passed(period: &Period, problem: &[FailingTest<'_>]) -> ReviewLine {
    let (line, failures) = line_of(period, ReviewTopic::NeverPassed, problem);
    let arrived = problem.iter().filter(|test| test.onset.first_bad.time >= period.start);
    let arrived = period.line(ReviewTopic::NeverPassed, arrived.map(|test| test.test), []);
    let news = match arrived.tests {
        0 => String::new(),
        tests if tests == line.tests => format!(" The first failure was this {}.", period.noun()),
        _ => format!(" First failed this {}: {}.", period.noun(), arrived.title),
    };
    let toll = toll(period, &line, &failures);
    let lanes = wording::lanes(&line.lanes);
    let failing = if problem.iter().all(|test| test.onset.lanes.len() == line.lanes.len()) {
        format!("Failing in {lanes}, with no pass there on record")
    } else {
        format!("Each is failing in some of {lanes}, with no pass on record where it fails")
    };
    let evidence = format!("{failing}. {toll}{}{news}", variety(problem));
    ReviewLine { evidence, ..line }
}

/// A line quotes one message, which need not be every test's.
fn variety(problem: &[FailingTest<'_>]) -> String {
    let messages = grouped(problem, |test| failure_pattern(&test.onset.latest_failure.message, test.test)).len();
    if messages > 1 { format!(" They have {messages} different messages.") } else { String::new() }
}

/// Still without its evidence.
fn line_of(period: &Period, topic: ReviewTopic, problem: &[FailingTest<'_>]) -> (ReviewLine, Failures) {
    let lanes = problem.iter().flat_map(|test| &test.onset.lanes);
    let line = period.line(topic, problem.iter().map(|test| test.test), lanes);
    let failures =
        period.failures(problem.iter().map(|test| (test.test.id, &test.onset.lanes[..], test.onset.first_bad.time)));
    let message = message(&line, problem.iter().map(|test| (test.test, &test.onset.latest_failure)));
    (ReviewLine { message, cost: failures.cost, ..line }, failures)
}

/// The message of the test that the title names.
pub(super) fn message<'a>(
    line: &ReviewLine,
    failures: impl Iterator<Item = (&'a Test, &'a FailureRef)>,
) -> Option<String> {
    let by_test: HashMap<TestId, _> = failures.map(|(test, failure)| (test.id, failure)).collect();
    wording::message(&by_test.get(&line.examples.first()?.id)?.message)
}

pub(super) fn toll(period: &Period, line: &ReviewLine, failures: &Failures) -> String {
    let failed = format!(
        "failed {} of {} there",
        count(failures.attempts),
        counted(period.attempt_count(&line.lanes), "attempt")
    );
    let retried = format!("passed on a retry {}", counted(failures.retried, "time"));
    let toll = match (failures.attempts, failures.retried) {
        (_, 0) => failed,
        (0, _) => retried,
        _ => format!("{failed}, and {retried}"),
    };
    format!("In the {} {} {toll}.", period.noun(), if line.tests == 1 { "it" } else { "they" })
}

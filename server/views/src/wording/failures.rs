//! The verdicts on failures.

use testledger_analysis::failures::{self as facts, MIN_PATTERN_RUNS, MIN_STREAK, OnsetState, Proof};
use testledger_analysis::{Evidence, Sighting, longest_history, rate_interval};
use testledger_api::{
    BrokenTest, FailureGroup, FailureRef, FlakyTest, GroupedTest, MachineDependentTest, Mark, Onset,
    OrderDependentTest, Outage, ResolvedTest, Strip,
};
use testledger_model::{FlakyEvidence, Lane, OutageKind, Outcome, TestId};
use testledger_words::{count, counted};

use super::{FEW_EXAMPLES, dated, examples, in_lanes, name, text_id};
use crate::commits::{Ranges, Suspects};

/// Older results and further lanes are on the test's own page. All of them would make a list megabytes long.
const MAX_MARKS: usize = 40;
const MAX_STRIPS: usize = 4;

pub(crate) fn flaky(flaky: facts::Flaky<'_>) -> FlakyTest {
    let facts::Flaky { evidence, occasions, flakes, results, latest, .. } = flaky;
    let proof = match evidence {
        FlakyEvidence::Retry => format!("Failed and then passed on a retry in {}", counted(occasions, "report")),
        FlakyEvidence::Rerun => format!("Both failed and passed on {}", counted(occasions, "commit")),
        FlakyEvidence::Pattern => {
            format!("Failed on {} and passed in between", counted(occasions, "separate occasion"))
        }
    };
    let rate = format!("{} of {} {}", count(flakes), counted(results, "result"), in_lanes(&flaky.rated_lanes));
    let why = match flaky.earliest.lane.in_window(flaky.earliest.result) {
        true => format!("{proof}; it flaked in {rate}."),
        false => format!(
            "{proof}, counting from {}; in this window it flaked in {rate}.",
            flaky.earliest.run().time.date_naive()
        ),
    };
    let (rate_low, rate_high) = rate_interval(flakes, results);
    FlakyTest {
        test: flaky.test.clone(),
        problem: flaky.cause().id(),
        lanes: flaky.lanes,
        evidence,
        rate: flakes as f64 / results as f64,
        rate_low,
        rate_high,
        flakes,
        results,
        first_seen: flaky.first.run().into(),
        last_seen: latest.run().into(),
        seconds_lost: flaky.seconds_lost,
        latest_failure: failure(latest),
        strips: Vec::new(),
        why,
    }
}

/// `onsets` are of one test, oldest first.
pub(crate) fn failing(onsets: Vec<facts::Onset<'_>>, ranges: &Ranges<'_>) -> BrokenTest {
    let main = onsets.iter().find(|onset| onset.last_good.is_some()).unwrap_or(&onsets[0]);
    let latest = onsets.iter().map(|onset| onset.latest).max_by_key(|failure| failure.order()).unwrap_or(main.latest);
    let mut lanes: Vec<Lane> = onsets.iter().flat_map(|onset| onset.lanes.clone()).collect();
    lanes.sort();
    let worded: Vec<Onset> = onsets.iter().map(|one| onset(one, ranges)).collect();
    BrokenTest {
        test: main.test.clone(),
        lanes,
        commits: suspects(main, ranges).commits,
        last_good: main.last_good.map(Into::into),
        first_bad: main.first_bad.into(),
        failures: onsets.iter().map(|onset| onset.longest_streak).max().unwrap_or(0) as u64,
        latest_failure: failure(latest),
        strips: Vec::new(),
        why: worded.iter().map(|onset| onset.why.as_str()).collect::<Vec<_>>().join(" "),
        onsets: worded,
    }
}

fn suspects(onset: &facts::Onset<'_>, ranges: &Ranges<'_>) -> Suspects {
    onset.last_good.map(|good| ranges.between(good, onset.first_own_failure)).unwrap_or_default()
}

fn onset(onset: &facts::Onset<'_>, ranges: &Ranges<'_>) -> Onset {
    let Suspects { commits, range } = suspects(onset, ranges);
    let &facts::Onset { state, last_good, first_bad, longest_streak, .. } = onset;
    let meaning = match (state, last_good) {
        (OnsetState::TooShort | OnsetState::Broken, None) => ", with no pass there on record".into(),
        (OnsetState::TooShort, _) => format!("; it takes {MIN_STREAK} runs in a row to call it broken"),
        (OnsetState::InCrowd, _) => {
            ", together with many others; later runs will tell an outage from a breakage".into()
        }
        (OnsetState::MayBeBurst, _) => ", which its other failures show could be flakiness".into(),
        (OnsetState::OnPassedCommit, _) => "; it also passed on the same commit, so look outside the code".into(),
        (OnsetState::Broken, Some(good)) if good.commit.is_some() && good.commit == first_bad.commit => {
            ", on which it had passed before, so look outside the code".into()
        }
        (OnsetState::Broken, Some(good)) => format!(", and last passed at {}", dated(good)),
    };
    Onset {
        problem: onset.cause().id(),
        lanes: onset.lanes.clone(),
        commits,
        range,
        last_good: last_good.map(Into::into),
        first_bad: first_bad.into(),
        latest_failure: failure(onset.latest),
        why: format!("Failed {} since {}{meaning}.", streak(longest_streak, &onset.lanes), dated(first_bad)),
    }
}

pub(crate) fn machine_dependent(found: facts::MachineDependent<'_>) -> MachineDependentTest {
    let problem = found.cause().id();
    let facts::MachineDependent { test, lanes, fact, there_in_window, elsewhere_in_window, first, latest, .. } = found;
    let fact = format!("{}={}", fact.name, fact.value);
    let part = |tally: facts::Tally| format!("{} of {}", count(tally.failures), count(tally.results));
    let mut why = format!(
        "Failed {} of {} with {}, and {} elsewhere, since {}.",
        count(found.there.failures),
        counted(found.there.results, "time"),
        name(&fact),
        part(found.elsewhere),
        dated(first.run())
    );
    if there_in_window != found.there {
        why +=
            &format!(" In this window: {} there, and {} elsewhere.", part(there_in_window), part(elsewhere_in_window));
    }
    MachineDependentTest {
        why,
        test: test.clone(),
        problem,
        lanes,
        fact,
        failures: there_in_window.failures as u64,
        results: there_in_window.results as u64,
        failures_elsewhere: elsewhere_in_window.failures as u64,
        results_elsewhere: elsewhere_in_window.results as u64,
        first_seen: first.run().into(),
        latest_failure: failure(latest),
    }
}

pub(crate) fn resolved(resolved: facts::Resolved<'_>) -> ResolvedTest {
    let facts::Resolved { test, lanes, kind, had_passed, first_bad, longest_streak, latest, ended, outcome } = resolved;
    let then = match outcome {
        Some(Outcome::Passed) if had_passed => "passes again",
        Some(Outcome::Passed) => "passes",
        Some(Outcome::Skipped) => "is skipped, not fixed,",
        Some(_) => "is expected to fail, not fixed,",
        None => "is absent, not fixed,",
    };
    ResolvedTest {
        why: format!("Failed {}, and {then} since {}.", streak(longest_streak, &lanes), dated(ended)),
        test: test.clone(),
        kind,
        lanes,
        had_passed,
        first_bad: first_bad.into(),
        ended: ended.into(),
        failures: longest_streak as u64,
        latest_failure: failure(latest),
    }
}

pub(crate) fn order_dependent(victim: facts::OrderDependent<'_>) -> Option<OrderDependentTest> {
    let problem = victim.cause().id();
    let facts::OrderDependent { test, lanes, proof, suspects, failures, results, first, latest } = victim;
    let why = match proof {
        Proof::Shuffled { after, otherwise } => {
            let [after, otherwise] = [after, otherwise].map(|tally| format!("{} of {}", tally.failures, tally.results));
            let suspect = &suspects.first()?.name;
            format!(
                "Failed {after} times when {suspect} ran before it, and {otherwise} otherwise: run the two in that \
                 order to confirm."
            )
        }
        Proof::Alone { full_failures, alone_passes } => format!(
            "Failed in {full_failures} full runs in a row, and passed {} when run apart on the same commit.",
            counted(alone_passes, "time")
        ),
    };
    let suspects = suspects.into_iter().cloned().collect();
    let latest_failure = failure(latest);
    Some(OrderDependentTest {
        test: test.clone(),
        problem,
        lanes,
        suspects,
        shuffled: matches!(proof, Proof::Shuffled { .. }),
        failures,
        results,
        first_seen: first.run().into(),
        latest_failure,
        why,
    })
}

pub(crate) fn group(evidence: &Evidence<'_>, group: &facts::Group<'_>) -> FailureGroup {
    let size = format!("{} of {}", counted(group.results, "failure"), counted(group.tests.len(), "test"));
    let now = if group.failing_tests == 0 { "none".into() } else { count(group.failing_tests) };
    FailureGroup {
        id: text_id(group.pattern),
        pattern: group.pattern.into(),
        results: group.results,
        tests: group.tests.len(),
        failing_tests: group.failing_tests,
        examples: examples(evidence, &group.tests, FEW_EXAMPLES),
        lanes: group.lanes.clone(),
        onset: group.onset.into(),
        latest_failure: failure(group.latest),
        why: format!("{size} {} since {}; {now} still failing.", in_lanes(&group.lanes), dated(group.onset)),
    }
}

pub(crate) fn grouped_test(evidence: &Evidence<'_>, group: facts::Group<'_>) -> Option<GroupedTest> {
    let facts::Group { tests, lanes, results, failing_tests, latest, .. } = group;
    let test = (evidence.names)(tests[0])?.clone();
    Some(GroupedTest { test, lanes, results, failing: failing_tests > 0, latest_failure: failure(latest) })
}

pub(crate) fn outage(outage: facts::Outage<'_>) -> Outage {
    let problem = outage.cause().id();
    let facts::Outage { kind, first, last, lanes, attempts, results, message, ongoing, .. } = outage;
    let end = match (kind, ongoing) {
        (OutageKind::Recurring, _) => "they count against no test",
        (OutageKind::Sudden, true) => "later runs will tell an outage from a breakage",
        (_, true) => "no later run shows that it is over",
        (_, false) => "that has ended, and they count against no test",
    };
    let why = format!("{} {}; {end}.", what_an_outage_did(kind, results, attempts), in_lanes(&lanes));
    let message = message.into();
    Outage { kind, problem, first: first.into(), last: last.into(), lanes, attempts, results, message, ongoing, why }
}

pub(crate) fn what_an_outage_did(kind: OutageKind, results: u64, attempts: usize) -> String {
    let jobs = counted(attempts, "job");
    match kind {
        OutageKind::Sudden | OutageKind::Machine => format!("{} came at once in {jobs}", counted(results, "failure")),
        OutageKind::Recurring => {
            format!("{} with one message hit other tests each time in {jobs}", counted(results, "failure"))
        }
        OutageKind::Idle => format!("Next to nothing was executed in {jobs}"),
    }
}

/// Only the page that is shown gets its strips.
pub(crate) fn strips(evidence: &Evidence<'_>, test: TestId, lanes: &[Lane]) -> Vec<Strip> {
    let mark = |&(Sighting { lane, result }, outage): &(Sighting, bool)| {
        let attempt = &lane.attempts[result.attempt as usize].attempt;
        let run = attempt.run.as_ref().into();
        Mark { run, attempt: attempt.number, outcome: result.outcome, retries: result.retries, outage }
    };
    let strip = |lane: &Lane| {
        let results = facts::strip(evidence, test, lane)?;
        let latest = &results[results.len().saturating_sub(MAX_MARKS)..];
        Some(Strip { lane: lane.clone(), marks: latest.iter().map(mark).collect() })
    };
    lanes.iter().filter_map(strip).take(MAX_STRIPS).collect()
}

pub(crate) fn note(evidence: &Evidence<'_>) -> Option<String> {
    let runs = Some(longest_history(&evidence.lanes)).filter(|runs| *runs < MIN_PATTERN_RUNS)?;
    Some(format!(
        "There is too little history for some verdicts: {} so far. Retries and reruns show at once, a breakage takes \
         {MIN_STREAK} failures in a row, and a flaky pattern about {MIN_PATTERN_RUNS} runs.",
        counted(runs, "run")
    ))
}

pub(crate) fn order_note(evidence: &Evidence<'_>) -> Option<String> {
    let unknown =
        "These reports do not give the order of execution, so only a test that passes when run alone can show here.";
    note(evidence).or_else(|| (!evidence.knows_order()).then(|| unknown.into()))
}

pub(crate) fn machine_note(evidence: &Evidence<'_>) -> Option<String> {
    let unknown =
        "These reports say nothing of their machines. `testledger run` sends the host, the GPU and its driver.";
    note(evidence).or_else(|| (!evidence.knows_machines()).then(|| unknown.into()))
}

fn failure(seen: Sighting<'_>) -> FailureRef {
    FailureRef { run: seen.run().into(), lane: seen.lane.lane.clone(), message: seen.message().into() }
}

/// `once in lane transport=tcp`, `up to 5 times in a row in 3 lanes`.
fn streak(failures: usize, lanes: &[Lane]) -> String {
    match (failures, lanes.len()) {
        (1, _) => format!("once {}", in_lanes(lanes)),
        (_, 1) => format!("{} in a row {}", counted(failures, "time"), in_lanes(lanes)),
        _ => format!("up to {} in a row {}", counted(failures, "time"), in_lanes(lanes)),
    }
}

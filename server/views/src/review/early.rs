//! What the first few runs show without any verdict: the tests that failed, were skipped or took longest.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use testledger_analysis::LaneDigest;
use testledger_api::{EarlyList, EarlyListKind, EarlyResults, EarlyTest};
use testledger_model::{Counts, Lane, Outcome, Test, TestId, TestResult};
use testledger_words::duration;

use super::period::Period;
use crate::results::durations;
use crate::{Result, wording};

const TESTS_LISTED: usize = 10;
const SLOWEST_LISTED: usize = 5;

/// A test's failure or skip in one lane.
struct Sighting<'a> {
    digest: &'a LaneDigest,
    result: TestResult,
    /// It is the test's latest result in that lane.
    is_latest: bool,
}

type Sightings<'a> = BTreeMap<TestId, Vec<Sighting<'a>>>;

impl Sighting<'_> {
    fn message(&self) -> &str {
        self.digest.texts.message(self.result.text)
    }
}

pub(super) fn results(period: &Period) -> Result<EarlyResults> {
    let mut counts = Counts::default();
    let mut failures = Sightings::new();
    let mut skips = Sightings::new();
    for digest in &period.digests {
        for summary in digest.window_tests().filter(|summary| period.selection.holds(summary.test)) {
            let latest = summary.latest;
            counts.add(latest.outcome);
            if latest.outcome == Outcome::Skipped {
                skips.entry(summary.test).or_default().push(Sighting { digest, result: latest, is_latest: true });
            }
            let mut results = digest.results_of(summary.test).copied().chain([latest]);
            if let Some(result) = results.rfind(|result| result.outcome.is_failure()) {
                let is_latest = latest.outcome.is_failure();
                failures.entry(summary.test).or_default().push(Sighting { digest, result, is_latest });
            }
        }
    }
    let lists = [
        list(period, EarlyListKind::Failed, &failures, failure_detail),
        list(period, EarlyListKind::Skipped, &skips, |skip| wording::reason(skip.message())),
        slowest(period)?,
    ];
    Ok(EarlyResults { counts, lists: lists.into_iter().filter(|list| list.total > 0).collect() })
}

fn failure_detail(failure: &Sighting) -> String {
    let message = wording::message(failure.message()).unwrap_or_else(|| "no message".into());
    let run = failure.digest.run_of(&failure.result);
    let day = wording::day(run.time);
    let is_of_latest_run = failure.digest.runs.last().is_some_and(|last| last.run.key == run.key);
    match (failure.is_latest, is_of_latest_run) {
        (true, true) => message,
        (true, false) => format!("Failed on {day}, and has no result since: {message}"),
        (false, _) => format!("Failed on {day}, but not in its latest result: {message}"),
    }
}

fn list(period: &Period, kind: EarlyListKind, sightings: &Sightings, detail: fn(&Sighting) -> String) -> EarlyList {
    let most_telling = |(test, in_lanes): (&TestId, &'_ Vec<Sighting>)| {
        let position = (0..in_lanes.len()).max_by_key(|&position| in_lanes[position].is_latest)?;
        Some((period.tests.get(*test)?, position))
    };
    let mut tests: Vec<_> = sightings.iter().filter_map(most_telling).collect();
    tests.sort_by_key(|&(test, position)| (Reverse(sightings[&test.id][position].is_latest), &test.class, &test.name));
    let listed = tests.iter().take(TESTS_LISTED).map(|&(test, position)| {
        let in_lanes = &sightings[&test.id];
        let shown = &in_lanes[position];
        let alike = in_lanes.iter().filter(|other| other.is_latest == shown.is_latest);
        entry(period, test, alike.map(|seen| seen.digest.lane.clone()).collect(), detail(shown))
    });
    EarlyList { kind, tests: listed.collect(), total: tests.len() }
}

fn slowest(period: &Period) -> Result<EarlyList> {
    let timed = durations(&period.scope)?.items.into_iter().filter(|timed| timed.median > 0.0);
    let tests = timed.take(SLOWEST_LISTED).filter_map(|timed| {
        Some(entry(period, period.tests.get(timed.id?)?, vec![timed.lane], duration(timed.median)))
    });
    let tests: Vec<_> = tests.collect();
    Ok(EarlyList { kind: EarlyListKind::Slowest, total: tests.len(), tests })
}

fn entry(period: &Period, test: &Test, lanes: Vec<Lane>, detail: String) -> EarlyTest {
    EarlyTest { test: test.clone(), title: period.name(test, &test.name), lanes, detail }
}

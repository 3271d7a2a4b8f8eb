//! Follows failing and skipped tests back past the window to their last pass, a month at a time.
//!
//! A test that never runs leads through all history. So what a whole month held for such a test is kept in the
//! catalog, and the cost of a window does not grow with the months before it.

use std::ops::Range;

use chrono::Datelike;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use testledger_model::{Attempt, Outcome, Series, TestId, TestResult, TextId};
use xxhash_rust::xxh3::Xxh3;

use super::TextTable;
use crate::{Project, Result};

/// A series that opens on this many failures began to fail earlier, even if it passes later.
const OPENING_FAILURES: usize = 8;

/// What some tests did in one month of one lane, with streaks of skips cut to their first.
#[derive(Default, Serialize, Deserialize)]
struct Month {
    /// Of the month's reports. Another value means that this is out of date.
    fingerprint: u64,
    texts: Vec<(String, Option<String>)>,
    /// An empty list says that the test was absent.
    tests: Vec<(i64, Vec<Remembered>)>,
}

/// Attempt within the month, report, position, outcome, retries, seconds, and an index into the month's texts.
#[derive(Serialize, Deserialize)]
struct Remembered(u32, u16, u32, Outcome, u8, Option<f32>, Option<usize>);

impl Project {
    pub(super) fn reach_back(
        &self,
        attempts: &[Attempt],
        complete_from: usize,
        series: &mut [Series],
        table: &mut TextTable,
    ) -> Result<()> {
        let month_of = |index: usize| attempts.get(index).map(|one| (one.run.time.year(), one.run.time.month()));
        let mut unexplained: Vec<_> = series.iter_mut().filter(|series| begins_earlier(&series.results)).collect();
        let mut end = complete_from;
        while end > 0 && !unexplained.is_empty() {
            let start = (0..end).rfind(|index| month_of(*index) != month_of(end - 1)).map_or(0, |index| index + 1);
            let next_month = (end..attempts.len()).find(|index| month_of(*index) != month_of(start));
            let tests: Vec<_> = unexplained.iter().map(|series| series.test).collect();
            let mut earlier = self
                .month(attempts, start..next_month.unwrap_or(end), next_month.is_some(), &tests)?
                .into_results(start, table);
            unexplained.retain_mut(|series| {
                let mut results = earlier.remove(&series.test).unwrap_or_default();
                results.retain(|result| (result.attempt as usize) < end);
                let has_passed = results.iter().any(|result| result.outcome == Outcome::Passed);
                series.results.splice(..0, results);
                !has_passed
            });
            end = start;
        }
        Ok(())
    }

    /// Holds at least `tests`. A month that is not over changes with every new run, and is not worth keeping.
    fn month(&self, attempts: &[Attempt], range: Range<usize>, is_over: bool, tests: &[TestId]) -> Result<Month> {
        let mut hasher = Xxh3::new();
        let reports = attempts[range.clone()].iter().flat_map(|attempt| &attempt.reports);
        reports.for_each(|report| hasher.update(&report.id.0.to_le_bytes()));
        let (fingerprint, name) = (hasher.digest(), attempts[range.start].reports[0].id.0.cast_unsigned());
        let kept = is_over.then(|| self.shared.catalog.scan::<Month>(self.slug(), name)).flatten();
        let mut month = kept.filter(|kept| kept.fingerprint == fingerprint).unwrap_or_default();
        month.fingerprint = fingerprint;

        let is_new = |test: &&TestId| month.tests.binary_search_by_key(&test.0, |(id, _)| *id).is_err();
        let unread: Vec<_> = tests.iter().filter(is_new).copied().collect();
        if !unread.is_empty() {
            let mut table = TextTable::default();
            let series = self.read_series(attempts, range.clone(), Some(&unread), &mut table)?;
            month.remember(&unread, series, range.start, &table);
            if is_over {
                self.shared.catalog.put_scan(self.slug(), name, &month);
            }
        }
        Ok(month)
    }
}

impl Month {
    fn remember(&mut self, tests: &[TestId], series: Vec<Series>, start: usize, table: &TextTable) {
        let mut found: HashMap<_, _> = series.into_iter().map(|series| (series.test, series.results)).collect();
        let mut text_indexes = HashMap::default();
        for test in tests {
            let mut results = found.remove(test).unwrap_or_default();
            results.dedup_by(|later, earlier| {
                matches!(later.outcome, Outcome::Skipped)
                    && (later.outcome, later.text) == (earlier.outcome, earlier.text)
            });
            let remembered = results.into_iter().map(|result| {
                let TestResult { attempt, report, position, outcome, retries, text, .. } = result;
                let text = (text != TextId::default()).then(|| {
                    *text_indexes.entry(text).or_insert_with(|| {
                        self.texts.push((table.texts.message(text).into(), table.texts.location(text).map(Into::into)));
                        self.texts.len() - 1
                    })
                });
                let seconds = result.seconds().map(|_| result.raw_seconds);
                Remembered(attempt - start as u32, report, position, outcome, retries, seconds, text)
            });
            let remembered = remembered.collect();
            self.tests.push((test.0, remembered));
        }
        self.tests.sort_unstable_by_key(|(test, _)| *test);
    }

    fn into_results(self, start: usize, table: &mut TextTable) -> HashMap<TestId, Vec<TestResult>> {
        let ids: Vec<_> = self.texts.iter().map(|(text, location)| table.id(Some(text), location.as_deref())).collect();
        let result = |Remembered(attempt, report, position, outcome, retries, seconds, text)| TestResult {
            attempt: attempt + start as u32,
            report,
            position,
            outcome,
            retries,
            raw_seconds: seconds.unwrap_or(f32::NAN),
            text: text.map_or(TextId::default(), |index| ids[index]),
        };
        self.tests
            .into_iter()
            .map(|(test, results)| (TestId(test), results.into_iter().map(result).collect()))
            .collect()
    }
}

fn begins_earlier(results: &[TestResult]) -> bool {
    let Some(first_pass) = results.iter().position(|result| result.outcome == Outcome::Passed) else { return true };
    results[..first_pass].iter().filter(|result| result.outcome.is_failure()).count() >= OPENING_FAILURES
}

//! Reads a lane's rows into a [`History`]: a series of folded results for each test.

mod fold;
mod reach_back;

use std::ops::Range;

use foldhash::HashMap;
use testledger_model::{Attempt, History, Lane, Series, TestId, TestResult, TextId, Texts};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::columns::Selection;
use crate::{Project, Result};

/// Gives each distinct message and location one id.
#[derive(Default)]
struct TextTable {
    texts: Texts,
    ids: HashMap<u64, TextId>,
}

impl TextTable {
    fn id(&mut self, message: Option<&str>, location: Option<&str>) -> TextId {
        if message.is_none() && location.is_none() {
            return TextId::default();
        }
        let message = message.unwrap_or_default();
        let hash = xxh3_64_with_seed(location.unwrap_or_default().as_bytes(), xxh3_64(message.as_bytes()));
        *self.ids.entry(hash).or_insert_with(|| self.texts.push(message, location))
    }

    /// Numbers the texts by first use, so that the ids do not depend on the order of files.
    fn renumber(self, series: &mut [Series]) -> Texts {
        let mut texts = Texts::default();
        let mut new_ids = vec![None; self.texts.id_count()];
        for result in series.iter_mut().flat_map(|series| &mut series.results) {
            let old = result.text;
            if old != TextId::default() {
                let add = || texts.push(self.texts.message(old), self.texts.location(old));
                result.text = *new_ids[old.0 as usize].get_or_insert_with(add);
            }
        }
        texts
    }
}

impl Project {
    /// Every result from `attempts[complete_from]` on, and before it what leads back from a failing or skipped test
    /// to its last pass.
    pub fn history(&self, lane: &Lane, attempts: Vec<Attempt>, complete_from: usize) -> Result<History> {
        self.history_among(lane, attempts, complete_from, None)
    }

    /// As [`Self::history`], of only these tests if any are given.
    pub(crate) fn history_among(
        &self,
        lane: &Lane,
        attempts: Vec<Attempt>,
        complete_from: usize,
        tests: Option<&[TestId]>,
    ) -> Result<History> {
        let (series, texts) = self.repairing(|| {
            let mut table = TextTable::default();
            let mut series = self.read_series(&attempts, complete_from..attempts.len(), tests, &mut table)?;
            self.reach_back(&attempts, complete_from, &mut series, &mut table)?;
            let texts = table.renumber(&mut series);
            Ok((series, texts))
        })?;
        Ok(History { lane: lane.clone(), attempts, complete_from, series, texts })
    }

    /// Every result of these tests.
    pub fn history_of(&self, lane: &Lane, attempts: Vec<Attempt>, tests: &[TestId]) -> Result<History> {
        self.history_among(lane, attempts, 0, Some(tests))
    }

    /// Sorted by test.
    fn read_series(
        &self,
        attempts: &[Attempt],
        range: Range<usize>,
        tests: Option<&[TestId]>,
        table: &mut TextTable,
    ) -> Result<Vec<Series>> {
        let mut places = HashMap::default();
        for index in range.clone() {
            let reports = attempts[index].reports.iter().enumerate();
            places.extend(reports.map(|(place, report)| (report.id, (index as u32, place as u16))));
        }
        let usual_length = usual_length(&attempts[range]);
        let mut series: Vec<Series> = Vec::new();
        let mut series_index: HashMap<TestId, usize> = HashMap::default();
        let mut current = 0;
        let selection = Selection { reports: &places.keys().copied().collect(), tests, with_metrics: false };
        self.scan(&selection, |row| {
            // In a compacted file, a test's rows follow one another.
            if series.get(current).is_none_or(|series| series.test != row.test) {
                current = *series_index.entry(row.test).or_insert_with(|| {
                    series.push(Series { test: row.test, results: Vec::with_capacity(usual_length(series.len())) });
                    series.len() - 1
                });
            }
            let (attempt, report) = places[&row.report];
            series[current].results.push(TestResult {
                attempt,
                report,
                position: row.position,
                raw_seconds: row.seconds.map_or(f32::NAN, |seconds| seconds as f32),
                text: table.id(row.message, row.location),
                outcome: row.outcome,
                retries: row.retries,
            });
        })?;
        series.sort_unstable_by_key(|series| series.test);
        series.iter_mut().for_each(|series| fold::fold(&mut series.results, attempts));
        Ok(series)
    }
}

/// The room to give the nth series: a result for every attempt, as long as there are rows enough to fill it.
/// That spares a steady suite all regrowth, and a suite whose names churn all waste.
fn usual_length(attempts: &[Attempt]) -> impl Fn(usize) -> usize + use<> {
    let reports = attempts.iter().flat_map(|attempt| &attempt.reports);
    let (rows, length) = (reports.map(|report| report.summary.counts.total() as usize).sum::<usize>(), attempts.len());
    move |nth| if nth * length < rows { length } else { 0 }
}

//! A sheet: one run's results in one lane, folded, in order of test, and packed into about two bytes each.
//!
//! It depends on that run's reports alone, so an upload changes one sheet whatever its date.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use testledger_model::{Outcome, TestId, TestResult, TextId, Texts};

use super::TextTable;
use crate::columns::microseconds;

/// Its first three columns have an entry for each row. A test that was run again has several rows.
pub(super) struct Sheet {
    /// Sorted ids. Runs mostly share this column and the next.
    pub tests: Arc<Vec<i64>>,
    pub places: Arc<Vec<Place>>,
    pub times: Vec<PackedTime>,
    pub remarks: Remarks,
    /// For each of the run's attempts, how many tests were executed by several of its jobs.
    pub overlaps: Vec<usize>,
}

/// As in a [`TestResult`], with attempts counted from the run's first.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Place {
    position: u32,
    report: u16,
    attempt: u16,
}

/// The rows that are anything but a pass at the first try.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Remarks {
    /// Sorted by row.
    rows: Vec<Remark>,
    texts: Texts,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Remark {
    row: u32,
    text: TextId,
    outcome: Outcome,
    retries: u8,
}

/// The columns hold three digits of a time in microseconds. These are the last three here, after their power of ten.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct PackedTime(u16);

const DIGITS: u16 = 1000;
const POWERS: u16 = 17;
const UNKNOWN: PackedTime = PackedTime(DIGITS * POWERS);

static SECONDS: LazyLock<Vec<f32>> = LazyLock::new(|| {
    let seconds = |packed: u16| (i128::from(packed % DIGITS) * 10_i128.pow((packed / DIGITS).into())) as f64 / 1e6;
    (0..UNKNOWN.0).map(|packed| seconds(packed) as f32).collect()
});

impl PackedTime {
    fn of(seconds: Option<f64>) -> Self {
        let Some(microseconds) = seconds.map(microseconds) else { return UNKNOWN };
        let power = microseconds.checked_ilog10().unwrap_or(0).saturating_sub(2);
        Self(power as u16 * DIGITS + (microseconds / 10_i64.pow(power)) as u16)
    }
}

/// A sheet that is being filled, whose texts are still those of its scan.
#[derive(Default)]
pub(super) struct Draft {
    tests: Vec<i64>,
    places: Vec<Place>,
    times: Vec<PackedTime>,
    remarks: Vec<Remark>,
}

impl Draft {
    /// Takes each test's results in their order. `first_attempt` is the run's.
    pub fn push(&mut self, test: TestId, result: &TestResult, first_attempt: u32) {
        let &TestResult { attempt, position, text, report, outcome, retries, .. } = result;
        if outcome != Outcome::Passed || retries > 0 || text != TextId::default() {
            self.remarks.push(Remark { row: self.tests.len() as u32, text, outcome, retries });
        }
        self.tests.push(test.0);
        self.places.push(Place { position, report, attempt: (attempt - first_attempt) as u16 });
        self.times.push(PackedTime::of(result.seconds()));
    }

    /// Trino sends its tests in any order.
    fn sorted(self) -> Self {
        if self.tests.is_sorted() {
            return self;
        }
        let mut order: Vec<usize> = (0..self.tests.len()).collect();
        order.sort_by_key(|&row| self.tests[row]);
        let mut sorted = Self::default();
        for row in order {
            if let Ok(index) = self.remarks.binary_search_by_key(&(row as u32), |remark| remark.row) {
                sorted.remarks.push(Remark { row: sorted.tests.len() as u32, ..self.remarks[index] });
            }
            sorted.tests.push(self.tests[row]);
            sorted.places.push(self.places[row]);
            sorted.times.push(self.times[row]);
        }
        sorted
    }

    /// Copies the texts that its results point to, so that the sheet stands alone.
    pub fn finish(self, scanned: &Texts, overlaps: Vec<usize>) -> Sheet {
        let Self { tests, places, times, remarks: mut rows } = self.sorted();
        let mut texts = Texts::default();
        let mut own_ids = HashMap::default();
        for Remark { text, .. } in rows.iter_mut().filter(|remark| remark.text != TextId::default()) {
            let id = *text;
            *text = *own_ids.entry(id).or_insert_with(|| texts.push(scanned.message(id), scanned.location(id)));
        }
        Sheet { tests: tests.into(), places: places.into(), times, remarks: Remarks { rows, texts }, overlaps }
    }
}

impl Sheet {
    /// Its results point into `table` from now on.
    pub fn give_texts_to(&mut self, table: &mut TextTable) {
        let texts = std::mem::take(&mut self.remarks.texts);
        let ids: Vec<TextId> = (0..texts.id_count() as u32).map(|id| table.copy(&texts, TextId(id))).collect();
        self.remarks.rows.iter_mut().for_each(|remark| remark.text = ids[remark.text.0 as usize]);
    }

    /// Sorted. One that was run again may come twice.
    pub fn remarked_tests(&self) -> Vec<i64> {
        self.remarks.rows.iter().map(|remark| self.tests[remark.row as usize]).collect()
    }

    /// `first_attempt` is the index of the run's first attempt in a history.
    pub fn reader(&self, first_attempt: u32) -> SheetReader<'_> {
        let Self { places, times, remarks, .. } = self;
        SheetReader { first_attempt, places, times, remarks: &remarks.rows, seconds: &SECONDS }
    }
}

/// Turns a sheet's rows into results.
pub(super) struct SheetReader<'a> {
    first_attempt: u32,
    places: &'a [Place],
    times: &'a [PackedTime],
    remarks: &'a [Remark],
    seconds: &'a [f32],
}

impl SheetReader<'_> {
    #[inline]
    pub fn result(&self, row: usize) -> TestResult {
        let Place { position, report, attempt } = self.places[row];
        let pass = TestResult {
            attempt: self.first_attempt + u32::from(attempt),
            position,
            raw_seconds: self.seconds.get(usize::from(self.times[row].0)).copied().unwrap_or(f32::NAN),
            text: TextId::default(),
            report,
            outcome: Outcome::Passed,
            retries: 0,
        };
        let Ok(index) = self.remarks.binary_search_by_key(&(row as u32), |remark| remark.row) else { return pass };
        let Remark { text, outcome, retries, .. } = self.remarks[index];
        TestResult { text, outcome, retries, ..pass }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_that_come_in_any_order_are_sorted_with_their_outcomes() {
        let mut draft = Draft::default();
        let came = [(9, Outcome::Failed), (9, Outcome::Passed), (2, Outcome::Passed), (5, Outcome::Skipped)];
        for (position, (test, outcome)) in (0..).zip(came) {
            let text = TextId::default();
            let result = TestResult { attempt: 0, position, raw_seconds: 1.0, text, report: 0, outcome, retries: 0 };
            draft.push(TestId(test), &result, 0);
        }
        let sheet = draft.finish(&Texts::default(), Vec::new());
        let result = |row| sheet.reader(0).result(row);
        assert_eq!([0, 1, 2, 3].map(|row| result(row).position), [2, 3, 0, 1]);
        assert_eq!([0, 1, 2, 3].map(|row| (sheet.tests[row], result(row).outcome)), [2, 3, 0, 1].map(|at| came[at]));
    }

    #[test]
    fn every_time_that_the_columns_can_hold_is_packed_exactly() {
        let leading_digits = (1..POWERS - 1).flat_map(|power| (100..1000).map(move |digits| (digits, power.into())));
        for (digits, power) in (0..1000).map(|digits| (digits, 0)).chain(leading_digits).chain([(100, 16)]) {
            let seconds = ((digits * 10_i64.pow(power)) as f64 / 1e6) as f32;
            assert_eq!(SECONDS[usize::from(PackedTime::of(Some(seconds.into())).0)], seconds);
        }
        assert_eq!(SECONDS.get(usize::from(PackedTime::of(None).0)), None);
    }
}

//! Reads a lane's series out of its sheets, a block of tests at a time.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use testledger_model::{Aliases, Series, SeriesStream, TestId, TestResult};

use super::sheet::{Remarks, Sheet, SheetReader};
use super::{Spool, TextTable};

/// So many series stay in the processor's cache while every sheet adds to them.
const TESTS_A_BLOCK: usize = 128;

/// A lane's series. Nearly all are passes under one name, and are never unpacked for longer than a block.
pub struct LaneSeries {
    /// The others, with aliases applied.
    pub(super) spooled: Spool,
    stack: Stack,
    /// Sorted.
    passing: Vec<TestId>,
}

/// Sheets, oldest first, each with the index of its run's first attempt.
#[derive(Default)]
struct Stack(Vec<(u32, Sheet)>);

impl From<Spool> for LaneSeries {
    fn from(spooled: Spool) -> Self {
        Self { spooled, stack: Stack::default(), passing: Vec::new() }
    }
}

impl LaneSeries {
    /// `spool` is empty.
    pub(super) fn of(
        mut sheets: Vec<(u32, Sheet)>,
        aliases: &Aliases,
        table: &mut TextTable,
        mut spool: Spool,
    ) -> io::Result<Self> {
        sheets.iter_mut().for_each(|(_, sheet)| sheet.give_texts_to(table));
        let mut renamed: Vec<i64> = aliases.former_ids().flat_map(|id| [id.0, aliases.current(id).0]).collect();
        renamed.sort_unstable();
        let remarked: Vec<Vec<i64>> = sheets.iter().map(|(_, sheet)| sheet.remarked_tests()).collect();
        let special = union(&Vec::from_iter(remarked.iter().chain([&renamed]).map(Vec::as_slice)));

        let mut lists: Vec<&Arc<Vec<i64>>> = sheets.iter().map(|(_, sheet)| &sheet.tests).collect();
        lists.dedup_by(|one, other| Arc::ptr_eq(one, other));
        let all = union(&Vec::from_iter(lists.into_iter().map(|list| list.as_slice()))).into_iter().map(TestId);
        let (spooled, passing): (Vec<_>, Vec<_>) = all.partition(|test| special.binary_search(&test.0).is_ok());

        let mut stack = Stack(sheets);
        stack.read(&spooled, |series| spool.add(series.test, &series.results, aliases))?;
        spool.finish();
        stack.0.iter_mut().for_each(|(_, sheet)| sheet.remarks = Remarks::default());
        Ok(Self { spooled: spool, stack, passing })
    }
}

/// Of sorted lists. Sorted, each once.
fn union(lists: &[&[i64]]) -> Vec<i64> {
    let mut all = match lists {
        [] | [_] => lists.concat(),
        _ => {
            let (earlier, later) = lists.split_at(lists.len() / 2);
            [union(earlier), union(later)].concat()
        }
    };
    // The stable sort merges two sorted stretches in one pass.
    all.sort();
    all.dedup();
    all
}

impl Stack {
    /// `tests` are sorted, and each is in some sheet.
    fn read(&self, tests: &[TestId], mut visit: impl FnMut(&Series) -> io::Result<()>) -> io::Result<()> {
        let Some(&lowest) = tests.first() else { return Ok(()) };
        let alike = self.0.chunk_by(|(_, one), (_, next)| Arc::ptr_eq(&one.tests, &next.tests));
        let mut stretches: Vec<Stretch> = alike.map(|sheets| Stretch::starting_at(lowest, sheets)).collect();
        let empty = |&test| Series { test, results: Vec::new() };
        let mut block: Vec<Series> = tests.iter().take(TESTS_A_BLOCK).map(empty).collect();
        for tests in tests.chunks(TESTS_A_BLOCK) {
            stretches.iter_mut().for_each(|stretch| stretch.add_rows(tests, &mut block));
            for (series, &test) in block.iter_mut().zip(tests) {
                series.test = test;
                visit(series)?;
                series.results.clear();
            }
        }
        Ok(())
    }
}

/// Sheets in a row that list the same tests, as most do. A test's rows are looked for once for all of them.
struct Stretch<'a> {
    tests: &'a [i64],
    sheets: Vec<SheetReader<'a>>,
    next_row: usize,
}

impl<'a> Stretch<'a> {
    fn starting_at(lowest: TestId, sheets: &'a [(u32, Sheet)]) -> Self {
        let tests = sheets[0].1.tests.as_slice();
        Self {
            tests,
            sheets: sheets.iter().map(|(first_attempt, sheet)| sheet.reader(*first_attempt)).collect(),
            next_row: tests.partition_point(|&test| test < lowest.0),
        }
    }

    /// Adds the results of each of `tests` to its series in `block`, and moves on past them.
    fn add_rows(&mut self, tests: &[TestId], block: &mut [Series]) {
        let highest = tests[tests.len() - 1];
        let mut slot = 0;
        while let Some(test) = self.tests.get(self.next_row).copied().map(TestId).filter(|&test| test <= highest) {
            let first_row = self.next_row;
            self.next_row += self.tests[first_row..].iter().take_while(|&&other| other == test.0).count();
            if tests[slot] < test {
                slot += 1;
            }
            if tests[slot] < test {
                slot += tests[slot..].partition_point(|&other| other < test);
            }
            if tests[slot] == test {
                self.add_results(first_row..self.next_row, &mut block[slot].results);
            }
        }
    }

    fn add_results(&self, rows: Range<usize>, results: &mut Vec<TestResult>) {
        if rows.len() == 1 {
            // Nearly every result takes this way, which checks for room only once.
            results.extend(self.sheets.iter().map(|sheet| sheet.result(rows.start)));
        } else {
            self.sheets.iter().for_each(|sheet| results.extend(rows.clone().map(|row| sheet.result(row))));
        }
    }
}

impl SeriesStream for LaneSeries {
    fn read(&self, tests: Option<&[TestId]>, visit: &mut dyn FnMut(&Series)) -> io::Result<()> {
        let chosen: Option<(Vec<TestId>, Vec<TestId>)> =
            tests.map(|tests| tests.iter().partition(|test| self.passing.binary_search(test).is_ok()));
        let (passing, spooled) = match chosen {
            Some((ref passing, ref others)) => (passing, others.clone()),
            None => (&self.passing, self.spooled.tests()),
        };
        let mut spooled = spooled.as_slice();
        self.stack.read(passing, |series| {
            if spooled.first().is_some_and(|&next| next < series.test) {
                let (earlier, later) = spooled.split_at(spooled.partition_point(|&test| test < series.test));
                self.spooled.read(Some(earlier), visit)?;
                spooled = later;
            }
            visit(series);
            Ok(())
        })?;
        self.spooled.read(Some(spooled), visit)
    }
}

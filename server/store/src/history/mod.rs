//! The seam: a lane's rows as a stream of series, one for each test, with ranks folded and aliases applied.
//!
//! Nothing before it knows a threshold, and nothing after it knows the engine.

mod fold;
mod kept;
mod metrics;
mod reach_back;
mod retries;
mod sheet;
mod spool;
mod stack;

use foldhash::HashMap;
use testledger_model::{Aliases, Attempt, History, Lane, ReportId, TestId, TestResult, TextId, Texts, by_run};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::columns::{Selection, StoredRow};
use crate::{Project, Result};
use fold::{Folder, Programs};
pub use spool::Spool;
pub use stack::LaneSeries;

/// Which results of a lane to read.
#[derive(Clone, Copy)]
pub struct HistoryRequest<'a> {
    pub lane: &'a Lane,
    pub attempts: &'a [Attempt],
    /// Of the attempts before this one, only what leads back from a failing or skipped test to its last pass.
    pub complete_from: usize,
    /// All where absent.
    pub tests: Option<&'a [TestId]>,
    pub aliases: &'a Aliases,
}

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

    /// The id here of a text in `other`.
    fn copy(&mut self, other: &Texts, text: TextId) -> TextId {
        self.id((text != TextId::default()).then(|| other.message(text)), other.location(text))
    }
}

/// Where a report stands in a history.
#[derive(Clone, Copy)]
struct ReportIndex {
    attempt: u32,
    report: u16,
}

/// What a scan saw besides its series.
struct Scanned {
    /// Before folding.
    rows: u64,
    /// As [`History::overlaps`].
    overlaps: Vec<usize>,
}

impl Project {
    /// As [`Self::history`] of every test, but from the runs' kept sheets, so that only new runs are scanned. Sheets
    /// are held in memory, and so a history of over `max_results` is scanned whole.
    pub fn kept_history(&self, request: HistoryRequest, max_results: u64) -> Result<History<LaneSeries>> {
        let HistoryRequest { lane, attempts, complete_from, tests, aliases } = request;
        if tests.is_some() || kept::results_in(&attempts[complete_from..]) > max_results {
            let History { lane, attempts, complete_from, series, texts, overlaps } = self.history(request)?;
            return Ok(History { lane, attempts, complete_from, series: series.into(), texts, overlaps });
        }
        let runs: Vec<&[Attempt]> = by_run(&attempts[complete_from..]).collect();
        self.repairing(|| {
            let mut overlaps = vec![0; complete_from];
            let mut sheets = Vec::new();
            for mut sheet in self.sheets(&runs, aliases)? {
                let first_attempt = overlaps.len() as u32;
                overlaps.append(&mut sheet.overlaps);
                sheets.push((first_attempt, sheet));
            }
            let mut table = TextTable::default();
            let spool = Spool::new(spool::MAX_BYTES_IN_MEMORY, &self.shared.scratch);
            let mut series = LaneSeries::of(sheets, aliases, &mut table, spool)?;
            self.reach_back(request, &mut series.spooled, &mut table)?;
            let texts = table.texts;
            Ok(History { lane: lane.clone(), attempts: attempts.to_vec(), complete_from, series, texts, overlaps })
        })
    }

    /// Where several test programs share a test's name, their worst result stands for it.
    pub fn history(&self, request: HistoryRequest) -> Result<History<Spool>> {
        self.folded_history(request, Programs::Worst)
    }

    /// For showing single runs: each of those programs keeps its result. See [`History::last_of_each_program`].
    pub fn history_by_program(&self, request: HistoryRequest) -> Result<History<Spool>> {
        self.folded_history(request, Programs::Each)
    }

    fn folded_history(&self, request: HistoryRequest, programs: Programs) -> Result<History<Spool>> {
        let HistoryRequest { lane, attempts, complete_from, tests, aliases } = request;
        let stored_ids = tests.map(|tests| aliases.stored_ids(tests));
        self.repairing(|| {
            let mut table = TextTable::default();
            let mut series = Spool::new(spool::MAX_BYTES_IN_MEMORY, &self.shared.scratch);
            let add = |test, results: &[TestResult]| Ok(series.add(test, results, aliases)?);
            let Scanned { overlaps, .. } = self.scan_series(
                Folder::new(attempts, programs),
                complete_from,
                stored_ids.as_deref(),
                aliases,
                &mut table,
                add,
            )?;
            series.finish();
            self.reach_back(request, &mut series, &mut table)?;
            let texts = table.texts;
            Ok(History { lane: lane.clone(), attempts: attempts.to_vec(), complete_from, series, texts, overlaps })
        })
    }

    /// False once a deletion or a repair has taken one of their reports away.
    fn still_has(&self, attempts: &[Attempt]) -> bool {
        let snapshot = self.snapshot();
        attempts.iter().flat_map(|attempt| &attempt.reports).all(|report| snapshot.report(report.id).is_some())
    }

    /// Visits each stored id's folded results in the folder's attempts from `from` on.
    fn scan_series(
        &self,
        mut folder: Folder,
        from: usize,
        tests: Option<&[TestId]>,
        aliases: &Aliases,
        table: &mut TextTable,
        mut visit: impl FnMut(TestId, &[TestResult]) -> Result<()>,
    ) -> Result<Scanned> {
        let mut indexes = HashMap::<ReportId, ReportIndex>::default();
        for (attempt, Attempt { reports, .. }) in folder.attempts.iter().enumerate().skip(from) {
            for (report, own) in reports.iter().enumerate() {
                indexes.insert(own.id, ReportIndex { attempt: attempt as u32, report: report as u16 });
            }
        }
        let result = |row: StoredRow| {
            let ReportIndex { attempt, report } = indexes[&row.report];
            TestResult {
                attempt,
                report,
                position: row.position,
                raw_seconds: row.seconds().map_or(f32::NAN, |seconds| seconds as f32),
                text: table.id(row.message, row.location),
                outcome: row.outcome,
                retries: row.retries,
            }
        };
        let selection = Selection { reports: &indexes.keys().copied().collect(), tests, with_metrics: false, aliases };
        let mut all_rows = 0;
        self.scan(&selection, result, |test, rows| {
            all_rows += rows.len() as u64;
            folder.fold(rows);
            if rows.is_empty() { Ok(()) } else { visit(test, rows) }
        })?;
        Ok(Scanned { rows: all_rows, overlaps: folder.overlaps })
    }
}

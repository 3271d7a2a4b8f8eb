//! The scan that brings rows to the server, filtered by report and test.

use testledger_model::{Outcome, ReportId, TestId};

use super::{Engine, sql};
use crate::columns::{Selection, StoredRow};
use crate::{Error, Result};

type Text = Option<String>;
type Fields = (i64, i64, u32, String, Option<i64>, u8, Text, Text, Text);

impl Engine<'_> {
    /// Visits the selected rows in no particular order.
    pub fn scan(&self, selection: &Selection, mut visit: impl FnMut(StoredRow)) -> Result<()> {
        let of_reports = sql::is_one_of("report", selection.reports.iter().map(|report| report.0))?;
        let metrics = if selection.with_metrics { "metrics" } else { "CAST(NULL AS VARCHAR)" };
        let mut scan = |of_tests: &str| {
            let query = format!(
                "SELECT ROW(report, test, position, outcome, microseconds, retries, message, location, {metrics})
                 FROM stored WHERE {of_reports} AND {of_tests}"
            );
            self.ask(selection.reports, &query, |fields: Fields| {
                let (report, test, position, outcome, microseconds, retries, message, location, metrics) = fields;
                let unknown = || Error::Internal(format!("the columns hold the unknown outcome {outcome:?}"));
                visit(StoredRow {
                    report: ReportId(report),
                    test: TestId(test),
                    position,
                    outcome: Outcome::from_name(&outcome).ok_or_else(unknown)?,
                    seconds: microseconds.map(|microseconds| microseconds as f64 / 1e6),
                    retries,
                    message: message.as_deref(),
                    location: location.as_deref(),
                    metrics: metrics.as_deref(),
                });
                Ok(())
            })
        };
        let Some(tests) = selection.tests else { return scan("true") };
        // An id in two batches would bring its rows twice.
        let mut ids: Vec<_> = tests.iter().map(|test| test.0).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.chunks(sql::MAX_IDS).try_for_each(|ids| scan(&sql::is_one_of("test", ids.iter().copied())?))
    }
}

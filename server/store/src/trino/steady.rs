//! Has Trino count a lane's steady tests and take their percentiles, so that only the other tests' rows travel.

use foldhash::HashSet;
use serde::de::DeserializeOwned;
use testledger_model::{
    Attempt, History, Lane, Outcome, Passes, ReportId, Steady, SteadyAttempt, SteadyTest, TestId, TestResult, TextId,
    Times,
};

use super::{Engine, sql};
use crate::{Project, Result};

/// Some attempts of one lane, which queries see as `results`: each row with its attempt, run and seconds.
pub(super) struct LaneRows<'a> {
    engine: Engine<'a>,
    reports: HashSet<ReportId>,
    places: String,
}

impl<'a> LaneRows<'a> {
    /// Runs are numbered from `attempts[from]`.
    pub fn new(engine: Engine<'a>, attempts: &[Attempt], from: usize) -> Result<Self> {
        let (mut places, mut run) = (Vec::new(), 0);
        for (index, attempt) in attempts.iter().enumerate().skip(from) {
            run += usize::from(index > from && attempts[index - 1].run.key != attempt.run.key);
            places.extend(attempt.reports.iter().enumerate().map(|(place, report)| (report.id.0, index, place, run)));
        }
        let reports = places.iter().map(|place| ReportId(place.0)).collect();
        Ok(Self {
            engine,
            reports,
            places: sql::table("report BIGINT, attempt BIGINT, place BIGINT, run BIGINT", places)?,
        })
    }

    /// `rest` follows `WITH results AS (...)`. Seconds are single precision, as in a history.
    pub fn ask<Row: DeserializeOwned>(&self, rest: &str) -> Result<Vec<Row>> {
        let query = format!(
            "WITH results AS (
                 SELECT *, CAST(microseconds / 1e6 AS REAL) AS seconds FROM stored JOIN {} USING (report)
             ){rest}",
            self.places
        );
        let mut rows = Vec::new();
        self.engine.ask(&self.reports, &query, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    /// The steady tests, and the ids of the others.
    fn survey(&self, window_from: usize, whole: &[TestId]) -> Result<(Steady, Vec<TestId>)> {
        let is_whole = sql::is_one_of("test", whole.iter().map(|test| test.0))?;
        let marked = format!(
            ", followed AS (
                 SELECT *, lead(attempt) OVER series AS next_attempt, lead(run) OVER series AS next_run
                 FROM results WINDOW series AS (PARTITION BY test ORDER BY attempt)
             ), marked AS (
                 SELECT *, run IS DISTINCT FROM next_run AS ends_run, bool_and(
                     outcome = 'passed' AND retries = 0 AND message IS NULL AND location IS NULL
                     AND attempt IS DISTINCT FROM next_attempt AND NOT ({is_whole})
                 ) OVER (PARTITION BY test) AS is_steady
                 FROM followed
             )"
        );
        let (mut steady, mut others) = (Steady::default(), Vec::new());
        for (test, summary) in self.ask(&format!("{marked}{}", summaries(window_from)))? {
            match summary {
                Some(summary) => steady.tests.push(steady_test(TestId(test), summary)),
                None => others.push(TestId(test)),
            }
        }
        steady.tests.sort_unstable_by_key(|summary| summary.test);
        if !steady.tests.is_empty() {
            let passes = |(results, seconds)| Passes { results, seconds };
            let totals = self.ask(&format!("{marked}{TOTALS}"))?.into_iter();
            let attempt = |(attempt, all, latest)| SteadyAttempt { attempt, all: passes(all), latest: passes(latest) };
            steady.attempts = totals.map(attempt).collect();
            steady.attempts.sort_unstable_by_key(|totals| totals.attempt);
        }
        Ok((steady, others))
    }
}

const TOTALS: &str = "
    SELECT ROW(
        attempt,
        ROW(count(*), coalesce(sum(CAST(seconds AS DOUBLE)), 0)),
        ROW(count_if(ends_run), coalesce(sum(CAST(seconds AS DOUBLE)) FILTER (WHERE ends_run), 0))
    ) FROM marked WHERE is_steady GROUP BY attempt";

/// First attempt; the latest attempt, report, position and seconds; missed runs; passes; and times.
type Summary = (u32, (u32, u16, u32, Option<f32>), Vec<u32>, u64, Option<(f32, f32, f32, u32)>);

fn summaries(window_from: usize) -> String {
    let (median, p95) = (quantile("0.5"), quantile("0.95"));
    format!(
        ", tests AS (
             SELECT test, is_steady, min(attempt) AS first_seen, count_if(attempt >= {window_from}) AS passes,
                 max_by(ROW(attempt, place, position, seconds), attempt) AS latest,
                 array_agg(run) AS runs,
                 array_agg(seconds ORDER BY attempt) FILTER (WHERE attempt >= {window_from} AND seconds IS NOT NULL) AS times
             FROM marked GROUP BY test, is_steady
         )
         SELECT ROW(test, IF(is_steady, ROW(
             first_seen, latest, array_except({RUNS_SPANNED}, runs), passes,
             IF(times IS NOT NULL, ROW(
                 {median}, {p95}, reduce(times, REAL '0', (total, one) -> total + one, total -> total), cardinality(times)
             ))
         ))) FROM (SELECT *, array_sort(times) AS sorted FROM tests)"
    )
}

/// `sequence` alone gives at most 10,000 numbers, and a busy lane has more runs.
const RUNS_SPANNED: &str = "flatten(transform(
    sequence(array_min(runs), array_max(runs), 10000), start -> sequence(start, least(start + 9999, array_max(runs)))
))";

/// Exact, and interpolated in single precision as the analysis does. Trino's own percentiles are approximate.
fn quantile(share: &str) -> String {
    let place = format!("(CAST(cardinality(sorted) - 1 AS REAL) * REAL '{share}')");
    let [below, above] = ["floor", "ceiling"].map(|round| format!("sorted[CAST({round}{place} AS INTEGER) + 1]"));
    format!("{below} + ({above} - {below}) * ({place} - floor{place})")
}

fn steady_test(test: TestId, (first_seen, latest, missed_runs, passes_in_window, times): Summary) -> SteadyTest {
    let (attempt, report, position, seconds) = latest;
    let (raw_seconds, text) = (seconds.unwrap_or(f32::NAN), TextId::default());
    let latest = TestResult { attempt, position, raw_seconds, text, report, outcome: Outcome::Passed, retries: 0 };
    let times = times.map(|(median, p95, total, results)| Times { median, p95, total, results });
    SteadyTest { test, first_seen, latest, missed_runs, passes_in_window, times }
}

impl Project {
    /// As [`Self::history`], but Trino sums up the steady tests, other than those of `whole`. polars sums up none.
    pub fn survey(
        &self,
        lane: &Lane,
        attempts: Vec<Attempt>,
        complete_from: usize,
        window_from: usize,
        whole: &[TestId],
    ) -> Result<(History, Steady)> {
        let Some(engine) = self.engine() else {
            return Ok((self.history(lane, attempts, complete_from)?, Steady::default()));
        };
        let rows = LaneRows::new(engine, &attempts, complete_from)?;
        let (steady, others) = self.repairing(|| rows.survey(window_from, whole))?;
        let others = (!steady.tests.is_empty()).then_some(&others[..]);
        Ok((self.history_among(lane, attempts, complete_from, others)?, steady))
    }
}

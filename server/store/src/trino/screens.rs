//! Has Trino choose which steady tests' series the statistics get to see, and add up the times of the rest.

use testledger_model::{Attempt, History, PolluterScreen, Series, StepScreen, TestId, Wanted};

use super::sql;
use super::steady::LaneRows;
use crate::{Project, Result};

impl Project {
    /// The wanted series that a history from [`Self::survey`] lacks. They quote no texts.
    pub fn steady_series(&self, history: &History, wanted: &Wanted) -> Result<Vec<Series>> {
        let mut tests = wanted.tests.clone();
        if let Some(engine) = self.engine() {
            let rows = LaneRows::new(engine, &history.attempts, history.complete_from)?;
            if let Some(screen) = &wanted.steps {
                tests.extend(self.repairing(|| rows.stepping_tests(screen))?);
                tests.extend(self.repairing(|| rows.stepping_functions(screen))?);
            }
            tests.extend(self.repairing(|| rows.polluters(&wanted.polluters))?);
        }
        tests.retain(|test| history.series_of(*test).is_none());
        Ok(self.history_among(&history.lane, history.attempts.clone(), history.complete_from, Some(&tests))?.series)
    }

    /// For groups of steady tests: a group's index, a run's number, and the sum of the members' latest known times.
    pub fn steady_microseconds(
        &self,
        attempts: &[Attempt],
        groups: &[Vec<TestId>],
    ) -> Result<Vec<(usize, usize, f64)>> {
        let Some(engine) = self.engine() else { return Ok(Vec::new()) };
        let (rows, mut sums) = (LaneRows::new(engine, attempts, 0)?, Vec::new());
        // A group in two batches has two sums.
        for batch in members(groups).chunks(sql::MAX_IDS) {
            let query = format!("{} SELECT ROW(subject, run, microseconds) FROM totals", totals(batch, "max_by")?);
            sums.extend(self.repairing(|| rows.ask::<(usize, usize, f64)>(&query))?);
        }
        Ok(sums)
    }
}

impl LaneRows<'_> {
    fn stepping_tests(&self, screen: &StepScreen) -> Result<Vec<TestId>> {
        let StepScreen { shortest_seconds, min_seconds, .. } = screen;
        let slowness = screen.report_slowness.iter().map(|(report, slowness)| (report.0, slowness));
        let slowness = sql::table("report BIGINT, slowness DOUBLE", slowness)?;
        let query = format!(
            ", by_run AS (
                 SELECT test AS subject, run, max(max(seconds)) OVER (PARTITION BY test) AS longest,
                     avg(ln(greatest(seconds, {shortest_seconds:e})) - coalesce(slowness, 0)) AS value
                 FROM results LEFT JOIN {slowness} USING (report) WHERE seconds IS NOT NULL GROUP BY test, run
             ), points AS (SELECT * FROM by_run WHERE longest >= REAL '{min_seconds}'){}",
            with_two_levels(screen)
        );
        Ok(self.ask(&query)?.into_iter().map(|(test,)| TestId(test)).collect())
    }

    fn stepping_functions(&self, screen: &StepScreen) -> Result<Vec<TestId>> {
        let slowness = sql::table("run BIGINT, slowness DOUBLE", &screen.run_slowness)?;
        let (members, mut tests) = (members(&screen.functions), Vec::new());
        let mut rest = members.as_slice();
        while let Some(last) = rest.get(sql::MAX_IDS).or(rest.last()) {
            // Whole functions, since each is judged by its total.
            let (batch, after) = rest.split_at(rest.partition_point(|member| member.1 <= last.1));
            let query = format!(
                "{}, counted AS (
                     SELECT *, array_sort(array_agg(cases) OVER function)[count(*) OVER function / 2 + 1] AS usual_cases
                     FROM totals WINDOW function AS (PARTITION BY subject)
                 ), points AS (
                     SELECT subject, run, ln(greatest(microseconds / 1e6, {:e})) - coalesce(slowness, 0) AS value
                     FROM counted LEFT JOIN {slowness} USING (run) WHERE cases = usual_cases
                 ){}",
                totals(batch, "min_by")?,
                screen.shortest_seconds,
                with_two_levels(screen)
            );
            let passed = self.ask::<(usize,)>(&query)?;
            tests.extend(passed.into_iter().filter_map(|(function,)| screen.functions.get(function)).flatten());
            rest = after;
        }
        Ok(tests)
    }

    fn polluters(&self, screens: &[PolluterScreen]) -> Result<Vec<TestId>> {
        let longest = screens.iter().map(|screen| screen.failures.len() + screen.passes.len()).max().unwrap_or(1);
        let mut tests = Vec::new();
        for batch in screens.chunks(sql::MAX_IDS.div_ceil(longest)) {
            let probes = batch.iter().enumerate().flat_map(|(victim, screen)| {
                let outcomes = [(&screen.failures, 1), (&screen.passes, 0)].into_iter();
                outcomes.flat_map(move |(places, failed)| places.iter().map(move |at| (at.0.0, at.1, victim, failed)))
            });
            let probes = sql::table("report BIGINT, victim_position BIGINT, victim BIGINT, failed BIGINT", probes)?;
            let limits = batch.iter().enumerate().map(|(victim, one)| (victim, one.min_failures, one.max_passes));
            let limits = sql::table("victim BIGINT, min_failures BIGINT, max_passes BIGINT", limits)?;
            let query = format!(
                ", earlier AS (
                     SELECT test, victim, count_if(failed = 1) AS failures, count_if(failed = 0) AS passes
                     FROM results JOIN {probes} USING (report) WHERE position < victim_position GROUP BY test, victim
                 )
                 SELECT ROW(test) FROM earlier JOIN {limits} USING (victim)
                 WHERE failures >= min_failures AND passes <= max_passes GROUP BY test"
            );
            tests.extend(self.ask(&query)?.into_iter().map(|(test,)| TestId(test)));
        }
        Ok(tests)
    }
}

/// Each test with the index of its group, in the order of groups.
fn members(groups: &[Vec<TestId>]) -> Vec<(i64, usize)> {
    groups.iter().enumerate().flat_map(|(group, tests)| tests.iter().map(move |test| (test.0, group))).collect()
}

/// Defines `totals`: by group and run, the members that have a time, and its sum. `choose` picks among attempts.
fn totals(members: &[(i64, usize)], choose: &str) -> Result<String> {
    Ok(format!(
        ", chosen AS (
             SELECT subject, run, {choose}(seconds, attempt) AS seconds
             FROM results JOIN {} USING (test) WHERE seconds IS NOT NULL GROUP BY subject, test, run
         ), totals AS (
             SELECT subject, run, count(*) AS cases, sum(round(CAST(seconds AS DOUBLE) * 1e6)) AS microseconds
             FROM chosen GROUP BY subject, run
         )",
        sql::table("test BIGINT, subject BIGINT", members)?
    ))
}

/// Selects the subjects whose `points` pass the screen.
fn with_two_levels(StepScreen { min_rise, min_each_side, .. }: &StepScreen) -> String {
    format!(
        ", threes AS (
             SELECT subject, run, value, lead(value) OVER series AS next, lead(value, 2) OVER series AS third
             FROM points WINDOW series AS (PARTITION BY subject ORDER BY run)
         ), medians AS (
             SELECT subject, run, greatest(least(value, next), least(greatest(value, next), third)) AS median
             FROM threes WHERE third IS NOT NULL
         ), cuts AS (
             SELECT subject, count(*) OVER so_far AS earlier, sum(median) OVER so_far AS earlier_sum,
                 count(*) OVER whole AS points, avg(median) OVER whole AS mean
             FROM medians WINDOW whole AS (PARTITION BY subject), so_far AS (whole ORDER BY run)
         )
         SELECT ROW(subject) FROM cuts
         WHERE least(earlier, points - earlier) >= {min_each_side}
             AND abs(earlier_sum - earlier * mean) * points >= {min_rise:e} * earlier * (points - earlier)
         GROUP BY subject"
    )
}

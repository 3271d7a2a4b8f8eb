//! Where the time goes: by test, by function or by class.

use foldhash::{HashMap, HashSet};
use testledger_analysis::Times;
use testledger_api::{DurationEntry, Page};
use testledger_model::{Test, TestId};

use super::sums::{Group, Level};
use super::tidy_seconds;
use crate::digests::Measured;
use crate::list::one_of;
use crate::window::given;
use crate::{Result, Scope};

fn level(scope: &Scope) -> Result<Level> {
    let kind = given(&scope.filter.kind).unwrap_or("test");
    Ok([Level::Test, Level::Function, Level::Class][one_of("kind", kind, ["test", "function", "class"].into_iter())?])
}

struct Timed {
    /// Never empty.
    tests: Vec<TestId>,
    /// An index into the scope's measured lanes.
    slowest_lane: usize,
    times: Times,
    share: f64,
}

/// Slowest first.
pub fn durations(scope: &Scope) -> Result<Page<DurationEntry>> {
    let level = level(scope)?;
    scope
        .long_list(scope.of_selection(("durations", level)), || rows(scope, level))
        .test(|row| row.tests[0])
        .any_test(|row, wanted| row.tests.iter().copied().any(wanted))
        .sort("median", |row| row.times.median)
        .sort("p95", |row| row.times.p95)
        .sort("share", |row| row.share)
        .sort("tests", |row| row.tests.len())
        .page_with(|rows| {
            let lanes = scope.measured()?;
            let entry = |row: &&Timed| {
                let trend = lanes[row.slowest_lane].recent.trend(&row.tests);
                Ok(item(row, level, &scope.test(row.tests[0])?, &lanes, &trend))
            };
            rows.iter().map(entry).collect()
        })
}

fn rows(scope: &Scope, level: Level) -> Result<Vec<Timed>> {
    let lanes = scope.measured()?;
    let mut tests = HashMap::<TestId, Timed>::default();
    for (lane, measured) in lanes.iter().enumerate() {
        for (test, times) in measured.figures.tests.iter().filter_map(|own| Some((own.test, own.times?))) {
            let first = || Timed { tests: vec![test], slowest_lane: lane, times, share: 0.0 };
            let row = tests.entry(test).or_insert_with(first);
            row.share += f64::from(times.total);
            if (times.median, times.p95) > (row.times.median, row.times.p95) {
                row.slowest_lane = lane;
                row.times = times;
            }
        }
    }
    let mut rows: Vec<_> = tests.into_values().collect();
    // In a fixed order, so that sums of floats do not depend on a hash.
    rows.sort_unstable_by_key(|row| row.tests[0]);
    let all_seconds: f64 = rows.iter().map(|row| row.share).sum();
    rows.iter_mut().filter(|_| all_seconds > 0.0).for_each(|row| row.share /= all_seconds);
    if level != Level::Test {
        rows = grouped(scope, level, &rows, &lanes)?;
    }
    rows.sort_unstable_by(|one, other| {
        other.times.median.total_cmp(&one.times.median).then(one.tests.cmp(&other.tests))
    });
    Ok(rows)
}

/// A group's times are those of its sum in each run, which stays right when its parameters' names change.
fn grouped(scope: &Scope, level: Level, rows: &[Timed], lanes: &[Measured]) -> Result<Vec<Timed>> {
    let names = scope.tests()?;
    let selection = scope.selection()?;
    let group_times = scope.group_times(level)?;
    let mut groups = HashMap::<Group, Timed>::default();
    // Those with tests of other owners or tags. Their sums were not kept, so they are made from the latest runs.
    let mut partial = HashSet::<Group>::default();
    for (test, row) in rows.iter().filter_map(|row| Some((names.spelling(row.tests[0])?, row))) {
        if !selection.holds(row.tests[0]) {
            partial.insert(level.group_of(test));
            continue;
        }
        let empty = Timed { tests: Vec::new(), share: 0.0, ..*row };
        let group = groups.entry(level.group_of(test)).or_insert(empty);
        group.tests.push(row.tests[0]);
        group.share += row.share;
    }
    let row = |(key, group): (Group, Timed)| {
        let in_lane = |index: usize| {
            let lane = &lanes[index];
            if partial.contains(&key) {
                return Times::of(&mut lane.recent.trend(&group.tests));
            }
            let of_only_test = || group.tests.iter().find_map(|&test| lane.figures.times(test));
            group_times[index].get(key).or_else(of_only_test)
        };
        let times = (0..lanes.len()).filter_map(|index| Some((index, in_lane(index)?)));
        let (slowest_lane, times) = times.rev().max_by(|one, other| one.1.median.total_cmp(&other.1.median))?;
        Some(Timed { slowest_lane, times, ..group })
    };
    Ok(groups.into_iter().filter_map(row).collect())
}

fn item(row: &Timed, level: Level, first: &Test, lanes: &[Measured], trend: &[f32]) -> DurationEntry {
    let tidy = |seconds: f32| tidy_seconds(seconds.into());
    let times_it = |lane: &&Measured| row.tests.iter().any(|&test| lane.figures.times(test).is_some());
    let slowest = &lanes[row.slowest_lane];
    let only = (level == Level::Test).then_some(first);
    DurationEntry {
        id: only.map(|test| test.id),
        class: first.class.clone(),
        name: level.name(first.spelling()).into(),
        variant: only.map(|test| test.variant.clone()).unwrap_or_default(),
        median: tidy(row.times.median),
        p95: tidy(row.times.p95),
        lane: slowest.digest.lane.clone(),
        lanes: lanes.iter().filter(times_it).map(|lane| lane.digest.lane.clone()).collect(),
        tests: row.tests.len(),
        results: row.times.results.into(),
        share: row.share,
        trend: trend.iter().copied().map(tidy).collect(),
    }
}

//! Attempts, results and time by week and by lane, from the reports' summaries alone.

use testledger_api::{AttemptTotals, LaneWeek, SpanKind, WeekTotals};
use testledger_model::{Attempt, Counts, Lane, Time, by_run};

use super::Span;
use super::period::Period;
use crate::{Result, Scope};

const WEEKS: usize = 12;
/// So that the quarter before is in view too.
const WEEKS_FOR_A_QUARTER: usize = 26;

pub(super) struct Figures {
    pub totals: AttemptTotals,
    pub totals_before: AttemptTotals,
    /// Oldest first.
    pub trend: Vec<WeekTotals>,
    /// Those that took most time first.
    pub lanes: Vec<LaneWeek>,
}

/// An attempt of a lane, and whether the lane's run lacks anything.
struct Covered {
    attempt: Attempt,
    is_incomplete: bool,
}

fn attempts_of(scope: &Scope, lane: &Lane, since: Time) -> Result<Vec<Covered>> {
    let attempts = scope.attempts(lane).with_precedents(since);
    let coverages = scope.coverages(lane, &attempts)?;
    let runs = by_run(&attempts).zip(coverages.iter()).filter(|(_, coverage)| coverage.run.time >= since);
    let covered = runs.flat_map(|(attempts, coverage)| {
        let is_incomplete = !coverage.shortfalls.is_empty();
        attempts.iter().map(move |attempt| Covered { attempt: attempt.clone(), is_incomplete })
    });
    Ok(covered.collect())
}

pub(super) fn figures(period: &Period, span: Span) -> Result<Figures> {
    let scope = &period.scope;
    let last_week = Span::of(SpanKind::Week, period.known_until.clamp(period.start, period.end));
    let weeks = std::iter::successors(Some(last_week), |week| Some(week.previous()));
    let weeks: Vec<_> = weeks.take(if span.kind == SpanKind::Quarter { WEEKS_FOR_A_QUARTER } else { WEEKS }).collect();
    let since = weeks.iter().map(|week| week.start()).fold(span.previous().start(), Time::min);

    let of_lane = |lane| Ok((lane, attempts_of(scope, lane, since)?));
    let by_lane = scope.lanes.iter().map(of_lane).collect::<Result<Vec<_>>>()?;
    let of_all_lanes = |span: Span| totals(span, by_lane.iter().flat_map(|(_, attempts)| attempts));
    let of_week =
        |week: Span| WeekTotals { week: week.to_string(), monday: week.first_day, totals: of_all_lanes(week) };
    let trend = weeks.into_iter().rev().map(of_week).collect();

    let lanes = by_lane.iter().map(|(lane, attempts)| {
        let [before, this] = [span.previous(), span].map(|span| totals(span, attempts.iter()));
        LaneWeek {
            lane: (*lane).clone(),
            attempts: this.attempts,
            failed: this.failed,
            seconds: this.seconds,
            attempts_before: before.attempts,
            seconds_before: before.seconds,
        }
    });
    let mut lanes: Vec<_> = lanes.filter(|lane| lane.attempts + lane.attempts_before > 0).collect();
    lanes.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
    Ok(Figures { totals: of_all_lanes(span), totals_before: of_all_lanes(span.previous()), trend, lanes })
}

fn totals<'a>(span: Span, attempts: impl Iterator<Item = &'a Covered>) -> AttemptTotals {
    let days = span.start()..=span.end();
    let attempts: Vec<_> = attempts.filter(|one| days.contains(&one.attempt.run.time)).collect();
    let summaries = |one: &'a Covered| one.attempt.without_repeats().map(|report| &report.summary);
    let counts = |one: &&'a Covered| summaries(one).map(|summary| summary.counts).sum::<Counts>();
    let seconds = |one: &&'a Covered| summaries(one).map(|summary| summary.seconds).sum::<f64>();
    AttemptTotals {
        runs: attempts.iter().map(|one| &one.attempt.run.key).collect::<foldhash::HashSet<_>>().len(),
        attempts: attempts.len(),
        failed: attempts.iter().filter(|one| counts(one).failures() > 0).count(),
        incomplete: attempts.iter().filter(|one| one.is_incomplete && counts(one).failures() == 0).count(),
        counts: attempts.iter().map(counts).sum(),
        seconds: attempts.iter().map(seconds).fold(0.0, |sum, seconds| sum + seconds),
    }
}

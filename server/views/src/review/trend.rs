//! Jobs, results and time by week and by lane, from the reports' summaries alone.

use testledger_api::{LaneWeek, WeekTotals};
use testledger_model::{Attempt, Counts, ReportKind};

use super::Week;
use crate::Scope;

const WEEKS: i64 = 12;

/// `scope` ends with `week`. The trend is oldest first, and the lanes that took most time come first.
pub(super) fn trend_and_lanes(scope: &Scope, week: Week) -> (Vec<WeekTotals>, Vec<LaneWeek>) {
    let weeks: Vec<_> = (1 - WEEKS..=0).map(|offset| week.plus(offset)).collect();
    let jobs_by_lane: Vec<_> = scope.lanes.iter().map(|lane| (lane, scope.attempts(lane))).collect();
    let trend = weeks.iter().map(|&week| totals(week, jobs_by_lane.iter().flat_map(|(_, jobs)| jobs))).collect();
    let lanes = jobs_by_lane.iter().map(|(lane, jobs)| {
        let [before, this] = [week.plus(-1), week].map(|week| totals(week, jobs.iter()));
        LaneWeek {
            lane: (*lane).clone(),
            jobs: this.jobs,
            failed_jobs: this.failed_jobs,
            seconds: this.seconds,
            jobs_before: before.jobs,
            seconds_before: before.seconds,
        }
    });
    let mut lanes: Vec<_> = lanes.filter(|lane| lane.jobs + lane.jobs_before > 0).collect();
    lanes.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
    (trend, lanes)
}

fn totals<'a>(week: Week, jobs: impl Iterator<Item = &'a Attempt>) -> WeekTotals {
    let (days, mut runs) = (week.start()..=week.end(), foldhash::HashSet::default());
    let (mut count, mut failed_jobs, mut counts, mut seconds) = (0, 0, Counts::default(), 0.0);
    for job in jobs.filter(|job| days.contains(&job.run.time)) {
        // A console log repeats the XML report beside it.
        let has_xml = job.reports.iter().any(|report| report.summary.kind == ReportKind::Junit);
        let summaries = job.reports.iter().map(|report| &report.summary);
        let summaries = summaries.filter(|summary| !has_xml || summary.kind == ReportKind::Junit);
        let of_job: Counts = summaries.clone().map(|summary| summary.counts).sum();
        seconds += summaries.map(|summary| summary.seconds).sum::<f64>();
        counts += of_job;
        count += 1;
        failed_jobs += usize::from(of_job.failures() > 0);
        runs.insert(&job.run.key);
    }
    WeekTotals {
        week: week.to_string(),
        monday: week.monday,
        runs: runs.len(),
        jobs: count,
        failed_jobs,
        counts,
        seconds,
    }
}

//! Says whether a test's second result is a second try, or comes from somewhere else than its first.

use foldhash::HashMap;
use testledger_model::{Attempt, Job, Report, ReportId, by_run};

use crate::snapshot::is_earlier_try;

#[derive(Default)]
pub(super) struct Retries {
    /// For each report, the attempt by which its job was run again.
    retried_by: HashMap<ReportId, u32>,
    /// For each report of a job in which a command failed, whether another of its commands succeeded.
    of_failed_jobs: HashMap<ReportId, bool>,
}

impl Retries {
    pub fn of(attempts: &[Attempt]) -> Self {
        let mut retries = Self::default();
        for job in by_run(attempts).flat_map(Job::all_of) {
            let ids = job.reports.iter().map(|report| report.id);
            retries.retried_by.extend(ids.clone().filter_map(|id| Some((id, job.retried_by?))));
            let mut statuses = job.reports.iter().filter_map(|report| report.summary.exit_status);
            if statuses.clone().any(|status| status != 0) {
                let has_succeeded = statuses.any(|status| status == 0);
                retries.of_failed_jobs.extend(ids.map(|id| (id, has_succeeded)));
            }
        }
        retries
    }

    /// Whether `later`, of a later attempt, is of the job that wrote `failed`. A test may have moved to another shard.
    pub fn is_later_attempt(&self, failed: &Report, later: &Report) -> bool {
        let [before, after] = [failed, later].map(|report| report.placement.role());
        let is_retried = self.retried_by.get(&failed.id).is_some_and(|attempt| *attempt <= later.placement.attempt);
        before.name == after.name && (is_retried || before.shard != after.shard)
    }

    /// Of two files of one job. Where a command of it failed, the second must look like a rerun of the first one's
    /// failures. Otherwise it is another configuration, such as tox's next Python.
    pub fn may_be_rerun(&self, first: &Report, second: &Report) -> bool {
        let Some(&has_succeeded) = self.of_failed_jobs.get(&first.id) else { return true };
        let [before, after] = [first, second].map(|report| report.summary.counts);
        let lists_only_failures = after.total() < before.total() && after.total() <= before.failures();
        let fits_status = after.failures() > 0 || has_succeeded;
        first.id == second.id || lists_only_failures && fits_status || is_earlier_try(first)
    }
}

//! What a job leaves: its record, its reports and its log, masked and in one place. It is sent, and then judged.

use std::fs;

use anyhow::{Context, Result};
use testledger_api::{AttemptQuery, NextAttempt, UploadQuery};
use testledger_formats::secrets::Secrets;
use testledger_formats::{JobRecord, Keep, Limits};
use testledger_model::{Lane, ReportId, ReportKind};

use super::log::FinishedLog;
use super::place::Place;
use super::ranks;
use super::secrets::{self, mask_file};
use super::written::Watch;
use crate::connection::{Project, RequestError};
use crate::console::{note, tell};
use crate::discovery::Discovery;
use crate::environment::Environment;
use crate::gate::JobResults;
use crate::upload::{Sender, describe};

const LOG_NAME: &str = "console.log";

pub struct Evidence<'a> {
    /// Of the record and the log.
    pub query: UploadQuery,
    /// The last that the server took.
    pub latest_report: Option<ReportId>,
    may_repeat: bool,
    lane: Lane,
    record: JobRecord,
    discovery: Discovery,
    /// If it reads as a report.
    log: Option<FinishedLog>,
    given: &'a Secrets,
    declared: Secrets,
    limits: Limits,
}

/// A report as it leaves the machine.
struct Outgoing<'a> {
    path: &'a str,
    query: &'a UploadQuery,
    lane: &'a Lane,
    contents: &'a [u8],
    is_masked: bool,
}

impl<'a> Evidence<'a> {
    pub fn gather(
        watch: &Watch,
        place: &Place,
        mut record: JobRecord,
        log: FinishedLog,
        given: &'a Secrets,
        limits: &Limits,
    ) -> Result<Self> {
        let mut discovery = watch.reports(&mut record, limits)?;
        discovery.tell_passed_over();
        let declared = secrets::declared(&discovery, limits)?;
        record.output = end_of(&declared.mask_bytes(&log.text));
        if watch.has_launcher {
            ranks::number(&mut discovery.reports);
        }
        let lane = place.put(&mut discovery, watch);
        let is_one_lane = discovery.reports.iter().all(|found| *found.lane() == lane);
        let has_xml = discovery.reports.iter().any(|found| found.kind() == ReportKind::Junit);
        let kind = testledger_formats::read(&log.text[..], limits, Keep::Nothing).map(|parsed| parsed.summary.kind);
        let is_report = match kind {
            Ok(ReportKind::SanitizerOutput) => true,
            Ok(ReportKind::ConsoleLog) => is_one_lane,
            // A runner that prints its XML may write it too.
            Ok(ReportKind::Junit) => !has_xml,
            Ok(ReportKind::Job) | Err(_) => false,
        };
        let query = UploadQuery { name: Some(LOG_NAME.into()), label: vec![lane.to_string()], ..place.query.clone() };
        let log = is_report.then_some(log);
        if log.is_none() && discovery.reports.is_empty() && record.unwritten.is_empty() && watch.speaks_for_job() {
            // Otherwise the reports of another command in the same CI job would stand in for this one's.
            record.unwritten.push(watch.result_paths.first().map_or("*.xml".into(), |path| path.display().to_string()));
        }
        record.mask(given);
        record.mask(&declared);
        Ok(Self {
            query,
            latest_report: None,
            may_repeat: place.may_repeat,
            lane,
            record,
            discovery,
            log,
            given,
            declared,
            limits: *limits,
        })
    }

    /// Without an answer, as from a server that lacks the project so far, this is the first attempt.
    pub fn number_attempt(&mut self, project: &Project) {
        let (true, Some(run), Some(job)) = (self.may_repeat, self.query.commit.clone(), self.query.job.clone()) else {
            return;
        };
        let next = project.connection.get::<NextAttempt>(&project.route("next-attempt"), &AttemptQuery { run, job });
        self.query.attempt = next.ok().map(|next| next.attempt);
        self.discovery.reports.iter_mut().for_each(|found| found.query.attempt = self.query.attempt);
    }

    pub fn reports(&self) -> usize {
        self.discovery.reports.len() + usize::from(self.log.is_some())
    }

    /// Then a failure may be missing from the results.
    pub fn rests_on_shortened_log(&self) -> bool {
        let has_xml = self.discovery.reports.iter().any(|found| found.kind() == ReportKind::Junit);
        !has_xml && self.log.as_ref().is_some_and(|log| log.is_shortened)
    }

    pub fn tell_places(&self) {
        let of_log = self.log.as_ref().map(|_| LOG_NAME);
        let own = [JobRecord::FILE_NAME].into_iter().chain(of_log).map(|name| (name, &self.query));
        for (path, query) in own.chain(self.discovery.reports.iter().map(|found| (found.path.as_str(), &found.query))) {
            note!("{path}: {}", describe(query));
        }
    }

    /// Whatever goes wrong is a warning. False if the server is away.
    pub fn send(&mut self, project: &Project, may_join_run: bool, environment: &Environment) -> bool {
        let sent = Sender::new(project, self.reports(), may_join_run).and_then(|mut sender| {
            let outcome = sender.record(&self.query, &self.record).and_then(|()| {
                self.for_each(|report| {
                    if report.is_masked {
                        note!("masked a secret-looking value in {}; see --not-secret", report.path);
                    }
                    sender.report(report.path, report.query, report.contents)
                })
            });
            self.latest_report = sender.latest_report();
            sender.finish(outcome, |summary| {
                tell(summary);
                Ok(())
            })
        });
        let Err(error) = sent else { return true };
        note!("{}{error:#}", environment.opening_of_a_loud_warning());
        !matches!(error.downcast_ref(), Some(RequestError::Outage(_)))
    }

    /// As the server has them, masked names and all.
    pub fn results(&self) -> Result<JobResults> {
        let mut results = JobResults::new(&self.discovery);
        self.for_each(|report| {
            let parsed = testledger_formats::read(report.contents, &self.limits, Keep::Nothing);
            let mut parsed = parsed.context(report.path.to_owned())?;
            if parsed.summary.kind.is_log() {
                parsed.mask(&self.declared);
            }
            results.add(report.path, report.query, report.lane.clone(), parsed);
            Ok(())
        })?;
        results.add_exit_status(self.record.exit_status.unwrap_or_default());
        Ok(results)
    }

    fn for_each(&self, mut each: impl FnMut(Outgoing) -> Result<()>) -> Result<()> {
        self.discovery.for_each(|found, file| {
            let original = fs::read(file).with_context(|| format!("cannot read {}", found.path))?;
            let masked = mask_file(self.given, &original);
            let contents = masked.as_ref().unwrap_or(&original);
            let is_masked = masked.is_some();
            each(Outgoing { path: &found.path, query: &found.query, lane: found.lane(), contents, is_masked })
        })?;
        let Some(log) = &self.log else { return Ok(()) };
        each(Outgoing { path: LOG_NAME, query: &self.query, lane: &self.lane, contents: &log.text, is_masked: false })
    }
}

fn end_of(log: &[u8]) -> String {
    let text = String::from_utf8_lossy(&log[log.len().saturating_sub(JobRecord::MAX_OUTPUT_BYTES)..]);
    text[text.ceil_char_boundary(text.len().saturating_sub(JobRecord::MAX_OUTPUT_BYTES))..].into()
}

//! `testledger upload`: finds reports, places them and sends each, after the job's record if it is given one.

mod commits;
mod matrix;
mod placement;
mod sender;

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use testledger_api::UploadQuery;
use testledger_formats::{JobRecord, Limits};
use testledger_words::counted;

use crate::connection::{ProjectOptions, RequestError};
use crate::console::{inert, note, print};
use crate::discovery::{Cause, Discovery, Found, LanePatterns, home_of_record, untracked_reports};
use crate::environment::{Environment, add_machine_facts};
pub use commits::{send_commits, tell_commits};
use placement::are_of_present_job;
pub use placement::{LaneOptions, PlacementOptions, describe, query_of};
pub use sender::Sender;

/// A backfill goes to hundreds of places, which only `--dry-run` lists.
const MOST_PLACES_TOLD: usize = 8;

#[derive(Debug, Args)]
pub struct Upload {
    /// Files, folders, globs and archives, or - for standard input [default: XML files that git does not track]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A CSV that places old reports, with the columns path,run,commit,branch,time,labels,attempt,rank
    #[arg(long, value_name = "CSV")]
    index: Option<PathBuf>,
    /// The reports are old: take nothing from this job, this checkout or this machine
    #[arg(long)]
    backfill: bool,
    /// How the tests' command ended. It is recorded even if there is no report
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with_all = ["index", "backfill"])]
    exit_status: Option<i32>,
    /// A fact of the machine for that record, such as rack=b2. Repeat it for more
    #[arg(long, value_name = "KEY=VALUE", requires = "exit_status")]
    fact: Vec<String>,
    /// Print where each report would go, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Exit with 0 when the server is away or takes no report. Finding no report is still an error
    #[arg(long)]
    soft_fail: bool,
    #[command(flatten)]
    patterns: LanePatterns,
    #[command(flatten)]
    project: ProjectOptions,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    placement: PlacementOptions,
}

struct PlacedRecord {
    query: UploadQuery,
    record: JobRecord,
}

impl Upload {
    pub fn run(self) -> Result<()> {
        let environment = Environment::current();
        let discovery = self.discover(&environment)?;
        let record = self.exit_status.map(|status| self.record(status, &discovery, &environment)).transpose()?;
        let unreadable = discovery.passed_over.iter().filter(|file| file.cause == Cause::Unreadable).count();
        if self.dry_run {
            let of_record = record.iter().map(|placed| (JobRecord::FILE_NAME, &placed.query));
            let files = of_record.chain(discovery.reports.iter().map(|found| (found.path.as_str(), &found.query)));
            let lines = files.map(|(path, query)| inert(&format!("{path}: {}", describe(query))));
            print(&lines.collect::<Vec<_>>().join("\n"))?;
            if self.sends_commits() {
                tell_commits(places(&discovery, record.as_ref()));
            }
        } else {
            tell_places(&discovery.reports);
            match self.send(record.as_ref(), &discovery, &environment) {
                Err(error) if self.soft_fail && error.is::<RequestError>() => note!("warning: {error:#}"),
                sent => sent?,
            }
        }
        ensure!(unreadable == 0, "{} could not be read", counted(unreadable, "path"));
        Ok(())
    }

    fn discover(&self, environment: &Environment) -> Result<Discovery> {
        let is_search = self.paths.is_empty() && self.index.is_none();
        let paths = if is_search { untracked_reports() } else { self.paths.clone() };
        let mut discovery = Discovery::unplaced(&paths, self.index.as_deref(), &self.limits)?;
        discovery.tell_passed_over();
        let place =
            if is_search { " among the XML and JSON files below this folder that git does not track" } else { "" };
        let advice = "check that the tests wrote one, and name its file or folder, or - for standard input";
        ensure!(!discovery.reports.is_empty() || self.exit_status.is_some(), "found no report{place}: {advice}");
        let is_of_job = !self.backfill && are_of_present_job(&discovery.reports, environment);
        discovery.place_by_folders(&self.patterns, is_of_job || self.placement.names_run());
        if discovery.reports.iter().any(|found| found.has_run_folder) {
            note!("folders name these reports' runs, so they are a backfill; for one run, pass --run or --commit");
        }
        self.placement.apply(&mut discovery, environment, self.backfill)?;
        Ok(discovery)
    }

    fn record(&self, exit_status: i32, discovery: &Discovery, environment: &Environment) -> Result<PlacedRecord> {
        let mut record = JobRecord::new(Some(exit_status), &self.fact)?;
        if !environment.job().is_some_and(|job| job.speaks_for_others) {
            add_machine_facts(&mut record);
        }
        let own = self.placement.of_present_job(environment, &fastrand::u64(..).to_string());
        let query = match home_of_record(discovery.reports.iter()) {
            Some(home) => UploadQuery { time: Some(home.written().to_rfc3339()), rank: own.rank, ..home.query.clone() },
            None => UploadQuery { label: vec![self.placement.lane.of_job(environment)?.to_string()], ..own },
        };
        Ok(PlacedRecord { query, record })
    }

    fn send(&self, record: Option<&PlacedRecord>, discovery: &Discovery, environment: &Environment) -> Result<()> {
        let project = self.project.connect()?;
        let is_present = !self.backfill && !discovery.reports.iter().any(Found::is_of_past_run);
        let may_join_run = is_present && self.placement.is_run_named_by_ci(environment);
        let mut sender = Sender::new(&project, discovery.reports.len(), may_join_run)?;
        let outcome = record.map_or(Ok(()), |placed| sender.record(&placed.query, &placed.record)).and_then(|()| {
            discovery.for_each_with_logs_last(|found, path| sender.report(&found.path, &found.query, File::open(path)?))
        });
        sender.finish(outcome, print)?;
        if self.sends_commits() {
            project.connection.start_deadline();
            send_commits(&project, places(discovery, record), is_present.then_some(environment));
        }
        Ok(())
    }

    fn sends_commits(&self) -> bool {
        !self.backfill && !self.placement.no_commits
    }
}

fn places<'a>(
    discovery: &'a Discovery,
    record: Option<&'a PlacedRecord>,
) -> impl DoubleEndedIterator<Item = &'a UploadQuery> {
    discovery.reports.iter().map(|found| &found.query).chain(record.map(|placed| &placed.query))
}

fn tell_places(reports: &[Found]) {
    let mut seen = HashSet::new();
    let places = reports.iter().map(|found| describe(&found.query));
    let places: Vec<_> = places.filter(|place| seen.insert(place.clone())).collect();
    if places.len() <= MOST_PLACES_TOLD {
        places.iter().for_each(|place| note!("sending to {place}"));
    } else {
        note!("sending {}; --dry-run lists where each goes", counted(reports.len(), "report"));
    }
}

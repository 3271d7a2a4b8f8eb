//! `testledger gate`: reads a job's reports, asks the server what is known, and gives the job its exit status.

mod judge;
mod results;
mod summary;

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use testledger_api::{Baseline, BaselineQuery, UploadQuery};
use testledger_formats::{Keep, Limits};
use testledger_model::Lane;

use crate::connection::{Project, ProjectOptions, RequestError};
use crate::console::{note, print};
use crate::discovery::Discovery;
use crate::environment::Environment;
use crate::upload::LaneOptions;
use judge::Judgement;
pub use judge::Policy;
pub use results::JobResults;

pub const FAILED: u8 = 1;

#[derive(Debug, Args)]
pub struct Gate {
    /// The job's reports: files, folders, globs and archives
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// How the tests' command ended. The gate fails unless failures in the reports explain it
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    exit_status: Option<i32>,
    #[command(flatten)]
    lane: LaneOptions,
    #[command(flatten)]
    policy: Policy,
    /// The run's key, so that its own upload does not count as history [default: as for upload]
    #[arg(long, value_name = "KEY")]
    run: Option<String>,
    /// The branch to judge against [default: a pull request's base, else the default branch]
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    #[command(flatten)]
    project: ProjectOptions,
    #[command(flatten)]
    limits: Limits,
}

pub struct Answer {
    pub passes: bool,
    /// Markdown.
    pub summary: String,
    /// Over all the job's lanes. Zero if that is not known.
    pub usually_executed: u64,
}

impl Gate {
    pub fn run(mut self) -> Result<ExitCode> {
        let environment = Environment::current();
        let project = self.project.connect()?;
        let labels = self.lane.given()?;
        let discovery = Discovery::unplaced(&self.paths, None, &self.limits)?;
        discovery.tell_passed_over();
        let mut job = JobResults::new(&discovery);
        discovery.read_each(Keep::Nothing, |found, parsed| {
            job.add(&found.path, &found.query, environment.lane().overlaid(found.lane()).overlaid(&labels), parsed);
            Ok(())
        })?;
        if let Some(exit_status) = self.exit_status {
            job.add_exit_status(exit_status);
        }
        self.policy.partial |= self.lane.shard().is_some() || environment.job().is_some_and(|job| job.shard.is_some());

        let place = UploadQuery {
            run: self.run.or_else(|| environment.run()),
            base: self.base.or_else(|| environment.job()?.base),
            ..UploadQuery::default()
        };
        let answer = judge(&job, &self.policy, Some(&project), &place)?;
        print(&answer.summary)?;
        answer.add_to_job_page(&environment);
        Ok(if answer.passes { ExitCode::SUCCESS } else { ExitCode::from(FAILED) })
    }
}

/// Without a project, or an answer from it, nothing is excused.
pub fn judge(job: &JobResults, policy: &Policy, mut project: Option<&Project>, place: &UploadQuery) -> Result<Answer> {
    let mut usually_executed = 0;
    let mut lanes = Vec::new();
    for (lane, results) in &job.lanes {
        let baseline = match project.map(|project| ask(project, lane, place)).transpose()? {
            Some(Ok(baseline)) => baseline,
            Some(Err(why)) => {
                note!("warning: {why}");
                project = None;
                Baseline::default()
            }
            None => Baseline::default(),
        };
        if baseline.has_history && baseline.branch.is_none() {
            note!("warning: the server is too old to know a base branch or to compare failures' messages; upgrade it");
        }
        usually_executed += baseline.usually_executed;
        lanes.push(Judgement::of(lane, results, &baseline, policy));
    }
    let faults = job.faults();
    let passes = faults.is_empty() && lanes.iter().all(Judgement::passes);
    let summary = summary::markdown(passes, &faults, &lanes, project.map(Project::page).as_deref());
    Ok(Answer { passes, summary, usually_executed })
}

impl Answer {
    pub fn add_to_job_page(&self, environment: &Environment) {
        let Some(path) = environment.get("GITHUB_STEP_SUMMARY") else { return };
        let file = OpenOptions::new().create(true).append(true).open(path);
        if let Err(error) = file.and_then(|mut file| file.write_all(format!("{}\n", self.summary).as_bytes())) {
            note!("warning: cannot add the summary to {path}: {error}");
        }
    }
}

/// The inner error says why nothing is known: the server is away, or the project is new. A wrong token is no such case.
fn ask(project: &Project, lane: &Lane, place: &UploadQuery) -> Result<Result<Baseline, String>> {
    let run = place.run.clone().or_else(|| place.commit.clone());
    let query = BaselineQuery {
        lane: lane.clone(),
        run,
        base: place.base.clone(),
        job: place.job.clone(),
        workflow: place.workflow.clone(),
    };
    match project.connection.get(&project.route("baseline"), &query) {
        Ok(baseline) => Ok(Ok(baseline)),
        Err(error) => match error.downcast_ref() {
            Some(RequestError::Outage(_) | RequestError::Refused { status: 404, .. }) => Ok(Err(error.to_string())),
            _ => Err(error),
        },
    }
}

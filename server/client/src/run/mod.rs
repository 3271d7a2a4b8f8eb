//! `testledger run`: runs a job's tests, sends what they leave however they end, and gives the job its exit status.

mod command_line;
mod evidence;
mod log;
mod output;
mod place;
mod process;
mod ranks;
mod secrets;
mod signals;
mod written;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use testledger_analysis::coverage::executed;
use testledger_formats::{JobRecord, Limits};
use testledger_model::{Lane, ReportSummary};

use crate::comment::{EndedJob, ForgeOptions};
use crate::connection::{Project, ProjectOptions};
use crate::console::{note, tell};
use crate::environment::{Environment, add_machine_facts, told_apart};
use crate::gate::{self, Policy};
use crate::upload::{PlacementOptions, describe, send_commits, tell_commits};
use command_line::CommandLine;
use evidence::Evidence;
use log::Log;
use place::Place;
use process::{Ending, TimeLimits};
use signals::Signals;
use written::Watch;

/// A launcher kills all ranks once one has failed. The others usually end at the same moment, and are still sending.
const PAUSE_OF_A_FAILED_RANK: Duration = Duration::from_secs(3);
/// With fewer of its usual tests, a job that failed may have stopped early. A change may well remove a few.
const MIN_EXECUTED_SHARE: f64 = 0.9;

#[derive(Debug, Args)]
#[command(mut_arg("timeout", |flag| flag.long("server-timeout").default_value("30").help(
    "Seconds to wait for the server in all, and one more for each report and each 100 kB"
)))]
#[command(mut_arg("retries", |flag| flag.default_value("3")))]
pub struct Run {
    /// The tests' command, after --
    #[arg(value_name = "COMMAND", required = true, last = true)]
    command: Vec<OsString>,
    /// A file, folder or glob that the command must write reports to [default: as its flags say, else any new report]
    #[arg(long, value_name = "PATH")]
    report: Vec<PathBuf>,
    /// End the command after this long, with status 124
    #[arg(long = "timeout", value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: Option<u32>,
    /// How long the command may go on after a timeout or a cancellation, before it is killed
    #[arg(long, value_name = "SECONDS", default_value_t = 5)]
    grace: u32,
    /// Exit with 1 when the command succeeds and the gate fails
    #[arg(long)]
    strict: bool,
    /// Bring the comment on the job's pull request up to date. It never changes the exit status
    #[arg(long)]
    comment: bool,
    /// A fact of the machine, such as rack=b2. Repeat it for more
    #[arg(long, value_name = "KEY=VALUE")]
    fact: Vec<String>,
    /// A variable that only looks like a secret, so that its value is not masked. Repeat it for more
    #[arg(long, value_name = "NAME")]
    not_secret: Vec<String>,
    /// Run the command, say where each report would go, and ask no server
    #[arg(long)]
    dry_run: bool,
    /// As for upload, and always in force
    #[arg(long, hide = true)]
    soft_fail: bool,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    project: ProjectOptions,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    forge: ForgeOptions,
    #[command(flatten)]
    placement: PlacementOptions,
}

impl Run {
    /// Only a mistake in the flags is an error, and it shows before the command starts.
    pub fn run(mut self) -> Result<ExitCode> {
        let environment = Environment::current();
        let project = (!self.dry_run).then(|| self.project.connect()).transpose()?;
        let command_line = CommandLine::read(&self.command);
        let labels = command_line.lane().overlaid(&self.placement.lane.given()?);
        let place = self.place(&environment, &command_line, labels);
        self.policy.partial |= place.query.shard.is_some() || place.query.rank.is_some();
        let mut record = JobRecord::new(None, &self.fact)?;
        let given = secrets::given(&environment, &self.not_secret, &record);
        let watch = Watch::start(&self.report, &command_line, &environment);
        let mut signals = Signals::catch()?;
        let facts = std::thread::spawn(move || {
            add_machine_facts(&mut record);
            record
        });

        let mut log = Log::new(&given);
        let time_limits = TimeLimits {
            timeout: self.time_limit.map(|seconds| Duration::from_secs(seconds.into())),
            grace: Duration::from_secs(self.grace.into()),
        };
        let ending = process::supervise(&self.command, time_limits, &mut signals, &mut log);
        signals.ignore_all_but_the_keyboard();

        let record = JobRecord { exit_status: Some(ending.recorded_status), ..facts.join().unwrap_or_default() };
        let evidence = Evidence::gather(&watch, &place, record, log.finish(), &given, &self.limits);
        let status = evidence.and_then(|evidence| self.conclude(evidence, ending, project.as_ref(), &environment));
        let status = status.unwrap_or_else(|error| {
            note!("warning: {error:#}");
            if ending.status == 0 && self.strict { crate::NO_ANSWER } else { ending.status }
        });
        if status != 0 && environment.rank().is_some() && !ending.was_stopped {
            std::thread::sleep(PAUSE_OF_A_FAILED_RANK);
        }
        Ok(ExitCode::from(status))
    }

    /// Outside CI, each launch is a job of its own, unless it repeats one in the run of its commit.
    fn place(&self, environment: &Environment, command_line: &CommandLine, labels: Lane) -> Place {
        let mut launch = match environment.rank() {
            Some(_) => environment.launch(),
            None => Some(fastrand::u64(..).to_string()),
        };
        let origin = launch.clone().unwrap_or_else(|| std::os::unix::process::parent_id().to_string());
        let mut query = self.placement.of_present_job(environment, &origin);
        let is_unnamed = environment.job().is_none() && query.job.is_none();
        let may_repeat = is_unnamed && query.run.is_none() && query.attempt.is_none() && query.rank.is_none();
        if may_repeat {
            launch = Some(format!("{:?} {labels} {:?} {}", self.command, query.shard, environment.fingerprint()));
        }
        if is_unnamed {
            query.job = Some(told_apart(command_line.program(), &[launch]));
        }
        Place { query, may_repeat, surrounding: environment.lane(), labels }
    }

    /// Sends, gates and comments, and returns the exit status.
    fn conclude(
        &self,
        mut evidence: Evidence,
        ending: Ending,
        project: Option<&Project>,
        environment: &Environment,
    ) -> Result<u8> {
        let project = match project {
            Some(project) => {
                project.connection.start_deadline();
                evidence.number_attempt(project);
                note!("sending to {}", describe(&evidence.query));
                evidence.send(project, self.placement.is_run_named_by_ci(environment), environment).then_some(project)
            }
            None => {
                evidence.tell_places();
                None
            }
        };
        let status = self.gate(&evidence, ending, project, environment);
        if let Some(project) = project.filter(|_| self.comment) {
            let has_failed = *status.as_ref().unwrap_or(&ending.status) != 0;
            let job = EndedJob { project, place: &evidence.query, has_failed, latest_report: evidence.latest_report };
            job.comment(&self.forge, self.project.network(), environment);
        }
        status
    }

    fn gate(
        &self,
        evidence: &Evidence,
        ending: Ending,
        project: Option<&Project>,
        environment: &Environment,
    ) -> Result<u8> {
        let place = &evidence.query;
        // Many suites let rank 0 speak for all.
        if ending.status == 0 && place.rank.is_some_and(|rank| rank > 0) && evidence.reports() == 0 {
            return Ok(0);
        }
        let results = evidence.results()?;
        let answer = gate::judge(&results, &self.policy, project, place).or_else(|error| {
            note!("warning: {error:#}");
            gate::judge(&results, &self.policy, None, place)
        })?;
        tell(&answer.summary);
        answer.add_to_job_page(environment);
        // After the gate, whose time it must not take.
        match project {
            _ if self.placement.no_commits => {}
            Some(project) => send_commits(project, [place].into_iter(), Some(environment)),
            None if self.dry_run => tell_commits([place].into_iter()),
            None => {}
        }

        Ok(match (ending.status, answer.passes) {
            (0, false) if self.strict => gate::FAILED,
            (0, false) => {
                let opening = environment.opening_of_a_loud_warning();
                note!(
                    "{opening}THE GATE FAILED, but the command exited with 0 and so does this; --strict fails the job"
                );
                0
            }
            (status, true) if status != 0 => self.unless_excused(status, evidence, &results, &answer),
            (status, _) => status,
        })
    }

    /// A gate that passes has not always looked at everything that the status may stand for.
    fn unless_excused(&self, status: u8, evidence: &Evidence, results: &gate::JobResults, answer: &gate::Answer) -> u8 {
        let executed = executed(results.summaries());
        let usual = answer.usually_executed;
        let is_unjudged = |summary: &ReportSummary| match summary.findings[..] {
            [] => summary.sanitizer_errors > 0,
            _ => !self.policy.fail_on_new_findings,
        };
        if results.summaries().any(is_unjudged) {
            note!("status {status} stands: a sanitizer reported errors, and only --fail-on-new-findings excuses any");
            status
        } else if evidence.rests_on_shortened_log() {
            note!("status {status} stands: the only report is a log that had to be shortened; write JUnit XML");
            status
        } else if CommandLine::read(&self.command).stops_at_a_failure() {
            note!("status {status} stands: the command stops at a failure, so the other tests may not have run");
            status
        } else if !self.policy.partial && (executed as f64) < usual as f64 * MIN_EXECUTED_SHARE {
            note!(
                "status {status} stands: the job executed {executed} of its usual {}",
                testledger_words::counted(usual, "test")
            );
            status
        } else {
            note!("the command exited with {status}, and all that failed is excused");
            0
        }
    }
}

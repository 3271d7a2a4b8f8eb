//! Decides where each report belongs: flags first, then an index, then the CI job or the checkout.

use chrono::{Datelike, TimeDelta, Utc};
use clap::Args;
use testledger_api::UploadQuery;
use testledger_formats::parse_time;
use testledger_model::{InvalidText, Lane, Time};

use super::matrix::{Cell, Matrix};
use crate::console::note;
use crate::discovery::{Discovery, Found, spans_runs};
use crate::environment::{Checkout, Environment, Job, is_of_pull_request, short_id, told_apart};

/// A report's clock may be in any zone, so only one that is this much older than a commit was written before it.
const CLOCK_SLACK: TimeDelta = TimeDelta::days(1);
/// A job that is started by hand or retried may come this long after its pipeline.
const LONGEST_PIPELINE: TimeDelta = TimeDelta::days(30);
/// A clock that shows an earlier one has been reset, since this program did not exist.
const FIRST_POSSIBLE_YEAR: i32 = 2025;

#[derive(Debug, Args)]
#[command(next_help_heading = "Where the reports belong (found from the CI job or git unless given)")]
pub struct PlacementOptions {
    /// The run's key, the same in every job of a pipeline
    #[arg(long, value_name = "KEY")]
    run: Option<String>,
    /// The pipeline that the run belongs to, such as nightly. A run is measured against others of its workflow
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// The job's name. No pass of one job hides another's failure
    #[arg(long, value_name = "NAME")]
    job: Option<String>,
    /// The commit that was tested
    #[arg(long, value_name = "SHA")]
    commit: Option<String>,
    /// The branch that was tested
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// The branch that a pull request is to be merged into, and is judged against
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// When the tests ran [default: each report's own timestamp, or the start of `run`]
    #[arg(long, value_name = "RFC3339", value_parser = parse_time)]
    time: Option<Time>,
    /// The job's attempt, from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    attempt: Option<u32>,
    /// The MPI rank that wrote the reports
    #[arg(long, value_name = "N")]
    rank: Option<u32>,
    /// Which part of a divided suite this is, such as 2/4
    #[arg(long, value_name = "NAME")]
    shard: Option<String>,
    /// The CI job's page
    #[arg(long, value_name = "URL")]
    link: Option<String>,
    /// Send neither the repository's address nor its commits, with their subjects and authors
    #[arg(long)]
    pub no_commits: bool,
    #[command(flatten)]
    pub lane: LaneOptions,
}

#[derive(Debug, Args)]
pub struct LaneOptions {
    /// A label of the lane, such as transport=nvlink. Repeat it for more
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<String>,
    /// The job's values in a matrix, as a JSON object. They become its labels and its shard, unless flags give those
    #[arg(long, env = "TESTLEDGER_MATRIX", hide_env_values = true, value_name = "JSON")]
    matrix: Option<Matrix>,
    /// Keys of the matrix to leave out, divided by commas
    #[arg(long, env = "TESTLEDGER_MATRIX_IGNORE", value_name = "KEYS")]
    matrix_ignore: Vec<String>,
}

impl LaneOptions {
    pub fn given(&self) -> Result<Lane, InvalidText> {
        let lane = Lane::from_labels(self.cell().labels)?.overlaid(&Lane::from_labels(&self.label)?);
        // Together they may be more than a lane can have.
        lane.to_string().parse()
    }

    /// The shard that the matrix names.
    pub fn shard(&self) -> Option<String> {
        self.cell().shard
    }

    fn cell(&self) -> Cell {
        self.matrix.as_ref().map(|matrix| matrix.cell(&self.matrix_ignore)).unwrap_or_default()
    }

    /// The lane that this job's reports will be uploaded to, as far as it shows before they are written.
    pub fn of_job(&self, environment: &Environment) -> Result<Lane, InvalidText> {
        Ok(environment.lane().overlaid(&self.given()?))
    }
}

impl PlacementOptions {
    /// Completes each report's query, and says on standard error where that came from.
    pub fn apply(
        &self,
        discovery: &mut Discovery,
        environment: &Environment,
        are_old: bool,
    ) -> Result<(), InvalidText> {
        let labels = self.lane.given()?;
        for found in &mut discovery.reports {
            let mut query = self.query();
            fill(&mut query, &found.query);
            found.query = UploadQuery { name: found.query.name.take(), ..query };
            found.set_lane(found.lane().clone().overlaid(&labels));
        }
        let is_backfill = are_old || discovery.reports.iter().any(Found::is_of_past_run);
        let is_one_run = self.run.is_some() || self.commit.is_some();
        if !is_backfill && !is_one_run && spans_runs(&discovery.reports) {
            note!("these reports repeat tests on different days, so they are a backfill; for one run, pass --run");
        } else if !is_backfill {
            self.apply_surroundings(&mut discovery.reports, environment);
        }
        discovery.gather_runs();
        Ok(())
    }

    /// Whether a flag says that all the reports are of one run.
    pub fn names_run(&self) -> bool {
        let given = self.query();
        given.run.is_some() || given.commit.is_some()
    }

    /// The place of a job that is running now, complete but for its lane. Outside CI and git, `origin` makes its key.
    pub fn of_present_job(&self, environment: &Environment, origin: &str) -> UploadQuery {
        let job = environment.job();
        let mut query = self.query();
        fill(&mut query, &query_of(job.as_ref(), environment));
        if let Some(Checkout { commit, branch, .. }) = self.checkout(job.as_ref()) {
            query.commit.get_or_insert(commit);
            query.branch.get_or_insert(branch);
        }
        let now = present(job.as_ref());
        if now.year() >= FIRST_POSSIBLE_YEAR {
            query.time.get_or_insert_with(|| now.to_rfc3339());
        } else if query.time.is_none() {
            note!("warning: this machine's clock says {}, so the server dates the run", now.format("%F"));
        }
        if query.run.is_none() && query.commit.is_none() {
            query.run = Some(format!("{}-{}", now.format("%F"), short_id(origin)));
        }
        query
    }

    /// Whether CI alone names both run and commit. Its jobs may then differ on the commit, as when each makes its own
    /// merge, and yet are of one run.
    pub fn is_run_named_by_ci(&self, environment: &Environment) -> bool {
        !self.names_run() && environment.job().is_some_and(|job| job.run.is_some())
    }

    /// The checkout, where it can add to what flags and CI say.
    fn checkout(&self, job: Option<&Job>) -> Option<Checkout> {
        let is_other_commit =
            |checkout: &Checkout| self.commit.as_ref().is_some_and(|own| !checkout.commit.starts_with(own));
        let needs_git = job.is_none_or(|job| job.commit.is_none() || job.branch.is_none());
        needs_git.then(Checkout::current).flatten().filter(|one| job.is_some() || !is_other_commit(one))
    }

    fn apply_surroundings(&self, reports: &mut [Found], environment: &Environment) {
        let job = environment.job();
        let checkout = self.checkout(job.as_ref());
        let of_job = query_of(job.as_ref(), environment);
        let now = self.is_run_named_by_ci(environment).then(|| present(job.as_ref()));
        let mut from_git = 0;
        let mut too_old = 0;
        let mut misdated = 0;
        for found in reports {
            if job.as_ref().is_some_and(|job| job.speaks_for_others) {
                // Each artifact is a job's.
                let artifact = told_apart("artifact", &[Some(found.folder().to_owned())]);
                found.query.job.get_or_insert(artifact);
            }
            if let Some(now) = now.filter(|now| found.query.time.is_none() && !found.is_dated_near(*now, CLOCK_SLACK)) {
                found.query.time = Some(now.to_rfc3339());
                misdated += 1;
            }
            fill(&mut found.query, &of_job);
            found.set_lane(environment.lane().overlaid(found.lane()));
            let Some(Checkout { commit, committed, branch }) = &checkout else { continue };
            if job.is_some() || self.commit.is_some() || found.written() > *committed - CLOCK_SLACK {
                found.query.commit.get_or_insert_with(|| commit.clone());
                found.query.branch.get_or_insert_with(|| branch.clone());
                from_git += 1;
            } else {
                too_old += 1;
            }
        }
        match job {
            Some(job) => note!("found a job of {}", job.system),
            None if from_git > 0 => note!("found a git checkout"),
            None => {}
        }
        if misdated > 0 {
            note!("{misdated} of the reports are dated over a day from this job, and take its time; see --time");
        }
        if too_old > 0 {
            note!("{too_old} of the reports are older than this checkout's commit, and do not take it; see --commit");
        }
    }

    /// An empty flag, as an unset shell variable gives, counts as none.
    fn query(&self) -> UploadQuery {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        UploadQuery {
            run: given(&self.run),
            commit: given(&self.commit),
            branch: given(&self.branch),
            time: self.time.map(|time| time.to_rfc3339()),
            url: given(&self.link),
            attempt: self.attempt,
            rank: self.rank,
            shard: given(&self.shard).or_else(|| self.lane.shard()),
            job: given(&self.job),
            workflow: given(&self.workflow),
            base: given(&self.base),
            ..UploadQuery::default()
        }
    }
}

/// Whether a CI job is at work, and no report is dated over a day from it.
pub fn are_of_present_job(reports: &[Found], environment: &Environment) -> bool {
    let now = environment.job().map(|job| present(Some(&job)));
    now.is_some_and(|now| reports.iter().all(|found| found.is_dated_near(now, CLOCK_SLACK)))
}

/// The time by this machine's clock, unless the pipeline's start shows that clock to be wrong.
fn present(job: Option<&Job>) -> Time {
    let now = Utc::now();
    let is_wrong = |start: &Time| now < *start - CLOCK_SLACK || now > *start + LONGEST_PIPELINE;
    job.and_then(|job| job.pipeline_start).filter(is_wrong).unwrap_or(now)
}

pub fn query_of(job: Option<&Job>, environment: &Environment) -> UploadQuery {
    let of_rank = UploadQuery { rank: environment.rank().map(|rank| rank.number), ..UploadQuery::default() };
    let Some(job) = job else { return of_rank };
    UploadQuery {
        run: job.run.clone(),
        commit: job.commit.clone(),
        branch: job.branch.clone(),
        url: job.link.clone(),
        attempt: job.attempt,
        shard: job.shard.map(|shard| shard.to_string()),
        job: job.name.clone(),
        workflow: job.workflow.clone(),
        base: job.base.clone(),
        head: environment.pull_request_head().filter(|_| job.branch.as_deref().is_some_and(is_of_pull_request)),
        ..of_rank
    }
}

/// Fills what `query` leaves open, but for name and labels.
fn fill(query: &mut UploadQuery, fallback: &UploadQuery) {
    for (own, other) in [
        (&mut query.run, &fallback.run),
        (&mut query.commit, &fallback.commit),
        (&mut query.branch, &fallback.branch),
        (&mut query.time, &fallback.time),
        (&mut query.url, &fallback.url),
        (&mut query.shard, &fallback.shard),
        (&mut query.job, &fallback.job),
        (&mut query.workflow, &fallback.workflow),
        (&mut query.base, &fallback.base),
        (&mut query.head, &fallback.head),
    ] {
        *own = own.take().or_else(|| other.clone());
    }
    // A pull request's job may test its base too, and say so with --branch.
    if query.branch.as_deref().is_some_and(|branch| !is_of_pull_request(branch)) {
        query.head = None;
    }
    query.attempt = query.attempt.or(fallback.attempt);
    query.rank = query.rank.or(fallback.rank);
}

/// Where a file goes, in one line.
pub fn describe(query: &UploadQuery) -> String {
    let UploadQuery { run, commit, branch, time, url, attempt, rank, shard, job, workflow, base, label, .. } =
        query.clone();
    let parts = [
        ("run", run.or_else(|| commit.clone())),
        ("workflow", workflow),
        ("job", job),
        ("attempt", attempt.map(|number| number.to_string())),
        ("commit", commit),
        ("branch", branch),
        ("base", base),
        ("lane", Some(label.join(","))),
        ("rank", rank.map(|number| number.to_string())),
        ("shard", shard),
        ("time", time),
        ("link", url),
    ];
    parts.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value?))).collect::<Vec<_>>().join(", ")
}

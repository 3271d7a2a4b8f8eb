//! Finds what each of a lane's runs lacks: jobs that died, and the shards, ranks and jobs that sent nothing.

use std::collections::{BTreeMap, BTreeSet};

use testledger_model::{Attempt, Job, JobKey, Lane, ReportKind, Role, Time, by_run, workflow_of};

use super::parts::{self, DividedSuite, Whole, absent, numbered_shard};
use super::precedent::{Precedents, Roll};
use super::{EarlyEnd, RunCoverage, early_end, jobs};
use crate::lanes::health::USUAL_RUNS;

/// Labels whose number is a lane's count of ranks.
const SIZE_LABELS: [&str; 4] = ["mpi", "ranks", "np", "world_size"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Shortfall {
    /// `ranks` are those whose reports break off.
    Ended { job: Option<String>, shard: Option<String>, ranks: Vec<u32>, end: EarlyEnd },
    /// `job` is given where the lane has several divided suites.
    Shards { job: Option<String>, missing: Vec<u32>, of: u32 },
    /// `job` and `shard` are given where the lane has several launches.
    Ranks { job: Option<String>, shard: Option<String>, missing: Vec<u32> },
    /// By name.
    Jobs(Vec<String>),
}

/// What one run held, which shows what later ones should.
struct Contents<'a> {
    /// How many jobs had each role. The shards of a divided suite count as one job.
    jobs: Roll<Role<'a>>,
    /// For each role that reported by rank, one more than its highest rank.
    ranks: BTreeMap<Role<'a>, u32>,
}

/// The coverage of each run among a lane's `attempts`, oldest first. `set_ranks` is the project's own setting.
pub fn of_runs(attempts: &[Attempt], set_ranks: Option<u32>, default_branch: Option<&str>) -> Vec<RunCoverage> {
    let mut precedents: Precedents<Contents> = Precedents::new(default_branch);
    let mut coverages = Vec::new();
    for attempts in by_run(attempts) {
        let run = &attempts[0].run;
        let reports = attempts.iter().flat_map(|attempt| &attempt.reports).map(AsRef::as_ref);
        let workflow = workflow_of(reports.clone());
        let jobs = Job::all_of(attempts);
        let suites = parts::divided_suites(&jobs);
        let mut contents = Contents::of(run.time, &jobs, &suites);
        let precedent = precedents.of(run, workflow, |_| true);
        let missing_jobs = contents.miss_jobs(&precedent);

        let reports_by_rank = !contents.ranks.is_empty();
        // A successor may have another number of ranks than its predecessor had.
        let labelled = labelled_ranks(&attempts[0].reports[0].placement.lane);
        let recent = precedent.iter().copied().take(USUAL_RUNS - 1).chain([&contents]);
        let ranks = ExpectedRanks {
            stated: set_ranks.or(labelled.filter(|_| reports_by_rank)),
            of_late: recent.filter(|_| reports_by_rank).collect(),
        };

        let mut shortfalls: Vec<_> = jobs::deciding(&jobs).filter_map(ended).collect();
        shortfalls.dedup();
        shortfalls.extend(suites.iter().filter_map(|suite| missing_shards(suite, suites.len() > 1)));
        shortfalls.extend(ranks.missing(&jobs));
        shortfalls.extend(missing_jobs);
        coverages.push(RunCoverage {
            run: run.clone(),
            workflow: workflow.map(Into::into),
            size: jobs::size_of_run(reports),
            shortfalls,
            expected_ranks: ranks.of(|_| true),
            has_outage: false,
        });
        precedents.add(run, workflow, contents);
    }
    coverages
}

fn ended(job: &Job) -> Option<Shortfall> {
    let end = early_end(job.reports.iter().map(|report| &report.summary))?;
    let cut = job.reports.iter().filter(|report| report.summary.truncated);
    let ranks: BTreeSet<u32> = cut.filter_map(|report| report.placement.rank).collect();
    let at = &job.reports[0].placement;
    Some(Shortfall::Ended { job: at.job.clone(), shard: at.shard.clone(), ranks: ranks.into_iter().collect(), end })
}

fn missing_shards(suite: &DividedSuite, is_one_of_several: bool) -> Option<Shortfall> {
    let numbers = &suite.shards.numbers;
    let missing = absent(numbers, u32::from(!numbers.contains(&0)), suite.of);
    let job = suite.shards.only_sender().flatten().filter(|_| is_one_of_several).map(Into::into);
    (!missing.is_empty()).then_some(Shortfall::Shards { job, missing, of: suite.of })
}

pub fn labelled_ranks(lane: &Lane) -> Option<u32> {
    SIZE_LABELS.iter().find_map(|key| lane.get(key)?.parse().ok())
}

struct ExpectedRanks<'a, 'b> {
    /// By the project or by a label.
    stated: Option<u32>,
    /// The latest runs, with the one that is judged.
    of_late: Vec<&'b Contents<'a>>,
}

impl ExpectedRanks<'_, '_> {
    /// As stated, or else the most that the chosen roles have had of late.
    fn of(&self, is_chosen: impl Fn(&Role) -> bool) -> u32 {
        let of_late = self.of_late.iter().flat_map(|run| &run.ranks).filter(|(role, _)| is_chosen(role));
        self.stated.or_else(|| of_late.map(|(_, ranks)| *ranks).max()).unwrap_or(0)
    }

    fn missing(&self, jobs: &[Job]) -> Vec<Shortfall> {
        // The jobs of a matrix may well differ in their number of ranks, unless one is stated for all.
        let launches = parts::launches(jobs, self.stated.is_some());
        let shortfall = |job: Option<JobKey>, missing: Vec<u32>| {
            (!missing.is_empty()).then(|| Shortfall::Ranks {
                job: job.and_then(|job| job.role.name).map(Into::into),
                shard: job.and_then(|job| job.role.shard).map(Into::into),
                missing,
            })
        };
        if launches.len() < 2 {
            let reported = launches.into_iter().flat_map(|launch| launch.numbers).collect();
            return Vec::from_iter(shortfall(None, absent(&reported, 0, self.of(|_| true))));
        }
        let of_launch = |launch: &Whole<JobKey>| {
            let expected = self.of(|role| launch.senders.iter().any(|job| job.role == *role));
            shortfall(launch.only_sender(), absent(&launch.numbers, 0, expected))
        };
        launches.iter().filter_map(of_launch).collect()
    }
}

impl<'a> Contents<'a> {
    fn of(time: Time, jobs: &[Job<'a>], suites: &[DividedSuite<'a>]) -> Self {
        let mut counts: BTreeMap<Role, usize> = BTreeMap::new();
        // A retry may be of only some of a role's jobs.
        for alike in jobs.chunk_by(|one, next| (one.attempt, one.key.role) == (next.attempt, next.key.role)) {
            let count = counts.entry(alike[0].key.role).or_default();
            *count = alike.len().max(*count);
        }
        let shards: Vec<_> = counts.extract_if(.., |role, _| numbered_shard(role.shard).is_some()).collect();
        for DividedSuite { shards: whole, of } in suites {
            let is_own = |role: &Role| {
                whole.senders.contains(&role.name) && numbered_shard(role.shard).is_some_and(|(_, count)| count == *of)
            };
            let own: usize = shards.iter().filter(|(role, _)| is_own(role)).map(|(_, jobs)| jobs).sum();
            *counts.entry(Role { name: whole.senders[0], shard: None }).or_default() += own / whole.numbers.len();
        }

        let mut ranks: BTreeMap<Role, u32> = BTreeMap::new();
        let written = jobs.iter().flat_map(|job| &job.reports).filter(|report| report.summary.kind != ReportKind::Job);
        for (at, rank) in written.filter_map(|report| Some((&report.placement, report.placement.rank?))) {
            let count = ranks.entry(at.role()).or_default();
            *count = rank.saturating_add(1).max(*count);
        }
        Self { jobs: Roll::new(time, counts), ranks }
    }

    /// Notes the jobs that this run lacks. With as many jobs as expected, they were only renamed.
    fn miss_jobs(&mut self, precedent: &[&Self]) -> Option<Shortfall> {
        let expected = self.jobs.expected(&precedent.iter().map(|run| &run.jobs).collect::<Vec<_>>());
        if self.jobs.present.values().sum::<usize>() >= expected.values().map(|expected| expected.count).sum() {
            return None;
        }
        self.jobs.missed = self.jobs.lacking(expected);
        let names = self.jobs.missed.keys().map(|role| role.name.or(role.shard).unwrap_or_default().to_owned());
        Some(Shortfall::Jobs(names.collect()))
    }
}

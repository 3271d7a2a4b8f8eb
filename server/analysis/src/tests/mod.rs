//! The worked examples of `docs/methods.md`, and the histories that each verdict must not be fooled by.

mod bad_machines;
mod failures;
mod machines;
mod order;
mod outages;
mod speed;
mod suite;

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{DateTime, TimeDelta};
use testledger_model::{
    Attempt, History, Outcome, Placement, Report, ReportId, ReportSummary, Run, Series, Test, TestId, TestResult,
};

use crate::ancestry::tested_between;
use crate::failures::{Onset, Verdicts, verdicts};
use crate::{Digest, Evidence, LaneDigest, Timing, WindowFigures};

/// One case of a report: `Class::name`, or a name in the class `suite`.
#[derive(Clone)]
struct Case {
    name: String,
    mark: char,
    seconds: f32,
    message: String,
}

/// `.` passes, `F` fails, `r` passes on a retry, `s` is skipped, `x` is expected to fail and a space is absent.
fn case(name: impl Into<String>, mark: char) -> Case {
    let message = match mark {
        '.' => "",
        's' => "needs 2 GPUs",
        _ => "assert 1 == 2",
    };
    Case { name: name.into(), mark, seconds: 1.0, message: message.into() }
}

/// Nightly runs, where night `n` has the commit `cN`. Reports are keyed by lane, night and attempt.
#[derive(Default)]
struct Nights {
    reports: BTreeMap<(String, usize, u32), Vec<Case>>,
    first_in_window: usize,
    order_is_unknown: bool,
    /// Where it is not empty, a letter a night names its commit.
    commits: &'static str,
    /// Likewise its host.
    hosts: String,
}

impl Nights {
    /// One test in one lane, with a mark a night, beside a test that always passes.
    fn of(marks: &str) -> Self {
        Self::default().row("default", "test", marks)
    }

    fn row(mut self, lane: &str, name: &str, marks: &str) -> Self {
        for (night, mark) in marks.chars().enumerate() {
            let report = self.reports.entry((lane.into(), night, 1)).or_insert_with(|| vec![case("steady", '.')]);
            report.extend((mark != ' ').then(|| case(name, mark)));
        }
        self
    }

    fn each(nights: usize, mut report: impl FnMut(usize) -> Vec<Case>) -> Self {
        (0..nights).fold(Self::default(), |all, night| all.report("default", night, 1, report(night)))
    }

    fn report(mut self, lane: &str, night: usize, attempt: u32, cases: Vec<Case>) -> Self {
        self.reports.insert((lane.into(), night, attempt), cases);
        self
    }

    fn window_from(self, first_in_window: usize) -> Self {
        Self { first_in_window, ..self }
    }

    fn verdicts<T>(&self, read: impl FnOnce(Verdicts<'_>) -> T) -> T {
        self.judge(|evidence| read(verdicts(evidence)))
    }

    /// The commits that could have caused each onset of the first broken test.
    fn suspects(&self) -> Vec<String> {
        self.judge(|evidence| {
            let commits = |onset: &Onset| {
                tested_between(evidence.runs.iter().copied(), onset.last_good.unwrap(), onset.first_own_failure)
                    .concat()
            };
            verdicts(evidence).broken[0].iter().map(commits).collect()
        })
    }

    fn judge<T>(&self, verdict: impl FnOnce(&Evidence<'_>) -> T) -> T {
        self.judge_times(|evidence, _, _| verdict(evidence))
    }

    fn judge_times<T>(&self, verdict: impl FnOnce(&Evidence<'_>, &[&Timing], &[&WindowFigures]) -> T) -> T {
        let runs: Vec<Arc<Run>> =
            (0..=self.reports.keys().map(|key| key.1).max().unwrap()).map(|night| self.run(night)).collect();
        let tests: BTreeMap<TestId, Test> =
            self.reports.values().flatten().map(test).map(|test| (test.id, test)).collect();
        let names = |id| tests.get(&id);
        let mut lanes: Vec<&String> = self.reports.keys().map(|key| &key.0).collect();
        lanes.dedup();
        lanes.sort_by_key(|lane| lane.parse::<testledger_model::Lane>().unwrap());
        let spellings = |id| tests.get(&id).map(Test::spelling);
        let mut digests = Vec::new();
        let mut timings = Vec::new();
        let mut figures = Vec::new();
        for lane in lanes {
            let history = self.history(lane, &runs);
            let window_from = history.attempts.partition_point(|own| own.run.time < runs[self.first_in_window].time);
            let coverages = crate::coverage::of_runs(&history.attempts, None, None);
            let digest = LaneDigest::new(Digest::of(&history, &coverages, &names).unwrap().into(), window_from);
            timings.push(Timing::of(&digest, &history.series, &|id| spellings(id)?.function_id()).unwrap());
            figures.push(WindowFigures::of(&digest, &history.series, |_| ()).unwrap());
            digests.push(digest);
        }
        let evidence = Evidence {
            lanes: digests.iter().collect(),
            other_branches: Vec::new(),
            runs: runs.iter().map(AsRef::as_ref).collect(),
            names: &names,
            spellings: &spellings,
        };
        verdict(&evidence, &Vec::from_iter(&timings), &Vec::from_iter(&figures))
    }

    fn history(&self, lane: &str, runs: &[Arc<Run>]) -> History {
        let mut history = History { lane: lane.parse().unwrap(), ..History::default() };
        let mut series: BTreeMap<TestId, Vec<TestResult>> = BTreeMap::new();
        for ((_, night, number), cases) in self.reports.iter().filter(|(key, _)| key.0 == lane) {
            for (position, case) in cases.iter().enumerate() {
                series.entry(test(case).id).or_default().push(TestResult {
                    attempt: history.attempts.len() as u32,
                    position: position as u32,
                    raw_seconds: case.seconds,
                    text: history.texts.push(&case.message, None),
                    report: 0,
                    outcome: outcome(case),
                    retries: u8::from(case.mark == 'r'),
                });
            }
            let reports = vec![Arc::new(self.stored(*night, &runs[*night], cases))];
            history.attempts.push(Attempt { run: runs[*night].clone(), number: *number, reports });
        }
        history.series = series.into_iter().map(|(test, results)| Series { test, results }).collect();
        history
    }

    fn run(&self, night: usize) -> Arc<Run> {
        let time = DateTime::UNIX_EPOCH + TimeDelta::days(night as i64);
        let key = night.to_string();
        let commit = Some(self.commits.chars().nth(night).map_or(format!("c{night}"), String::from));
        Arc::new(Run { key, commit, branch: None, time, url: None, reports: Vec::new(), misdated: Vec::new() })
    }

    fn stored(&self, night: usize, run: &Run, cases: &[Case]) -> Report {
        let facts = self.hosts.chars().nth(night).map(|host| ("host".into(), host.into())).into_iter().collect();
        let counts = cases.iter().map(outcome).collect();
        Report {
            id: ReportId(0),
            name: String::new(),
            uploaded: run.time,
            hash: String::new(),
            bytes: 0,
            placement: Placement {
                run: run.key.clone(),
                commit: None,
                branch: None,
                time: run.time,
                url: None,
                lane: Default::default(),
                attempt: 1,
                rank: None,
                shard: None,
                job: None,
                workflow: None,
                base: None,
                head: None,
            },
            summary: ReportSummary {
                in_execution_order: !self.order_is_unknown,
                counts,
                facts,
                ..ReportSummary::default()
            },
            skip_reasons: cases.iter().filter(|case| case.mark == 's').map(|case| case.message.clone()).collect(),
            sample: Vec::new(),
        }
    }
}

fn test(case: &Case) -> Test {
    let (class, name) = case.name.split_once("::").unwrap_or(("suite", &case.name));
    Test::named(class, name)
}

fn outcome(case: &Case) -> Outcome {
    match case.mark {
        'F' => Outcome::Failed,
        's' => Outcome::Skipped,
        'x' => Outcome::Xfailed,
        _ => Outcome::Passed,
    }
}

/// The lists that are not empty, as `flaky`, or `broken 40` where one has several items.
fn listed(nights: &Nights) -> String {
    let lists = nights.verdicts(|found| {
        let resolved = |kind| found.resolved.iter().filter(|one| one.kind == kind).count();
        [
            ("flaky", found.flaky.len()),
            ("broken", found.broken.len()),
            ("failing", found.failing.len()),
            ("fixed", resolved(testledger_model::Resolution::Fixed)),
            ("silenced", resolved(testledger_model::Resolution::Silenced)),
            ("order-dependent", found.order_dependent.len()),
            ("machine-dependent", found.machine_dependent.len()),
        ]
    });
    let named = lists.into_iter().filter(|(_, items)| *items > 0);
    let named = named.map(|(name, items)| if items == 1 { name.into() } else { format!("{name} {items}") });
    named.collect::<Vec<_>>().join(", ")
}

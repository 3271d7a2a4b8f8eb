//! Gathers what shaped one result, so that a command can run the test the same way.

use testledger_analysis::coverage::{Shortfall, labelled_ranks};
use testledger_api::{CaseDetail, Filter, Reproduction, RunQuery};
use testledger_formats::seeds::{self, Seeder, Seeds};
use testledger_formats::spelling::file_in_traceback;
use testledger_model::{Report, ReportKind, Run, Sanitizer, Test, TestId};

use crate::verdicts::all;
use crate::wording::reproduce::{Circumstances, Order, Recipe, recipe};
use crate::{Error, Result, Scope};

/// How many of a job's logs are searched for a seed.
const MAX_LOGS: usize = 4;

/// Of the run's worst result of the test in the scope's lanes.
pub fn reproduction(scope: &Scope, test: TestId, query: &RunQuery) -> Result<Reproduction> {
    let detail = super::result(scope, test, query)?;
    let run = scope.run(&detail.run.run)?;
    let with_report = detail.worst_case().and_then(|case| Some((case, scope.snapshot.report(case.report)?)));
    let (case, report) = with_report.ok_or_else(|| Error::NotFound("this result's report is gone".into()))?;

    // The evidence of order may lie in other lanes.
    let scope = &scope.with_filter(&Filter { lane: None, label: Vec::new(), ..scope.filter.clone() })?;
    let verdicts = all::failures(scope)?;
    let id = scope.aliases.current(test);
    let lane = scope.shown_as(&case.lane).unwrap_or(&case.lane);
    let victim = verdicts.order_dependent.iter().find(|victim| victim.test.id == id && victim.lanes.contains(lane));
    let order = match victim {
        None => Order::Alone,
        Some(victim) => victim.suspects.first().filter(|_| victim.shuffled).map_or(Order::AmongAll, Order::After),
    };

    let of_case = case.properties.iter().map(|property| (&property.name, &property.value));
    let recorded = case.facts.iter().chain(of_case).filter(|(name, _)| name.to_ascii_lowercase().contains("seed"));
    let name = ("seeds", job_of(&run, report).map(|other| other.id).collect::<Vec<_>>());
    let announced = scope.cached_for_report(name, report, |_| 0, || announced_seeds(scope, &run, report))?;
    let mut seeds = Seeds::clone(&announced);
    let mut other_seeds = Vec::new();
    for (name, value) in recorded {
        match Seeder::named(name).zip(value.parse::<u64>().ok()) {
            Some((seeder, seed)) => _ = seeds.insert(seeder, seed.to_string()),
            None => other_seeds.push(format!("{name}={value}")),
        }
    }

    let tests = scope.tests()?;
    let file = detail.test.file.clone().or_else(|| file_in_traceback(&detail.test, case.text.as_deref()?));
    let Recipe { command, notes } = recipe(&Circumstances {
        test: &Test { file, ..detail.test.clone() },
        all_tests: &tests,
        report: &report.summary,
        lane: &case.lane,
        order,
        seeds,
        other_seeds,
        sanitizer: sanitizer(&run, case, report),
        ranks: ranks(scope, &run, case, report)?,
    });
    let runner = report.summary.runner.clone();
    Ok(Reproduction { run: detail.run.clone(), lane: case.lane.clone(), runner, command, notes })
}

/// With the reports of all its ranks.
fn job_of<'a>(run: &'a Run, report: &'a Report) -> impl Iterator<Item = &'a Report> {
    let own = &report.placement;
    run.reports.iter().map(AsRef::as_ref).filter(move |other: &&Report| {
        let at = &other.placement;
        (&at.lane, at.attempt, at.job_key()) == (&own.lane, own.attempt, own.job_key())
    })
}

fn sanitizer(run: &Run, case: &CaseDetail, report: &Report) -> Option<Sanitizer> {
    let shows_valgrind = |report: &Report| {
        report.name.to_ascii_lowercase().contains(Sanitizer::Valgrind.as_str())
            || report.summary.findings.iter().any(|finding| finding.tool == Sanitizer::Valgrind)
    };
    let labelled = match case.lane.sanitizer().and_then(Sanitizer::from_name) {
        // Valgrind's tool has that name too.
        Some(Sanitizer::Memcheck) if job_of(run, report).any(shows_valgrind) => Some(Sanitizer::Valgrind),
        labelled => labelled,
    };
    case.findings.first().map(|finding| finding.tool).or(labelled)
}

fn announced_seeds(scope: &Scope, run: &Run, report: &Report) -> Result<Seeds> {
    let is_of_process =
        |other: &&Report| other.placement.rank.is_none() || other.placement.rank == report.placement.rank;
    let of_process: Vec<_> = job_of(run, report).filter(is_of_process).collect();
    // With several results' files, the job launched its runner several times, and a log may be of any launch.
    let is_one_launch = of_process.iter().filter(|other| other.summary.kind == ReportKind::Junit).count() == 1;
    let (mut found, logs) = match report.summary.kind {
        ReportKind::Junit => {
            (seeds::in_xml(scope.project.original(report)?)?, if is_one_launch { of_process } else { Vec::new() })
        }
        _ => (Seeds::new(), vec![report]),
    };
    let is_log = |other: &&Report| matches!(other.summary.kind, ReportKind::ConsoleLog | ReportKind::Job);
    for log in logs.into_iter().filter(is_log).take(MAX_LOGS) {
        for (seeder, seed) in seeds::in_log(scope.project.original(log)?)? {
            found.entry(seeder).or_insert(seed);
        }
    }
    Ok(found)
}

/// How many the job was launched with, which is more than reported if its last ranks died. Zero if no report has
/// a rank: a label such as `np=126` may then mean anything.
fn ranks(scope: &Scope, run: &Run, case: &CaseDetail, report: &Report) -> Result<u32> {
    let labelled = labelled_ranks(&case.lane).unwrap_or(0);
    let Some(highest) = job_of(run, report).filter_map(|other| other.placement.rank).max() else { return Ok(0) };
    let digests = scope.digests()?;
    let of_lane = digests.iter().filter(|digest| Some(&digest.lane) == scope.shown_as(&case.lane));
    let coverage = of_lane.flat_map(|digest| &digest.runs).find(|own| own.run.key == run.key).map(|own| &own.coverage);
    let missing = coverage.iter().flat_map(|coverage| &coverage.shortfalls).filter_map(|shortfall| match shortfall {
        Shortfall::Ranks { job, missing, .. } if job.is_none() || job.as_deref() == report.placement.role().name => {
            missing.iter().copied().max()
        }
        _ => None,
    });
    Ok(missing.fold(highest, u32::max).saturating_add(1).max(labelled))
}

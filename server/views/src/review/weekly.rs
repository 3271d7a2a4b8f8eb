//! Puts a review together: what changed, and what is most worth doing.

use chrono::SecondsFormat;
use testledger_analysis::failures::MIN_PATTERN_RUNS;
use testledger_analysis::longest_history;
use testledger_api::ReviewTopic::{Broken, Failing, Flaky, MachineDependent, NeverPassed, OrderDependent};
use testledger_api::{
    Filter, QuarantineState, Review, ReviewFilter, ReviewLine, ReviewSection, ReviewSpan, ReviewTopic, SpanKind,
    Subject, TriageNote,
};
use testledger_model::Time;

use super::period::{Period, grouped};
use super::trend::Figures;
use super::{Span, SpanChoice, check_owner, failures, flaky, gaps, incomplete, lanes, quarantine, speed, trend};
use super::{dependent, early, machines, metrics, ranking, resolved, summary};
use crate::scope::now;
use crate::window::given;
use crate::{Result, Scope, wording};

const MAX_SECTION_LINES: usize = 50;

/// Of the scope's filter, only the branch, the lanes, the owner and the tag count.
pub fn review(scope: &Scope, choice: SpanChoice) -> Result<Review> {
    let ReviewFilter { branch, label, lane, owner, tag } = narrowing(&scope.filter);
    let scope = scope.with_filter(&Filter { branch, label, lane, owner, tag, ..Filter::default() })?;
    let Filter { owner, tag, label, lane, .. } = &scope.filter;
    if let Some(owner) = owner {
        check_owner(&scope.project, owner)?;
    }
    let mut times = run_times(&scope);
    let latest = Span::of(choice.kind(), times.clone().next_back().unwrap_or_else(now));
    let first = times.next().map_or(latest, |time| Span::of(choice.kind(), time));
    let span = choice.or(latest);
    // Silence and expiry follow the clock, so an answer is kept for an hour at most.
    let hour = (span >= latest).then(|| now().timestamp() / 3600);
    let mut review = scope.answer(("review", span, owner, tag, label, lane, hour), || {
        compose(&period(&scope, span, span >= latest)?, span, span.among(first, latest))
    })?;
    if let Some(progress) = scope.loading.map(crate::loading::sentence) {
        review.summary = format!("{progress} From these alone: {}", review.summary);
    }
    Ok(review)
}

/// Of all the runs on the scope's branch, oldest first.
pub(super) fn run_times(scope: &Scope) -> impl DoubleEndedIterator<Item = Time> + Clone {
    scope.snapshot.runs().iter().filter(|run| scope.is_on_branch(run)).map(|run| run.time)
}

/// What of a filter narrows a review. Blank parameters are left out.
pub(super) fn narrowing(filter: &Filter) -> ReviewFilter {
    let Filter { owner, tag, branch, label, lane, .. } = filter;
    let [owner, tag, branch, lane] = [owner, tag, branch, lane].map(|parameter| given(parameter).map(Into::into));
    let label = label.iter().filter(|label| !label.trim().is_empty()).cloned().collect();
    ReviewFilter { owner, tag, branch, label, lane }
}

/// Each window ends with a run, so that the latest week shares its work with the other pages.
fn period(scope: &Scope, span: Span, is_latest: bool) -> Result<Period> {
    let last_run_of = |span: Span| {
        let runs = scope.snapshot.runs();
        runs[..runs.partition_point(|run| run.time <= span.end())].last().map_or(span.end(), |run| run.time)
    };
    let known_until = if is_latest { now() } else { span.end() };
    let as_parameter = |time: Time| Some(time.to_rfc3339_opts(SecondsFormat::Nanos, true));
    let mut now = scope.with_filter(&Filter { until: as_parameter(last_run_of(span)), ..scope.filter.clone() })?;
    let before = now.ending_at(last_run_of(span.previous()))?;
    if span.start() < now.window.since {
        now = now.with_filter(&Filter { since: as_parameter(span.start()), ..now.filter.clone() })?;
    }
    Period::new(now, Some(before), span.kind, span.start()..=span.end(), known_until)
}

fn compose(period: &Period, span: Span, named: ReviewSpan) -> Result<Review> {
    // The slowest comes first, so that the others are worked out beside it.
    let topics = [
        speed::lines,
        failures::lines,
        resolved::lines,
        dependent::lines,
        flaky::lines,
        metrics::lines,
        machines::lines,
        gaps::lines,
        lanes::lines,
        incomplete::lines,
        ready_to_return,
    ];
    let mut lines = period.scope.in_parallel(&topics, |lines| lines(period))?.concat();
    lines.iter_mut().for_each(|line| add_triage(period, line));
    lines.sort_by(|one, other| {
        other.cost.total_cmp(&one.cost).then_with(|| (one.topic, &one.title).cmp(&(other.topic, &other.title)))
    });

    let Figures { totals, totals_before, trend, lanes } = trend::figures(period, span)?;
    let is_early = totals.attempts > 0 && longest_history(&period.digests) < MIN_PATTERN_RUNS;
    let actions = ranking::actions(&lines, is_early);
    let standing = lines.iter().filter(|line| ranking::is_worth_doing(line) && !line.new).count();
    let section = |mut lines: Vec<ReviewLine>| {
        let topic = lines[0].topic;
        let total = lines.len();
        lines.truncate(MAX_SECTION_LINES);
        ReviewSection { topic, lines, total }
    };
    let mut sections: Vec<_> =
        grouped(lines.into_iter().filter(|line| line.new), |line| line.topic).into_iter().map(section).collect();
    sections.sort_by_key(|section| section.topic);

    let week = Some(&named).filter(|named| named.kind == SpanKind::Week);
    let review = Review {
        project: period.scope.project.slug().clone(),
        week: week.map(|week| week.name.clone()),
        previous_week: week.and_then(|week| week.previous.clone()),
        next_week: week.and_then(|week| week.next.clone()),
        span: named,
        filter: narrowing(&period.scope.filter),
        summary: String::new(),
        note: None,
        actions,
        sections,
        early: is_early.then(|| early::results(period)).transpose()?,
        totals,
        totals_before,
        trend,
        lanes,
    };
    let summary = summary::summary(&review, standing, period.scope.unmatched()?.is_some());
    Ok(Review { summary, note: summary::note(period, &review)?, ..review })
}

fn ready_to_return(period: &Period) -> Result<Vec<ReviewLine>> {
    let items = quarantine::judged(&period.scope, period.known_until)?;
    let ready =
        items.iter().filter(|item| item.state == QuarantineState::Ready && period.covers(&item.quarantine.test));
    let lines = ready.map(|item| {
        let entry = &item.quarantine;
        let evidence =
            format!("{} Quarantined on {}: {}.", item.why, wording::day(entry.since), wording::reason(&entry.reason));
        ReviewLine { evidence, ..period.line(ReviewTopic::ReadyToReturn, [&entry.test], &entry.lanes) }
    });
    Ok(lines.collect())
}

/// Adds the note on the line's subject or on one of its tests, and says if all its failures are excused.
pub(super) fn add_triage(period: &Period, line: &mut ReviewLine) {
    let subjects = line.subject.clone().into_iter().chain(line.examples.iter().map(|test| Subject::Test(test.id)));
    let mut notes = subjects.filter_map(|subject| period.triage.note_on(&subject.into()));
    let note = notes.find(|note| note.updated <= period.known_until);
    line.triage = note.map(|note| TriageNote { text: wording::note(&note.text), ..note.clone().into() });

    let is_failing = matches!(line.topic, Broken | Failing | NeverPassed | Flaky | MachineDependent | OrderDependent);
    let places = line.examples.iter().flat_map(|test| line.lanes.iter().map(|lane| (test.id, lane)));
    let expiries = places.map(|(test, lane)| {
        let entry = period.triage.in_force(lane, period.known_until).find(|entry| entry.test.id == test)?;
        (entry.since <= period.known_until).then_some(entry.expires_in(lane))
    });
    let expires: Option<Time> = expiries.min().flatten();
    if let Some(expires) = expires.filter(|_| is_failing && line.tests == line.examples.len()) {
        line.evidence += &format!(" Quarantined until {}.", wording::day(expires));
    }
}

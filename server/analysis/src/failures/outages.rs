//! Joins the attempts that an outage hit, in one lane after another or in several lanes at once, into events.

use testledger_api::Outage;
use testledger_model::Run;

use crate::evidence::lanes_of;
use crate::wording::{counted, in_lanes};
use crate::{Evidence, LaneDigest};

struct Event<'a> {
    first: &'a Run,
    last: &'a Run,
    lanes: Vec<&'a LaneDigest>,
    attempts: usize,
    results: u64,
    pattern: &'a str,
    message: &'a str,
    ongoing: bool,
}

/// The window's outages, latest first.
pub fn outages(evidence: &Evidence<'_>) -> Vec<Outage> {
    let mut events: Vec<Event> = evidence.lanes.iter().flat_map(|lane| events_of(lane)).collect();
    events.sort_by_key(|event| (event.pattern, event.first.order()));
    events.dedup_by(|later, earlier| {
        let is_same = later.pattern == earlier.pattern && later.first.order() <= earlier.last.order();
        if is_same {
            earlier.last = std::cmp::max_by_key(earlier.last, later.last, |run| run.order());
            earlier.lanes.append(&mut later.lanes);
            earlier.attempts += later.attempts;
            earlier.results += later.results;
            earlier.ongoing |= later.ongoing;
        }
        is_same
    });
    events.sort_by_key(|event| std::cmp::Reverse(event.last.order()));
    events.into_iter().map(item).collect()
}

fn events_of(lane: &LaneDigest) -> Vec<Event<'_>> {
    let stretches =
        lane.attempts[lane.window_from..].chunk_by(|one, next| one.outage.is_some() && next.outage.is_some());
    let events = stretches.filter_map(|stretch| {
        let (first, last) = (stretch.first()?, stretch.last()?);
        let text = first.outage?.text;
        Some(Event {
            first: &first.attempt.run,
            last: &last.attempt.run,
            lanes: vec![lane],
            attempts: stretch.len(),
            results: stretch.iter().filter_map(|attempt| attempt.outage).map(|outage| outage.results).sum(),
            pattern: lane.patterns.get(text),
            message: lane.texts.message(text),
            ongoing: last.outage?.ongoing,
        })
    });
    events.collect()
}

fn item(event: Event<'_>) -> Outage {
    let lanes = lanes_of(event.lanes);
    let end = if event.ongoing {
        "they are set aside until later runs tell an outage from a breakage"
    } else {
        "that has ended, and they count against no test"
    };
    let (failures, attempts) = (counted(event.results, "failure"), counted(event.attempts, "job"));
    Outage {
        first: event.first.into(),
        last: event.last.into(),
        why: format!("{failures} came at once in {attempts} {}; {end}.", in_lanes(&lanes)),
        lanes,
        attempts: event.attempts,
        results: event.results,
        message: event.message.into(),
        ongoing: event.ongoing,
    }
}

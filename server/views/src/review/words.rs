//! The phrases that the review's lines are made of.

use testledger_api::RunRef;
use testledger_charts::Unit;
use testledger_model::{Lane, Time};

const MAX_NAME_CHARACTERS: usize = 70;
const MAX_MESSAGE_CHARACTERS: usize = 120;
const MAX_NOTE_CHARACTERS: usize = 200;
const LANES_NAMED: usize = 2;
const COMMIT_CHARACTERS: usize = 10;

/// `1 job`, `1,200 jobs`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", Unit::Count.format(number as f64), if number == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub(super) fn listed(parts: &[String]) -> String {
    match parts {
        [all @ .., last] if !all.is_empty() => format!("{} and {last}", all.join(", ")),
        _ => parts.concat(),
    }
}

pub(super) fn lanes(lanes: &[Lane]) -> String {
    match lanes {
        [lane] if lane.is_default() => "the default lane".into(),
        _ if lanes.len() > LANES_NAMED => count(lanes.len(), "lane"),
        _ => listed(&lanes.iter().map(|lane| name(&lane.to_string())).collect::<Vec<_>>()),
    }
}

/// `14 Aug`.
pub(super) fn day(time: Time) -> String {
    time.format("%-d %b").to_string()
}

/// `14 Aug (commit 2007e4105e)`.
pub(super) fn run(run: &RunRef) -> String {
    match &run.commit {
        Some(commit) => format!("{} (commit {})", day(run.time), short_commit(commit)),
        None => format!("{} (run {})", day(run.time), name(&run.run)),
    }
}

pub(super) fn short_commit(commit: &str) -> String {
    commit.chars().take(COMMIT_CHARACTERS).collect()
}

pub(super) fn name(text: &str) -> String {
    first_line(text, MAX_NAME_CHARACTERS)
}

/// Without its parameters' types.
pub(super) fn function(signature: &str) -> String {
    name(
        signature
            .strip_suffix(')')
            .and_then(|open| open.split_once('('))
            .map(|(function, _)| function)
            .filter(|function| !function.is_empty())
            .unwrap_or(signature),
    )
}

/// None for a message that adds nothing to the outcome.
pub(super) fn message(text: &str) -> Option<String> {
    let is_bare = |line: &str| ["", "failed", "failure", "error"].iter().any(|word| line.eq_ignore_ascii_case(word));
    Some(first_line(text, MAX_MESSAGE_CHARACTERS)).filter(|line| !is_bare(line))
}

/// A skip reason in quotation marks.
pub(super) fn reason(text: &str) -> String {
    match first_line(text, MAX_MESSAGE_CHARACTERS) {
        line if line.is_empty() => "no reason given".into(),
        line => format!("“{line}”"),
    }
}

pub(super) fn note(text: &str) -> String {
    shortened(text, MAX_NOTE_CHARACTERS)
}

fn first_line(text: &str, limit: usize) -> String {
    shortened(text.trim().lines().next().unwrap_or_default(), limit)
}

fn shortened(text: &str, limit: usize) -> String {
    text.char_indices().nth(limit).map_or_else(|| text.into(), |(cut, _)| format!("{}…", &text[..cut]))
}

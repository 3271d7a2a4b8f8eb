//! What the verdicts read: the digests of a branch's lanes, side by side.

use std::ops::Deref;

use chrono::TimeDelta;
use testledger_model::{Lane, Report, Run, Test, TestId, TestResult, Time};

use crate::{LaneDigest, Names, Spellings};

/// Whether a test counts in what sums up several, such as the tests of one owner.
pub type Wanted<'a> = &'a dyn Fn(TestId) -> bool;

pub struct Evidence<'a> {
    /// In the order of lanes.
    pub lanes: Vec<&'a LaneDigest>,
    /// The same lanes in the window's runs on other branches. These add only what one commit shows.
    pub other_branches: Vec<&'a LaneDigest>,
    /// Every run of the branch up to the window's end, oldest first.
    pub runs: Vec<&'a Run>,
    pub names: Names<'a>,
    pub spellings: Spellings<'a>,
}

/// The runs that verdicts can read, in the lane that has most.
pub fn longest_history(lanes: &[impl Deref<Target = LaneDigest>]) -> usize {
    lanes.iter().map(|lane| lane.runs.len()).max().unwrap_or(0)
}

impl<'a> Evidence<'a> {
    /// The lanes that speak of today: they reported in the window and have not stopped.
    pub(crate) fn live_lanes(&self) -> Vec<&'a LaneDigest> {
        self.lanes.iter().copied().filter(|lane| self.is_live(lane)).collect()
    }

    /// Each live lane with its entry in `of_lanes`, which has one for every lane.
    pub(crate) fn live_lanes_with<'b, T>(&self, of_lanes: &[&'b T]) -> Vec<(&'a LaneDigest, &'b T)> {
        let lanes = self.lanes.iter().copied().zip(of_lanes.iter().copied());
        lanes.filter(|(lane, _)| self.is_live(lane)).collect()
    }

    pub fn is_live(&self, lane: &LaneDigest) -> bool {
        self.runs.last().is_some_and(|latest| lane.is_live(latest.time))
    }

    pub(crate) fn has_stopped(&self, lane: &LaneDigest) -> bool {
        self.runs.last().is_some_and(|latest| lane.has_stopped(latest.time))
    }

    /// Whether any report of the window gives the order in which its tests ran.
    pub fn knows_order(&self) -> bool {
        self.window_reports().any(|report| report.summary.in_execution_order)
    }

    pub fn knows_machines(&self) -> bool {
        self.window_reports().any(|report| !report.summary.facts.is_empty())
    }

    fn window_reports(&self) -> impl Iterator<Item = &Report> {
        let attempts = self.lanes.iter().flat_map(|lane| &lane.attempts[lane.window_from..]);
        attempts.flat_map(|own| &own.attempt.reports).map(AsRef::as_ref)
    }

    /// The branch's runs after one, oldest first.
    pub(crate) fn runs_after(&self, run: &Run) -> &[&'a Run] {
        &self.runs[self.runs.partition_point(|other| other.order() <= run.order())..]
    }
}

/// One result, with the lane that gives its indexes a meaning.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub lane: &'a LaneDigest,
    pub result: &'a TestResult,
}

impl<'a> Sighting<'a> {
    pub fn run(self) -> &'a Run {
        self.lane.run_of(self.result)
    }

    pub fn order(self) -> (Time, usize, &'a str) {
        self.run().order()
    }

    pub fn message(self) -> &'a str {
        self.lane.texts.message(self.result.text)
    }

    /// Of a failure, or of a failed try.
    pub(crate) fn pattern(self, test: TestId) -> &'a str {
        self.lane.patterns.get(self.result.text, test)
    }
}

pub(crate) fn same_commit(one: &Run, other: &Run) -> bool {
    one.commit_or_key() == other.commit_or_key()
}

/// Breaks every tie in a list.
pub fn by_name(test: &Test) -> (&str, &str, &str) {
    (&test.class, &test.name, &test.variant)
}

/// Sorted, each once.
pub(crate) fn lanes_of<'a>(digests: impl IntoIterator<Item = &'a LaneDigest>) -> Vec<Lane> {
    let mut lanes: Vec<&Lane> = digests.into_iter().map(|digest| &digest.lane).collect();
    lanes.dedup_by(|one, other| std::ptr::eq(*one, *other));
    lanes.sort();
    lanes.dedup();
    lanes.into_iter().cloned().collect()
}

pub fn days_between(earlier: Time, later: Time) -> f64 {
    (later - earlier).as_seconds_f64() / TimeDelta::days(1).as_seconds_f64()
}

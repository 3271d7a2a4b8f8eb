//! One lane's results over time, as the store hands them to the statistics.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Lane, Outcome, Report, ReportId, ReportKind, TestId, Time};

/// One execution of a CI pipeline.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub key: String,
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// Of its earliest report that is neither misdated nor cached, or else of its first upload.
    pub time: Time,
    pub url: Option<String>,
    /// In upload order.
    pub reports: Vec<Arc<Report>>,
    /// The reports that are dated in the future, or days before the others. Sorted.
    pub misdated: Vec<ReportId>,
}

impl Run {
    /// Runs are ordered by time and then by key, never by upload. The shorter key is first, as run 80 is before run 100.
    pub fn order(&self) -> (Time, usize, &str) {
        (self.time, self.key.len(), &self.key)
    }

    /// A run without a commit shares one only with itself.
    pub fn commit_or_key(&self) -> &str {
        self.commit.as_ref().unwrap_or(&self.key)
    }

    pub fn is_misdated(&self, report: &Report) -> bool {
        self.misdated.binary_search(&report.id).is_ok()
    }

    /// A report's own time, or that of its upload where its own cannot be believed.
    pub fn time_of(&self, report: &Report) -> Time {
        if self.is_misdated(report) { report.uploaded } else { report.placement.time }
    }

    pub fn has_lane(&self, lane: &Lane) -> bool {
        self.reports.iter().any(|report| report.placement.lane == *lane)
    }

    pub fn workflow(&self) -> Option<&str> {
        crate::workflow_of(self.reports.iter().map(Arc::as_ref))
    }

    pub fn pull_request(&self) -> Option<u64> {
        crate::pull_request_of(self.branch.as_deref()?)
    }

    /// The branch that its pull request is to be merged into, as last said.
    pub fn base(&self) -> Option<&str> {
        self.reports.iter().rev().find_map(|report| report.placement.base.as_deref())
    }

    /// Its pull request's own last commit, of which `commit` may be a merge.
    pub fn head(&self) -> Option<&str> {
        self.reports.iter().find_map(|report| report.placement.head.as_deref())
    }

    /// The same in all the runs of one push to a pull request.
    pub fn head_or_commit(&self) -> Option<&str> {
        self.head().or(self.commit.as_deref())
    }
}

/// One try of a lane in a run: all its jobs, shards and ranks.
#[derive(Debug, Clone, PartialEq)]
pub struct Attempt {
    pub run: Arc<Run>,
    /// From 1.
    pub number: u32,
    /// By time and then by content, so that the order of upload does not matter.
    pub reports: Vec<Arc<Report>>,
}

impl Attempt {
    /// What a report and its job's record say of the machine. The report's own word stands.
    pub fn facts_of<'a>(&'a self, report: &'a Report) -> BTreeMap<&'a str, &'a str> {
        let is_record = |other: &&Report| {
            let rank = other.placement.rank;
            other.summary.kind == ReportKind::Job && (rank.is_none() || rank == report.placement.rank)
        };
        let facts = self.job_of(report).filter(is_record).chain([report]).flat_map(|one| &one.summary.facts);
        facts.map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }

    /// The reports of the job that wrote `report`, of every rank.
    pub fn job_of<'a>(&'a self, report: &'a Report) -> impl Iterator<Item = &'a Report> {
        let job = report.placement.job_key();
        self.reports.iter().map(AsRef::as_ref).filter(move |other: &&Report| other.placement.job_key() == job)
    }

    /// The reports whose results count: a console log beside its XML would count each test twice.
    pub fn without_repeats(&self) -> impl Iterator<Item = &Report> {
        let reports = self.reports.iter().map(AsRef::<Report>::as_ref);
        reports.filter(|report| !self.reports.iter().any(|other| report.only_repeats(other)))
    }

    pub fn is_truncated(&self) -> bool {
        self.reports.iter().any(|report| report.summary.truncated && report.summary.kind != ReportKind::Job)
    }
}

/// Splits one lane's attempts, which are in order, into those of each run.
pub fn by_run(attempts: &[Attempt]) -> impl DoubleEndedIterator<Item = &[Attempt]> {
    attempts.chunk_by(|one, next| one.run.key == next.run.key)
}

/// An index into [`Texts`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct TextId(pub u32);

/// The distinct messages of a history, each with its `path:line`. The default id is no message.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Texts(Vec<(Box<str>, Option<Box<str>>)>);

impl Texts {
    pub fn push(&mut self, message: &str, location: Option<&str>) -> TextId {
        self.0.push((message.into(), location.map(Into::into)));
        TextId(self.0.len() as u32)
    }

    /// Empty where the runner gave none.
    pub fn message(&self, id: TextId) -> &str {
        self.entry(id).map_or("", |(message, _)| message)
    }

    pub fn location(&self, id: TextId) -> Option<&str> {
        self.entry(id)?.1.as_deref()
    }

    /// One more than the highest id, for tables indexed by id.
    pub fn id_count(&self) -> usize {
        self.0.len() + 1
    }

    fn entry(&self, id: TextId) -> Option<&(Box<str>, Option<Box<str>>)> {
        self.0.get(id.0.checked_sub(1)? as usize)
    }
}

/// What one test did in one attempt, after its retries, phases and ranks are folded.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, NoUninit, CheckedBitPattern)]
#[repr(C)]
pub struct TestResult {
    /// An index into [`History::attempts`].
    pub attempt: u32,
    /// Its place in its report, from 0.
    pub position: u32,
    /// NaN where unknown, which keeps ten million of these small. Read it through [`Self::seconds`].
    #[serde(deserialize_with = "nan_for_null")]
    pub raw_seconds: f32,
    /// The skip reason or failure message. For a pass after retries, the last failure's message.
    pub text: TextId,
    /// An index into [`Attempt::reports`]. Of several ranks, the first with the worst outcome.
    pub report: u16,
    pub outcome: Outcome,
    /// Failed tries before the one that gave the outcome.
    pub retries: u8,
}

impl TestResult {
    pub fn seconds(&self) -> Option<f64> {
        (!self.raw_seconds.is_nan()).then_some(f64::from(self.raw_seconds))
    }
}

/// JSON has no NaN, and writes it as null.
fn nan_for_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f32::NAN))
}

/// One test's results in one lane, oldest first. A rerun in another file of an attempt is a further result of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub test: TestId,
    pub results: Vec<TestResult>,
}

/// One number that a test recorded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Measurement {
    /// An index into the attempts that were asked for.
    pub attempt: u32,
    /// Its name.
    pub metric: TextId,
    pub value: f32,
}

/// A lane's series, handed over one at a time and as often as they are asked for, so that few are in memory.
pub trait SeriesStream {
    /// Visits those of `tests`, which are sorted, or else every series, in order of test.
    fn read(&self, tests: Option<&[TestId]>, visit: &mut dyn FnMut(&Series)) -> io::Result<()>;
}

impl SeriesStream for Vec<Series> {
    fn read(&self, tests: Option<&[TestId]>, visit: &mut dyn FnMut(&Series)) -> io::Result<()> {
        match tests {
            Some(tests) => tests.iter().filter_map(|&test| find(self, test)).for_each(visit),
            None => self.iter().for_each(visit),
        }
        Ok(())
    }
}

fn find(series: &[Series], test: TestId) -> Option<&Series> {
    series.binary_search_by_key(&test, |series| series.test).ok().map(|index| &series[index])
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct History<Stream = Vec<Series>> {
    pub lane: Lane,
    /// In run order, then by number. Attempts without results, such as sanitizer output alone, are here too.
    pub attempts: Vec<Attempt>,
    /// From this index of `attempts` on, every result is here. Of earlier attempts there is only what leads back
    /// from a test that is failing or skipped to its last pass.
    pub complete_from: usize,
    /// Sorted by test id.
    pub series: Stream,
    pub texts: Texts,
    /// For each attempt, how many of these tests were executed by several of its jobs.
    pub overlaps: Vec<usize>,
}

impl<Stream: SeriesStream> History<Stream> {
    /// The last of some results of a test. If its attempt has results of several test programs, the last of each.
    pub fn last_of_each_program<'a>(&'a self, results: &'a [TestResult]) -> impl Iterator<Item = &'a TestResult> {
        let program = |result: &TestResult| {
            &self.attempts[result.attempt as usize].reports[usize::from(result.report)].summary.program
        };
        let last_attempt = results.chunk_by(|one, next| one.attempt == next.attempt).next_back().unwrap_or_default();
        let are_named = last_attempt.len() > 1 && last_attempt.iter().all(|result| program(result).is_some());
        last_attempt.chunk_by(move |one, next| !are_named || program(one) == program(next)).filter_map(<[_]>::last)
    }

    /// For a history of few tests or few attempts.
    pub fn into_memory(self) -> io::Result<History> {
        let mut series = Vec::new();
        self.series.read(None, &mut |one| series.push(one.clone()))?;
        let Self { lane, attempts, complete_from, texts, overlaps, .. } = self;
        Ok(History { lane, attempts, complete_from, series, texts, overlaps })
    }
}

impl History {
    pub fn series_of(&self, test: TestId) -> Option<&Series> {
        find(&self.series, test)
    }

    pub fn attempt_of(&self, result: &TestResult) -> &Attempt {
        &self.attempts[result.attempt as usize]
    }
}

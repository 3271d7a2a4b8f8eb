//! The times of each function or class of a lane: those of its tests' sum in each of the window's runs.

use std::io;

use foldhash::HashMap;
use testledger_analysis::{LaneDigest, Spellings, Times, WindowFigures};
use testledger_model::{SeriesStream, Spelling, TestId};

use super::timed::{TimedRuns, whole_microseconds};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Level {
    Test,
    Function,
    Class,
}

impl Level {
    pub(super) fn name(self, test: Spelling<'_>) -> &str {
        match self {
            Self::Test => test.name,
            Self::Function => test.function(),
            Self::Class => "",
        }
    }

    pub(super) fn group_of(self, test: Spelling) -> Group {
        Group(TestId::of(test.class, self.name(test), ""))
    }
}

/// A function or a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Group(TestId);

/// Only of groups of several timed tests. One alone has that test's times.
#[derive(Default)]
pub(crate) struct GroupTimes(HashMap<Group, Times>);

impl GroupTimes {
    pub(crate) fn of(
        level: Level,
        digest: &LaneDigest,
        figures: &WindowFigures,
        stream: &impl SeriesStream,
        spellings: Spellings<'_>,
    ) -> io::Result<Self> {
        let timed_tests = figures.tests.iter().filter(|own| own.times.is_some());
        let group_of: HashMap<TestId, Group> =
            timed_tests.filter_map(|own| Some((own.test, level.group_of(spellings(own.test)?)))).collect();
        let mut sizes = HashMap::<Group, usize>::default();
        group_of.values().for_each(|&group| *sizes.entry(group).or_default() += 1);
        // Microseconds by run, and NaN where nothing was timed.
        let untimed = |(group, _)| (group, vec![f64::NAN; digest.window_runs().len()]);
        let mut sums: HashMap<Group, Vec<f64>> =
            sizes.into_iter().filter(|(_, tests)| *tests > 1).map(untimed).collect();

        let timed = TimedRuns::of(digest);
        stream.read(None, &mut |series| {
            let Some(sums) = group_of.get(&series.test).and_then(|group| sums.get_mut(group)) else { return };
            for (run, seconds) in timed.seconds(series) {
                // `max` passes over NaN.
                sums[run] = sums[run].max(0.0) + whole_microseconds(seconds);
            }
        })?;
        let times = |(group, sums): (Group, Vec<f64>)| {
            let seconds = sums.into_iter().filter(|sum| !sum.is_nan()).map(|sum| (sum / 1e6) as f32);
            Some((group, Times::of(&mut seconds.collect::<Vec<_>>())?))
        };
        Ok(Self(sums.into_iter().filter_map(times).collect()))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Group, Times)>()
    }

    pub(super) fn get(&self, group: Group) -> Option<Times> {
        self.0.get(&group).copied()
    }
}

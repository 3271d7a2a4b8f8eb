//! Joins the history of an old name to the test that now bears the new one.

use std::collections::BTreeMap;

use foldhash::HashMap;
use testledger_api::{Rename, RenamedName};
use testledger_model::{History, Test, TestId};

/// Each old test's id, with the id of the test that it became.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Joins(BTreeMap<TestId, TestId>);

impl Joins {
    /// Follows renames of renames. A name that no known test bears joins nothing, and neither does a circle.
    pub fn of<'a>(
        renames: &[Rename],
        tests: impl Iterator<Item = &'a Test>,
        is_known: impl Fn(TestId) -> bool,
    ) -> Self {
        let by_old_name: HashMap<(&str, Option<&str>), &RenamedName> = renames
            .iter()
            .map(|rename| ((rename.from.class.as_str(), rename.from.name.as_deref()), &rename.to))
            .collect();
        let renamed = |test: &Test| {
            let (old, new) = [Some(test.name.as_str()), Some(test.function()), None]
                .into_iter()
                .find_map(|name| Some((name, *by_old_name.get(&(test.class.as_str(), name))?)))?;
            let parameters = &test.name[old.map_or(0, str::len)..];
            let name = format!("{}{parameters}", new.name.as_deref().unwrap_or_default());
            Some(Test {
                id: TestId::of(&new.class, &name, &test.variant),
                class: new.class.clone(),
                name,
                ..test.clone()
            })
        };
        let join = |test: &Test| {
            let names: Vec<Test> = std::iter::successors(renamed(test), renamed).take(renames.len() + 1).collect();
            let newest = names.iter().rfind(|name| is_known(name.id)).filter(|_| names.len() <= renames.len())?;
            Some((test.id, newest.id))
        };
        Self(tests.filter_map(join).collect())
    }

    /// Every old and new id.
    pub fn ids(&self) -> Vec<TestId> {
        self.0.iter().flat_map(|(old, new)| [*old, *new]).collect()
    }

    /// The ids under which the test's earlier results are stored.
    pub fn former_ids(&self, test: TestId) -> Vec<TestId> {
        self.0.iter().filter(|(_, new)| **new == test).map(|(old, _)| *old).collect()
    }

    /// Where an attempt has a test under both names, they are two tests there, and the new one's result stands.
    pub fn apply(&self, history: &mut History) {
        if self.0.is_empty() {
            return;
        }
        history.series.sort_by_key(|series| self.0.get(&series.test).map_or((series.test, false), |new| (*new, true)));
        for series in &mut history.series {
            series.test = self.0.get(&series.test).copied().unwrap_or(series.test);
        }
        history.series.dedup_by(|old, new| {
            let is_joined = old.test == new.test;
            if is_joined {
                old.results
                    .retain(|result| new.results.binary_search_by_key(&result.attempt, |own| own.attempt).is_err());
                new.results.append(&mut old.results);
                new.results.sort_by_key(|result| result.attempt);
            }
            is_joined
        });
    }
}

//! A project's renames: checked, stored, and turned into the ids whose histories are joined.

use std::hash::BuildHasher;
use std::ops::Deref;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use testledger_analysis as analysis;
use testledger_api::Renames;
use testledger_store::{Document, Project};

use crate::{Error, Result};

const MAX_RENAMES: usize = 10_000;

#[derive(Clone, Default, Serialize, Deserialize)]
struct StoredRenames(Renames);

impl Document for StoredRenames {
    const NAME: &'static str = "renames";
}

pub fn renames(project: &Project) -> Result<Renames> {
    Ok(project.documents().get::<StoredRenames>()?.0.clone())
}

pub fn save_renames(project: &Project, renames: Renames) -> Result<()> {
    if renames.renames.len() > MAX_RENAMES {
        return Err(Error::Invalid(format!("a project has at most {MAX_RENAMES} renames: rename whole classes")));
    }
    let mut old_names = HashSet::default();
    for (index, rename) in renames.renames.iter().enumerate() {
        let fault = if rename.from.name.is_some() != rename.to.name.is_some() {
            "names a test on one side only: give `name` on both sides, or on neither for a whole class"
        } else if rename.from == rename.to {
            "changes nothing: give the new name in `to`"
        } else if !old_names.insert((&rename.from.class, &rename.from.name)) {
            "repeats an old name: a history can be joined to one new name only"
        } else {
            continue;
        };
        return Err(Error::Invalid(format!("rename {} {fault}", index + 1)));
    }
    Ok(project.documents().update(|stored: &mut StoredRenames| stored.0 = renames)?)
}

/// The project's renames, resolved against the tests that it has seen.
pub(crate) struct Joins(analysis::Joins);

impl Joins {
    pub(crate) fn of(project: &Project) -> Result<Self> {
        let stored = project.documents().get::<StoredRenames>()?;
        if stored.0.renames.is_empty() {
            return Ok(Self(analysis::Joins::default()));
        }
        let tests = project.tests()?;
        Ok(Self(analysis::Joins::of(&stored.0.renames, tests.iter(), |id| tests.get(id).is_some())))
    }

    /// For the key of whatever is cached of a joined history.
    pub(crate) fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::Xxh3Builder::new().hash_one(&self.0)
    }
}

impl Deref for Joins {
    type Target = analysis::Joins;

    fn deref(&self) -> &analysis::Joins {
        &self.0
    }
}

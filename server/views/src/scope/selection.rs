//! The tests that a filter's owner and tag choose. What sums up several tests is made of these alone.

use std::hash::Hash;
use std::sync::Arc;

use testledger_api::FindingEntry;
use testledger_model::{Test, TestId};
use testledger_store::Tests;

use super::Scope;
use crate::Result;
use crate::lanes::Tags;
use crate::review::Ownership;
use crate::window::given;

pub(crate) struct Selection {
    tests: Arc<Tests>,
    owner: Option<(Arc<Ownership>, String)>,
    tag: Option<(Arc<Tags>, String)>,
}

impl Scope {
    pub(crate) fn selection(&self) -> Result<Selection> {
        let owner = given(&self.filter.owner).map(|owner| Ownership::of(&self.project).map(|all| (all, owner.into())));
        let tag = given(&self.filter.tag).map(|tag| Tags::of(self).map(|all| (all, tag.into())));
        Ok(Selection { tests: self.tests()?, owner: owner.transpose()?, tag: tag.transpose()? })
    }

    /// The name under which to keep what depends on the selection.
    pub(crate) fn of_selection<Name: Hash>(&self, name: Name) -> impl Hash {
        (name, given(&self.filter.owner), given(&self.filter.tag))
    }
}

impl Selection {
    pub(crate) fn is_everything(&self) -> bool {
        self.owner.is_none() && self.tag.is_none()
    }

    pub(crate) fn covers(&self, test: &Test) -> bool {
        self.owner.as_ref().is_none_or(|(ownership, owner)| ownership.owns(owner, test))
            && self.tag.as_ref().is_none_or(|(tags, tag)| tags.has(test, tag))
    }

    pub(crate) fn holds(&self, test: TestId) -> bool {
        self.is_everything() || self.tests.copy(test).is_some_and(|test| self.covers(&test))
    }

    pub(crate) fn covers_finding(&self, finding: &FindingEntry) -> bool {
        match finding.tests.as_slice() {
            [] => self.covers_location(finding.location.as_deref()),
            hits => hits.iter().any(|hit| self.covers(&hit.test)),
        }
    }

    /// For what lies outside any test, and so has no tag.
    pub(crate) fn covers_location(&self, location: Option<&str>) -> bool {
        self.tag.is_none()
            && self.owner.as_ref().is_none_or(|(ownership, owner)| ownership.owns_location(owner, location))
    }
}

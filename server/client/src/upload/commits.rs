//! Sends the repository's address and the ancestry of what was tested. Nothing here can fail an upload.

use std::collections::HashSet;

use anyhow::Result;
use testledger_api::{CommitUpload, SentCommit, UploadQuery};
use testledger_model::is_commit_id;
use testledger_words::counted;

use crate::connection::{Project, RequestError};
use crate::console::note;
use crate::environment::{Environment, ancestry, repository_of_checkout};

/// Every job of a pipeline sends these. Only one that finds any of them new goes on to send more.
const FIRST_COMMITS: usize = 50;
/// Of a backfill's commits, the ancestry of the last ones is sent.
const MAX_TESTED_COMMITS: usize = 200;
const NO_SUCH_ROUTE: u16 = 404;

/// `places` are those of the reports that were stored. `job` is absent if they are not the present job's.
pub fn send_commits<'a>(
    project: &Project,
    places: impl DoubleEndedIterator<Item = &'a UploadQuery>,
    job: Option<&Environment>,
) {
    if job.and_then(Environment::rank).is_some_and(|rank| rank.number > 0) {
        return;
    }
    match send(project, &tested(places), job) {
        Ok(()) => {}
        Err(error) if RequestError::status_of(&error) == Some(NO_SUCH_ROUTE) => {
            note!("the server is too old to take the repository's commits; the reports are stored");
        }
        Err(error) => note!("warning: the repository's commits were not stored: {error:#}"),
    }
}

/// For `--dry-run`.
pub fn tell_commits<'a>(places: impl DoubleEndedIterator<Item = &'a UploadQuery>) {
    let commits = ancestry_or_warning(&tested(places), CommitUpload::MAX_COMMITS);
    if !commits.is_empty() {
        note!("would send the subjects and authors of {}; --no-commits sends none", counted(commits.len(), "commit"));
    }
}

fn tested<'a>(places: impl DoubleEndedIterator<Item = &'a UploadQuery>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let tested = places.rev().filter_map(|place| place.commit.as_deref());
    tested.filter(|id| is_commit_id(id) && seen.insert(*id)).take(MAX_TESTED_COMMITS).collect()
}

fn ancestry_or_warning(tested: &[&str], most: usize) -> Vec<SentCommit> {
    ancestry(tested, most).unwrap_or_else(|error| {
        note!("warning: no commits are sent, since the checkout cannot be read: {error:#}");
        Vec::new()
    })
}

fn send(project: &Project, tested: &[&str], job: Option<&Environment>) -> Result<()> {
    let commits = ancestry_or_warning(tested, FIRST_COMMITS);
    // A checkout that lacks the tested commit may be of any repository.
    let of_checkout = || if commits.is_empty() { None } else { repository_of_checkout() };
    let repository = job.and_then(Environment::repository_of_job).or_else(of_checkout);
    if commits.is_empty() && repository.is_none() {
        return Ok(());
    }
    let has_more = commits.len() == FIRST_COMMITS;
    let forge = repository.as_ref().and_then(|repository| repository.forge);
    let first = CommitUpload { repository: repository.map(|repository| repository.url), forge, commits };
    if project.send_commits(&first)?.added > 0 && has_more {
        let commits = ancestry(tested, CommitUpload::MAX_COMMITS)?;
        project.send_commits(&CommitUpload { commits, ..CommitUpload::default() })?;
    }
    Ok(())
}

//! Asks git about the checkout in the current folder. Without git or a checkout, there is no answer.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use chrono::DateTime;
use testledger_model::Time;

/// The branch of a commit that no branch points at. A run without one would count as on the default branch.
const DETACHED: &str = "detached";

pub struct Checkout {
    pub commit: String,
    pub committed: Time,
    pub branch: String,
}

impl Checkout {
    pub fn current() -> Option<Self> {
        let head = git(&["log", "-1", "--no-show-signature", "--format=%H %ct"])?;
        let (commit, seconds) = head.split_once(' ')?;
        let committed = DateTime::from_timestamp(seconds.parse().ok()?, 0)?;
        let branch = git(&["symbolic-ref", "--quiet", "HEAD"]).or_else(fetched_branch);
        let branch = branch.map_or_else(|| DETACHED.into(), |name| super::branch_of_ref(&name));
        Some(Self { commit: commit.into(), committed, branch })
    }
}

/// CI systems check out a commit and not its branch, but leave the branch that they fetched pointing at it.
fn fetched_branch() -> Option<String> {
    let names = git(&["for-each-ref", "--points-at=HEAD", "--format=%(refname:lstrip=3)", "refs/remotes/origin"])?;
    names.lines().find(|name| *name != "HEAD").map(str::to_owned)
}

pub fn origin() -> Option<String> {
    git(&["remote", "get-url", "origin"]).or_else(|| git(&["rev-parse", "--show-toplevel"]))
}

/// The tracked files below the current folder that match `pattern`, relative to it.
pub fn tracked_files(pattern: &str) -> HashSet<PathBuf> {
    git(&["ls-files", "-z", "--", pattern]).unwrap_or_default().split('\0').map(PathBuf::from).collect()
}

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    (output.status.success() && !text.is_empty()).then_some(text)
}

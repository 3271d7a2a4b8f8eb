//! What a command's surroundings say of its reports: the CI job, the checkout, the sanitizer and the rank.

mod git;
mod github;
mod launcher;
mod machine;
mod names;
mod pull_request;
mod repository;
mod shard;
mod systems;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;

use testledger_model::{Time, pull_request_of};

pub use git::{Checkout, ancestry, tracked_files};
pub use launcher::{Rank, compute_sanitizer_tool};
pub use machine::add_machine_facts;
pub use names::{short_id, told_apart};
pub use pull_request::is_of_pull_request;
pub use repository::repository_of_checkout;
pub use shard::Shard;

/// The environment's variables. One that is empty counts as unset.
pub struct Environment(HashMap<String, String>);

/// One job of a CI system.
#[derive(Debug, Default, PartialEq)]
pub struct Job {
    pub system: &'static str,
    /// The same in every job of the pipeline, and in their retries.
    pub run: Option<String>,
    pub workflow: Option<String>,
    /// The same in all its steps and ranks, and in no other job of the attempt and shard.
    pub name: Option<String>,
    pub attempt: Option<u32>,
    pub commit: Option<String>,
    pub branch: Option<String>,
    /// The branch that its pull request is to be merged into.
    pub base: Option<String>,
    pub link: Option<String>,
    pub shard: Option<Shard>,
    /// It is one of a matrix. CI numbers these like shards, but each runs the whole suite.
    pub is_of_matrix: bool,
    /// It sends the artifacts of a run that has ended, so its own name and machine say nothing of them.
    pub speaks_for_others: bool,
    /// When the pipeline began, by the service's own clock.
    pub pipeline_start: Option<Time>,
    /// Its name or its address.
    repository: Option<String>,
}

impl Environment {
    pub fn current() -> Self {
        Self(
            std::env::vars_os()
                .filter_map(|(key, value)| key.into_string().ok().zip(value.into_string().ok()))
                .collect(),
        )
    }

    /// The variables that a CI system gave to a job elsewhere. One without a value is unset.
    pub fn recalled<'a>(variables: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Self {
        Self(variables.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect())
    }

    /// The key that an upload from here would give its run.
    pub fn run(&self) -> Option<String> {
        self.job().and_then(|job| job.run.or(job.commit)).or_else(|| Some(Checkout::current()?.commit))
    }

    /// The repository's name without its owner.
    pub fn repository(&self) -> Option<String> {
        let address = self.job().and_then(|job| job.repository).or_else(git::origin)?;
        let name = address.trim_end_matches('/').rsplit(['/', ':', '\\']).next()?;
        Some(name.trim_end_matches(".git").to_owned())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// For what a green job would hide. GitHub shows such a line on the run's page.
    pub fn opening_of_a_loud_warning(&self) -> &'static str {
        if self.get("GITHUB_ACTIONS").is_some() { "::warning::" } else { "warning: " }
    }

    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The same for two launches from one shell and folder, unless a variable was changed between them.
    pub fn fingerprint(&self) -> String {
        let lasting: BTreeMap<_, _> = self.variables().filter(|(name, _)| !["_", "OLDPWD"].contains(name)).collect();
        short_id(&format!("{:?} {lasting:?}", std::env::current_dir().ok()))
    }

    /// The first of `names` that is set.
    fn first(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.get(name)).map(str::to_owned)
    }

    fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
    }

    /// From `KEY=VALUE` words.
    #[cfg(test)]
    pub fn of(variables: &str) -> Self {
        let pairs = shlex::split(variables).unwrap().into_iter();
        Self(pairs.map(|pair| pair.split_once('=').map(|(key, value)| (key.into(), value.into())).unwrap()).collect())
    }
}

/// A pull request's branch. Its own name is not enough, since a fork's may be `main`.
fn pull_request_branch(number: Option<&str>, source: Option<&str>) -> String {
    let source = source.map(|source| source.trim_start_matches("refs/heads/"));
    // A branch called `123` must not pass for that pull request.
    let is_like_a_number = source.is_some_and(|source| pull_request_of(&format!("pull/{source}")).is_some());
    let number = number.or(is_like_a_number.then_some("-"));
    ["pull"].into_iter().chain(number).chain(source).collect::<Vec<_>>().join("/")
}

/// A tag is given a branch, because a run without one would count as on the default branch.
fn tag_branch(tag: &str) -> String {
    format!("tags/{tag}")
}

/// `refs/heads/main` is `main`, `refs/tags/v1` is `tags/v1` and `refs/pull/7/merge` is `pull/7/merge`.
fn branch_of_ref(name: &str) -> String {
    name.strip_prefix("refs/heads/").or_else(|| name.strip_prefix("refs/")).unwrap_or(name).to_owned()
}

//! `upload` and `run` in real clones, checked against what git says of the same range.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::post;
use serde_json::{Value, json};

use super::{PROJECT, REPOSITORY, assert_has, broken, each, id, repository, upload_night, wraps};
use crate::support::{Ran, Server, Service, day, run};

struct Checkout(PathBuf);

impl Checkout {
    fn new(folder: &Path) -> Self {
        let checkout = Self(folder.join("origin"));
        std::fs::create_dir(&checkout.0).unwrap();
        checkout.git(&["init", "--quiet", "--initial-branch=main"]);
        checkout
    }

    fn git(&self, arguments: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Author One", "-c", "user.email=one@example.org"]).args(arguments);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        run(git.current_dir(&self.0)).ok().trim().into()
    }

    fn commit(&self, message: &str) -> String {
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// As CI makes it, with the latest commit alone.
    fn shallow(&self, name: &str) -> Self {
        self.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", self.0.display()), &format!("../{name}")]);
        Self(self.0.with_file_name(name))
    }

    fn command(&self, server: &Server, arguments: &[&str]) -> Command {
        let mut command = server.command(arguments);
        command.current_dir(&self.0).env("TESTLEDGER_PROJECT", PROJECT);
        command
    }

    fn upload(&self, server: &Server, night: u64, passes: bool, flags: &[&str]) -> Command {
        std::fs::write(self.0.join("junit.xml"), wraps(passes)).unwrap();
        let place = ["upload", "junit.xml", "--run", &format!("n{night}"), "--time", &day(night)];
        self.command(server, &[&place[..], flags].concat())
    }

    fn nightly(&self, server: &Server, night: u64, passes: bool) {
        let commit = self.git(&["rev-parse", "HEAD"]);
        run(&mut self.upload(server, night, passes, &["--commit", &commit, "--branch", "main"])).ok();
    }
}

/// Two more failures make it a breakage.
fn confirmed_range(server: &Server) -> Value {
    (8..10).for_each(|night| upload_night(server, &wraps(false), night, &id(night)));
    broken(server)["onsets"][0]["range"].take()
}

#[test]
fn a_breakage_lists_the_untested_commits_and_those_of_a_merged_branch() {
    let server = Server::start();
    let origin = Checkout::new(server.scratch());
    origin.git(&["remote", "add", "origin", "https://ci:hunter2@git.example.org/team/ring.git"]);
    origin.commit("Start");
    origin.git(&["branch", "side"]);
    let good = origin.commit("Wrap around");
    origin.nightly(&server, 0, true);
    origin.commit("Shrink the ring\n\nparent of all bugs");
    origin.git(&["switch", "--quiet", "side"]);
    origin.git(&["commit", "--quiet", "--allow-empty", "-m", "Größe", "--author", "two@example.org <two@example.org>"]);
    origin.git(&["switch", "--quiet", "main"]);
    origin.git(&["merge", "--quiet", "--no-ff", "-m", "Merge side", "side"]);
    origin.commit("Fix a typo");
    origin.nightly(&server, 1, false);

    let range = confirmed_range(&server);
    assert_eq!(range["ancestry"], "complete");
    assert_eq!(each(&range["commits"], "subject"), json!(["Shrink the ring", "Größe", "Merge side", "Fix a typo"]));
    assert_eq!(each(&range["commits"], "author"), json!(["Author One", null, "Author One", "Author One"]));
    let mut listed: Vec<String> = serde_json::from_value(broken(&server)["commits"].take()).unwrap();
    let mut by_git: Vec<String> = origin.git(&["rev-list", &format!("{good}..HEAD")]).lines().map(Into::into).collect();
    listed.sort();
    by_git.sort();
    assert_eq!(listed, by_git);
    assert_eq!(repository(&server), json!({"url": REPOSITORY, "forge": null}));
}

#[test]
fn clones_of_depth_one_chain_up_unless_a_commit_lies_between_them() {
    for (commits_between, ancestry) in [(0, "complete"), (1, "unknown")] {
        let server = Server::start();
        let origin = Checkout::new(server.scratch());
        origin.commit("Start");
        origin.shallow("first").nightly(&server, 0, true);
        (0..commits_between).for_each(|_| _ = origin.commit("Unseen"));
        origin.commit("Seen");
        origin.shallow("second").nightly(&server, 1, false);
        let range = confirmed_range(&server);
        assert_eq!([&range["ancestry"], &each(&range["commits"], "subject")], [&json!(ancestry), &json!(["Seen"])]);
    }
}

#[test]
fn a_pull_requests_new_merge_commit_diverges_from_its_last() {
    let server = Server::start();
    let origin = Checkout::new(server.scratch());
    origin.commit("Start");
    origin.git(&["branch", "change"]);
    for (night, subject) in [(0, "First push"), (1, "Second push")] {
        origin.git(&["switch", "--quiet", "change"]);
        origin.commit(subject);
        origin.git(&["switch", "--quiet", "--detach", "main"]);
        origin.git(&["merge", "--quiet", "--no-ff", "-m", "Merge into main", "change"]);
        origin.nightly(&server, night, night == 0);
    }
    let range = confirmed_range(&server);
    assert_eq!(range["ancestry"], "diverged");
    assert_eq!(each(&range["commits"], "subject"), json!(["Second push", "Merge into main"]));
}

#[test]
fn run_sends_a_long_ancestry_of_a_short_id() {
    let server = Server::start();
    let origin = Checkout::new(server.scratch());
    let good = origin.commit("Start");
    upload_night(&server, &wraps(true), 0, &good[..8]);
    (0..69).for_each(|number| _ = origin.commit(&format!("Change {number}")));
    let bad = origin.commit("The last");
    std::fs::write(origin.0.join("red"), wraps(false)).unwrap();
    let flags = ["run", "--commit", &bad[..8], "--time", &day(1), "--", "cp", "red", "junit.xml"];
    run(&mut origin.command(&server, &flags)).ok();
    assert_eq!(confirmed_range(&server)["total"], 70);
    assert_eq!(broken(&server)["commits"][69], bad[..8]);
}

#[test]
fn a_checkout_of_other_commits_and_a_backfill_send_nothing() {
    let server = Server::start();
    let origin = Checkout::new(server.scratch());
    origin.git(&["remote", "add", "origin", REPOSITORY]);
    let own = origin.commit("Start");
    run(&mut origin.upload(&server, 0, true, &["--commit", &id(1)])).ok();
    run(&mut origin.upload(&server, 1, true, &["--commit", &own, "--backfill"])).ok();
    assert_eq!(repository(&server), Value::Null);
}

#[test]
fn a_dry_run_tells_of_the_commits_and_a_flag_keeps_them_back() {
    let server = Server::start();
    let origin = Checkout::new(server.scratch());
    origin.git(&["remote", "add", "origin", REPOSITORY]);
    origin.commit("Start");
    let own = origin.commit("Wrap around");
    let planned = run(&mut origin.upload(&server, 0, true, &["--commit", &own, "--dry-run"]));
    assert_has(&planned.stderr, &["authors of 2 commits", "--no-commits"]);
    run(&mut origin.upload(&server, 0, true, &["--commit", &own, "--no-commits"])).ok();
    run(&mut origin.command(&server, &["run", "--commit", &own, "--no-commits", "--", "true"]));
    assert_eq!(repository(&server), Value::Null);
    let sent = server.post(&super::route("commits"), &json!({"commits": [{"id": own}]}));
    assert_eq!(sent.ok()["added"], 1);
}

#[test]
fn a_checkout_that_git_refuses_is_a_warning() {
    let server = Server::start();
    let origin = Checkout::new(server.scratch());
    let own = origin.commit("Start");
    let mut upload = origin.upload(&server, 0, true, &["--commit", &own]);
    let ran = run(upload.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").env("GIT_CONFIG_NOSYSTEM", "1"));
    assert_has(&ran.stderr, &["warning: no commits are sent", "dubious ownership"]);
    assert_has(&ran.ok(), &["Stored 1 report"]);
}

/// Uploads to a stand-in that stores reports, and answers `status` to commits. Returns their request's body too.
fn upload_with(status: StatusCode, variables: &str) -> (Ran, String) {
    let server = Server::start();
    let receipt = server.upload(PROJECT, wraps(true), "").to_string();
    let (sender, bodies) = mpsc::channel();
    let commits = move |body: String| {
        sender.send(body).unwrap();
        std::future::ready((status, r#"{"added": 0}"#))
    };
    let reports = move |_: bytes::Bytes| std::future::ready(receipt.clone());
    let routes = Router::new().route("/api/v1/projects/ring/reports", post(reports));
    let stand_in = Service::start(routes.route("/api/v1/projects/ring/commits", post(commits)));

    let origin = Checkout::new(server.scratch());
    origin.git(&["remote", "add", "origin", "https://ci:hunter2@git.example.org/team/ring.git"]);
    let commit = origin.commit("Start");
    let url = format!("http://{}", stand_in.address());
    let mut upload = origin.upload(&server, 0, true, &["--commit", &commit, "--url", &url, "--retries", "0"]);
    let ran = run(upload.envs(variables.split_whitespace().map(|word| word.split_once('=').unwrap())));
    (ran, bodies.try_iter().collect())
}

#[test]
fn an_old_or_failing_server_does_not_fail_the_upload_and_is_sent_no_secret_or_address() {
    for (status, warning) in [
        (StatusCode::NOT_FOUND, "too old"),
        (StatusCode::INTERNAL_SERVER_ERROR, "warning: the repository's commits were not stored"),
    ] {
        let (ran, body) = upload_with(status, "");
        assert_has(&ran.stderr, &[warning]);
        assert_has(&ran.ok(), &["Stored 1 report"]);
        assert_has(&body, &[REPOSITORY, "Author One"]);
        assert!(!body.contains("hunter2") && !body.contains('@'), "{body}");
    }
}

#[test]
fn each_ci_system_names_its_repository() {
    let actions = "GITHUB_ACTIONS=true GITHUB_SERVER_URL=https://example.org GITHUB_REPOSITORY=a/b";
    let gitlab = "GITLAB_CI=true CI_PROJECT_URL=https://example.org/fork/b";
    for (variables, expected) in [
        (actions.to_owned(), json!(["https://example.org/a/b", "github"])),
        (format!("{actions} GITEA_ACTIONS=true"), json!(["https://example.org/a/b", "gitea"])),
        (gitlab.to_owned(), json!(["https://example.org/fork/b", "gitlab"])),
        (
            format!("{gitlab} CI_MERGE_REQUEST_PROJECT_URL=https://example.org/a/b/c"),
            json!(["https://example.org/a/b/c", "gitlab"]),
        ),
        (
            format!("{gitlab} CI_EXTERNAL_PULL_REQUEST_IID=7 CI_EXTERNAL_PULL_REQUEST_TARGET_REPOSITORY=a/b"),
            json!(["https://github.com/a/b", "github"]),
        ),
        ("BUILDKITE=true BUILDKITE_REPO=git@example.org:a/b.git".into(), json!(["https://example.org/a/b", null])),
        ("GIT_URL=git@example.org:not/ci.git".into(), json!([REPOSITORY, null])),
    ] {
        let body: Value = serde_json::from_str(&upload_with(StatusCode::OK, &variables).1).unwrap();
        assert_eq!(json!([body["repository"], body["forge"]]), expected, "{variables}");
    }
    assert_eq!(upload_with(StatusCode::OK, "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2").1, "");
}

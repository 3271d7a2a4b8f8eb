//! Does what GitHub's and GitLab's runners do with the Action and the component: fills in inputs and starts the script.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{ACTION, COMPONENT, ROOT, yaml};
use crate::client::{PROJECT, runs, variables, write};
use crate::support::{Server, command};

pub const PYTEST: &str = "pytest -v --junitxml=junit.xml";
/// `FAIL=1` fails its test.
const SUITE: &str = "import os\ndef test_ring(): assert 'FAIL' not in os.environ\n";
const GITHUB: &str = "GITHUB_ACTIONS=true GITHUB_RUN_ID=7 GITHUB_RUN_ATTEMPT=1 GITHUB_JOB=test GITHUB_SHA=abc
    GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/main GITHUB_WORKFLOW=CI GITHUB_REPOSITORY=acme/ring";
const GITLAB: &str = "GITLAB_CI=true CI_PIPELINE_ID=7 CI_JOB_NAME=test CI_COMMIT_SHA=abc CI_PIPELINE_SOURCE=push
    CI_COMMIT_BRANCH=main CI_PROJECT_NAME=ring";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    GitHub,
    GitLab,
}

/// A runner with a checkout, and a server for it to send to.
pub struct Job {
    pub server: Server,
    pub variables: BTreeMap<String, String>,
    /// Only GitHub has such a context.
    pub matrix: Value,
}

impl Job {
    /// With no client, and no address.
    pub fn new(server: Server) -> Self {
        let job = Self { server, variables: BTreeMap::new(), matrix: Value::Null };
        write(&job.checkout(), "test_ring.py", SUITE);
        fs::create_dir(job.programs()).unwrap();
        fs::create_dir(job.temporary()).unwrap();
        job
    }

    /// With the client on its `PATH`, and the server's address in its variables.
    pub fn ready() -> Self {
        let mut job = Self::new(Server::start());
        job.install("testledger-ci");
        let url = job.server.url().to_owned();
        job.set("TESTLEDGER_URL", &url);
        job
    }

    pub fn install(&self, name: &str) {
        symlink(command(&[]).get_program(), self.programs().join(name)).unwrap();
    }

    /// A small program that acts as the client, and sends to the real server whichever one handed it out.
    pub fn client_to_hand_out(&self) -> String {
        let binary = PathBuf::from(command(&[]).get_program());
        format!("#!/bin/sh\nexport TESTLEDGER_URL={}\nexec '{}' \"$@\"\n", self.server.url(), binary.display())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn checkout(&self) -> PathBuf {
        self.server.scratch().join("the checkout")
    }

    pub fn temporary(&self) -> PathBuf {
        self.server.scratch().join("runner's temp")
    }

    fn programs(&self) -> PathBuf {
        self.server.scratch().join("programs")
    }

    /// The latest run's lanes and state.
    pub fn outcome(&self) -> Value {
        let latest = &runs(&self.server)[0];
        json!([latest["lanes"], latest["state"]])
    }

    pub fn has_sent(&self) -> bool {
        self.server.get(&format!("projects/{PROJECT}/run")).status == 200
    }

    pub fn step(&self, system: System, inputs: &Value) -> Command {
        match system {
            System::GitHub => self.action(inputs),
            System::GitLab => self.component(inputs),
        }
    }

    fn action(&self, given: &Value) -> Command {
        let action = yaml(ACTION).remove(0);
        let mut inputs = inputs(&action["inputs"], given);
        if inputs["matrix"] == "${{ toJSON(matrix) }}" {
            inputs.insert("matrix".into(), serde_json::to_string_pretty(&self.matrix).unwrap());
        }
        let fill = |text: &Value| interpolate(text, r"\$\{\{ (.*?) \}\}", &inputs);
        let [step] = action["runs"]["steps"].as_array().unwrap().as_slice() else { panic!("the Action has one step") };
        let mut shell = self.shell(&[step["shell"].as_str().unwrap(), "-e", "-c", &fill(&step["run"])]);
        shell.envs(variables(GITHUB)).envs(&self.variables).env("RUNNER_TEMP", self.temporary());
        shell.env("GITHUB_ACTION_PATH", format!("{ROOT}/assets/action"));
        shell.envs(step["env"].as_object().unwrap().iter().map(|(name, value)| (name, fill(value))));
        shell.current_dir(self.checkout().join(fill(&step["working-directory"])));
        shell
    }

    fn component(&self, given: &Value) -> Command {
        let documents = yaml(COMPONENT);
        let inputs = inputs(&documents[0]["spec"]["inputs"], given);
        let fill = |text: &Value| interpolate(text, r"\$\[\[ (.*?) \]\]", &inputs);
        let job = &documents[1]["$[[ inputs.job ]]"];
        let script: Vec<String> = job["script"].as_array().unwrap().iter().map(fill).collect();
        let mut shell = self.shell(&["bash", "-c", r#"set -eo pipefail; : | eval "$1""#, "job", &script.join("\n")]);
        shell.envs(variables(GITLAB)).envs(&self.variables).env("RUNNER_TEMP_PROJECT_DIR", self.temporary());
        for (name, variable) in job["variables"].as_object().unwrap() {
            let value = fill(variable.get("value").unwrap_or(variable));
            shell.env(name, if variable["expand"] == false { value } else { self.expanded(&value) });
        }
        shell
    }

    /// As GitLab expands a variable's value.
    fn expanded(&self, text: &str) -> String {
        let value = |found: &Captures| match found.get(1).or(found.get(2)) {
            Some(name) => self.variables.get(name.as_str()).cloned().unwrap_or_default(),
            None => "$".to_owned(),
        };
        Regex::new(r"\$\$|\$(\w+)|\$\{(\w+)\}").unwrap().replace_all(text, value).into_owned()
    }

    /// As a runner starts it: in the checkout, with no terminal, and with no signal ignored.
    pub fn shell(&self, words: &[&str]) -> Command {
        let mut shell = Command::new("/usr/bin/setsid");
        shell.args(["env", "--default-signal"]).args(words).current_dir(self.checkout()).stdin(Stdio::null());
        shell.env_clear().env("PATH", self.path()).env("TESTLEDGER_RETRIES", "0");
        shell
    }

    /// Without a client that whoever runs these tests has installed.
    fn path(&self) -> OsString {
        let own = std::env::var_os("PATH").unwrap();
        let has_client = |folder: &Path| ["testledger", "testledger-ci"].iter().any(|name| folder.join(name).is_file());
        let folders = std::env::split_paths(&own).filter(|folder| !has_client(folder));
        std::env::join_paths(std::iter::once(self.programs()).chain(folders)).unwrap()
    }
}

/// Each declared input's value, else its default.
fn inputs(declared: &Value, given: &Value) -> BTreeMap<String, String> {
    for name in given.as_object().unwrap().keys() {
        assert!(declared.get(name).is_some(), "there is no input {name}");
    }
    let mut values = BTreeMap::new();
    for (name, input) in declared.as_object().unwrap() {
        let value = given[name].as_str().or(input["default"].as_str()).unwrap_or_default();
        values.insert(name.clone(), value.to_owned());
    }
    values
}

/// As plain text, so that an input within a script would be run here as it would be there.
fn interpolate(text: &Value, pattern: &str, inputs: &BTreeMap<String, String>) -> String {
    let value = |found: &Captures| inputs[found[1].strip_prefix("inputs.").unwrap()].clone();
    Regex::new(pattern).unwrap().replace_all(text.as_str().unwrap(), value).into_owned()
}

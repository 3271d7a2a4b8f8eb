//! The welcome page's recipes, read in a browser and run with pytest under each CI system's variables.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{create_token, report, run_keys, text};
use crate::browser::Browser;
use crate::client::{variables, write};
use crate::support::{Ran, Server, binary, run};

/// YAML would read it as a number.
const PROJECT: &str = "007";
const SUITE: &str = "def test_sends(): ...\ndef test_receives(): assert False\n";

/// Each tab, with the variables that make its system name the run `KEY`.
const SYSTEMS: [(&str, &str); 7] = [
    ("GitHub Actions", "GITHUB_ACTIONS=true GITHUB_RUN_ID=KEY GITHUB_SHA=a GITHUB_REF=refs/heads/main GITHUB_JOB=test"),
    ("GitLab CI", "GITLAB_CI=true CI_PIPELINE_ID=KEY CI_COMMIT_SHA=a CI_COMMIT_BRANCH=main CI_JOB_NAME=test"),
    ("Jenkins", "JENKINS_URL=j BUILD_TAG=KEY GIT_COMMIT=a BRANCH_NAME=main STAGE_NAME=Test"),
    ("Buildkite", "BUILDKITE=true BUILDKITE_BUILD_ID=KEY BUILDKITE_COMMIT=a BUILDKITE_BRANCH=main"),
    ("CircleCI", "CIRCLECI=true CIRCLE_WORKFLOW_WORKSPACE_ID=KEY CIRCLE_SHA1=a CIRCLE_BRANCH=main CIRCLE_JOB=test"),
    ("Azure Pipelines", "TF_BUILD=True BUILD_BUILDID=KEY BUILD_SOURCEVERSION=a BUILD_SOURCEBRANCH=refs/heads/main"),
    ("Shell", ""),
];

/// What a system makes of a recipe.
struct Step {
    script: String,
    variables: BTreeMap<String, String>,
}

impl Step {
    /// `token` is kept where the page says to keep it.
    fn read(system: &str, recipe: &str, token: &str) -> Self {
        let mut step = match system {
            "GitHub Actions" => Self::in_yaml(recipe, "/0/run", "/0/env"),
            "GitLab CI" => Self::in_yaml(recipe, "/test/script", "/test/variables"),
            "Jenkins" => Self::in_groovy(recipe),
            "Buildkite" => Self::in_yaml(&as_buildkite_reads(recipe), "/0/command", "/0/env"),
            "CircleCI" => Self::in_yaml(recipe, "/0/run/command", "/0/run/environment"),
            "Azure Pipelines" => Self::in_yaml(recipe, "/0/script", "/0/env"),
            _ => Self { script: recipe.into(), variables: BTreeMap::new() },
        };
        if system == "GitHub Actions" {
            let matrix = step.variables.insert("TESTLEDGER_MATRIX".into(), "null".into());
            assert_eq!(matrix.as_deref(), Some("${{ toJSON(matrix) }}"));
        }
        // These three give a step no secret but those it names.
        let secret = match system {
            "GitHub Actions" => Some("${{ secrets.TESTLEDGER_TOKEN }}"),
            "Jenkins" => Some("credentials('testledger-token')"),
            "Azure Pipelines" => Some("$(testledgerToken)"),
            _ => None,
        };
        if step.variables.get("TESTLEDGER_TOKEN").map(String::as_str) == secret {
            step.variables.insert("TESTLEDGER_TOKEN".into(), token.into());
        }
        step
    }

    fn in_yaml(recipe: &str, script: &str, variables: &str) -> Self {
        let to_json = "JSON.stringify(require('js-yaml').load(process.env.RECIPE))";
        let json = run(Command::new("node").args(["--print", to_json]).env("RECIPE", recipe)).ok();
        let yaml: Value = serde_json::from_str(&json).unwrap();
        let variables = serde_json::from_value(yaml.pointer(variables).unwrap().clone()).unwrap();
        Self { script: text(yaml.pointer(script).unwrap()), variables }
    }

    /// Only a string in single quotes and with no backslash means to Groovy what it says.
    fn in_groovy(recipe: &str) -> Self {
        let steps = Regex::new(r"(?m)^ *sh '([^'\\]*)'$").unwrap();
        let settings = Regex::new(r"(?m)^ *(\w+) = (?:'([^'\\]*)'|(credentials\(.*\)))$").unwrap();
        let lines: Vec<_> = steps.captures_iter(recipe).map(|found| found[1].to_owned()).collect();
        let mut variables = BTreeMap::new();
        for found in settings.captures_iter(recipe) {
            variables.insert(found[1].to_owned(), found.get(2).or(found.get(3)).unwrap().as_str().to_owned());
        }
        Self { script: lines.join("\n"), variables }
    }

    /// Without `-e` or `pipefail`, which not every system sets.
    fn run_in(&self, folder: &Path, path: &str, of_system: &str) -> Ran {
        let mut shell = Command::new("sh");
        shell.args(["-c", &self.script]).current_dir(folder).env_clear().env("PATH", path);
        run(shell.envs(variables(of_system)).envs(&self.variables))
    }
}

/// No variable of the step is set yet, and `$$` stands for `$`.
fn as_buildkite_reads(recipe: &str) -> String {
    Regex::new(r"\$(\$)|\$\w+").unwrap().replace_all(recipe, "$1").into_owned()
}

fn shown_code(browser: &Browser, words: &str) -> String {
    browser.see("pre", words);
    let script =
        "return [...document.querySelectorAll('pre')].find(e => e.textContent.includes(arguments[0])).textContent";
    text(&browser.script(script, &[json!(words)]))
}

/// In the order of [`SYSTEMS`]. The page goes with the first report, so all are read before any is run.
fn recipes(browser: &Browser) -> Vec<String> {
    browser.see("h1", "No reports yet");
    browser.fill("input[name=project]", PROJECT);
    assert_eq!(browser.texts(".tabs a").len(), SYSTEMS.len());
    let read = |(system, _): (&str, &str)| {
        browser.click(".tabs a", system);
        browser.see(".tabs [aria-current]", system);
        shown_code(browser, &format!("'{PROJECT}'"))
    };
    SYSTEMS.into_iter().map(read).collect()
}

fn checkout(suite: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "test_ring.py", suite);
    folder
}

/// Each recipe must fail as its suite does, and add one run with that suite's results.
fn check_recipes(server: &Server, recipes: &[String], path: &str, token: &str) {
    for (index, ((system, of_system), recipe)) in SYSTEMS.into_iter().zip(recipes).enumerate() {
        let step = Step::read(system, recipe, token);
        if ["GitHub Actions", "Azure Pipelines"].contains(&system) {
            assert!(step.script.lines().last().unwrap().starts_with("exec "), "{recipe}");
        }
        let before = run_keys(server, PROJECT);
        let ran = step.run_in(checkout(SUITE).path(), path, &of_system.replace("KEY", &index.to_string()));
        assert_eq!(ran.code, 1, "{recipe}\n{ran:?}");
        let mut added = run_keys(server, PROJECT);
        added.retain(|key| !before.contains(key));
        assert_eq!(added.len(), 1, "{recipe}\n{ran:?}");
        assert!(of_system.is_empty() || added[0] == index.to_string(), "{system}: {added:?}");
        let counts = &server.get(&format!("projects/{PROJECT}/run?run={}", added[0])).ok()["counts"];
        assert_eq!([&counts["passed"], &counts["failed"]], [1, 1], "{system}");
    }
}

fn check_curl(server: &Server, command: &str, token: &str) {
    let before = run_keys(server, PROJECT).len();
    write(server.scratch(), "junit.xml", report(1));
    Step::read("Shell", command, token).run_in(server.scratch(), &std::env::var("PATH").unwrap(), "").ok();
    assert_eq!(run_keys(server, PROJECT).len(), before + 1, "{command}");
}

#[test]
#[ignore = "needs Chromium, ChromeDriver, curl, pytest, and node with js-yaml"]
fn each_recipe_fetches_the_client_from_a_private_server_and_sends_its_run() {
    let client = format!("#!/bin/sh\nexec '{}' \"$@\"\n", binary().display());
    let mut server = Server::start_beside(&[("testledger-ci", client.as_bytes())], &["--path-prefix", "/ledger"]);
    let administrator = create_token(&server, "admin", None);
    let browser = Browser::start();
    browser.open(server.url());
    browser.fill("[name=token]", &administrator);
    browser.click("main button", "Sign in");
    browser.see("main", "Create a token with the upload scope");
    let recipes = recipes(&browser);
    let curl = shown_code(&browser, "--data-binary");
    drop(browser);

    server.token = Some(administrator);
    let token = create_token(&server, "upload", None);
    let path = std::env::var("PATH").unwrap();
    check_recipes(&server, &recipes, &path, &token);
    check_curl(&server, &curl, &token);

    // `curl | sh` succeeds when curl fails, and that must not pass a job whose tests never ran.
    server.stop();
    for ((system, of_system), recipe) in SYSTEMS.into_iter().zip(&recipes) {
        let ran = Step::read(system, recipe, &token).run_in(checkout("def test_a(): ...").path(), &path, of_system);
        assert_eq!(ran.code, 127, "{recipe}\n{ran:?}");
    }
}

#[test]
#[ignore = "needs Chromium, ChromeDriver, curl, pytest, and node with js-yaml"]
fn without_a_client_or_tokens_the_recipes_need_only_testledger_on_the_path() {
    let (server, browser) = (Server::start_beside(&[], &[]), Browser::start());
    browser.open(server.url());
    browser.see("main", "This server has no client to hand out");
    let recipes = recipes(&browser);
    browser.see_no("main", "Create a token");
    let curl = shown_code(&browser, "--data-binary");
    for recipe in recipes.iter().chain([&curl]) {
        assert!(!recipe.contains("TOKEN") && !recipe.contains("install.sh"), "{recipe}");
    }
    browser.open(&format!("{}/projects/other?ci=jenkins", server.url()));
    browser.see("pre", "TESTLEDGER_PROJECT = 'other'");
    drop(browser);

    let path = format!("{}:{}", server.installed().display(), std::env::var("PATH").unwrap());
    check_recipes(&server, &recipes, &path, "");
    check_curl(&server, &curl, "");
}

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn the_address_stays_text_and_a_loopback_one_is_called_out() {
    const WARNING: &str = "a CI job on another machine cannot";
    let (server, browser) = (Server::start(), Browser::start());
    // So that the page asks nothing of the address that it is then given.
    browser.take_over_the_timers();
    browser.open(server.url());
    browser.see(".notice", WARNING);

    let address = "https://me:secret@tests.example.org/it's$(x)/";
    browser.script("Object.defineProperty(document, 'baseURI', {value: arguments[0]})", &[json!(address)]);
    browser.fill("input[name=project]", "ucx");
    browser.see("pre", "TESTLEDGER_URL='https://tests.example.org/it%27s%24%28x%29' TESTLEDGER_PROJECT='ucx'");
    browser.see_no("main", "secret@");
    browser.see_no(".notice", WARNING);
}

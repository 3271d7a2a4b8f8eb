//! The install script, the GitHub Action, the GitLab component and the recipes of docs/ci.md, each taken from its file.
#![cfg(target_os = "linux")]

mod action;
mod both;
mod component;
mod handout;
mod install;
mod job;
mod lints;

use std::process::Command;

use serde_json::Value;

use crate::support::run;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const ACTION: &str = include_str!("../../assets/action/action.yml");
const COMPONENT: &str = include_str!("../../templates/run.yml");
const INSTALL: &str = include_str!("../../assets/client/install.sh");
const MANUAL: &str = include_str!("../../docs/ci.md");

/// The documents of a YAML file.
fn yaml(text: &str) -> Vec<Value> {
    let program =
        "import json, sys, ruamel.yaml as y; print(json.dumps(list(y.YAML(typ='safe').load_all(sys.argv[1]))))";
    serde_json::from_str(&run(Command::new("python3").args(["-c", program, text])).ok()).unwrap()
}

/// The manual's first block of this language that holds these words.
fn example(language: &str, words: &str) -> &'static str {
    let opening = format!("```{language}\n");
    let mut blocks = MANUAL.split(opening.as_str()).skip(1).filter_map(|rest| rest.split("```").next());
    blocks.find(|block| block.contains(words)).expect(words)
}

//! Each file passes its system's lint, and fails it after one mistake.

use std::process::Command;

use tempfile::TempDir;

use super::{ACTION, COMPONENT, example, yaml};
use crate::client::{assert_says, write};
use crate::support::{Ran, run};

#[track_caller]
fn check(lint: impl Fn(&str) -> Ran, text: &str, [right, wrong]: [&str; 2], complaint: &str) {
    let ran = lint(text);
    assert_eq!(ran.code, 0, "{ran:?}");
    let ran = lint(&text.replace(right, wrong));
    assert_eq!(ran.code, 1, "{ran:?}");
    assert_says(&ran.stdout, &[complaint]);
}

/// In a repository that holds the Action, so that actionlint reads it.
fn actionlint(workflow: &str, action: &str) -> Ran {
    let repository = TempDir::new().unwrap();
    let (remote, _) = workflow.split_once("assets/action@").unwrap();
    let line = workflow[remote.rfind("uses: ").unwrap()..].lines().next().unwrap();
    write(repository.path(), ".github/workflows/ci.yml", workflow.replace(line, "uses: ./assets/action"));
    write(repository.path(), "assets/action/action.yml", action);
    write(repository.path(), ".git/HEAD", "");
    run(Command::new("actionlint").current_dir(repository.path()))
}

/// Each document by itself, as GitLab takes a component's header and its jobs.
fn against_schema(schema: &str, text: &str) -> Ran {
    let folder = TempDir::new().unwrap();
    let mut lint = Command::new("check-jsonschema");
    lint.args(["--builtin-schema", schema]).current_dir(folder.path());
    for (index, document) in yaml(text).iter().enumerate() {
        let name = format!("{index}.json");
        write(folder.path(), &name, document.to_string());
        lint.arg(name);
    }
    run(&mut lint)
}

#[test]
#[ignore = "needs actionlint"]
fn actionlint_takes_the_action_and_the_manuals_workflow() {
    let workflow = example("yaml", "assets/action@");
    check(|workflow| actionlint(workflow, ACTION), workflow, ["token:", "tokn:"], "tokn");
    check(|action| actionlint(workflow, action), ACTION, ["using: composite", "using: compost"], "compost");
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_action_fits_its_schema() {
    check(|text| against_schema("github-actions", text), ACTION, ["shell: sh", "shel: sh"], "shel");
}

#[test]
#[ignore = "needs check-jsonschema"]
fn the_component_and_the_manuals_pipeline_fit_gitlabs_schema() {
    let lint = |text: &str| against_schema("gitlab-ci", text);
    check(lint, COMPONENT, ["expand: false", "expand: never"], "never");
    check(lint, COMPONENT, ["default: test", "type: prose"], "prose");
    check(lint, example("yaml", "component:"), ["matrix:", "matrices:"], "matrices");
}

//! The component holds the Action's script, and takes a matrix's variables as labels.

use serde_json::json;

use super::job::{Job, System};
use super::{COMPONENT, example, yaml};
use crate::support::run;

#[test]
fn its_script_is_a_copy_of_the_actions() {
    let (_, indented) = COMPONENT.split_once("    - |\n").unwrap();
    let lines: Vec<&str> = indented.lines().map(|line| line.strip_prefix("      ").unwrap_or(line)).collect();
    assert_eq!(lines, Vec::from_iter(include_str!("../../assets/action/run.sh").lines()));
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn the_manuals_pipeline_gives_each_job_of_its_matrix_a_lane() {
    let pipeline = yaml(example("yaml", "component:")).remove(0);
    let mut job = Job::ready();
    job.set("CI_NODE_TOTAL", "3");
    let values = pipeline["test"]["parallel"]["matrix"][0]["PYTHON"].as_array().unwrap();
    let values = values.iter().map(|value| value.as_str().unwrap()).chain(["it's \"free\" $(threaded)"]);
    for (index, python) in values.enumerate() {
        job.set("PYTHON", python);
        job.set("CI_JOB_NAME", &format!("test: [{python}]"));
        job.set("CI_NODE_INDEX", &(index + 1).to_string());
        run(&mut job.step(System::GitLab, &pipeline["include"][0]["inputs"])).ok();
    }
    assert_eq!(job.outcome(), json!([["python=3.12", "python=3.13", "python=it's \"free\" $(threaded)"], "passed"]));
}

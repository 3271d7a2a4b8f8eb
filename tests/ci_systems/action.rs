//! What only the Action does: it makes lanes and shards of a matrix, and takes a token.

use serde_json::{Value, json};

use super::job::{Job, PYTEST, System};
use super::{example, yaml};
use crate::client::{assert_says, runs, testledger, write};
use crate::support::{Server, run};

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn the_manuals_workflow_gives_each_job_of_its_matrix_a_lane() {
    let workflow = yaml(example("yaml", "assets/action@")).remove(0);
    let test = &workflow["jobs"]["test"];
    let mut job = Job::ready();
    job.variables.clear();
    let mut inputs = test["steps"].as_array().unwrap().last().unwrap()["with"].clone();
    inputs["url"] = json!(job.server.url());
    inputs["token"] = json!("");
    for python in test["strategy"]["matrix"]["python"].as_array().unwrap() {
        job.matrix = json!({"python": python});
        run(&mut job.step(System::GitHub, &inputs)).ok();
    }
    assert_eq!(job.outcome(), json!([["python=3.12", "python=3.13"], "passed"]));
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn any_matrix_gives_a_lane_and_the_inputs_have_the_last_word() {
    let mut job = Job::ready();
    job.matrix = json!({
        "cc": {"name": "g++ \"13\"", "path": "/opt/gcc"},
        "flags": "-DA='1,2'\n$(touch ran)",
        "runner": ["self-hosted", "gpu"],
        "cuda": 12.4, "debug": true, "extra": null, "gpu": "any", "image": "ring:4711",
    });
    write(&job.checkout(), "sub folder/test_below.py", "def test_below(): ...");
    let inputs = json!({
        "run": PYTEST, "labels": "gpu=a100", "matrix-ignore": "image\ncc.path", "working-directory": "sub folder",
    });
    assert_says(&run(&mut job.step(System::GitHub, &inputs)).ok(), &["test_below PASSED", "1 passed"]);
    let lane = "cc.name=g++ \"13\",cuda=12.4,debug=true,flags=-DA='1;2' $(touch ran),gpu=a100,runner=self-hosted+gpu";
    assert_eq!(job.outcome(), json!([[lane], "passed"]));
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn the_shards_of_a_matrix_share_a_lane_that_waits_for_them_all() {
    let mut job = Job::ready();
    job.set("TESTLEDGER_MATRIX_IGNORE", "seed");
    for (shard, missing) in [(1, json!("missing_shards")), (2, Value::Null)] {
        let file = format!("test_{shard}.py");
        write(&job.checkout(), &file, "def test_own(): ...");
        job.matrix = json!({"os": "linux", "seed": shard, "shard": shard, "shards": 2});
        run(&mut job.step(System::GitHub, &json!({"run": format!("{PYTEST} {file}")}))).ok();
        assert_eq!(runs(&job.server)[0]["missing"][0]["kind"], missing);
    }
    assert_eq!(job.outcome(), json!([["os=linux"], "passed"]));
}

#[test]
fn flags_win_over_the_matrix_and_a_lane_that_is_too_large_is_refused() {
    let job = Job::ready();
    write(job.server.scratch(), "junit.xml", crate::client::passing("a"));
    let upload = r#"upload junit.xml --dry-run --matrix {"gpu":"any","os":"linux","shard":1}"#;
    assert_says(&testledger(&job.server, upload).ok(), &["lane gpu=any,os=linux, shard 1"]);
    let with_flags = testledger(&job.server, &format!("{upload} --label gpu=a100 --shard 2/4")).ok();
    assert_says(&with_flags, &["lane gpu=a100,os=linux, shard 2/4"]);

    let labels: Vec<String> = (0..31).map(|number| format!("key{number}=1")).collect();
    let ran = testledger(&job.server, &format!("{upload} --label {}", labels.join(",")));
    assert_eq!(ran.code, 2);
    assert_says(&ran.stderr, &["at most 32 labels"]);
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn the_token_and_the_project_come_from_an_input_or_else_from_the_jobs_variable() {
    let mut server = Server::start_with(&["--require-tokens"]);
    let token = server.log().split_whitespace().find(|word| word.starts_with("tl_")).unwrap().to_owned();
    server.token = Some(token.clone());
    let mut job = Job::new(server);
    job.install("testledger-ci");
    job.set("TESTLEDGER_PROJECT", "of-variable");
    job.set("TESTLEDGER_TOKEN", "wrong");
    let inputs = json!({"run": PYTEST, "url": job.server.url(), "token": token, "project": "of-input"});
    run(&mut job.step(System::GitHub, &inputs)).ok();
    job.set("TESTLEDGER_TOKEN", &token);
    run(&mut job.step(System::GitHub, &json!({"run": PYTEST, "url": job.server.url()}))).ok();
    for project in ["of-input", "of-variable"] {
        assert_eq!(job.server.get(&format!("projects/{project}/run")).ok()["counts"]["passed"], 1);
    }
}

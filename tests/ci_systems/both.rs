//! What the Action and the component both promise.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use super::example;
use super::handout::Handout;
use super::job::{Job, PYTEST, System};
use crate::client::{PROJECT, assert_says, runs};
use crate::support::{Server, eventually, run};

const SYSTEMS: [System; 2] = [System::GitHub, System::GitLab];

#[test]
#[ignore = "needs pytest, curl and ruamel.yaml"]
fn the_client_is_fetched_outside_the_checkout_and_the_tests_give_the_status() {
    for system in SYSTEMS {
        let mut job = Job::new(Server::start());
        let handout = Handout::of(&job.client_to_hand_out());
        let inputs = json!({"run": PYTEST, "url": handout.url()});
        run(&mut job.step(system, &inputs)).ok();
        assert_eq!(job.outcome(), json!([["default"], "passed"]));
        assert!(job.temporary().join("testledger-client/testledger-ci").is_file());

        job.set("FAIL", "1");
        let inputs = json!({"run": format!("{PYTEST} | cat"), "url": handout.url(), "labels": "gpu=a100"});
        assert_eq!(run(&mut job.step(system, &inputs)).code, 1);
        assert_eq!(job.outcome(), json!([["default", "gpu=a100"], "failed"]));
    }
}

#[test]
#[ignore = "needs pytest, curl, ruamel.yaml, and testledger-ci beside the server, as `cargo build --workspace` leaves it"]
fn the_real_client_comes_from_the_server_and_sends_a_run() {
    let job = Job::new(Server::start());
    run(&mut job.step(System::GitHub, &json!({"run": PYTEST, "url": job.server.url()}))).ok();
    assert_eq!(job.outcome(), json!([["default"], "passed"]));
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn reports_that_the_server_refuses_are_an_annotation_on_github() {
    let mut job = Job::ready();
    job.set("TESTLEDGER_TOKEN", "tl_wrong");
    job.server.post("tokens", &json!({"name": "admin", "scope": "admin"})).ok();
    let ran = run(&mut job.step(System::GitHub, &json!({"run": PYTEST})));
    assert_eq!(ran.code, 0);
    assert_says(&ran.stderr, &["::warning::2 of 2 reports not stored", "401"]);
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn inputs_stay_text_and_only_the_command_is_shell() {
    for system in SYSTEMS {
        let mut job = Job::ready();
        job.set("WORD", "it's");
        let script = r#"folder="out $WORD"
printf '%s\n' "$folder" '$WORD "as is"' > said
pytest -v --junitxml='the "first" report.xml'"#;
        let inputs = json!({
            "run": script,
            "labels": "gpu=RTX \"4090\" it's, unset=,cost=$(touch ran)\n\nalso= \nLABELS=`touch ran`; * \\n\n",
            "flags": "--run 'a \"b\" $(touch ran) *'\n--shard ''",
        });
        run(&mut job.step(system, &inputs)).ok();
        let lane = "LABELS=`touch ran`; * \\n,cost=$(touch ran),gpu=RTX \"4090\" it's";
        assert_eq!(job.outcome(), json!([[lane], "passed"]));
        assert_eq!(runs(&job.server)[0]["run"], "a \"b\" $(touch ran) *");
        assert_eq!(fs::read_to_string(job.checkout().join("said")).unwrap(), "out it's\n$WORD \"as is\"\n");
        assert!(!job.checkout().join("ran").exists());
    }
}

#[test]
#[ignore = "needs pytest, curl and ruamel.yaml"]
fn without_a_sound_client_the_tests_run_by_themselves() {
    let cannot_get = "cannot get testledger-ci";
    let handouts = [
        (Handout::away(), cannot_get),
        (Handout::without_clients(), cannot_get),
        (Handout::answering_with_a_page(), cannot_get),
        (Handout::with_checksum_of("#!/bin/sh\ntouch ran\n", "another"), "does not match its checksum"),
        (Handout::of("#!/no/such/loader\n"), "cannot run on this machine"),
    ];
    let job = Job::new(Server::start());
    for system in SYSTEMS {
        let urls = handouts.iter().map(|(handout, cause)| (handout.url(), *cause));
        for (url, cause) in urls.chain([(String::new(), "no server is named")]) {
            let ran = run(&mut job.step(system, &json!({"run": "echo tested; exit 7", "url": url})));
            assert_eq!((ran.code, ran.stdout.as_str()), (7, "tested\n"), "{ran:?}");
            let opening = if system == System::GitHub { "::warning::testledger" } else { "warning: testledger" };
            assert_says(&ran.stderr, &[opening, cause, "nothing is sent"]);
            assert!(!job.checkout().join("ran").exists());
        }
        assert_says(&run(&mut job.step(system, &json!({"run": PYTEST}))).ok(), &["1 passed"]);
    }
}

#[test]
#[ignore = "needs pytest and ruamel.yaml"]
fn a_server_that_refuses_a_fork_or_is_away_changes_no_status() {
    for system in SYSTEMS {
        let mut job = Job::new(Server::start_with(&["--require-tokens"]));
        job.install("testledger");
        job.set("TESTLEDGER_TOKEN", "");
        let inputs = json!({"run": PYTEST, "url": job.server.url()});
        let ran = run(&mut job.step(system, &inputs));
        assert_says(&ran.stderr, &["TESTLEDGER_TOKEN"]);
        assert_says(&ran.ok(), &["1 passed"]);

        job.server.stop();
        job.set("FAIL", "1");
        let ran = run(&mut job.step(system, &inputs));
        assert_eq!(ran.code, 1);
        assert_says(&ran.stdout, &["1 failed"]);
    }
}

#[test]
#[ignore = "needs ruamel.yaml"]
fn a_wrong_input_fails_the_job_before_the_tests() {
    let job = Job::ready();
    for system in SYSTEMS {
        for (name, value, cause) in [
            ("run", " \n", "the input run is empty"),
            ("url", "--help", "not a server's address"),
            ("flags", "--job 'open", "cannot read the input flags"),
            ("flags", "--no-such-flag", "--no-such-flag"),
            ("labels", "a100", "KEY=VALUE"),
        ] {
            let mut inputs = json!({"run": "touch ran"});
            inputs[name] = json!(value);
            let ran = run(&mut job.step(system, &inputs));
            assert_eq!(ran.code, 2, "{ran:?}");
            assert_says(&ran.stderr, &[cause]);
            assert!(!job.checkout().join("ran").exists());
        }
    }
}

#[test]
#[ignore = "needs ruamel.yaml"]
fn a_cancellation_reaches_the_client_and_is_recorded() {
    // GitHub signals the step's first process, and GitLab the job's group.
    for (system, target) in [(System::GitHub, "-INT $0"), (System::GitLab, "-TERM -$0")] {
        let job = Job::ready();
        let mut step = job.step(system, &json!({"run": "touch ready; exec sleep 100000"}));
        let mut process = step.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the tests start", || job.checkout().join("ready").exists());
        run(Command::new("bash").args(["-c", &format!("kill {target}"), &process.id().to_string()])).ok();
        assert!(!process.wait().unwrap().success());
        eventually("the job is sent", || job.has_sent());
        assert_eq!(runs(&job.server)[0]["missing"][0]["kind"], "job_died");
    }
}

#[test]
#[ignore = "needs pytest and curl"]
fn the_manuals_recipe_for_any_system_runs_the_tests_with_or_without_a_server() {
    let job = Job::new(Server::start());
    for (handout, is_sent) in [(Handout::away(), false), (Handout::of(&job.client_to_hand_out()), true)] {
        let mut shell = job.shell(&["bash", "-e", "-o", "pipefail", "-c", example("sh", "|| true")]);
        shell.env("TESTLEDGER_URL", handout.url().trim_end_matches('/')).env("TESTLEDGER_PROJECT", PROJECT);
        let ran = run(shell.env("FAIL", "1"));
        assert_eq!((ran.code, job.has_sent()), (1, is_sent), "{ran:?}");
        assert_says(&ran.stdout, &["1 failed"]);
    }
}

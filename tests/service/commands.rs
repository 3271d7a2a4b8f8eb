//! `serve` with files, `verify`, `rebuild` and the generated manuals.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::TempDir;

use super::{files_under, report, run_keys};
use crate::support::{Server, command, run};

fn with_files(files: &[(&str, &str)]) -> TempDir {
    let scratch = TempDir::new().unwrap();
    fs::create_dir(scratch.path().join("reports")).unwrap();
    files.iter().for_each(|(name, content)| fs::write(scratch.path().join("reports").join(name), content).unwrap());
    scratch
}

#[test]
fn serve_imports_a_folder_once_and_says_what_it_passed_over() {
    let scratch = with_files(&[("junit-nvlink.xml", &report(1)), ("coverage.xml", "<coverage/>")]);
    let mut server = Server::start_in(scratch, &["reports"], &[]);
    assert!(server.log().contains("coverage.xml"), "{}", server.log());
    server.restart();
    let reasons = server.items("local", "skips", "");
    assert_eq!(json!([reasons[0]["results"], reasons[0]["lanes"]]), json!([1, ["transport=nvlink"]]));
}

#[test]
fn serve_imports_an_index() {
    let index = "path,run,time\na.xml,first,2026-01-05\nb.xml,second,2026-01-06\n";
    let scratch = with_files(&[("a.xml", &report(1)), ("b.xml", &report(2)), ("runs.csv", index)]);
    let server = Server::start_in(scratch, &["--index", "reports/runs.csv", "--project", "ucx"], &[]);
    assert_eq!(run_keys(&server, "ucx"), ["first", "second"]);
}

#[test]
fn the_demonstration_fills_every_list_and_sets_its_documents() {
    let server = Server::start_with(&["--demo"]);
    for view in ["runs", "skips", "gaps", "flaky", "broken", "order-dependent", "slowdowns", "findings", "quarantine"] {
        assert!(!server.items(testledger_demo::PROJECT, view, "").is_empty(), "{view}");
    }
}

#[test]
fn without_a_data_folder_an_import_prints_its_page_and_leaves_nothing_behind() {
    let scratch = with_files(&[("a.xml", &report(1))]);
    let mut serve = command(&["serve", "reports", "--listen", "127.0.0.1:0"]);
    serve.current_dir(&scratch).env("TMPDIR", scratch.path()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut process = serve.spawn().unwrap();
    let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let files_while_serving = files_under(scratch.path()).len();
    run(Command::new("sh").args(["-c", r#"kill -INT "$0""#, &process.id().to_string()])).ok();
    assert!(process.wait().unwrap().success());
    assert!(address.ends_with("/projects/local/overview") && files_while_serving > 1, "{address}");
    assert_eq!(fs::read_dir(&scratch).unwrap().count(), 1);
}

#[test]
fn serve_says_why_it_will_not_start() {
    let server = Server::start();
    fs::write(server.scratch().join("notes.txt"), "prose").unwrap();
    let taken = server.url().trim_start_matches("http://");
    for (arguments, named) in [
        (["--data", "data", "--listen", "127.0.0.1:0"], "already using"),
        (["--data", "other", "--listen", taken], "--listen"),
        (["missing.xml", "notes.txt", "--listen", "127.0.0.1:0"], "missing.xml"),
    ] {
        let ran = run(server.command(&["serve"]).args(arguments));
        assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains(named), "{ran:?}");
    }
}

#[test]
fn verify_answers_0_for_sound_1_for_damaged_and_2_for_no_data() {
    let server = Server::start();
    server.upload("ucx", report(1), "name=nightly.xml");
    let verify = |folder| run(&mut server.command(&["verify", "--data", folder]));
    assert_eq!((verify("data").code, verify("missing").code), (0, 2));
    let is_original = |path: &std::path::Path| path.extension().is_some_and(|extension| extension == "zst");
    let (path, mut content) = files_under(&server.data()).into_iter().find(|(path, _)| is_original(path)).unwrap();
    let middle = content.len() / 2;
    content[middle] ^= 0xff;
    fs::write(path, content).unwrap();
    let ran = verify("data");
    assert!(ran.code == 1 && ran.stdout.contains("nightly.xml"), "{ran:?}");
}

#[test]
fn completions_and_the_manual_cover_the_commands() {
    assert!(run(&mut command(&["completions", "bash"])).ok().contains("--max-report-size"));
    assert!(run(&mut command(&["man"])).ok().contains(".TH testledger 1"));
    let folder = TempDir::new().unwrap();
    run(command(&["man", "--out"]).arg(folder.path())).ok();
    assert!(fs::read_to_string(folder.path().join("testledger-upload.1")).unwrap().contains("index"));
}

//! The server hands out the clients that lie beside its executable.
#![cfg(unix)]

use std::fs;
use std::io::Read;
use std::process::Command;

use flate2::read::GzDecoder;
use reqwest::Method;
use serde_json::{Value, json};

use super::create_token;
use crate::results::field;
use crate::support::{Server, run};

/// No test runs on it, so its client is never the server's own.
const OTHER: &str = "testledger-ci-Plan9-mips";
/// The first example of FIPS 180.
const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn own_platform() -> String {
    run(Command::new("uname").arg("-sm")).ok().trim().replace(' ', "-")
}

fn platforms(server: &Server) -> Value {
    field(server.get("clients").ok()["items"].as_array().unwrap(), "platform")
}

#[track_caller]
fn fetch(server: &Server, file: &str) -> String {
    let answer = server.get(&format!("/client/{file}"));
    assert_eq!(answer.status, 200, "{answer:?}");
    answer.text
}

#[track_caller]
fn refusal(server: &Server, file: &str) -> String {
    let answer = server.get(&format!("/client/{file}"));
    assert_eq!((answer.status, answer.header("content-type")), (404, "text/plain; charset=utf-8"), "{answer:?}");
    answer.text
}

#[test]
fn a_private_server_under_a_prefix_hands_anyone_a_client_its_checksum_and_the_installer() {
    let server = Server::start_beside(&[(OTHER, b"abc")], &["--path-prefix", "/ledger"]);
    create_token(&server, "admin", None);
    server.get("tokens").refused(401);
    assert_eq!(fetch(&server, OTHER), "abc");
    assert_eq!(fetch(&server, &format!("{OTHER}.sha256")), format!("{SHA256_OF_ABC}  {OTHER}\n"));
    assert_eq!(fetch(&server, "install.sh"), include_str!("../../assets/client/install.sh"));
    let listed = json!([{"platform": "Plan9-mips", "bytes": 3, "sha256": SHA256_OF_ABC}]);
    assert_eq!(server.get("clients").ok()["items"], listed);
    // A proxy's cache could pair an old client with a new checksum.
    assert_eq!(server.get(&format!("/client/{OTHER}")).header("cache-control"), "no-store");
}

#[test]
fn every_byte_arrives_with_and_without_gzip() {
    let bytes: Vec<u8> = (0..=u8::MAX).cycle().take(1 << 20).collect();
    let server = Server::start_beside(&[(OTHER, &bytes)], &[]);
    let request = || server.request(Method::GET, &format!("/client/{OTHER}"));
    let plain = request().send().unwrap();
    assert_eq!(plain.content_length(), Some(1 << 20));
    assert!(plain.bytes().unwrap() == bytes);
    let mut unpacked = Vec::new();
    GzDecoder::new(request().header("accept-encoding", "gzip").send().unwrap()).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked == bytes);
}

#[test]
fn the_plain_name_is_the_servers_own_platform_unless_another_file_names_that() {
    let named = format!("testledger-ci-{}", own_platform());
    let mut server = Server::start_beside(&[("testledger-ci", b"plain")], &[]);
    assert_eq!(fetch(&server, &named), "plain");
    fs::write(server.installed().join(&named), "named").unwrap();
    server.restart();
    assert_eq!(fetch(&server, &named), "named");
    assert_eq!(platforms(&server), json!([own_platform()]));
}

#[test]
fn a_client_and_its_checksum_agree_whatever_happens_to_its_file() {
    let removed = "testledger-ci-Plan9-arm";
    let server = Server::start_beside(&[(OTHER, b"abc"), (removed, b"abc")], &[]);
    fetch(&server, &format!("{OTHER}.sha256"));
    fs::write(server.installed().join(OTHER), "written over").unwrap();
    fs::remove_file(server.installed().join(removed)).unwrap();
    for name in [OTHER, removed] {
        assert_eq!(fetch(&server, name), "abc");
        assert_eq!(fetch(&server, &format!("{name}.sha256")), format!("{SHA256_OF_ABC}  {name}\n"));
    }
}

#[test]
fn no_other_file_is_handed_out_and_the_refusal_names_the_platforms() {
    let [empty, archive] = ["testledger-ci-Plan9-arm", "testledger-ci-Plan9-mips.tar.gz"];
    let server = Server::start_beside(&[(OTHER, b"abc"), (empty, b""), (archive, b"abc"), ("notes", b"abc")], &[]);
    assert_eq!(platforms(&server), json!(["Plan9-mips"]));
    assert!(server.log().contains(empty), "{}", server.log());
    for file in [empty, archive, "notes", "notes.sha256", "testledger", "testledger-ci", "..%2Flog"] {
        assert!(refusal(&server, file).starts_with("This server has a client only for Plan9-mips: "), "{file}");
    }
}

#[test]
fn a_server_without_a_client_says_how_to_give_it_one() {
    let server = Server::start_beside(&[], &[]);
    assert_eq!(platforms(&server), json!([]));
    for file in [OTHER.to_owned(), format!("{OTHER}.sha256")] {
        let sentence = refusal(&server, &file);
        assert!(sentence.contains("has no client") && sentence.contains("beside its executable"), "{sentence}");
    }
}

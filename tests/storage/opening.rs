//! Which data folders a server opens, and which it leaves alone.

use std::fs;
use std::path::{Path, PathBuf};

use super::{files_in, nights, server_with};
use crate::support::{Ran, Server, run};

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    files_in(folder).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

fn serve_beside(server: &Server) -> Ran {
    run(&mut server.command(&["serve", "--data", "data", "--listen", "127.0.0.1:0"]))
}

#[test]
fn a_second_server_and_a_rebuild_say_why_they_will_not_start() {
    let server = server_with(&nights(1));
    for ran in [serve_beside(&server), run(&mut server.command(&["rebuild", "--data", "data"]))] {
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains("another testledger is already using data"), "{}", ran.stderr);
    }
    assert_eq!(server.items("p", "durations", "").len(), 16);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let mut server = server_with(&nights(1));
    server.stop();
    fs::write(server.data().join("archive/format.json"), r#"{"format": 999, "more": true}"#).unwrap();
    fs::remove_file(server.data().join("lock")).unwrap();
    let before = contents(&server.data());
    let offline = ["rebuild", "verify"].map(|verb| run(&mut server.command(&[verb, "--data", "data"])));
    for ran in offline.into_iter().chain([serve_beside(&server)]) {
        assert_eq!(ran.code, 2);
        assert!(ran.stderr.contains("format 999"), "{}", ran.stderr);
    }
    assert_eq!(contents(&server.data()), before);
}

#[test]
fn columns_without_their_archive_are_refused_and_kept() {
    let mut server = server_with(&nights(1));
    server.stop();
    fs::remove_dir_all(server.data().join("archive")).unwrap();
    let before = contents(&server.data());
    let ran = serve_beside(&server);
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("restore the archive"), "{}", ran.stderr);
    assert_eq!(contents(&server.data()), before);
}

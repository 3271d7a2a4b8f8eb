//! `install.sh` leaves a client that matches its checksum, or says why not and leaves nothing.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::INSTALL;
use super::handout::{Handout, NO_SUCH_CLIENT};
use crate::client::{assert_says, write};
use crate::support::{Ran, run};

const CLIENT: &str = "#!/bin/sh\necho fetched\n";
const BASIC_TOOLS: &str = "sh chmod cut head mkdir mktemp mv rm tr uname";

/// On a machine that has only the basic tools and these.
fn install(tools: &str, url: &str, folder: &Path) -> Ran {
    let path = TempDir::new().unwrap();
    for tool in BASIC_TOOLS.split(' ').chain(tools.split(' ')) {
        let found = run(Command::new("sh").args(["-c", r#"command -v "$0""#, tool])).ok();
        symlink(found.trim_end(), path.path().join(tool)).unwrap();
    }
    let mut shell = Command::new(path.path().join("sh"));
    run(shell.args(["-c", INSTALL, "install.sh", url]).arg(folder).env_clear().env("PATH", path.path()))
}

#[test]
#[ignore = "needs curl, wget and shasum"]
fn either_pair_of_tools_installs_the_client_and_nothing_else() {
    let handout = Handout::of(CLIENT);
    for tools in ["curl sha256sum", "wget shasum"] {
        let scratch = TempDir::new().unwrap();
        let folder = scratch.path().join("it's \"new\" $HOME");
        install(tools, &handout.url(), &folder).ok();
        assert_eq!(run(&mut Command::new(folder.join("testledger-ci"))).ok(), "fetched\n");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
#[ignore = "needs curl, wget and shasum"]
fn a_failure_names_its_cause_and_keeps_the_client_that_was_there() {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "testledger-ci", "earlier");
    let check = |tools: &str, url: &str, cause: &str| {
        let ran = install(tools, url, folder.path());
        assert_eq!(ran.code, 1, "{ran:?}");
        assert_says(&ran.stderr, &[cause]);
        assert_eq!(fs::read_to_string(folder.path().join("testledger-ci")).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    };
    for (tools, handout, cause) in [
        ("curl sha256sum", Handout::with_checksum_of(CLIENT, "another"), "does not match its checksum"),
        ("wget shasum", Handout::with_checksum_of(CLIENT, "another"), "does not match its checksum"),
        ("curl sha256sum", Handout::without_clients(), NO_SUCH_CLIENT),
        ("curl sha256sum", Handout::answering_with_a_page(), "is no checksum"),
        ("curl sha256sum", Handout::away(), "cannot fetch"),
        ("wget shasum", Handout::away(), "cannot fetch"),
        ("sha256sum", Handout::of(CLIENT), "neither curl nor wget"),
        ("curl", Handout::of(CLIENT), "neither sha256sum nor shasum"),
    ] {
        check(tools, &handout.url(), cause);
    }
    check("curl sha256sum", "--help", "is not a server's address");
}

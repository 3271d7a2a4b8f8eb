//! Runs the real binary, shut off from the environment of whoever runs the tests.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// `TESTLEDGER` may hold the absolute path of another binary.
pub fn binary() -> PathBuf {
    std::env::var_os("TESTLEDGER").unwrap_or_else(|| env!("CARGO_BIN_EXE_testledger").into()).into()
}

pub fn command(arguments: &[&str]) -> Command {
    command_of(&binary(), arguments)
}

/// No CI variable, proxy, token or cloud key reaches it.
pub fn command_of(binary: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(binary);
    command.args(arguments).env_clear().current_dir(std::env::temp_dir()).stdin(Stdio::null());
    command.envs(["PATH", "TMPDIR", "SYSTEMROOT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command
}

/// Where `.ci/run` installs it.
pub fn installed_tool(path: &str) -> PathBuf {
    let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache"))).unwrap();
    cache.join("testledger/tools").join(path)
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Its standard output, provided that it succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self.stdout
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    Ran {
        code: output.status.code().expect("a signal ended the command"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

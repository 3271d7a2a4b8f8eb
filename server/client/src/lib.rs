//! Every command that needs no store. Blocking: call them outside an async runtime.
//!
//! Both `testledger` and `testledger-ci` have them, so a message names a command without its program.

#![cfg_attr(not(unix), allow(dead_code, unused_imports, reason = "parts serve only `run`, which needs Unix"))]

mod admin;
mod comment;
mod connection;
mod console;
mod discovery;
mod documents;
mod environment;
pub mod forge;
mod gate;
mod html;
mod inspect;
mod manual;
mod naming;
mod pull;
mod review;
#[cfg(unix)]
mod run;
mod split;
mod status;
mod triage;
mod upload;
mod why;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

pub use connection::{Connection, NetworkOptions, Project, ProjectOptions, ServerOptions, may_carry_secrets};
pub use discovery::{Cause, Discovery, Found, LanePatterns, PassedOver};
pub use pull::{PullOptions, Puller, Repository};

/// The exit code for anything that prevented an answer.
pub const NO_ANSWER: u8 = 2;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run the tests, send their reports and how they ended, and gate: the one line for a CI job
    #[cfg(unix)]
    Run(Box<run::Run>),
    /// Send reports to a server
    Upload(Box<upload::Upload>),
    /// Fetch the reports that GitHub Actions or GitLab CI has kept, with no change to CI
    Pull(Box<pull::Pull>),
    /// Say what a report holds, without a server
    Inspect(inspect::Inspect),
    /// Write reports as one HTML page, without a server
    Html(html::Html),
    /// Give a CI job its exit status: 1 unless every failure is excused
    Gate(gate::Gate),
    /// Keep one comment on a pull request up to date, on GitHub, GitLab or Gitea
    Comment(comment::Comment),
    /// Say what is wrong now in a project, a run or a pull request; exits 1 unless it is known to be well
    Status(status::Status),
    /// Divide a list of tests or files into shards of equal time
    Split(split::Split),
    /// Say what history knows of a test, which commits are suspect, and how to run it
    Why(why::Why),
    /// Write the review of a week, a month or a quarter
    Review(review::Review),
    /// Excuse a test's failures for a while, or leave it out of a run
    #[command(subcommand)]
    Quarantine(triage::Quarantine),
    /// Put a note and a link on a test, a skip reason or a finding
    Note(triage::Note),
    /// Send the project's CODEOWNERS file
    Owners(documents::Owners),
    /// Send a list of declared tests: testslist.csv, or the output of `ctest --show-only=json-v1`
    Manifest(documents::Manifest),
    /// Set or print which lanes must report and which tests they must execute
    Expectations(documents::Expectations),
    #[command(flatten)]
    Admin(admin::Admin),
    #[command(flatten)]
    Manual(manual::Manual),
}

impl Command {
    /// Prints its own errors. `program` gives the whole command line that this command is part of.
    pub fn run(self, program: fn() -> clap::Command) -> ExitCode {
        self.answer(program).unwrap_or_else(|error| give_up(&error, &console::inert(&format!("{error:#}"))))
    }

    fn answer(self, program: fn() -> clap::Command) -> Result<ExitCode> {
        match self {
            #[cfg(unix)]
            Self::Run(command) => return command.run(),
            Self::Upload(command) => command.run()?,
            Self::Pull(command) => command.run()?,
            Self::Inspect(command) => command.run()?,
            Self::Gate(command) => return command.run(),
            Self::Comment(command) => command.run()?,
            Self::Status(command) => return command.run(),
            Self::Html(command) => command.run()?,
            Self::Split(command) => command.run()?,
            Self::Why(command) => command.run()?,
            Self::Review(command) => command.run()?,
            Self::Quarantine(command) => command.run()?,
            Self::Note(command) => command.run()?,
            Self::Owners(command) => command.run()?,
            Self::Manifest(command) => command.run()?,
            Self::Expectations(command) => command.run()?,
            Self::Admin(command) => command.run()?,
            Self::Manual(command) => command.run(program())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Prints `message`, the words for an error that ends the program, and gives the exit code.
pub fn give_up(error: &anyhow::Error, message: &str) -> ExitCode {
    // A reader such as `head` has seen enough, and needs no message.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        console::tell(&format!("error: {message}"));
    }
    ExitCode::from(NO_ANSWER)
}

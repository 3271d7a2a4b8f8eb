//! The command line. The commands that need no store are in `testledger-client`.

mod import;
mod maintain;
mod progress;
mod pulling;
mod serve;

use std::io::{IsTerminal, stderr};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tracing_subscriber::EnvFilter;

use crate::config::{self, Storage};

#[derive(Parser)]
#[command(
    name = "testledger",
    version,
    about,
    after_help = "Try `testledger serve --demo`, `testledger serve junit.xml` or `testledger serve github:OWNER/REPO`."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service and its dashboard
    Serve(Box<serve::Serve>),
    #[command(flatten)]
    Client(Box<testledger_client::Command>),
    /// Check every stored file; exits 1 on damage. Safe while the server runs
    Verify(Storage),
    /// Read every report again from the archive. Stop the server first
    Rebuild(Storage),
    /// Copy a store to another folder or a bucket. Stop the server first
    Copy {
        /// A data folder, or s3://BUCKET/PREFIX
        from: String,
        /// The same, holding no store yet
        to: String,
    },
}

pub fn run() -> anyhow::Result<ExitCode> {
    match parse()? {
        Command::Serve(serve) => serve.run()?,
        Command::Client(command) => return Ok(command.run(Arguments::command)),
        Command::Verify(storage) => return maintain::verify(&storage),
        Command::Rebuild(storage) => maintain::rebuild(&storage)?,
        Command::Copy { from, to } => maintain::copy(&from, &to)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Logs to standard error.
fn start_log(filter: &str) -> anyhow::Result<()> {
    let filter = EnvFilter::try_new(filter).with_context(|| format!("{filter:?} is not a log filter; try `info`"))?;
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(stderr).with_ansi(stderr().is_terminal()).init();
    Ok(())
}

/// Parses twice where a file of settings is named, as its values become the defaults.
fn parse() -> anyhow::Result<Command> {
    let mut matches = Arguments::command().get_matches();
    if let Some((name, arguments)) = matches.subcommand()
        && let Ok(Some(file)) = arguments.try_get_one::<PathBuf>(config::FILE_ARGUMENT)
    {
        let defaults = config::read_file(file)?;
        matches =
            Arguments::command().mut_subcommand(name, |command| config::with_defaults(command, defaults)).get_matches();
    }
    Ok(Arguments::from_arg_matches(&matches)?.command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_or_flags_collide() {
        Arguments::command().debug_assert();
    }

    /// `testledger-ci` lacks these, so any other belongs in `testledger_client::Command`.
    #[test]
    fn only_commands_that_open_a_store_are_the_servers_own() {
        let program = Arguments::command();
        let names = program.get_subcommands().map(clap::Command::get_name);
        let own: Vec<_> = names.filter(|name| !testledger_client::Command::has_subcommand(name)).collect();
        assert_eq!(own, ["serve", "verify", "rebuild", "copy"]);
    }
}

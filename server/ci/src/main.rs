//! The testledger-ci binary: every command that needs no store, without the server.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Reading a report allocates much, and musl's own allocator is slow.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
#[command(
    name = "testledger-ci",
    version,
    about,
    after_help = "Try `testledger-ci run -- pytest --junitxml=junit.xml`. The server is another program, `testledger`."
)]
struct Arguments {
    #[command(subcommand)]
    command: testledger_client::Command,
}

fn main() -> ExitCode {
    Arguments::parse().command.run(Arguments::command)
}

//! The testledger binary: the HTTP service with its dashboard, and the command line.

mod access;
mod app;
mod commands;
mod config;
mod http;
mod ingest;
mod metrics;
mod notify;
mod upkeep;
mod web;
mod workers;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The exit code for anything that prevented an answer.
const NO_ANSWER: u8 = 2;

fn main() -> ExitCode {
    commands::run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(NO_ANSWER)
    })
}

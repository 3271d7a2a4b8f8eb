//! The testledger binary: the HTTP service with its dashboard, and the command line.

mod access;
mod allocator;
mod app;
mod clients;
mod commands;
mod config;
mod http;
mod ingest;
mod loading;
mod metrics;
mod notify;
mod upkeep;
mod warming;
mod web;
mod workers;

use std::io;
use std::process::ExitCode;

/// The exit code for anything that prevented an answer.
const NO_ANSWER: u8 = 2;

fn main() -> ExitCode {
    allocator::tune();
    commands::run().unwrap_or_else(|error| {
        // A reader such as `head` has seen enough, and needs no message.
        if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            eprintln!("error: {error:#}");
        }
        ExitCode::from(NO_ANSWER)
    })
}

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

use std::process::ExitCode;

fn main() -> ExitCode {
    allocator::tune();
    commands::run().unwrap_or_else(|error| testledger_client::give_up(&error, &format!("{error:#}")))
}

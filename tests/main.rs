//! Tests through the real binary: HTTP, command line, browser and crashes.

mod against_base;
mod browser;
mod ci_systems;
mod client;
mod commits;
mod continuity;
mod coverage;
mod edits;
mod lanes;
mod pull;
mod results;
mod review;
mod scaling;
mod secrets;
mod service;
mod snapshots;
mod storage;
mod support;
mod verdicts;

//! The commands that work on the stored files themselves.

use std::io::{Write, stdout};
use std::process::ExitCode;

use testledger_store::{self as store, Options, Store};

use super::progress;
use crate::config::Storage;

pub fn verify(storage: &Storage) -> anyhow::Result<ExitCode> {
    let found = store::verify(&progress::shown(storage.options()))?;
    for damage in &found.damage {
        writeln!(stdout(), "{damage}")?;
    }
    writeln!(stdout(), "reports checked: {}; damaged files: {}", found.reports, found.damage.len())?;
    Ok(if found.damage.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn rebuild(storage: &Storage) -> anyhow::Result<()> {
    super::start_log("warn")?;
    for project in Store::rebuild(&progress::shown(storage.options()))?.projects() {
        project.compact_fully()?;
        writeln!(stdout(), "{}: reports rebuilt: {}", project.slug(), project.snapshot().reports().count())?;
    }
    Ok(())
}

/// Each side is a data folder or `s3://BUCKET/PREFIX`.
pub fn copy(from: &str, to: &str) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let side = |place: &str, name| match place.contains("://") {
        true => anyhow::Ok(Options { bucket: Some(place.parse()?), ..Options::new(scratch.path().join(name)) }),
        false => Ok(Options::new(place)),
    };
    let files = store::copy(&progress::shown(side(from, "from")?), &side(to, "to")?)?;
    Ok(writeln!(stdout(), "files copied: {files}")?)
}

//! How much input is accepted, and why input is refused.

use std::io;

/// Input past one of these is refused as [`ReadError::PastLimit`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// After decompression.
    pub max_report_bytes: u64,
    pub max_cases: u64,
    /// Levels of nested XML elements.
    pub max_depth: usize,
    pub max_archive_files: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_report_bytes: 1 << 30, max_cases: 2_000_000, max_depth: 256, max_archive_files: 10_000 }
    }
}

/// Each message names the cause and the cure, and leaves the file's name to the caller.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Some other kind of file.
    #[error("{0}")]
    NotAReport(String),
    /// XML whose root is no report's, such as a coverage report.
    #[error("{0}")]
    OtherXml(String),
    /// It may have been meant as a report or an archive of them, but is empty or unreadable.
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    PastLimit(String),
    #[error("could not read the file: {0}")]
    Io(#[from] io::Error),
}

impl ReadError {
    /// `what` completes "the file seems to be".
    pub(crate) fn seems_to_be(what: &str) -> Self {
        Self::NotAReport(format!(
            "the file seems to be {what}; send JUnit XML, sanitizer output or the output of `pytest -v`"
        ))
    }

    pub(crate) fn too_large(what: &str, max_bytes: u64) -> Self {
        Self::PastLimit(format!("{what} is larger than the limit of {max_bytes} bytes: split it, or raise the limit"))
    }
}

//! The flags that bound what is read, the same for the server and for the commands that open files themselves.

use bytesize::ByteSize;
use clap::Args;
use testledger_formats::Limits;

#[derive(Debug, Clone, Args)]
#[command(about = None, long_about = None)]
pub struct LimitOptions {
    /// The largest report, after decompression
    #[arg(long, env = "TESTLEDGER_MAX_REPORT_SIZE", value_name = "SIZE", help_heading = "Limits")]
    #[arg(default_value_t = ByteSize(Limits::default().max_report_bytes))]
    max_report_size: ByteSize,
    /// The most cases in a report
    #[arg(long, env = "TESTLEDGER_MAX_CASES", value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_cases)]
    max_cases: u64,
    /// The most levels of nesting in a report
    #[arg(long, env = "TESTLEDGER_MAX_DEPTH", value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_depth)]
    max_depth: usize,
    /// The most files in an archive or form
    #[arg(long, env = "TESTLEDGER_MAX_ARCHIVE_FILES", value_name = "N", help_heading = "Limits")]
    #[arg(default_value_t = Limits::default().max_archive_files)]
    max_archive_files: usize,
}

impl LimitOptions {
    pub fn limits(&self) -> Limits {
        Limits {
            max_report_bytes: self.max_report_size.as_u64(),
            max_cases: self.max_cases,
            max_depth: self.max_depth,
            max_archive_files: self.max_archive_files,
        }
    }
}

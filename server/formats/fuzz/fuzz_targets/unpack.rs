//! gzip, zip and tar.
#![no_main]

use testledger_formats::{Limits, Unpacked};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limits = Limits { max_report_bytes: 1 << 20, max_archive_files: 20, ..Limits::default() };
    let scratch = tempfile::tempdir().unwrap();
    let upload = scratch.path().join("upload");
    std::fs::write(&upload, bytes).unwrap();
    if let Ok(unpacked) = Unpacked::open(&upload, "upload", &limits, scratch.path()) {
        assert!(unpacked.files.len() <= limits.max_archive_files);
        for (_, path) in &unpacked.files {
            assert!(path.starts_with(scratch.path()) && path.metadata().unwrap().len() <= limits.max_report_bytes);
        }
    }
});

//! JUnit XML, and telling a file's kind and encoding.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| testledger_formats_fuzz::check_report("", bytes));

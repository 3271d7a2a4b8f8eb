//! The XML of Valgrind and compute-sanitizer, which one reader serves.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| testledger_formats_fuzz::check_report("<valgrindoutput>", bytes));

//! Dates.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(testledger_formats::parse_time(text)));

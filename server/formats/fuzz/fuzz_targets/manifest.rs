//! testslist.csv and CTest's listing.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(testledger_formats::manifest::read(bytes)));

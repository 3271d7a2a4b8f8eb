//! Sanitizers' text.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| testledger_formats_fuzz::check_report(
    "========= COMPUTE-SANITIZER\n",
    bytes
));

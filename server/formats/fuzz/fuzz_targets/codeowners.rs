//! CODEOWNERS, and matching paths against it.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(owners) = testledger_formats::codeowners::Owners::parse(text) {
        for path in text.lines() {
            assert!(owners.of_path(path).iter().all(|owner| text.contains(owner)));
        }
    }
});

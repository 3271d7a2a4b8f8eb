//! What must hold for any file that `read` accepts.

use std::io::Read;

use testledger_formats::{Keep, Limits, read};

/// `start` steers the bytes to one parser.
pub fn check_report(start: &str, bytes: &[u8]) {
    let parse = |keep| read(start.as_bytes().chain(bytes), &Limits::default(), keep);
    let Ok(full) = parse(Keep::Everything) else { return };
    assert_eq!(full.summary.counts.total(), full.results().len() as u64);
    assert!(full.summary.seconds.is_finite());
    assert!(full.results().all(|entry| entry.details.is_some() && entry.message.is_none_or(|text| text.len() <= 1024)));
    assert_eq!(parse(Keep::Nothing).expect("accepted a moment ago").summary, full.summary);
}

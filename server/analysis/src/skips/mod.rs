//! The skip ledger: why tests are skipped, and which are not being exercised.

mod categories;
mod gaps;
mod reasons;

pub use categories::{Categories, default_skip_rules};
pub use gaps::gaps;
pub use reasons::{skip_reasons, skipped_tests};

use testledger_model::{Outcome, TestResult};

use crate::digest::Track;

/// The skips that a track ends on.
fn present_skips(track: &Track) -> &[TestResult] {
    &track.results
        [track.results.iter().rposition(|result| result.outcome != Outcome::Skipped).map_or(0, |last| last + 1)..]
}

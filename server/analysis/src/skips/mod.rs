//! The skip ledger: why tests are skipped, and which are not being exercised.

mod categories;
mod gaps;
mod modules;
mod reasons;
mod stretches;

pub use categories::{BadRules, Categories, DEFAULT_RULES, cited_issues};
pub use gaps::{Gap, gaps};
pub(crate) use modules::is_skipped_module;
pub use modules::{ModuleSkips, skipped_modules, with_module_skips};
pub use reasons::{Reason, Skipped, reasons, skipped_tests};
pub use stretches::Stretch;

use testledger_model::{Outcome, TestResult};

use crate::digest::Track;

/// The skips that a track ends on.
fn present_skips(track: &Track) -> &[TestResult] {
    let last_executed = track.results.iter().rposition(|result| result.outcome != Outcome::Skipped);
    &track.results[last_executed.map_or(0, |last| last + 1)..]
}

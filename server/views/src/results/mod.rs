//! What was recorded, before any judging: runs, results, durations, tests and uploads.

mod details;
mod durations;
mod lacks;
mod lane_results;
mod project;
mod recent;
mod reproduction;
mod run_results;
mod runs;
mod search;
mod sought_run;
mod states;
mod sums;
mod test;
mod timed;
mod totals;
mod tree;
mod uploads;

pub use details::{original, result};
pub(crate) use details::{phase_seconds, read_again};
pub use durations::durations;
pub(crate) use lane_results::{LaneResults, tidy_seconds};
pub use project::{facts, overview};
pub(crate) use recent::RecentSeconds;
pub use reproduction::reproduction;
pub use run_results::{result_counts, results};
pub use runs::{run, runs};
pub use search::{functions, tests};
pub(crate) use states::{LanePart, RunParts, missing_lane, problem};
pub(crate) use sums::{GroupTimes, Level};
pub use test::test;
pub(crate) use totals::Totals;
pub use tree::tree;
pub use uploads::uploads;

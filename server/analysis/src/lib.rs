//! The statistics behind testledger's verdicts, as pure functions. No storage, no HTTP, no clock.
//!
//! Each lane's history is reduced to a [`Digest`], and verdicts read the digests of all lanes together.
//! They return facts, which the views put into words. `docs/methods.md` explains every formula and threshold.

pub mod ancestry;
pub mod coverage;
mod digest;
mod evidence;
pub mod failures;
pub mod lanes;
pub mod machines;
mod pattern;
pub mod plan;
pub mod skips;
pub mod speed;
mod statistics;
pub mod suite;
mod tally;
#[cfg(test)]
mod tests;

pub use digest::{
    AttemptDigest, Digest, JUDGED_RUNS, LOOKBACK_RUNS, LaneDigest, LaneOutage, Names, RunDigest, Spellings,
    TestFigures, TestSummary, TimePart, Times, Timing, WindowFigures, blames_machine,
};
pub use evidence::{Evidence, Sighting, Wanted, by_name, days_between, longest_history};
pub use pattern::{failure_pattern, is_telling};
pub use statistics::rate_interval;

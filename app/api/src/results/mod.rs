//! What was recorded: projects, runs, results, durations, tests and uploads.

mod durations;
mod project;
mod runs;
mod test;
mod uploads;

pub use durations::*;
pub use project::*;
pub use runs::*;
pub use test::*;
pub use uploads::*;

//! Lasting changes in time: of a test, of a function and of a whole lane.

mod change;
pub(crate) mod curve;
mod segments;
mod steps;

pub use change::time_changes;
pub(crate) use steps::{lane_steps, machine_steps};
pub use steps::{speed_note, speed_steps};

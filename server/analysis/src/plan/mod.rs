//! Plans a run from recorded times: which tests a selector means, and how to divide them among shards.

mod selectors;
mod shards;

pub use selectors::Selectors;
pub use shards::{Split, split};

/// The median, so that one timeout or one cold cache does not move a test.
pub fn expected_seconds(recorded: impl Iterator<Item = f64>) -> Option<f64> {
    crate::statistics::median(recorded.map(|seconds| seconds as f32)).map(f64::from)
}

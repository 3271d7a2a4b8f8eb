//! What each lane finds, costs and leaves out.

mod compare;
mod console;
mod cost;
mod decisions;
mod declared;
mod expectations;
mod findings;
mod health;
mod latest;
mod lineage;
mod manifests;
mod matrix;
mod ranks;
mod sides;

pub use compare::{comparison, differences};
pub use console::console_remarks;
pub use cost::{sanitized_tests, sanitizer_costs};
pub use decisions::{lane_decisions, save_lane_decisions, successions};
pub use declared::declared_tests;
pub use expectations::{expectations, save_expectations};
pub(crate) use expectations::{expected_ranks, must_execute};
pub(crate) use findings::all_findings;
pub use findings::findings;
pub use health::lane_problems;
pub(crate) use health::{all_problems, problems_at};
pub(crate) use lineage::Lineage;
pub use manifests::{Import, delete_manifest, import_manifest, manifests};
pub(crate) use manifests::{Tags, has_manifests};
pub use matrix::matrix;
pub use ranks::ranks;

//! The weekly review and acting on it: triage, owners, webhooks, the gate and shards.

mod gate;
mod split;
mod triage;
mod webhooks;
mod weekly;

pub use gate::*;
pub use split::*;
pub use triage::*;
pub use webhooks::*;
pub use weekly::*;

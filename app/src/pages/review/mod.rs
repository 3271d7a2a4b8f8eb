//! The weekly review, and acting on it: notes, the quarantine, owners, webhooks and the badge.

mod owners;
mod quarantine;
mod sharing;
mod triage;
mod week;

pub use triage::{TriageMarks, triage};

use super::Page;

/// The page whose path is empty is the project's front page.
pub const PAGES: &[Page] = &[week::PAGE, quarantine::PAGE, owners::PAGE, sharing::PAGE];

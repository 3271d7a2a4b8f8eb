//! Settings, tokens and signing in.

mod corrections;
mod project;
mod session;
mod tokens;

pub use corrections::{report_correction, run_deletion};
pub use session::{account, sign_in};

use super::Page;

pub const PAGES: &[Page] = &[project::PAGE, tokens::PAGE, session::PAGE];

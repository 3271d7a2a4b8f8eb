//! The weekly review and its alerts as Markdown, Slack messages and HTML; the quarantine's filters; the badge.

mod badge;
mod export;
mod figures;
mod page;
mod slack;
mod text;

pub use badge::badge;
pub use export::export;
pub use page::html;
pub use slack::{slack, slack_alerts};
pub use text::markdown;

//! Reviews and reports as Markdown, Slack messages and standalone HTML.

//! The review and alerts as Slack messages.
//!
//! Users' text goes only into `rich_text` elements, which Slack shows as they are: no markup, mention or link.

use serde_json::{Value, json};
use testledger_api::{Review, ReviewLine};
use testledger_model::ProjectSlug;

use super::figures::{byline, figures, first_of, shown_lines, title};

/// The other alerts of a message are only counted.
const ALERTS_SHOWN: usize = 10;

/// `url` is the review's page in the dashboard.
pub fn slack(review: &Review, url: Option<&str>) -> Value {
    let figures = figures(review).into_iter().map(|one| format!("{}: {} (was {})", one.label, one.value, one.before));
    let opening = [review.summary.clone()].into_iter().chain(review.note.clone()).collect::<Vec<_>>().join(" ");
    let opening = format!("\n{}. {opening}\n{}", review.dates(), figures.collect::<Vec<_>>().join(" · "));
    let mut blocks = vec![block([paragraph([bold(&title(review)), plain(&opening)])])];
    if !review.actions.is_empty() {
        let actions = review.actions.iter().map(|line| in_full(line, line.topic.action().unwrap_or_default()));
        blocks.push(block([paragraph([bold("Most worth doing")]), list("ordered", actions)]));
    }
    for section in &review.sections {
        let (lines, more) = shown_lines(review, section);
        let titles = lines.iter().map(|line| line.title.clone()).chain(more).map(|title| paragraph([plain(&title)]));
        blocks.push(block([paragraph([bold(section.topic.heading())]), list("bullet", titles)]));
    }
    message(format!("{}: test review of {}", review.project, review.week), blocks, url)
}

/// Without alerts, it is the message that tries a webhook out.
pub fn slack_alerts(project: &ProjectSlug, alerts: &[ReviewLine], url: Option<&str>) -> Value {
    let headline = match alerts.len() {
        0 => format!("{project}: this webhook works"),
        1 => format!("{project}: a new problem in the tests"),
        count => format!("{project}: {count} new problems in the tests"),
    };
    let (lines, more) = first_of(alerts, alerts.len(), ALERTS_SHOWN);
    let mut blocks = vec![block([paragraph([bold(&headline)])])];
    blocks.extend(lines.iter().map(|line| block([in_full(line, line.topic.action().unwrap_or_default())])));
    blocks.extend(more.map(|more| block([paragraph([plain(&more)])])));
    message(headline, blocks, url)
}

/// Slack reads `preview` as markup, so it holds no user's text but the project's name.
fn message(preview: String, mut blocks: Vec<Value>, url: Option<&str>) -> Value {
    blocks.extend(url.map(|url| block([paragraph([link("Open the review", url)])])));
    json!({ "text": preview, "blocks": blocks, "unfurl_links": false })
}

fn in_full(line: &ReviewLine, verb: &str) -> Value {
    let mut parts = vec![bold(&format!("{verb}: {}", line.title)), plain(&format!("\n{} ", line.evidence))];
    parts.extend(line.message.as_ref().map(|text| json!({ "type": "text", "text": text, "style": { "code": true } })));
    parts.push(plain(&format!("\n{} ", byline(line))));
    parts.extend(line.triage.as_ref().and_then(|note| note.link.as_deref()).map(|url| link("Issue", url)));
    paragraph(parts)
}

fn block(elements: impl IntoIterator<Item = Value>) -> Value {
    json!({ "type": "rich_text", "elements": Value::from_iter(elements) })
}

fn paragraph(elements: impl IntoIterator<Item = Value>) -> Value {
    json!({ "type": "rich_text_section", "elements": Value::from_iter(elements) })
}

fn list(style: &str, paragraphs: impl Iterator<Item = Value>) -> Value {
    json!({ "type": "rich_text_list", "style": style, "elements": Value::from_iter(paragraphs) })
}

fn plain(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn bold(text: &str) -> Value {
    json!({ "type": "text", "text": text, "style": { "bold": true } })
}

fn link(text: &str, url: &str) -> Value {
    json!({ "type": "link", "text": text, "url": url })
}

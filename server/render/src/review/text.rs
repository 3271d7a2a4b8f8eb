//! The review as Markdown, for a chat or an issue.

use testledger_api::{Review, ReviewLine};

use super::figures::{COST_EXPLAINED, LANE_COLUMNS, byline, figures, lane_cells, shown_lanes, shown_lines, title};
use crate::markdown::{code, code_cell, link, text};

/// `url` is the review's page in the dashboard.
pub fn markdown(review: &Review, url: Option<&str>) -> String {
    let mut blocks =
        vec![format!("# {}", text(&title(review))), format!("{}. {}", review.dates(), text(&review.summary))];
    blocks.extend(review.note.as_deref().map(text));
    let figures = figures(review)
        .into_iter()
        .map(|one| format!("{}: **{}** ({})", one.label, text(&one.value), text(&one.before)));
    blocks.push(format!("{}. The week before is in brackets.", figures.collect::<Vec<_>>().join(" · ")));

    if !review.actions.is_empty() {
        blocks.push("## Most worth doing".into());
        let action = |(line, rank): (&ReviewLine, usize)| {
            let verb = line.topic.action().unwrap_or_default();
            format!("{rank}. **{verb}: {}.** {}  \n   {}", text(&line.title), details(line), text(&byline(line)))
        };
        blocks.push(review.actions.iter().zip(1..).map(action).collect::<Vec<_>>().join("\n"));
        blocks.push(COST_EXPLAINED.into());
    }
    for section in &review.sections {
        let (lines, more) = shown_lines(review, section);
        let item = |line: &ReviewLine| match review.rank_of(line) {
            Some(rank) => format!("- {} (number {rank} above)", text(&line.title)),
            None => format!("- **{}.** {} {}", text(&line.title), details(line), text(&line.owners.join(", "))),
        };
        let items = lines.iter().map(item).chain(more.map(|more| format!("- {more}")));
        blocks.push(format!("## {}", section.topic.heading()));
        blocks.push(items.map(|item| item.trim_end().to_owned()).collect::<Vec<_>>().join("\n"));
    }
    if !review.sections.is_empty() && !review.lanes.is_empty() {
        let (lanes, more) = shown_lanes(review);
        let mut rows = vec![format!("| {} |", LANE_COLUMNS.join(" | ")), "|---|--:|--:|--:|--:|--:|".into()];
        for lane in lanes {
            rows.push(format!("| {} | {} |", code_cell(&lane.lane.to_string()), lane_cells(lane).join(" | ")));
        }
        blocks.extend(["## CI time by lane".into(), rows.join("\n")].into_iter().chain(more));
    }
    blocks.extend(url.map(|url| link("Open this review", url)));
    blocks.join("\n\n") + "\n"
}

fn details(line: &ReviewLine) -> String {
    let mut parts = vec![text(&line.evidence)];
    parts.extend(line.message.as_deref().map(code));
    if let Some(note) = &line.triage {
        parts.extend((!note.text.is_empty()).then(|| format!("Note: {}", text(&note.text))));
        parts.extend(note.link.as_deref().map(|url| link("Issue", url)));
    }
    parts.join(" ")
}

//! Runs on several ranks: which ranks failed, which sent nothing, and which lagged.

use testledger_api::{RankEntry, RankedAttempt, RankedFailure};

use crate::pages::{Page, SCOPE_FILTERS, Section};
use crate::ui::*;

pub const PAGE: Page = Page {
    path: "ranks",
    title: "Ranks",
    about: "Lanes that send a report for each rank: the ranks that failed, sent nothing or kept the others waiting.",
    section: Some(Section::Lanes),
    filters: SCOPE_FILTERS,
    view,
};

/// Of more ranks than this, only those with something to tell are drawn.
const MAX_ORDINARY_RANKS: usize = 16;
const MAX_NAMED_RANKS: usize = 12;

fn view() -> AnyView {
    let choices =
        [("", "All"), ("failed", "A rank failed"), ("missing", "A rank sent nothing"), ("straggler", "A straggler")];
    let attempts = list("ranks", &[column("Run"), column("Lane"), main_column("Ranks")]).follow("kind").follow("run");
    let attempts =
        attempts.empty("No such runs in this window. A lane shows here once its reports are uploaded with a rank.");
    group("stack", vec![tabs("kind", &choices), attempts.rows(attempt)])
}

fn attempt(it: RankedAttempt) -> Row {
    let is_drawn = |rank: &&RankEntry| {
        it.ranks.len() <= MAX_ORDINARY_RANKS || rank.straggler || rank.truncated || rank.counts.failures() > 0
    };
    let mut ranks: Vec<_> = it.ranks.iter().filter(is_drawn).map(rank).collect();
    if ranks.len() < it.ranks.len() {
        ranks.push(muted(&format!("{} without remark", words::plural((it.ranks.len() - ranks.len()) as u64, "rank"))));
    }
    if !it.missing.is_empty() {
        ranks.push(badge(Tone::Bad, &format!("{} sent nothing", named(&it.missing))));
    }
    let failure = |RankedFailure { test, ranks }: &RankedFailure| {
        let name = link(result_address(test.id, &it.run.run, &it.lane), &test.name);
        group("row", vec![name, muted(&format!("failed on {}", named(ranks)))])
    };
    let lines = [group("ranks", ranks)].into_iter().chain(it.failures.iter().map(failure)).collect();
    let attempt = if it.attempt > 1 { muted(&format!("attempt {}", it.attempt)) } else { nothing() };
    row(vec![group("lines", vec![run_link(&it.run), attempt]), lane_chip(&it.lane), group("lines", lines)])
}

fn rank(it: &RankEntry) -> AnyView {
    let mut parts = vec![
        outcome_mark(overall(&it.counts)),
        span("strong", &format!("rank {}", it.rank)),
        muted(&words::seconds(it.seconds)),
    ];
    parts.extend(it.straggler.then(|| badge(Tone::Warning, "straggler")));
    parts.extend(it.truncated.then(|| badge(Tone::Bad, "truncated")));
    view! { <span class="rank" title=format!("Rank {}: {}", it.rank, tally_text(&it.counts))>{parts}</span> }.into_any()
}

/// `rank 3`, `ranks 1, 3`.
fn named(ranks: &[u32]) -> String {
    let numbers: Vec<_> = ranks.iter().take(MAX_NAMED_RANKS).map(u32::to_string).collect();
    let rest = if ranks.len() > MAX_NAMED_RANKS {
        format!(" and {} more", ranks.len() - MAX_NAMED_RANKS)
    } else {
        String::new()
    };
    format!("{} {}{rest}", if ranks.len() == 1 { "rank" } else { "ranks" }, numbers.join(", "))
}

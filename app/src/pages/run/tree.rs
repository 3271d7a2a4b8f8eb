//! A run's results as a tree of suites, classes, functions and parameters. Each level is fetched when it is opened.

use testledger_api::{Page, TreeLevel, TreeNode};

use crate::ui::*;

const NODES_AT_ONCE: usize = 200;
/// Among more siblings than this, even those with failures start closed.
const MAX_OPENED: usize = 8;

/// The parameters that name a node.
type Place = Vec<(&'static str, String)>;

pub fn view(run: &str, kind: &str) -> AnyView {
    group("tree", vec![level(vec![("run", run.into()), ("kind", kind.into())], "")])
}

fn level(place: Place, cursor: &str) -> AnyView {
    let (asked, cursor) = (place.clone(), cursor.to_owned());
    let route = move || {
        let limit = NODES_AT_ONCE.to_string();
        let parameters = asked.iter().map(|(name, value)| (*name, value.as_str()));
        api::filtered("tree", &parameters.chain([("limit", &*limit), ("cursor", &cursor)]).collect::<Vec<_>>())
    };
    loaded(route, move |Page::<TreeNode> { items, next, total, .. }| {
        if total == 0 {
            return empty("No such result in this run.");
        }
        let is_open = |node: &TreeNode| total == 1 || (total <= MAX_OPENED && node.counts.failures() > 0);
        let mut nodes: Vec<_> = items.iter().map(|item| node(&place, item, is_open(item))).collect();
        if let Some(next) = next {
            let place = place.clone();
            let rest = disclosure(muted(&format!("More of these {}", words::count(total as u64))), false, move || {
                level(place.clone(), &next)
            });
            nodes.push(group("more", vec![rest]));
        }
        group("level", nodes)
    })
}

fn node(place: &Place, node: &TreeNode, is_open: bool) -> AnyView {
    let line = group(
        "node",
        vec![
            outcome_mark(overall(&node.counts)),
            span("label", &node.label),
            if node.level != TreeLevel::Test || node.results.len() > 1 { tally(&node.counts) } else { nothing() },
            span("time", &words::seconds(node.seconds)),
        ],
    );
    let mut place = place.clone();
    let parameter = match node.level {
        TreeLevel::Suite => "suite",
        TreeLevel::Class => "class",
        TreeLevel::Function => "function",
        TreeLevel::Test => return leaf(&place[0].1, node, line),
    };
    place.push((parameter, node.label.clone()));
    disclosure(line, is_open, move || level(place.clone(), ""))
}

fn leaf(run: &str, node: &TreeNode, line: AnyView) -> AnyView {
    let (Some(test), Some(first)) = (node.test, node.results.first()) else { return line };
    let (run, results, history) = (run.to_owned(), node.results.clone(), result_address(test, run, &first.lane));
    disclosure(line, false, move || {
        let mut parts = match &results[..] {
            [only] => vec![super::result::view(test, &run, &only.lane.to_string())],
            results => results
                .iter()
                .map(|result| {
                    let time = muted(&words::seconds(result.seconds));
                    let summary = group("row tight", vec![super::outcome(result), lane_chip(&result.lane), time]);
                    super::details(test, &run, result, summary)
                })
                .collect(),
        };
        parts.push(link(history.clone(), "This test's history"));
        group("lines leaf", parts)
    })
}

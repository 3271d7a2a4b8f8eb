//! Keeps one row of a function's parameters where many say the same, and would drown a list.

use foldhash::{HashMap, HashSet};
use testledger_api::Fold;
use testledger_model::{Test, TestId};
use testledger_store::Tests;

use crate::cache::Fingerprint;

/// Fewer tests than this are quicker read than opened.
const MIN_TESTS: usize = 4;

/// Removes all but the first of many rows that are of one function and `say` the same. Gives their `Fold` in its place.
pub(super) fn folded<'r, Row>(
    rows: Vec<&'r Row>,
    names: &Tests,
    test_of: impl Fn(&Row) -> TestId,
    say: impl Fn(&Row, &Test) -> Fingerprint,
) -> (Vec<&'r Row>, Vec<Fold>) {
    let group_of = |row: &Row| {
        let spelling = names.spelling(test_of(row))?;
        Some((spelling.class, spelling.function(), say(row, &names.copy(test_of(row))?)))
    };
    let groups: Vec<_> = rows.iter().copied().map(group_of).collect();
    let mut members = HashMap::<_, HashSet<TestId>>::default();
    for (&row, group) in rows.iter().zip(&groups) {
        members.entry(group).or_default().insert(test_of(row));
    }
    let mut shown = HashSet::default();
    let mut kept = Vec::new();
    let mut folds = Vec::new();
    for (row, group) in rows.into_iter().zip(&groups) {
        let tests = members[&group].len();
        if let Some((class, function, _)) = group.filter(|_| tests >= MIN_TESTS) {
            if !shown.insert(group) {
                continue;
            }
            folds.push(Fold { index: kept.len(), class: class.into(), function: function.into(), tests });
        }
        kept.push(row);
    }
    (kept, folds)
}

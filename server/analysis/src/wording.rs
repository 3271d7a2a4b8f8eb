//! The phrases that the sentences of several verdicts share.

use testledger_api::RunRef;
use testledger_model::Lane;

const SHORT_COMMIT_CHARACTERS: usize = 10;

/// `1 run`, `3 runs`, `2 passes`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count if noun.ends_with('s') => format!("{count} {noun}es"),
        count => format!("{count} {noun}s"),
    }
}

/// `in lane transport=tcp`, `in 3 lanes`.
pub(crate) fn in_lanes(lanes: &[Lane]) -> String {
    match lanes {
        [lane] if lane.is_default() => "in the default lane".into(),
        [lane] => format!("in lane {lane}"),
        _ => format!("in {} lanes", lanes.len()),
    }
}

/// `once in lane transport=tcp`, `up to 5 times in a row in 3 lanes`.
pub(crate) fn streak(failures: u64, lanes: &[Lane]) -> String {
    match (failures, lanes.len()) {
        (1, _) => format!("once {}", in_lanes(lanes)),
        (_, 1) => format!("{failures} times in a row {}", in_lanes(lanes)),
        _ => format!("up to {failures} times in a row {}", in_lanes(lanes)),
    }
}

/// `commit 9fceb02d0a (2026-09-01)`.
pub(crate) fn run_name(run: &RunRef) -> String {
    let date = run.time.date_naive();
    match &run.commit {
        Some(commit) => format!("commit {} ({date})", commit.chars().take(SHORT_COMMIT_CHARACTERS).collect::<String>()),
        None => format!("run {} ({date})", run.run),
    }
}

/// `0.25 s`, `12.5 s`, `3.2 min`.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds.abs() {
        size if size < 10.0 => format!("{seconds:.2} s"),
        size if size < 120.0 => format!("{seconds:.1} s"),
        _ => format!("{:.1} min", seconds / 60.0),
    }
}

//! The lines of NVIDIA's compute-sanitizer, and of cuda-memcheck before it.

use std::sync::LazyLock;

use regex::Regex;
use testledger_model::{Frame, Sanitizer};

use super::{frame, without_numbers};
use crate::text::pattern;

pub(super) const PREFIX: &str = "=========";
pub(super) const RACE: &str = "Race condition";

static OFFSET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^0x[0-9a-f]+ in |\[clone [^\]]*\] | ?\+ ?0x[0-9a-f]+| ?\[0x[0-9a-f]+\]| \[[0-9,]+ hazards?\]")
});

/// What follows the prefix, which the program's own output may stand before.
pub(super) fn content(line: &str) -> Option<&str> {
    let rest = &line[line.find(PREFIX)? + PREFIX.len()..];
    // pytest's headings end as they begin.
    (rest.is_empty() || rest.starts_with(' ') && !rest.ends_with("==")).then_some(rest)
}

/// The tool and the kind of an error, by its first line or by the `<text>` of its XML. The two agree.
pub(super) fn classify(headline: &str) -> Option<(Sanitizer, String)> {
    let headline = headline.trim_start_matches("Error: ").trim_start_matches("Warning: ");
    let before_size = || headline.split(" of size").next().unwrap_or_default().into();
    let starts = |start| headline.starts_with(start);
    Some(if starts("Invalid __") {
        (Sanitizer::Memcheck, before_size())
    } else if starts("Program hit ") {
        let error = headline.strip_prefix("Program hit ")?.split(" (error").next()?;
        (
            Sanitizer::Memcheck,
            format!("{error} from {}", headline.rsplit(" call to ").next()?.split(['.', ' ']).next()?),
        )
    } else if starts("Leaked ") {
        (Sanitizer::Memcheck, "Leak".into())
    } else if starts("Race ") || headline.contains(" hazard detected") {
        (Sanitizer::Racecheck, RACE.into())
    } else if starts("Uninitialized __") {
        (Sanitizer::Initcheck, before_size())
    } else if starts("Host API ") {
        (Sanitizer::Initcheck, "Host API memory access".into())
    } else if starts("Unused memory") {
        (Sanitizer::Initcheck, "Unused memory".into())
    } else if starts("Barrier error") {
        (Sanitizer::Synccheck, "Barrier error".into())
    } else {
        return None;
    })
}

/// These may come with a backtrace, and say nothing of the program's defects.
pub(super) fn is_notice(headline: &str) -> bool {
    ["Launch #", "Error: process didn't terminate", "Internal Sanitizer Error"]
        .iter()
        .any(|start| headline.starts_with(start))
}

/// For an error that [`classify`] does not know.
pub(super) fn other(headline: &str) -> (Sanitizer, String) {
    (Sanitizer::Memcheck, without_numbers(headline))
}

/// The number in `ERROR SUMMARY: 3 errors` or `RACECHECK SUMMARY: 2 hazards displayed (5 errors, 4 warnings)`.
pub(super) fn error_count(content: &str) -> Option<u64> {
    let count = match content.strip_prefix("RACECHECK SUMMARY: ") {
        Some(rest) => rest.split_once('(')?.1,
        None => content.strip_prefix("ERROR SUMMARY: ").filter(|rest| !rest.contains("not printed"))?,
    };
    count.split(' ').next()?.replace(',', "").parse().ok()
}

/// The frame that a line names, and whether it is the second access of a race.
pub(super) fn frame(content: &str, has_frames: bool) -> Option<(Frame, bool)> {
    let in_stack = ["at ", "Device Frame:", "Host Frame:"].into_iter().find_map(|start| content.strip_prefix(start));
    let in_race = || [" access at ", ") at "].into_iter().find_map(|before| Some(content.split_once(before)?.1));
    let is_race =
        content.contains("Race reported") || ["and ", "Read ", "Write "].iter().any(|start| content.starts_with(start));
    let text = in_stack.or_else(|| in_race().filter(|_| is_race))?;
    let text = OFFSET.replace_all(text.trim(), "");

    // `function in path:line in module`, each part optional. Older versions wrote `path:line:function`.
    let mut parts = text.split(" in ");
    let first = parts.next().unwrap_or_default();
    let (function, place) = match (text.strip_prefix("in "), split_line(first)) {
        (Some(module), _) => ("", module),
        (_, Some((path, line, function))) => {
            return Some((frame::new(function, path, line), in_stack.is_none() && has_frames));
        }
        // cuda-memcheck wrote `module (function)`.
        _ if first.starts_with(['/', '.']) => first
            .split_once(" (")
            .map_or(("", first), |(module, function)| (function.strip_suffix(')').unwrap_or(function), module)),
        _ => (first, parts.next().unwrap_or_default()),
    };
    let (path, line) = split_line(place).map_or((place, ""), |(path, line, _)| (path, line));
    Some((frame::new(function, path, line), in_stack.is_none() && has_frames))
}

/// `path:line`, and what follows the next colon.
fn split_line(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices(':').find_map(|(colon, _)| {
        let (line, rest) = text[colon + 1..].split_once(':').unwrap_or((&text[colon + 1..], ""));
        line.parse::<u32>().is_ok().then(|| (&text[..colon], line, rest))
    })
}

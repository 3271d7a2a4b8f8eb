//! The lines of AddressSanitizer, LeakSanitizer, ThreadSanitizer, MemorySanitizer and UndefinedBehaviorSanitizer.

use std::sync::LazyLock;

use regex::Regex;
use testledger_model::{Frame, Sanitizer};

use super::{Sighting, frame, without_numbers};
use crate::text::pattern;

pub(super) const UNDEFINED: &str = ": runtime error: ";
pub(super) const LEAK: &str = "irect leak of ";
pub(super) const INDIRECT_LEAK: &str = "indirect leak";

static HEADLINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:==(?:ERROR|WARNING): |WARNING: )((Address|HWAddress|Thread|Memory|UndefinedBehavior)Sanitizer: (.+))")
});
/// Where the name of the error ends, and its particulars begin.
static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| pattern(r" on | \(pid=| \(0x|: | 0x| in thread| [0-9]"));
/// Go's "runtime error" has no column.
static UNDEFINED_PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:([^ \t]+):([0-9]+):[0-9]+|<unknown>)$"));
static FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|[ \t])#([0-9]+) +(?:0x[0-9a-f]+ +)?(?:in )?(.*)"));
static SOURCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^| )([^ ]*[./][^ ()]*?|<null>)(?::([0-9]+))?(?::[0-9]+)?$"));

/// The error that `line` begins.
pub(super) fn headline(line: &str, row: Option<usize>) -> Option<Sighting> {
    if let Some((before, message)) = line.split_once(UNDEFINED) {
        let place = UNDEFINED_PLACE.captures(before)?;
        let part = |group| place.get(group).map_or("", |part| part.as_str());
        let kind = without_numbers(message.split([':', '\'', ',']).next().unwrap_or_default());
        let kind = kind.trim_end_matches(" type").trim_end_matches(" for").trim_end_matches(" of");
        let mut sighting = Sighting::new(Sanitizer::Ubsan, kind, message, row);
        sighting.push_frame(frame::new("", part(1), part(2)), false);
        return Some(sighting);
    }
    if line.contains(LEAK) && line.ends_with("allocated from:") {
        let start = line.find("Indirect leak").or_else(|| line.find("Direct leak"))?;
        let kind = if line[start..].starts_with("Indirect") { INDIRECT_LEAK } else { "leak" };
        return Some(Sighting::new(Sanitizer::Asan, kind, line[start..].trim_end_matches(" allocated from:"), row));
    }
    let parts = HEADLINE.captures(line.contains("Sanitizer: ").then_some(line)?)?;
    let tool = match &parts[2] {
        "Thread" => Sanitizer::Tsan,
        "Memory" => Sanitizer::Msan,
        "UndefinedBehavior" => Sanitizer::Ubsan,
        _ => Sanitizer::Asan,
    };
    let kind = PARTICULARS.split(&parts[3]).next().unwrap_or_default().trim_start_matches("attempting ");
    Some(Sighting::new(tool, kind, &parts[1], row))
}

/// A line of a stack, and whether it is the innermost.
pub(super) fn frame(line: &str) -> Option<(Frame, bool)> {
    let parts = FRAME.captures(line.contains('#').then_some(line)?)?;
    let rest = parts.get(2)?.as_str().split(" (BuildId: ").next()?.trim();
    let module =
        rest.rfind('(').filter(|&start| rest[start..].contains("+0x") || rest[start..].starts_with("(<unknown"));
    let (rest, module) = rest.split_at(module.unwrap_or(rest.len()));
    let module = module.trim_matches(['(', ')']).split("+0x").next()?;
    let frame = match SOURCE
        .captures(rest.trim_end())
        .filter(|source| source.get_match().start() > 0 || source.get(2).is_some())
    {
        Some(source) => {
            let path = if &source[1] == "<null>" { module } else { &source[1] };
            frame::new(&rest[..source.get_match().start()], path, source.get(2).map_or("", |line| line.as_str()))
        }
        None => frame::new(rest, module, ""),
    };
    Some((frame, &parts[1] == "0"))
}

//! Masks what varies between two failures of one cause: numbers, addresses, paths and ids.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::{Captures, Regex};
use testledger_model::{TextId, Texts};

/// A longer first line is cut, since its end is mostly data.
const MAX_PATTERN_CHARACTERS: usize = 200;

static VARYING: LazyLock<Regex> = LazyLock::new(|| {
    let path = r#"(?<path>(?:[A-Za-z]:|[\w.~-]*)(?:[/\\][\w.@+~-]+){2,}|[\w.~-]*/[\w-]+\.[A-Za-z]\w*)"#;
    let address = r"(?<address>0[xX][0-9a-fA-F]+)";
    let id = r"(?<id>(?-u:\b)(?:[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|[0-9a-f]{7,})(?-u:\b))";
    let number = r"-?[0-9]+(?:[.,][0-9]+)*(?:[eE][-+]?[0-9]+)?";
    Regex::new(&[path, address, id, number].join("|")).expect("the expression is fixed")
});

/// The first line of a failure's message, with its varying parts replaced by `<n>`, `<address>`, `<path>` and `<id>`.
pub fn failure_pattern(message: &str) -> String {
    let line = message.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    let masked = VARYING.replace_all(line, |found: &Captures| {
        // A hash can be all digits, and a long number must not differ from a short one.
        let has_letter = found[0].contains(|letter: char| letter.is_ascii_alphabetic());
        match ["path", "address", "id"].into_iter().find(|name| found.name(name).is_some()) {
            Some(name) if has_letter => format!("<{name}>"),
            _ => "<n>".into(),
        }
    });
    masked.chars().take(MAX_PATTERN_CHARACTERS).collect()
}

/// The pattern of each failure message in a lane, worked out once.
#[derive(Debug, Clone, Default)]
pub(crate) struct Patterns {
    by_text: Vec<Option<u32>>,
    patterns: Vec<String>,
}

impl Patterns {
    pub fn of(texts: &Texts, failures: impl Iterator<Item = TextId>) -> Self {
        let mut found = Self { by_text: vec![None; texts.id_count()], patterns: Vec::new() };
        let mut known = HashMap::default();
        for text in failures {
            found.by_text[text.0 as usize].get_or_insert_with(|| {
                *known.entry(failure_pattern(texts.message(text))).or_insert_with_key(|pattern| {
                    found.patterns.push(pattern.clone());
                    found.patterns.len() as u32 - 1
                })
            });
        }
        found
    }

    /// Empty for a text that no failure has.
    pub fn get(&self, text: TextId) -> &str {
        self.by_text[text.0 as usize].map_or("", |index| &self.patterns[index as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::failure_pattern;

    #[test]
    fn what_varies_is_masked() {
        for (message, pattern) in [
            ("no reply from worker 17 after 30.5 s", "no reply from worker <n> after <n> s"),
            ("bad handle 0x7f00a1\n  at frame 3", "bad handle <address>"),
            ("cannot open /tmp/pytest-12/out.bin: gone", "cannot open <path>: gone"),
            (r"cannot open C:\Users\ci\out.bin", "cannot open <path>"),
            ("job 550e8400-e29b-41d4-a716-446655440000 at 9fceb02d", "job <id> at <id>"),
            ("assert -1.5e-07 == 123456789", "assert <n> == <n>"),
            ("send/recv failed", "send/recv failed"),
        ] {
            assert_eq!(failure_pattern(message), pattern);
        }
    }
}

//! How projects, reports and tests are named.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{InvalidText, as_text};

/// A project's name. Safe in a URL, a file name and an object key.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectSlug(String);

impl ProjectSlug {
    pub const MAX_LENGTH: usize = 64;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for ProjectSlug {
    type Err = InvalidText;

    /// Letter case is dropped, since some file systems drop it too.
    fn from_str(text: &str) -> Result<Self, InvalidText> {
        let is_safe = text.len() <= Self::MAX_LENGTH
            && text.starts_with(|first: char| first.is_ascii_alphanumeric())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        is_safe.then(|| Self(text.to_ascii_lowercase())).ok_or_else(|| {
            InvalidText(format!(
                "{text:?} is not a project name: use up to {} letters, digits, '-', '_' and '.', starting with a \
                 letter or digit",
                Self::MAX_LENGTH
            ))
        })
    }
}

impl fmt::Display for ProjectSlug {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

as_text!(ProjectSlug);

/// Rises with each upload to a project, and is small enough to be exact in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReportId(pub i64);

impl fmt::Display for ReportId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A hash of a test's class, name and variant, written as 16 hex digits. Links and triage depend on it never changing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestId(pub i64);

impl TestId {
    pub fn of(class: &str, name: &str, variant: &str) -> Self {
        let hash = [class, name, variant].iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed));
        Self(hash.cast_signed())
    }
}

impl FromStr for TestId {
    type Err = InvalidText;

    fn from_str(text: &str) -> Result<Self, InvalidText> {
        u64::from_str_radix(text, 16)
            .map(|hash| Self(hash.cast_signed()))
            .map_err(|_| InvalidText(format!("{text:?} is not a test's id, which is 16 hex digits")))
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}

as_text!(TestId);

/// A test's names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Test {
    pub id: TestId,
    pub class: String,
    pub name: String,
    /// Tells apart cases that share class and name. Mostly empty.
    pub variant: String,
    pub suite: String,
    /// The source file, where the runner gives one.
    pub file: Option<String>,
}

impl Test {
    /// Without a variant, suite or file.
    pub fn named(class: &str, name: &str) -> Self {
        let id = TestId::of(class, name, "");
        Self { id, class: class.into(), name: name.into(), variant: String::new(), suite: String::new(), file: None }
    }

    pub fn spelling(&self) -> Spelling<'_> {
        Spelling { class: &self.class, name: &self.name }
    }

    pub fn function(&self) -> &str {
        self.spelling().function()
    }

    pub fn parameters(&self) -> Option<&str> {
        self.spelling().parameters()
    }
}

/// A test's class and name, borrowed. Work that touches every test reads these, and copies none.
#[derive(Debug, Clone, Copy)]
pub struct Spelling<'a> {
    pub class: &'a str,
    pub name: &'a str,
}

impl<'a> Spelling<'a> {
    /// The name without its parameters: `test_x` of `test_x[a-b]`, and `Copy` of GoogleTest's `Copy/3`.
    pub fn function(self) -> &'a str {
        self.split_name().0
    }

    pub fn parameters(self) -> Option<&'a str> {
        self.split_name().1
    }

    /// The id that a test of this class would have under the function's name. None for a test without parameters.
    pub fn function_id(self) -> Option<TestId> {
        let (function, parameters) = self.split_name();
        parameters.map(|_| TestId::of(self.class, function, ""))
    }

    fn split_name(self) -> (&'a str, Option<&'a str>) {
        let bracketed = self.name.strip_suffix(']').and_then(|name| name.split_once('['));
        let slashed = || self.name.split_once('/').filter(|(function, _)| !function.contains([' ', '.']));
        match bracketed.or_else(slashed) {
            Some((function, parameters)) if !function.is_empty() => (function.trim_end(), Some(parameters)),
            _ => (self.name, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(name: &str) -> (String, Option<String>) {
        let test = Test::named("", name);
        (test.function().into(), test.parameters().map(Into::into))
    }

    #[test]
    fn parameters_are_split_from_the_function() {
        assert_eq!(split("test_x[a[0]-b/c]"), ("test_x".into(), Some("a[0]-b/c".into())));
        assert_eq!(split("Copy/3"), ("Copy".into(), Some("3".into())));
        assert_eq!(split("answers GET /users"), ("answers GET /users".into(), None));
        assert_eq!(split("[1]"), ("[1]".into(), None));
    }

    #[test]
    fn a_slug_cannot_leave_its_folder() {
        for name in ["", "..", ".git", "a/b", "a\\b", "a b", "é", &"a".repeat(65)] {
            assert!(name.parse::<ProjectSlug>().is_err(), "{name:?}");
        }
        assert_eq!("UCX-Py".parse::<ProjectSlug>().unwrap().as_str(), "ucx-py");
    }

    #[test]
    fn an_id_depends_on_where_the_parts_divide_and_reads_back() {
        let id = TestId::of("a", "bc", "");
        assert_ne!(id, TestId::of("ab", "c", ""));
        assert_eq!(id.to_string().parse(), Ok(id));
    }
}

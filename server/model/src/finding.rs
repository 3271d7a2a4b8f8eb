//! What a sanitizer reported.

use serde::{Deserialize, Serialize};

use crate::TestId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Sanitizer {
    Memcheck,
    Racecheck,
    Initcheck,
    Synccheck,
    /// AddressSanitizer, and LeakSanitizer with it.
    Asan,
    Tsan,
    Ubsan,
    Msan,
    Valgrind,
}

impl Sanitizer {
    pub const ALL: [Self; 9] = [
        Self::Memcheck,
        Self::Racecheck,
        Self::Initcheck,
        Self::Synccheck,
        Self::Asan,
        Self::Tsan,
        Self::Ubsan,
        Self::Msan,
        Self::Valgrind,
    ];

    /// Its value in a lane's `sanitizer` label.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Memcheck => "memcheck",
            Self::Racecheck => "racecheck",
            Self::Initcheck => "initcheck",
            Self::Synccheck => "synccheck",
            Self::Asan => "asan",
            Self::Tsan => "tsan",
            Self::Ubsan => "ubsan",
            Self::Msan => "msan",
            Self::Valgrind => "valgrind",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.as_str() == name)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Frame {
    pub function: Option<String>,
    /// `path:line`, else the module.
    pub location: Option<String>,
}

/// One defect as one report saw it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Finding {
    /// The same for one defect across threads, tests, runs and moved lines. 16 hex digits.
    pub id: String,
    pub tool: Sanitizer,
    pub kind: String,
    /// The innermost frame of the project's own code.
    pub function: Option<String>,
    pub location: Option<String>,
    /// The tool's own headline.
    pub message: String,
    pub stack: Vec<Frame>,
    /// How often the report holds it.
    pub hits: u64,
    /// The tests in whose output it stood. Empty for a file of sanitizer output.
    pub tests: Vec<TestId>,
}

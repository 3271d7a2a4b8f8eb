//! The words that every layer of testledger shares. Plain data: no files, no clock, no statistics.

mod aliases;
mod branch;
mod commit;
mod finding;
mod history;
mod identity;
mod job;
mod kinds;
mod lane;
mod metric;
mod outcome;
mod repeats;
mod report;
mod repository;

pub use aliases::{Aliases, FormerId};
pub use branch::{is_transient_branch, pull_request_of};
pub use commit::{is_commit_id, is_whole_commit_id, without_address};
pub use finding::{Finding, Frame, Sanitizer};
pub use history::{Attempt, History, Measurement, Run, Series, SeriesStream, TestResult, TextId, Texts, by_run};
pub use identity::{ProjectSlug, ReportId, Spelling, Test, TestId};
pub use job::{Job, JobKey, Role};
pub use kinds::*;
pub use lane::Lane;
pub use metric::metric_words;
pub use outcome::{Counts, Outcome};
pub use repeats::{FileTotals, GOOGLE_BENCHMARK, PYTEST_BENCHMARK, counted_once};
pub use report::{Placement, Report, ReportKind, ReportSummary, workflow_of};
pub use repository::{ForgeKind, Repository};

/// Every time in testledger is UTC.
pub type Time = chrono::DateTime<chrono::Utc>;

/// Text that does not spell the value it should. The message names the cause and the cure.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidText(pub String);

/// Serialises a type through `Display` and `FromStr`, and describes it as a string in OpenAPI.
macro_rules! as_text {
    ($name:ty) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        #[cfg(feature = "openapi")]
        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::schema::Schema> {
                String::schema()
            }
        }

        #[cfg(feature = "openapi")]
        impl utoipa::ToSchema for $name {}
    };
}
pub(crate) use as_text;

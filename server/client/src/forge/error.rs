//! Why a forge gave no answer, in words that name the cure.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;
use testledger_words::duration;
use url::Url;

use super::Forge;
use super::address::{example_api, token_variable};
use crate::connection::retry;

const MAX_MESSAGE_BYTES: usize = 300;

#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    /// The forge is away or broken. The same request may work later.
    #[error("{0}")]
    Outage(String),
    /// A rate limit outlasted the retries, or ends later than the caller would wait.
    #[error("{message}")]
    Limited { wait: Duration, message: String },
    /// The forge, or the address that it sent a download to, understood and said no.
    #[error("{message}")]
    Refused { status: u16, message: String },
    #[error("the download is larger than {}", bytesize::ByteSize(*.max_bytes))]
    TooLarge { max_bytes: u64 },
}

impl ForgeError {
    /// The status with which a request was refused.
    pub fn status_of(error: &anyhow::Error) -> Option<u16> {
        match error.downcast_ref()? {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }
}

impl Forge {
    /// Only the origin of a foreign `url` is shown, since a download's query is a key.
    pub(super) fn unanswered(&self, url: &Url, error: &reqwest::Error) -> ForgeError {
        let origin = url.origin().ascii_serialization();
        let cause = retry::root_cause(error);
        ForgeError::Outage(if retry::is_untrusted_certificate(error) {
            format!("cannot trust {origin} ({cause}): for a private certificate authority, pass --ca-file")
        } else if error.is_timeout() {
            format!("{origin} did not answer in time (see TESTLEDGER_TIMEOUT)")
        } else if self.address.holds(url) {
            format!("cannot reach {} at {} (see --api-url): {cause}", self.address.kind.title(), self.address.api())
        } else {
            format!("cannot reach {origin}, where {} keeps the download: {cause}", self.address.kind.title())
        })
    }

    /// `message` is the forge's own.
    pub(super) fn answered(&self, url: &Url, status: StatusCode, message: &str) -> ForgeError {
        let (title, repository) = (self.address.kind.title(), self.address.repository());
        let variable = token_variable(self.address.kind);
        let quote = if message.is_empty() { String::new() } else { format!(" ({message})") };
        let cure = match status.as_u16() {
            _ if retry::is_outage(status) => "try again later".to_owned(),
            401 | 403 if !self.has_token() => format!("set {variable}"),
            404 if !self.has_token() => format!("check --api-url and the name {repository}, or set {variable}"),
            401 => format!("{variable} is wrong or has expired"),
            403 => format!("{variable} lacks the right to do this in {repository}"),
            404 => format!("check --api-url, and that {variable} may see {repository}"),
            _ => "it does not take this request".to_owned(),
        };
        let message = if self.address.holds(url) {
            format!("{title} answered {status}{quote} for {}: {cure}", url.path())
        } else {
            format!("{}, where {title} keeps the download, answered {status}", url.origin().ascii_serialization())
        };
        if retry::is_outage(status) {
            ForgeError::Outage(message)
        } else {
            ForgeError::Refused { status: status.as_u16(), message }
        }
    }

    pub(super) fn limited(&self, wait: Duration) -> ForgeError {
        let kind = self.address.kind;
        let mut message = format!("{}'s rate limit is reached", kind.title());
        if !wait.is_zero() {
            message += &format!(" for the next {}", duration(wait.as_secs_f64()));
        }
        if !self.has_token() {
            message += &format!(" (it is higher with {})", token_variable(kind));
        }
        ForgeError::Limited { wait, message }
    }

    pub(super) fn redirected(&self, status: StatusCode, target: &Url) -> ForgeError {
        let target = target.origin().ascii_serialization();
        let message = format!("{} redirects to {target}: give --api-url the API's final address", self.address.api());
        ForgeError::Refused { status: status.as_u16(), message }
    }

    /// A success that is not the JSON it should be, such as a sign-in page.
    pub(super) fn foreign(&self, error: &serde_json::Error) -> ForgeError {
        let title = self.address.kind.title();
        let api = self.address.api();
        let cause = self.quotable(&error.to_string());
        let example = example_api(self.address.kind);
        ForgeError::Outage(format!("{api} did not answer as {title} does ({cause}): --api-url is like {example}"))
    }

    /// What a refusal's JSON says. Nothing for a page of HTML.
    pub(super) fn message_in(&self, body: &[u8]) -> String {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        match ["message", "error_description", "error"].iter().find_map(|field| body.get(field)) {
            Some(Value::String(text)) => self.quotable(text),
            Some(fields) => self.quotable(&fields.to_string()),
            None => String::new(),
        }
    }

    fn quotable(&self, text: &str) -> String {
        let mut text = self.token.as_ref().map_or_else(|| text.to_owned(), |token| token.hidden_in(text));
        text.truncate(text.floor_char_boundary(MAX_MESSAGE_BYTES));
        text
    }
}

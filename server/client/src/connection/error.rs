//! Why a request gave no answer, in words that name the cure.

use reqwest::StatusCode;
use reqwest::header::{HeaderMap, LOCATION};
use testledger_api::Problem;

use super::retry;

#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    /// The server is away, busy or broken. The same request may work later.
    #[error("{0}")]
    Outage(String),
    /// The server understood and said no.
    #[error("{message}")]
    Refused { status: u16, message: String },
}

impl RequestError {
    pub(super) fn unanswered(address: &str, error: &reqwest::Error) -> Self {
        let cause = retry::root_cause(error);
        Self::Outage(if retry::is_untrusted_certificate(error) {
            format!(
                "cannot trust {address} ({cause}): for a private certificate authority, pass --ca-file; \
                 a bare container needs the package ca-certificates"
            )
        } else if error.is_timeout() {
            format!("{address} did not answer in time (see TESTLEDGER_TIMEOUT)")
        } else {
            format!("cannot reach {address} (see --url): {cause}")
        })
    }

    pub(super) fn answered(address: &str, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let location = headers.get(LOCATION).and_then(|location| location.to_str().ok());
        let message = match (serde_json::from_slice::<Problem>(body), location) {
            (Ok(problem), _) => format!("{} ({status})", problem.detail),
            (_, Some(location)) => format!("{address} redirects to {location}: give --url the server's final address"),
            _ if status == StatusCode::UNAUTHORIZED => format!("{address} answered {status}: check TESTLEDGER_TOKEN"),
            _ if retry::is_outage(status) => format!("{address} answered {status}"),
            _ => format!("{address} answered {status}, and not as testledger does: check --url and any proxy"),
        };
        if retry::is_outage(status) {
            Self::Outage(message)
        } else {
            Self::Refused { status: status.as_u16(), message }
        }
    }

    /// The status with which a server refused a request.
    pub(crate) fn status_of(error: &anyhow::Error) -> Option<u16> {
        match error.downcast_ref()? {
            Self::Refused { status, .. } => Some(*status),
            Self::Outage(_) => None,
        }
    }

    /// A success that is not the JSON it should be, such as a sign-in page.
    pub(super) fn foreign(address: &str, error: &serde_json::Error) -> Self {
        Self::Outage(format!("{address} did not answer as testledger does ({error}): check --url and any proxy"))
    }
}

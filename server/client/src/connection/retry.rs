//! Decides whether to send a request again, and after how long.

use std::time::Duration;

use chrono::DateTime;
use reqwest::StatusCode;
use testledger_model::Time;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A server that asks for a longer wait is taken to be down.
pub const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);

/// Whether a request may take effect twice.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeat {
    Harmless,
    /// Send it again only if the server cannot have acted on it.
    Harmful,
}

impl Repeat {
    pub fn allows_after_status(self, status: StatusCode) -> bool {
        let was_turned_away = matches!(status.as_u16(), 429 | 503);
        was_turned_away || (self == Self::Harmless && is_outage(status))
    }

    pub fn allows_after_error(self, error: &reqwest::Error) -> bool {
        !is_untrusted_certificate(error) && !error.is_builder() && (error.is_connect() || self == Self::Harmless)
    }
}

/// Whether the status speaks of the server's state and not of the request.
pub fn is_outage(status: StatusCode) -> bool {
    status.is_server_error() || matches!(status.as_u16(), 408 | 429)
}

pub fn is_untrusted_certificate(error: &reqwest::Error) -> bool {
    root_cause(error).contains("invalid peer certificate")
}

pub fn root_cause(error: &reqwest::Error) -> String {
    anyhow::Chain::new(error).next_back().map(ToString::to_string).unwrap_or_default()
}

/// Doubles with each retry, from 0. The random part keeps jobs that failed together from returning together.
pub fn backoff(retry: u32) -> Duration {
    let pause = FIRST_PAUSE.saturating_mul(2u32.saturating_pow(retry)).min(LONGEST_PAUSE);
    pause.mul_f64(0.5 + fastrand::f64() / 2.0)
}

/// Reads a `Retry-After` header: seconds, or a date.
pub fn retry_after(header: &str, now: Time) -> Option<Duration> {
    header.trim().parse().map(Duration::from_secs).ok().or_else(|| {
        let date = DateTime::parse_from_rfc2822(header.trim()).ok()?;
        Some((date.to_utc() - now).to_std().unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2026-08-02T10:00:00Z".parse().unwrap();
        assert_eq!(retry_after("7", now), Some(Duration::from_secs(7)));
        assert_eq!(retry_after("Sun, 02 Aug 2026 10:00:09 GMT", now), Some(Duration::from_secs(9)));
        assert_eq!(retry_after("Sun, 02 Aug 2026 09:00:00 GMT", now), Some(Duration::ZERO));
        assert_eq!(retry_after("soon", now), None);
    }

    #[test]
    fn pauses_double_up_to_a_ceiling() {
        assert!((2.0..=4.0).contains(&backoff(3).as_secs_f64()));
        assert!((LONGEST_PAUSE / 2..=LONGEST_PAUSE).contains(&backoff(u32::MAX)));
    }

    #[test]
    fn a_request_that_may_have_taken_effect_is_repeated_only_if_harmless() {
        assert!(Repeat::Harmful.allows_after_status(StatusCode::SERVICE_UNAVAILABLE));
        assert!(!Repeat::Harmful.allows_after_status(StatusCode::GATEWAY_TIMEOUT));
        assert!(Repeat::Harmless.allows_after_status(StatusCode::GATEWAY_TIMEOUT));
        assert!(!Repeat::Harmless.allows_after_status(StatusCode::UNPROCESSABLE_ENTITY));
    }
}

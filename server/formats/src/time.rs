//! Dates and durations, as runners, shells and spreadsheets spell them.

use std::sync::LazyLock;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use regex::Regex;
use testledger_model::{InvalidText, Time};

/// Longer than any test, and small enough for whole microseconds to fit 64 bits.
const MAX_SECONDS: f64 = 1e12;

const DATES: [&str; 13] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%m-%d-%Y",
    "%d-%m-%Y",
];
const CLOCKS: [&str; 6] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H-%M-%S", "%H%M%S"];
/// `date` and `git log`.
const WEEKDAY_FIRST: [&str; 2] = ["%a %b %e %H:%M:%S UTC %Y", "%a %b %e %H:%M:%S %Y"];

/// A URL's query reads an unescaped `+` as a space, which leaves `12:00:00 02:00`.
static ZONE_WITHOUT_SIGN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([0-9-]{10}.[0-9]{2}:[0-9:.]+ ?) ([0-9]{2}(?::?[0-9]{2})?)$").expect("a valid pattern")
});

/// Reads RFC 3339, RFC 2822, Unix seconds and the usual spreadsheet spellings. A time without a zone is UTC.
/// A date that can be read two ways, such as 01/02/2026, is refused.
pub fn parse_time(text: &str) -> Result<Time, InvalidText> {
    let text = text.trim().replace(['\u{a0}', '\u{202f}'], " ");
    let text = ZONE_WITHOUT_SIGN.replace(&text, "$1+$2");
    let zoned = DateTime::parse_from_rfc3339(&text)
        .or_else(|_| DateTime::parse_from_rfc2822(&text))
        .or_else(|_| DateTime::parse_from_str(&text, "%a %b %e %H:%M:%S %Y %z"));
    let mut readings: Vec<Time> = match zoned.map(|time| time.to_utc()).ok().or_else(|| without_zone(&text)) {
        Some(time) => vec![time],
        None => DATES.iter().filter_map(|format| date_then_clock(&text, format)).collect(),
    };
    readings.dedup();
    match readings[..] {
        [time] => Ok(time),
        [] => Err(InvalidText(format!("{text:?} is not a time: write it as 2026-08-21T02:00:00Z"))),
        _ => Err(InvalidText(format!("{text:?} could be day first or month first: write it as 2026-08-21T02:00:00Z"))),
    }
}

fn without_zone(text: &str) -> Option<Time> {
    match (text.parse::<i64>(), text.len()) {
        (Ok(seconds), 10) => DateTime::from_timestamp(seconds, 0),
        (Ok(milliseconds), 13) => DateTime::from_timestamp_millis(milliseconds),
        _ => (text.parse::<NaiveDateTime>().ok())
            .or_else(|| WEEKDAY_FIRST.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok()))
            .map(|time| time.and_utc()),
    }
}

fn date_then_clock(text: &str, format: &str) -> Option<Time> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
    // chrono takes "26" for the year 26.
    if !(1900..=9999).contains(&chrono::Datelike::year(&date)) {
        return None;
    }
    if rest.is_empty() {
        return Some(date.and_time(NaiveTime::MIN).and_utc());
    }
    let rest = rest.strip_prefix(['T', 't', ' ', ',', '_'])?.trim_start().replace(',', ".");
    CLOCKS.iter().find_map(|format| {
        let (clock, zone) = NaiveTime::parse_and_remainder(&rest, format).ok()?;
        let local = date.and_time(clock);
        match zone.trim().trim_start_matches("UTC").trim_start_matches("GMT").trim_end_matches(" UTC") {
            "" | "Z" | "z" => Some(local.and_utc()),
            offset => DateTime::parse_from_str(&format!("{local} {offset}"), "%Y-%m-%d %H:%M:%S%.f %#z")
                .ok()
                .map(|time| time.to_utc()),
        }
    })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BadSeconds {
    /// `1,234` is a thousand times more in one country than in another.
    Ambiguous,
    Unreadable,
}

/// Reads `1.5`, `1.7e-05`, `1,234.5`, `1.234,5` and `0,125`.
pub(crate) fn parse_seconds(text: &str) -> Result<f64, BadSeconds> {
    let seconds = match text.parse() {
        Ok(seconds) => seconds,
        Err(_) => without_separators(text)?.parse().map_err(|_| BadSeconds::Unreadable)?,
    };
    if (0.0..MAX_SECONDS).contains(&seconds) { Ok(f64::abs(seconds)) } else { Err(BadSeconds::Unreadable) }
}

fn without_separators(text: &str) -> Result<String, BadSeconds> {
    let text = text.replace(|letter: char| letter.is_whitespace() || letter == '\'', "");
    match text.rsplit_once(',') {
        None => Ok(text),
        Some((whole, rest)) if rest.contains('.') || whole.contains(',') => Ok(text.replace(',', "")),
        Some((whole, rest)) if rest.len() == 3 && matches!(whole.parse::<u32>(), Ok(1..=999)) => {
            Err(BadSeconds::Ambiguous)
        }
        Some((whole, rest)) => Ok(format!("{}.{rest}", whole.replace('.', ""))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for text in [
            "2026-08-21T14:30:00Z",
            "2026-08-21T14:30:00",
            "2026-08-21T16:30:00.000+02:00",
            "2026-08-21T16:30:00+0200",
            "2026-08-21T16:30:00 02:00",
            "2026-08-21 16:30:00 +02",
            "2026-08-21T14:30:00 UTC",
            "2026-08-21 14:30:00 +0000 UTC",
            " 2026-08-21 14:30 ",
            "2026/08/21 14:30:00",
            "20260821T143000Z",
            "21.08.2026 14:30",
            "21/08/2026 14:30",
            "8/21/2026 2:30:00 PM",
            "Aug 21, 2026, 2:30\u{202f}PM",
            "21 August 2026 14:30",
            "Fri, 21 Aug 2026 14:30:00 GMT",
            "Fri Aug 21 14:30:00 UTC 2026",
            "Fri Aug 21 14:30:00 2026",
            "Fri Aug 21 16:30:00 2026 +0200",
            "1787322600",
        ] {
            assert_eq!(
                parse_time(text).map(|time| time.to_rfc3339()),
                Ok("2026-08-21T14:30:00+00:00".into()),
                "{text}"
            );
        }
    }

    #[test]
    fn a_date_that_reads_two_ways_is_refused() {
        assert!(parse_time("01/02/2026").unwrap_err().0.contains("day first or month first"));
        assert_eq!(parse_time("02/02/2026"), parse_time("2026-02-02"));
        for text in ["", "soon", "8/21/26", "46255", "2026-13-01", "2026-08-21 14:30 CEST"] {
            assert!(parse_time(text).unwrap_err().0.contains("is not a time"), "{text}");
        }
    }

    #[test]
    fn seconds_take_either_decimal_mark() {
        for (text, seconds) in [
            ("0.", 0.0),
            ("1.7e-05", 1.7e-5),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("0,125", 0.125),
            (" 2,5", 2.5),
        ] {
            assert_eq!(parse_seconds(text), Ok(seconds), "{text}");
        }
        assert_eq!(parse_seconds("1,234"), Err(BadSeconds::Ambiguous));
        for text in ["-1", "NaN", "inf", "1e300", "fast"] {
            assert_eq!(parse_seconds(text), Err(BadSeconds::Unreadable), "{text}");
        }
    }
}

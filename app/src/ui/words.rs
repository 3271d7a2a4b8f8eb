//! Numbers, times and names as text. Times are in UTC, so that a pasted link reads the same to everyone.

use chrono::{Datelike, Timelike};
use testledger_charts::{Unit, day_label};
use testledger_model::{Lane, Time};

const COMMIT_LETTERS: usize = 8;

/// `12,345`.
pub fn count(number: u64) -> String {
    Unit::Count.format(number as f64)
}

/// `1 test`, `12 tests`. For nouns that take an `s`.
pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `1m 15s`, or a dash for an unknown time.
pub fn seconds(seconds: impl Into<Option<f64>>) -> String {
    Unit::Seconds.format(seconds.into().unwrap_or(f64::NAN))
}

/// `+1m 15s`.
pub fn added_seconds(change: f64) -> String {
    format!("{}{}", if change > 0.0 { "+" } else { "" }, seconds(change))
}

/// Of a fraction of one: `12.5%`.
pub fn percent(fraction: f64) -> String {
    Unit::Percent.format(fraction)
}

/// `5 Aug`, with the year unless it is this one.
pub fn date(time: Time) -> String {
    let is_this_year = time.year() == js_sys::Date::new_0().get_utc_full_year().cast_signed();
    if is_this_year { day_label(time) } else { format!("{} {}", day_label(time), time.year()) }
}

/// `5 Aug, 14:05`.
pub fn moment(time: Time) -> String {
    format!("{}, {:02}:{:02}", date(time), time.hour(), time.minute())
}

/// `under a day`, `12 days`, `5 months`.
pub fn age(days: f64) -> String {
    match days {
        ..1.0 => "under a day".into(),
        ..90.0 => plural(days as u64, "day"),
        ..730.0 => plural((days / 30.44) as u64, "month"),
        _ => plural((days / 365.25) as u64, "year"),
    }
}

/// `1.2 MB`.
pub fn bytes(bytes: u64) -> String {
    let scales = [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (scale, unit) = scales.into_iter().find(|&(scale, _)| bytes as f64 >= scale).unwrap_or((1.0, "B"));
    format!("{} {unit}", Unit::Number.format(bytes as f64 / scale))
}

/// A commit, or a run's key, cut short where it is a whole hash.
pub fn short(key: &str) -> String {
    let is_hash = key.len() >= 32 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { key[..COMMIT_LETTERS].into() } else { key.into() }
}

/// A lane by its values, `memcheck · nvlink`. A value that says nothing alone keeps its key: `mpi=4`.
pub fn lane(lane: &Lane) -> String {
    let label = |(key, value): (&str, &str)| {
        let is_switch =
            ["on", "off", "yes", "no", "true", "false", "none"].iter().any(|word| value.eq_ignore_ascii_case(word));
        if is_switch || !value.starts_with(char::is_alphabetic) { format!("{key}={value}") } else { value.into() }
    };
    if lane.is_default() { lane.to_string() } else { lane.labels().map(label).collect::<Vec<_>>().join(" · ") }
}

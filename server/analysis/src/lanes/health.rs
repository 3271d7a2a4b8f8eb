//! Judges whether a lane reports as it should: in time, whole, and with the tests that it must execute.

use chrono::TimeDelta;
use regex::Regex;
use testledger_model::{Outcome, Time};

use super::median;

/// How many of a lane's latest runs show what is usual for it.
pub const USUAL_RUNS: usize = 10;
/// Without an expectation, silence takes this many pauses to judge by...
const MIN_PAUSES: usize = 3;
/// ...and must last this many times the median pause, and this many times the longest, which covers weekends.
const SILENT_MEDIANS: f64 = 3.0;
const SILENT_LONGEST: f64 = 1.5;
const MIN_SILENCE: TimeDelta = TimeDelta::days(1);
/// A lane shrank when it lists at most this part of its usual tests, and at least this many fewer.
const SHRUNK_SHARE: f64 = 0.8;
const MIN_LOST_TESTS: f64 = 3.0;

/// The lane's usual pause between runs, if its silence up to `now` is far longer. `times` are oldest first.
pub fn unusual_silence(times: &[Time], now: Time) -> Option<TimeDelta> {
    let pauses: Vec<_> = times.windows(2).map(|pair| (pair[1] - pair[0]).as_seconds_f64()).collect();
    let usual = median(pauses.iter().copied()).filter(|_| pauses.len() >= MIN_PAUSES)?;
    let longest = pauses.iter().copied().fold(0.0, f64::max);
    let silence = now - *times.last()?;
    let allowed = (usual * SILENT_MEDIANS).max(longest * SILENT_LONGEST);
    (silence > MIN_SILENCE && silence.as_seconds_f64() > allowed).then(|| TimeDelta::seconds(usual as i64))
}

/// The usual number of tests, if the `latest` is far below it.
pub fn shrank_from(earlier: impl Iterator<Item = u64>, latest: u64) -> Option<u64> {
    let (usual, latest) = (median(earlier.map(|tests| tests as f64))?, latest as f64);
    (latest <= usual * SHRUNK_SHARE && usual - latest >= MIN_LOST_TESTS).then_some(usual as u64)
}

/// What falls short of `patterns`: each skipped test that one matches, and each pattern that matches no test.
///
/// A pattern is `name`, `class::name` or `class.name`, where `*` stands for any text. A name without parameters
/// matches all of them. `results` gives class, name and outcome.
pub fn unexecuted<'a>(patterns: &[String], results: impl Iterator<Item = (&'a str, &'a str, Outcome)>) -> Vec<String> {
    let mut matchers: Vec<_> = patterns.iter().map(|pattern| (pattern, matcher(pattern), false)).collect();
    let mut skipped = Vec::new();
    for (class, name, outcome) in results.take_while(|_| !patterns.is_empty()) {
        let spellings = [format!("{class}::{name}"), format!("{class}.{name}"), name.into()];
        let mut is_required = false;
        for (_, matcher, has_matched) in &mut matchers {
            if matcher.as_ref().is_some_and(|matcher| spellings.iter().any(|spelling| matcher.is_match(spelling))) {
                (is_required, *has_matched) = (true, true);
            }
        }
        if is_required && !outcome.is_executed() {
            skipped.extend(spellings.into_iter().next());
        }
    }
    skipped.sort();
    skipped.extend(matchers.into_iter().filter(|(.., has_matched)| !has_matched).map(|(pattern, ..)| pattern.clone()));
    skipped
}

/// None only for a pattern too large to compile, which then matches nothing.
fn matcher(pattern: &str) -> Option<Regex> {
    let literal_parts: Vec<_> = pattern.trim().split('*').map(regex::escape).collect();
    Regex::new(&format!(r"(?s)^{}(\[.*\]|/[^ ]*)?$", literal_parts.join(".*"))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn silence(days: &[i64], now: i64) -> Option<i64> {
        let day = |number: i64| Time::UNIX_EPOCH + TimeDelta::days(number);
        unusual_silence(&days.iter().copied().map(day).collect::<Vec<_>>(), day(now)).map(|usual| usual.num_days())
    }

    #[test]
    fn silence_is_judged_by_the_lanes_own_rhythm() {
        assert_eq!(silence(&[0, 1, 2, 3], 7), Some(1));
        assert_eq!(silence(&[0, 1, 2, 3], 6), None);
        assert_eq!(silence(&[0, 7, 14, 21], 34), None, "a weekly lane");
        assert_eq!(silence(&[3, 4, 7, 8, 9, 10, 11], 15), None, "a long weekend");
        assert_eq!(silence(&[0, 1], 30), None, "too little history");
    }

    #[test]
    fn shrinking_takes_a_fifth_of_the_tests_and_three() {
        assert_eq!(shrank_from([100, 3, 100].into_iter(), 80), Some(100));
        assert_eq!(shrank_from([100].into_iter(), 81), None);
        assert_eq!(shrank_from([4].into_iter(), 2), None);
        assert_eq!(shrank_from([].into_iter(), 0), None);
    }

    #[test]
    fn a_required_test_falls_short_when_skipped_or_absent() {
        let results = [
            ("nvlink", "test_copy[1]", Outcome::Passed),
            ("nvlink", "test_copy[2]", Outcome::Skipped),
            ("nvlink", "test_copy_back", Outcome::Skipped),
            ("Ring", "Push", Outcome::Failed),
        ];
        let check = |pattern: &str| unexecuted(&[pattern.into()], results.into_iter());
        assert_eq!(check("test_copy"), ["nvlink::test_copy[2]"]);
        assert_eq!(check("nvlink::*"), ["nvlink::test_copy[2]", "nvlink::test_copy_back"]);
        assert_eq!(check("test_copy[1]"), [""; 0]);
        assert_eq!(check("Ring.Push"), [""; 0]);
        assert_eq!(check("Ring.P.sh"), ["Ring.P.sh"]);
    }
}

//! Flaky, broken, fixed and silenced.

use testledger_api::FlakyEvidence;

use super::{Case, Nights, case, listed};
use crate::{failure_groups, failures_note};

#[track_caller]
fn check(marks: &str, expected: &str) {
    assert_eq!(listed(&Nights::of(marks)), expected, "{marks:?}");
}

#[test]
fn three_separate_failures_are_a_pattern() {
    let flaky = Nights::of("..F....F.......F....").verdicts().flaky.remove(0);
    assert_eq!((flaky.evidence, flaky.flakes, flaky.results, flaky.rate), (FlakyEvidence::Pattern, 3, 20, 0.15));
    assert_eq!((flaky.first_seen.run.as_str(), flaky.last_seen.run.as_str()), ("2", "15"));
    assert_eq!(flaky.seconds_lost, 6.0);
    check("..FF.....F..", "flaky");
    check("..F......F..", "");
    check("..F......FF", "failing");
    check("..F.F....FF", "flaky, failing");
    check("FFF.FFFF.FFF.FFFFF.FFF.", "flaky");
}

#[test]
fn streaks_that_end_were_fixed() {
    check("...FFFF.....", "fixed");
    check("...FF....FF.....", "fixed");
    check("...FFFF........FFFFF.........FFF....", "fixed");
}

#[test]
fn a_failure_in_every_lane_is_a_breakage() {
    let lanes = |second| Nights::default().row("a=1", "test", "..F...F...F..").row("a=2", "test", second);
    assert_eq!(listed(&lanes("..F...F...F..")), "fixed");
    assert_eq!(listed(&lanes(".............")), "flaky");
}

#[test]
fn one_retry_or_one_rerun_is_enough() {
    assert_eq!(Nights::of("r").verdicts().flaky[0].evidence, FlakyEvidence::Retry);
    let rerun = Nights::of("F").report("default", 0, 2, vec![case("test", '.')]);
    assert_eq!(rerun.verdicts().flaky[0].evidence, FlakyEvidence::Rerun);
}

#[test]
fn passes_cure_a_flaky_test_and_skips_do_not() {
    let then = |mark: &str, nights| format!("F.F..F.F.F{}", mark.repeat(nights));
    check(&then(".", 10), "flaky");
    check(&then(".", 16), "");
    check(&format!("F.F..F.F.F.{}", "s".repeat(40)), "flaky");
}

#[test]
fn three_failures_in_a_row_are_a_breakage() {
    check(".....FF", "failing");
    check(".....FFF", "broken");
    check("FFF", "broken");
    check("..FFFF......FFF", "broken");
    let broken = Nights::of("...ssFFF").verdicts().broken.remove(0);
    assert_eq!(broken.commits, ["c3", "c4", "c5"]);
}

#[test]
fn a_flaky_test_needs_a_longer_streak() {
    check(".F....F....F....F...FFF", "flaky, failing");
    check(".F....F....F....F...FFFFFFFF", "broken");
}

#[test]
fn lanes_narrow_the_commits_between_them() {
    let nights = Nights::default().row("a=1", "test", "..sssFFF").row("a=2", "test", "....ssFFF");
    assert_eq!(nights.verdicts().broken[0].commits, ["c4", "c5"]);
}

#[test]
fn onset_reaches_back_before_the_window() {
    let broken = Nights::of("..FFFFFFFF").window_from(8).verdicts().broken.remove(0);
    assert_eq!((broken.commits, broken.failures), (vec!["c2".to_owned()], 8));
    assert_eq!(listed(&Nights::of("F.F.F.....").window_from(6)), "");
}

#[test]
fn a_failing_test_that_stops_running_is_silenced() {
    for marks in ["..FFFss", "..FFFxx", "..FFF  "] {
        check(marks, "silenced");
    }
    check("..FFFss.", "fixed");
}

#[test]
fn forty_failures_with_two_causes_are_two_groups() {
    let failure = |index: usize| Case {
        message: if index < 30 { format!("no reply from worker {index}") } else { format!("bad handle 0x{index:x}") },
        ..case(format!("test_{index}"), 'F')
    };
    let groups = Nights::each(1, |_| (0..40).map(failure).collect()).judge(failure_groups);
    let rows: Vec<_> = groups.iter().map(|(group, _)| (group.pattern.as_str(), group.tests)).collect();
    assert_eq!(rows, [("no reply from worker <n>", 30), ("bad handle <address>", 10)]);
}

#[test]
fn little_history_is_said_to_be_too_little() {
    assert!(Nights::of("..").judge(failures_note).unwrap().contains("too little history to judge: 2 runs"));
    assert_eq!(Nights::of(".....").judge(failures_note), None);
}

//! pytest's XML.

use super::{check, entry, lines, parse, sample};
use crate::{Keep, Limits, read};

#[test]
fn every_outcome_of_a_real_report() {
    let parsed = parse(sample("pytest.xml"));
    let module = "tests.test_every_outcome";
    let expected = [
        "pytest::tests.test_broken errored: ModuleNotFoundError: No module named 'absent_module'",
        "pytest::tests.test_module_skip skipped: no CUDA toolkit @ /src/sample/tests/test_module_skip.py:3",
        "::test_passes passed",
        "::test_fails failed: AssertionError: assert 3 == 4\n +  where 3 = len('abc')",
        "::test_setup_error errored: failed on setup with \"RuntimeError: no device\"",
        "::test_teardown_error errored: failed on teardown with \"OSError: still mapped\"",
        "::test_fails_twice errored: failed on teardown with \"OSError: still mapped\"",
        "::test_skipped skipped: needs eight GPUs that are all joined by NVLink (this machine has two of them) @ \
         /src/sample/tests/test_every_outcome.py:45",
        "::test_skipped_silently skipped @ /src/sample/tests/test_every_outcome.py:50",
        "::test_xfail xfailed: rounds down",
        "::test_xpass passed",
        "::test_flaky passed after 1",
        ".TestNames::test_text[a.b::c] passed",
    ];
    let found = lines(&parsed);
    assert_eq!(found.iter().map(|line| line.trim_start_matches(module)).take(13).collect::<Vec<_>>(), expected);
    assert_eq!((parsed.summary.cases, parsed.summary.counts.total()), (17, 15));
    assert_eq!(parsed.summary.runner.as_deref(), Some("pytest"));
    assert_eq!(entry(&parsed, "test_passes").metrics, [("latency_us".into(), 2.5)]);
    let text = &entry(&parsed, "test_fails_twice").details.unwrap().text;
    assert!(text.contains("ValueError: first") && text.contains("OSError: still mapped"), "{text}");
}

#[test]
fn cases_that_seem_to_pass_before_the_last_are_failed_tries() {
    let report = r#"<testsuite name="pytest"><testcase name="a" time="9"/><testcase name="b"/><testcase name="b"/>
        <testcase name="a" time="1"/><testcase name="b"><failure message="no"/></testcase></testsuite>"#;
    check(report, &["pytest::a passed after 1", "pytest::b failed after 2: no"]);
    let parsed = parse(report);
    assert_eq!((entry(&parsed, "a").seconds, parsed.summary.seconds), (Some(1.0), 10.0));
}

#[test]
fn a_skip_type_shows_pytest_under_another_suite_name() {
    check(
        r#"<testsuite name="gpu"><testcase name="b"/><testcase name="b"/>
        <testcase name="a"><skipped type="pytest.skip" message="x.py:3: said so"/></testcase></testsuite>"#,
        &["gpu::b passed after 1", "gpu::a skipped: x.py:3: said so"],
    );
}

#[test]
fn a_modules_reason_is_read_without_pythons_quoting() {
    for (tuple, expected) in [
        (r"('C:\\new\\a.py', 2, 'Skipped: it\'s\noff')", "skipped: it's\noff @ C:\\new\\a.py:2"),
        ("('a.py', 2, u'Skipped: off')", "skipped: off @ a.py:2"),
    ] {
        super::check_case(&format!(r#"<skipped message="collection skipped">{tuple}</skipped>"#), expected);
    }
}

#[test]
fn a_pass_never_hides_an_earlier_failure_or_another_session() {
    check(
        r#"<testsuites><testsuite name="pytest"><testcase name="a"><failure/></testcase><testcase name="a"/>
        <testcase name="b"/></testsuite><testsuite name="pytest"><testcase name="b"/></testsuite></testsuites>"#,
        &["pytest::a failed", "pytest::a (#2) passed", "pytest::b passed", "pytest::b (#2) passed"],
    );
}

#[test]
fn order_is_trusted_only_for_one_serial_session() {
    let in_order = |suites: &str| parse(format!("<testsuites>{suites}</testsuites>")).summary.in_execution_order;
    let suite = |name, seconds, child| {
        format!(
            r#"<testsuite name="{name}" time="{seconds}"><testcase name="a" time="30">{child}</testcase></testsuite>"#
        )
    };
    assert!(in_order(&suite("pytest", 31, "")));
    assert!(!in_order(&suite("other", 31, "")));
    assert!(!in_order(&suite("pytest", 16, "")));
    assert!(!in_order(&suite("pytest", 31, "<system-out>/tmp/pytest-0/popen-gw1/x</system-out>")));
    assert!(!in_order(&suite("pytest", 31, "").repeat(2)));
}

#[test]
fn properties_are_kept_and_finite_numbers_become_metrics() {
    let parsed = parse(super::one_case(
        r#"<properties><property name="ms" value="1"/><property name="op" value="a&amp;b"/>
        <property name="loss" value="nan"/><property name="ms"> 2e1 </property></properties>"#,
    ));
    assert_eq!(entry(&parsed, "t").metrics, [("ms".into(), 20.0)]);
    assert_eq!(entry(&parsed, "t").details.unwrap().properties[1], ("op".into(), "a&b".into()));
}

#[test]
fn details_are_kept_for_the_tests_asked_for_whatever_folding_names_them() {
    let repeats = r#"<testsuites><testsuite name="x"><testcase classname="c" name="t"><failure>1</failure></testcase>
        </testsuite><testsuite name="y"><testcase classname="c" name="t"><failure>2</failure></testcase>
        <testcase classname="c" name="t"><failure>3</failure></testcase></testsuite></testsuites>"#;
    for report in [repeats.into(), sample("pytest.xml"), sample("ctest-asan.xml")] {
        for wanted in parse(&report).results() {
            let parsed = read(report.as_bytes(), &Limits::default(), Keep::Tests(&[wanted.test])).unwrap();
            assert_eq!(parsed.results().filter(|entry| entry.details.is_some()).collect::<Vec<_>>(), [wanted]);
        }
    }
}

//! What runners other than pytest write.

use super::{check, check_case, entry, lines, parse, sample, try_parse};
use crate::ReadError;

#[test]
fn the_worst_child_gives_the_outcome() {
    check_case(r#"<skipped/><error message="e"/><failure message="f"/>"#, "errored: e");
    check_case(r#"<failure message="first"/><skipped/><failure message="second"/>"#, "failed: first");
    check_case(
        r#"<flakyFailure message="a"/><flakyError><stackTrace>b</stackTrace></flakyError>"#,
        "passed after 2: b",
    );
    check_case(r#"<failure type="IOException"/><rerunFailure/>"#, "failed after 1: IOException");
}

#[test]
fn attributes_give_the_outcome_where_no_child_does() {
    check(
        r#"<testsuite name="s"><testcase name="a" status="notrun"/><testcase name="b" status="FAILED"/>
        <testcase name="c" status="passed"><error/></testcase><testcase name="d" class="K"/></testsuite>"#,
        &["s::a skipped", "s::b failed", "s::c errored", "K::d passed"],
    );
}

#[test]
fn eclipse_has_a_root_and_a_skip_of_its_own() {
    check(r#"<testrun name="s"><testcase name="a" ignored="true"/></testrun>"#, &["s::a skipped"]);
}

#[test]
fn the_reason_is_found_wherever_the_runner_put_it() {
    for (children, expected) in [
        (r#"<skipped message="a_test.cc:58&#x0A;no device"/>"#, "skipped: no device @ a_test.cc:58"),
        (r#"<skipped message="C:\my src\a.cc:58&#x0A;"/>"#, r"skipped @ C:\my src\a.cc:58"),
        (
            r#"<skipped message="Skipped">a_test.go:4: log
            a_test.go:6: slow</skipped>"#,
            "skipped: slow @ a_test.go:6",
        ),
        (r#"<skipped message="=== RUN   T&#xA;  a_test.go:2: &#xA;--- SKIP: T (0s)"/>"#, "skipped @ a_test.go:2"),
        ("<skipped>SKIPPED\n  no MPI\nat /src/a.cpp:9</skipped>", "skipped: no MPI @ /src/a.cpp:9"),
        ("<skipped>Aborted: not Linux\n\tat org.junit.Assume(Assume.java:1)</skipped>", "skipped: Aborted: not Linux"),
        ("<skipped>needs\nat least 2 GPUs</skipped>", "skipped: needs\nat least 2 GPUs"),
        (r#"<skipped message="void a.B.c() is @Disabled"/>"#, "skipped: disabled"),
        (r#"<skipped message="ratio 1.5:1: too low"/>"#, "skipped: ratio 1.5:1: too low"),
        (r#"<properties><property name="fixme" value="hangs"/></properties><skipped> </skipped>"#, "skipped: hangs"),
        ("<skipped/><system-out>starting\nSKIP: offline\nbye</system-out>", "skipped: offline"),
        ("<skipped/><system-out>starting</system-out>", "skipped"),
        (r#"<skipped message="Skipped"/><system-out>no device</system-out>"#, "skipped: no device"),
        (r#"<skipped message="SKIP_RETURN_CODE=77"/><system-out>no device</system-out>"#, "skipped: no device"),
        (r#"<skipped message="SKIP_RETURN_CODE=77"/>"#, "skipped"),
        (
            "<skipped/><system-out>D:\\a.cc(20): Skipped\nno device\n[  SKIPPED ]</system-out>",
            r"skipped: no device @ D:\a.cc:20",
        ),
    ] {
        check_case(children, expected);
    }
}

#[test]
fn a_failure_without_a_message_takes_one_from_its_body() {
    for (body, expected) in [
        ("=== RUN   t\n    a_test.go:6: wanted 2\n--- FAIL: t", "wanted 2 @ a_test.go:6"),
        ("Tests\\Unit::t\nFailed asserting that 1 is 2.", "Failed asserting that 1 is 2."),
        ("  ● Test suite failed to run\n\n a.ts:13:3 - error TS1", "- error TS1 @ a.ts:13"),
        ("thread 't' panicked at src/a.rs:1:5:\nassertion failed", "assertion failed"),
        ("Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'k'", "KeyError: 'k'"),
    ] {
        check_case(&format!(r#"<failure message="Failed">{body}</failure>"#), &format!("failed: {expected}"));
    }
}

#[test]
fn ctest_and_googletest_name_one_test_alike() {
    let (ctest, googletest) = (parse(sample("ctest-asan.xml")), parse(sample("googletest.xml")));
    for test in googletest.results() {
        let same = ctest.results().find(|entry| entry.test == test.test).unwrap();
        if !test.outcome.is_executed() {
            assert_eq!((same.outcome, same.message, same.location), (test.outcome, test.message, test.location));
        }
    }
    assert_eq!(lines(&ctest)[4], "Ring::FillLarge skipped: too slow under a sanitizer @ /src/ring/ring_test.cpp:20");
    assert_eq!(lines(&googletest)[7], "Worker::Reconnect skipped: disabled");
    assert_eq!(googletest.timestamp.unwrap().to_rfc3339(), "2026-12-25T11:50:09.883+00:00");
}

#[test]
fn ctest_splits_only_the_names_of_googletest_cases() {
    let case = |name: &str, status, children| {
        format!(r#"<testcase name="{name}" classname="{name}" status="{status}">{children}</testcase>"#)
    };
    let cases = [
        case("io.off", "disabled", ""),
        case(
            "io.read",
            "fail",
            "<failure/><system-out>[ RUN      ] io.read\nio.cc:7: Failure\nshort\n[  FAILED  ]</system-out>",
        ),
        case("Big/DISABLED_Copy.Fits/2", "run", ""),
        case("mesh.big", "notrun", r#"<skipped message="Required Files Missing"/>"#),
    ];
    check(
        &format!("<testsuite>{}</testsuite>", cases.concat()),
        &[
            "io::off skipped: disabled",
            "io::read failed: short @ io.cc:7",
            "Big/Copy::Fits/2 passed",
            "mesh.big::mesh.big errored: Required Files Missing",
        ],
    );
}

#[test]
fn cases_of_one_name_are_told_apart_by_what_differs() {
    let browser = |name| format!(r#"<testsuite name="a.spec.ts" hostname="{name}"><testcase name="t"/></testsuite>"#);
    check(
        &[browser("webkit"), browser("firefox")].concat(),
        &["a.spec.ts::t (webkit) passed", "a.spec.ts::t (firefox) passed"],
    );
    check(
        r#"<testsuite name="s"><testcase name="t" file="a"/><testcase name="t" file="b"/><testcase name="t" file="b"/>
        </testsuite>"#,
        &["s::t (a) passed", "s::t (b) passed", "s::t (b #2) passed"],
    );
}

#[test]
fn go_reruns_fold_and_repeated_passes_do_not() {
    check(
        r#"<testsuite name="p"><properties><property name="go.version" value="1"/></properties>
        <testcase name="A"><failure message="late"/></testcase><testcase name="B"><failure message="no"/></testcase>
        <testcase name="A"/><testcase name="B"/><testcase name="B"/></testsuite>"#,
        &["p::A passed after 1: late", "p::B failed: no", "p::B (#2) passed", "p::B (#3) passed"],
    );
}

#[test]
fn an_error_under_a_suite_is_a_result_but_no_case() {
    let parsed = parse(r#"<testsuite name="s"><testcase name="t"/><error message="exit 2"/></testsuite>"#);
    assert_eq!(lines(&parsed), ["s::t passed", "s::s errored: exit 2"]);
    assert_eq!(parsed.summary.cases, 1);
}

#[test]
fn suites_and_cases_nest_and_a_file_may_have_several_roots() {
    check(
        r#"<?xml version="1.0"?><j:testsuite name="a"><testsuite name="b"><testcase name="1"/></testsuite>
        <testcase name="2"><testcase name="3"/><failure/></testcase></j:testsuite>
        <?xml version="1.0" encoding="UTF-16"?><testsuite><testcases><testcase/></testcases></testsuite> in <module>"#,
        &["b::1 passed", "a::3 passed", "a::2 failed", "::(unnamed) passed"],
    );
}

#[test]
fn the_output_of_a_suite_of_one_is_that_cases() {
    let parsed = parse(r#"<testsuite name="s"><testcase name="t"/><system-err>log</system-err></testsuite>"#);
    assert_eq!(entry(&parsed, "t").details.unwrap().stderr, "log");
}

#[test]
fn a_doubtful_time_is_unknown_with_a_warning() {
    let cases =
        ["1,234.5", "0,125", "1,234", "-3", ""].map(|time| format!(r#"<testcase name="n{time}" time="{time}"/>"#));
    let parsed = parse(format!(r#"<testsuite timestamp="last night">{}</testsuite>"#, cases.concat()));
    assert!(parsed.results().map(|entry| entry.seconds).eq([Some(1234.5), Some(0.125), None, None, None]));
    assert!(parsed.summary.warnings[0].contains("\"1,234\"") && parsed.summary.warnings[1].contains("\"-3\""));
    assert_eq!((parsed.summary.seconds, parsed.timestamp), (1234.625, None));
}

#[test]
fn another_kind_of_file_is_named() {
    for (file, what) in [
        ("<?xml version='1.0'?><!-- x --><test-run/>", "NUnit 3"),
        ("<TestRun/>", "TRX"),
        ("<!DOCTYPE coverage SYSTEM 'x.dtd'><coverage/>", "coverage"),
        ("<phpunit><testsuites>\n<testsuite/></testsuites></phpunit>", "configuration"),
        ("<testsuites><suite><test/></suite></testsuites>", "libcheck"),
        ("<!doctype html><html>", "HTML"),
        (r#"{"report": "<?xml version='1.0'?><testsuite/>"}"#, "JSON"),
        ("REPORT = '''\n<?xml version='1.0'?><testsuite/>'''", "plain text"),
        ("\x7fELF\0\0", "binary"),
        ("panic: runtime error: index out of range", "plain text"),
    ] {
        assert!(
            matches!(try_parse(file), Err(ReadError::NotAReport(said) | ReadError::OtherXml(said)) if said.contains(what)),
            "{file}"
        );
    }
    assert!(matches!(try_parse(" \n"), Err(ReadError::Damaged(said)) if said.contains("empty")));
}

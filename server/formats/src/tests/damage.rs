//! Encodings, malformed XML, early ends and limits.

use std::io::{self, Read};

use super::{check, check_case, entry, lines, one_case, parse, sample, try_parse};
use crate::{Keep, Limits, ReadError, read};

const ACCENTS: &str =
    r#"<testsuite name="é"><testcase name="größe"><skipped message="für µs"/></testcase></testsuite>"#;

#[test]
fn every_encoding_gives_the_same_results() {
    let declared = |encoding| format!("<?xml version='1.0' encoding='{encoding}'?>{ACCENTS}");
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{}", declared("utf-8")).encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 5] = [
        format!("\u{feff}{}", declared("ISO-8859-1")).into(),
        declared("UTF-16").into(),
        declared("ISO-8859-1").chars().map(|letter| letter as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for file in files {
        let parsed = parse(file);
        assert_eq!(lines(&parsed), ["é::größe skipped: für µs"]);
        assert!(parsed.summary.warnings.is_empty());
    }
}

#[test]
fn invalid_bytes_are_replaced_with_a_warning() {
    let parsed = parse(b"<testsuite name='s'><testcase name='a\xff'/></testsuite>");
    assert_eq!(lines(&parsed), ["s::a\u{fffd} passed"]);
    assert!(parsed.summary.warnings[0].contains("not valid"));
}

#[test]
fn line_ends_do_not_matter() {
    for report in ["pytest.xml", "ctest-asan.xml"].map(sample) {
        for line_end in ["\r\n", "\r"] {
            assert!(parse(report.replace('\n', line_end)).results().eq(parse(&report).results()));
        }
    }
}

#[test]
fn noise_does_not_stop_a_report() {
    check_case("<failure message='\x1b[31ma&#27;[0m#x1B[1m\0b'/>", "failed: ab");
    check_case("<failure>a &amp; b & c < d &#0; &nbsp;</failure>", "failed: a & b & c < d &#0; &nbsp;");
    check_case("<failure>bad vector<int> here</failure>", "failed: bad vector here");
    check(&format!("warning: <stdin> closed\n<?xml version='1.0'?>{}\0\0", one_case("")), &["s::t passed"]);
}

#[test]
fn a_log_before_the_declaration_may_be_json_or_end_in_a_quote() {
    for log in [r#"{"level": "info"}"#, "warning: unused 'x'", r#"Using "cuda""#] {
        check(&format!("{log}\n<?xml version='1.0'?>{}", one_case("")), &["s::t passed"]);
    }
}

#[test]
fn colours_are_no_part_of_a_name() {
    check("<testsuite name='\x1b[1ms\x1b[0m'><testcase name='&#27;[31mt&#27;[0m'/></testsuite>", &["s::t passed"]);
}

#[test]
fn entities_are_never_expanded() {
    let doctype = r#"<!DOCTYPE a [<!ENTITY one "x"><!ENTITY two "&one;&one;"><!ENTITY file SYSTEM "Cargo.toml">]>"#;
    check(&format!("{doctype}{}", one_case("<error>&two; &file;</error>")), &["s::t errored: &two; &file;"]);
}

#[test]
fn a_file_that_ends_early_keeps_its_finished_cases() {
    let parsed =
        parse("<testsuite name='s'>\n<testcase name='a' time='1'/>\n<testcase name='b' time='2'><failure><![CDATA[x");
    assert_eq!(lines(&parsed), ["s::a passed"]);
    assert_eq!((parsed.summary.truncated, parsed.summary.cases, parsed.summary.seconds), (true, 1, 1.0));
    assert!(parsed.summary.warnings[0].contains("line 3"));
    assert!(matches!(try_parse("<?xml version='1.0'?><testsu"), Err(ReadError::Damaged(_))));
}

#[test]
fn long_output_keeps_its_head_and_tail() {
    let output = format!("first\n{}last", "é line\n".repeat(40_000));
    for body in [output.clone(), format!("<![CDATA[{output}]]>")] {
        let parsed = parse(one_case(&format!("<system-out>{body}</system-out>")));
        let details = entry(&parsed, "t").details.unwrap();
        let (head, rest) = details.stdout.split_once("\n[… ").unwrap();
        let (cut, tail) = rest.split_once(" bytes cut …]\n").unwrap();
        assert!(details.cut && output.starts_with(head) && output.ends_with(tail) && head.len() + tail.len() <= 65_536);
        assert_eq!(head.len() + cut.parse::<usize>().unwrap() + tail.len(), output.len());
    }
}

#[test]
fn long_names_stay_apart_and_messages_are_bounded() {
    let long = "é".repeat(2000);
    let parsed = parse(format!(
        "<testsuite><testcase name='{long}1'/><testcase name='{long}2'><error message='{long}'/></testcase></testsuite>"
    ));
    let entries: Vec<_> = parsed.results().collect();
    assert!(entries[0].name != entries[1].name && entries[0].name.len() < 1100 && entries[1].variant.is_empty());
    assert!((1000..=1024).contains(&entries[1].message.unwrap().len()));
}

#[test]
fn each_limit_allows_its_value_and_refuses_one_more() {
    let report = "<testsuite><testcase name='a'/><testcase name='b'><error/></testcase></testsuite>";
    let exact = Limits { max_report_bytes: report.len() as u64, max_cases: 2, max_depth: 3, ..Limits::default() };
    assert_eq!(read(report.as_bytes(), &exact, Keep::Nothing).unwrap().summary.cases, 2);
    for (limits, word) in [
        (Limits { max_report_bytes: exact.max_report_bytes - 1, ..exact }, "bytes"),
        (Limits { max_cases: 1, ..exact }, "cases"),
        (Limits { max_depth: 2, ..exact }, "levels"),
    ] {
        let refusal = read(report.as_bytes(), &limits, Keep::Nothing);
        assert!(matches!(refusal, Err(ReadError::PastLimit(said)) if said.contains(word)), "{word}");
    }
}

#[test]
fn endless_input_is_refused_wherever_it_stands() {
    let limits = Limits { max_report_bytes: 200_000, ..Limits::default() };
    for start in ["", "<testsuite>", "<testsuite a='", "<testsuite><![CDATA[", "<!--", "<valgrindoutput>"] {
        let refusal = read(start.as_bytes().chain(io::repeat(b'x')), &limits, Keep::Nothing);
        assert!(matches!(refusal, Err(ReadError::PastLimit(_))), "{start}");
    }
}

#[test]
fn a_failing_reader_is_not_taken_for_an_early_end() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let start = format!("<testsuite a='{}", "x".repeat(100_000));
    let error = read(start.as_bytes().chain(Failing), &Limits::default(), Keep::Nothing);
    assert!(matches!(error, Err(ReadError::Io(cause)) if cause.kind() == io::ErrorKind::ConnectionReset));
}

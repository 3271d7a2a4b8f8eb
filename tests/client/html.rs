//! The standalone page.

use tempfile::TempDir;

use super::{assert_says, offline, passing, write};
use crate::support::{Suite, run};

fn page(files: &[(&str, String)]) -> String {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, contents)| write(folder.path(), &format!("out/{name}"), contents));
    run(&mut offline(folder.path(), "html out -o page.html")).ok();
    std::fs::read_to_string(folder.path().join("page.html")).unwrap()
}

#[test]
fn one_report_shows_its_failures_skips_and_output_as_text() {
    let failure = r#"<properties><property name="api_key" value="hunter2"/>
        <property name="gpu" value="H200"/></properties>
        <failure message="1 != 2">&lt;script&gt;alert(1)&lt;/script&gt;</failure>
        <system-out>ring is full</system-out>"#;
    let suite = Suite::new().case("<b>::<i>", 2.0, failure).skip("c", "needs \"2\" GPUs").skip("d", "needs \"2\" GPUs");
    let page = page(&[("junit.xml", suite.xml())]);
    assert_says(&page, &["Failures (1)", "&lt;b&gt;::&lt;i&gt;", "&lt;script&gt;alert(1)", "ring is full", "H200"]);
    assert_says(&page, &["Skip reasons (1)", "needs &quot;2&quot; GPUs", "2 skips"]);
    for unwanted in ["<script", "<b>", "hunter2", "Matrix", "http://", "https://"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn reports_that_share_tests_get_a_matrix_whose_cells_lead_to_results() {
    let page = page(&[
        ("nvlink.xml", Suite::new().pass("same", 1.0).fail("differs", "hang").pass("only_here", 1.0).xml()),
        ("other-suite.xml", passing("alone")),
        ("tcp.xml", Suite::new().pass("same", 1.0).skip("differs", "no NVLink").xml()),
    ]);
    let matrix = page.split("<h2>Matrix</h2>").nth(1).unwrap().split("</section>").next().unwrap();
    let (differing, same) = matrix.split_once("<details>").unwrap();
    assert_says(
        differing,
        &["tests::differs", "tests::only_here", r#"title="failed""#, r#"title="skipped""#, ">nvlink.xml<"],
    );
    assert!(same.contains("tests::same") && !differing.contains("tests::same") && !matrix.contains("other-suite"));
    let targets: Vec<_> = page.split("href=\"#").skip(1).map(|link| link.split('"').next().unwrap()).collect();
    assert!(targets.len() > 5);
    for target in targets {
        assert_eq!(page.matches(&format!("id=\"{target}\"")).count(), 1, "{target}");
    }
}

#[test]
fn a_truncated_or_empty_report_is_marked() {
    let page =
        page(&[("cut.xml", passing("a").replace("</testsuite></testsuites>", "")), ("empty.xml", String::new())]);
    assert_says(&page, &["cut.xml ends early", "Not read: out/empty.xml"]);
}

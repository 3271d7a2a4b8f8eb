//! One run's results, as a list and as a tree, and one result in full.

use serde_json::json;

use super::{all, field, fields};
use crate::support::{Server, Suite};

fn two_lanes() -> Server {
    let server = Server::start();
    let suite = || Suite::new().pass("io::plain", 1.0).pass("net::send[tcp]", 2.0).skip("net::recv", "needs 2 GPUs");
    server.upload("p", suite().fail("net::send[ib]", "timed out").xml(), "run=a/1&label=os=linux");
    server.upload("p", suite().pass("net::send[ib]", 0.1).xml(), "run=a/1&label=os=mac");
    server
}

#[test]
fn results_open_on_failures_and_can_be_narrowed_and_sorted() {
    let server = two_lanes();
    let results = |query: &str| fields(&server.items("p", "results", &format!("run=a/1&{query}")), &["name", "lane"]);
    assert_eq!(results("")[0], json!(["send[ib]", "os=linux"]));
    assert_eq!(all(&results("limit=3")).len(), 8);
    assert_eq!(results("kind=skipped&lane=os=mac"), json!([["recv", "os=mac"]]));
    assert_eq!(results("search=TIMED+net"), json!([["send[ib]", "os=linux"]]));
    assert_eq!(results("sort=-seconds")[0], json!(["send[tcp]", "os=linux"]));
    assert_eq!(field(&server.items("p", "results", "search=net::send[ib]&lane=os=mac"), "seconds"), json!([0.1]));
    assert!(server.get("projects/p/results?run=other").refused(404).contains("other"));
}

#[test]
fn the_tree_opens_one_level_at_a_time() {
    let server = two_lanes();
    let level = |query: &str| fields(&server.items("p", "tree", query), &["level", "label", "tests"]);
    assert_eq!(level(""), json!([["suite", "suite", 4]]));
    assert_eq!(level("suite=suite"), json!([["class", "net", 3], ["class", "io", 1]]));
    assert_eq!(level("suite=suite&class=net"), json!([["function", "send", 2], ["test", "recv", 1]]));
    assert_eq!(level("suite=suite&kind=failures"), json!([["class", "net", 1]]));
    let leaves = server.items("p", "tree", "suite=suite&class=net&function=send");
    assert_eq!(field(&leaves, "label"), json!(["ib", "tcp"]));
    assert_eq!(
        fields(all(&leaves[0]["results"]), &["lane", "outcome"]),
        json!([["os=linux", "failed"], ["os=mac", "passed"]])
    );
}

#[test]
fn a_result_has_its_text_output_and_properties_for_each_rank_with_secrets_masked() {
    let server = Server::start();
    let children = r#"<properties><property name="gpu" value="H100"/><property name="CI_TOKEN" value="hunter2hunter2"/>
        </properties><failure message="boom">the whole trace</failure><system-out>sent hunter2hunter2</system-out>"#;
    server.upload("p", Suite::new().pass("t", 1.0).xml(), "run=1&rank=0");
    server.upload("p", Suite::new().case("t", 2.0, children).xml(), "run=1&rank=1");
    server.upload("p", Suite::new().pass("other", 1.0).xml(), "run=2");
    let id = server.items("p", "tests", "search=tests::t")[0]["id"].as_str().unwrap().to_owned();

    let answer = server.get(&format!("projects/p/tests/{id}/result?run=1"));
    let cases = &answer.ok()["cases"];
    assert_eq!(
        fields(all(cases), &["rank", "outcome", "text", "stdout"]),
        json!([[0, "passed", null, null], [1, "failed", "the whole trace", "sent ••••••••"]])
    );
    assert_eq!(
        fields(all(&cases[1]["properties"]), &["name", "value"]),
        json!([["gpu", "H100"], ["CI_TOKEN", "••••••••"]])
    );
    assert!(!answer.text.contains("hunter2"));
    server.get(&format!("projects/p/tests/{id}/result?run=2")).refused(404);
}

#[test]
fn a_suite_or_class_without_a_name_is_no_level_of_the_tree() {
    let server = Server::start();
    server.upload("p", r#"<testsuite><testcase classname="io" name="read"/><testcase name="f[1]"/></testsuite>"#, "");
    let level = |query: &str| fields(&server.items("p", "tree", query), &["level", "label"]);
    assert_eq!(level(""), json!([["function", "f"], ["class", "io"]]));
    assert_eq!((level("class=io"), level("function=f")), (json!([["test", "read"]]), json!([["test", "1"]])));
}

#[test]
fn of_very_many_ranks_the_failing_one_is_among_those_shown() {
    let server = Server::start();
    for rank in 0..65 {
        server.upload("p", Suite::new().pass("t", 1.0).xml(), &format!("run=1&rank={rank}"));
    }
    server.upload("p", Suite::new().fail("t", "boom").xml(), "run=1&rank=65");
    let id = server.items("p", "results", "")[0]["id"].clone();
    let result = server.get(&format!("projects/p/tests/{}/result", id.as_str().unwrap())).ok();
    assert_eq!((&result["omitted"], &result["cases"][63]["message"]), (&json!(2), &json!("boom")));
}

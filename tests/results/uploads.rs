//! The list of uploads, and getting an original back.

use serde_json::json;

use super::{field, fields};
use crate::support::{Server, Suite};

#[test]
fn stored_duplicate_and_refused_uploads_are_listed_latest_first() {
    let server = Server::start();
    let report = Suite::new().pass("t", 1.0).xml();
    let listed = |query| fields(&server.items("p", "uploads", query), &["name", "state"]);
    server.upload("p", &report, "run=1&name=junit-nvlink.xml");
    assert_eq!(field(&server.items("p", "uploads", ""), "lane"), json!(["transport=nvlink"]));

    server.upload("p", &report, "run=1&name=again-nvlink.xml");
    let cause = server.try_upload("p", "<coverage/>", "name=coverage.xml").refused(422);
    assert_eq!(
        listed(""),
        json!([["coverage.xml", "refused"], ["again-nvlink.xml", "duplicate"], ["junit-nvlink.xml", "stored"]])
    );
    assert!(cause.contains(server.items("p", "uploads", "kind=refused")[0]["cause"].as_str().unwrap()));

    server.upload("p", report.replace("</testsuites>", ""), "run=2&name=cut.xml");
    assert_eq!(listed("kind=warned"), json!([["cut.xml", "stored"]]));
}

#[test]
fn an_original_downloads_unchanged_as_an_attachment() {
    let server = Server::start();
    let report = Suite::new().case("t", 1.0, "<system-out>é &lt;script&gt;</system-out>").xml();
    let id = server.upload("p", &report, "name=junit.xml")["reports"][0]["id"].clone();
    let answer = server.get(&format!("projects/p/reports/{id}/original"));
    assert_eq!((answer.text.as_str(), answer.header("content-type")), (report.as_str(), "application/octet-stream"));
    assert!(answer.header("content-disposition").starts_with("attachment; filename=\"junit.xml\""));

    server.upload("other", &report, "");
    server.get(&format!("projects/p/reports/{}/original", id.as_i64().unwrap() + 1)).refused(404);
}

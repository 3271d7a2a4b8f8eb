//! Names, reasons, messages and notes stay text in every form of the review, and in the badge.

use serde_json::{Value, json};

use super::{failing_if, healthy, nightly, route, test_id};
use crate::support::Server;

const MARKUP: &str = "<script>x</script> <!channel> [a](http://b) *c* `d` | @all";

#[test]
fn markup_in_users_text_stays_text() {
    let server = Server::start();
    nightly(&server, 4..12, "gpu=<b>", |day| {
        let suite = failing_if(healthy(), &format!("a::{MARKUP}"), (day >= 8).then_some(MARKUP));
        if day >= 8 { suite.skip("a::other", MARKUP) } else { suite.pass("a::other", 0.1) }
    });
    let note = json!({"subject": {"test": test_id("a", MARKUP)}, "text": format!("one\n# {MARKUP}"), "link": "https://example.com/\"><b>)"});
    server.put(&route("notes"), &note).ok();
    let fetch = |format: &str| server.get(&route(&format!("review?format={format}")));

    let page = fetch("html").text;
    assert!(page.matches("&lt;script&gt;x&lt;/script&gt;").count() >= 4, "name, message, note and reason");
    assert!(!page.contains("<script") && !page.contains("gpu=<b>") && !page.contains("\"><b>)"));
    assert_eq!(page.matches("<svg").count(), 2);

    let markdown = fetch("markdown").text;
    let prose = markdown.replace(&format!("`` {MARKUP} ``"), "").replace("`gpu=<b>`", "");
    assert!(prose.matches(r"\<script\>x\</script\> \<\!channel\> \[a\](http:").count() >= 3, "{markdown}");
    assert!(["<script>", "<b>", "[a]", " *c*", "@all", "\n# <"].iter().all(|live| !prose.contains(live)), "{markdown}");

    let slack = fetch("slack").json();
    let mut holders = Vec::new();
    collect_holders(&slack, &mut holders);
    assert!(holders.len() >= 3 && holders.iter().all(|kind| kind == "text"), "{holders:?}");

    let badge = server.get(&route("badge.svg?lane=gpu=<b>"));
    assert_eq!(badge.header("content-type"), "image/svg+xml");
    assert!(badge.text.contains("<title>gpu=&lt;b&gt;: 1 failed, 1 skipped</title>") && !badge.text.contains("<b>"));
}

/// The type of each Slack object whose text holds the markup. Only `text` is shown without being interpreted.
fn collect_holders(value: &Value, holders: &mut Vec<Value>) {
    if value["text"].as_str().is_some_and(|text| text.contains("<!channel>")) {
        holders.push(value["type"].clone());
    }
    let children =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|object| object.values()));
    children.for_each(|child| collect_holders(child, holders));
}

#[test]
fn a_badge_shows_each_lanes_latest_run() {
    let server = Server::start();
    nightly(&server, 0..2, "transport=tcp", |day| failing_if(healthy(), "a::test_x", (day == 0).then_some("bad")));
    nightly(&server, 0..1, "transport=ib", |_| healthy().fail("a::test_x", "bad"));
    let badge = |query: &str| server.get(&route(&format!("badge.svg?{query}"))).text;
    assert!(badge("").contains("<title>tests: 1 failed</title>"));
    assert!(badge("label=transport=tcp").contains("<title>transport=tcp: 61 passed</title>"));

    let cut = healthy().xml().replace("</testsuite></testsuites>", "");
    server.upload(super::PROJECT, cut, &format!("run=cut&time={}&label=transport=tcp", crate::support::day(3)));
    assert!(badge("label=transport=tcp").contains(": incomplete</title>"));
}

//! What holds on every page: state in the address, users' text as text, uploads by hand, and the embedded files.

use serde_json::json;

use super::Browser;
use crate::support::{Server, Suite, day};

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn filters_sort_page_and_theme_survive_a_reload() {
    let server = Server::start();
    let suite = (0..120).fold(Suite::new(), |suite, index| suite.pass(&format!("test_{index:03}"), f64::from(index)));
    server.upload("p", suite.xml(), "run=1&label=gpu=ampere");
    server.upload(
        "p",
        Suite::new().pass("at 100%20 & more", 1.0).pass("at 100 & more", 1.0).xml(),
        "run=1&label=gpu=hopper",
    );
    let browser = Browser::start();
    let first = || browser.texts("td .test .name").remove(0);

    browser.open(&format!("{}/projects/p/durations", server.url()));
    assert_eq!(first(), "test_119");
    browser.choose("select[aria-label=Lane]", "ampere");
    browser.see(".footer", "1–50 of 120");
    browser.click("th a", "Test");
    browser.see("th[aria-sort=ascending]", "Test");
    browser.click(".footer a", "Next");
    browser.see(".footer", "51–100 of 120");
    let background = || browser.script("return getComputedStyle(document.body).backgroundColor", &[]);
    let before = background();
    browser.click("button.theme", "");
    browser.open(&browser.address());
    assert_eq!(first(), "test_050");
    assert_ne!(background(), before);

    browser.click("aside nav a", "Tests");
    browser.see("h1", "Tests");
    browser.see(".footer", "1–50 of 120");
    browser.click(".filters a", "Clear");
    browser.see(".footer", "1–50 of 122");
    browser.press("input[type=search]", "100%20 &");
    browser.see(".footer", "1 row");
    browser.open(&browser.address());
    assert_eq!(browser.texts("td .test .name"), ["at 100%20 & more"]);
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn text_from_a_report_stays_text() {
    const MARKUP: &str = "\"><img src=x class=injected></text></svg><b class=injected>";
    let server = Server::start();
    let property =
        format!(r#"<properties><property name="{}" value="1"/></properties>"#, quick_xml::escape::escape(MARKUP));
    let suite = Suite::new()
        .fail(&format!("{MARKUP}::fails{MARKUP}"), MARKUP)
        .skip(&format!("{MARKUP}::skips"), MARKUP)
        .case("measures", 1.0, &property);
    for (number, lane) in [(1, "a"), (2, "b")] {
        let (label, time) = (format!("os={lane}{MARKUP}"), day(number));
        let query = [("run", MARKUP), ("branch", MARKUP), ("name", MARKUP), ("label", &label), ("time", &time)];
        server.upload("p", suite.xml(), &serde_html_form::to_string(query).unwrap());
    }
    let browser = Browser::start();
    let check = || {
        browser.see("main", MARKUP);
        assert_eq!(browser.script("return document.querySelectorAll('.injected').length", &[]), 0);
        browser.assert_no_errors();
    };
    for page in
        ["overview", "runs", "run", "run?layout=tree", "failures", "skips", "gaps", "uploads", "durations", "tests"]
    {
        browser.open(&format!("{}/projects/p/{page}", server.url()));
        check();
    }
    for test in ["fails", "measures"] {
        browser.click("td a", test);
        browser.see("h1", test);
        check();
        browser.back();
    }
}

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn an_empty_server_takes_a_dropped_file_and_a_chosen_one() {
    const DROP: &str = "const [name, text] = arguments, dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.querySelector('.drop').dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}));";
    let server = Server::start();
    let browser = Browser::start();
    browser.open(server.url());
    browser.fill("input[name=project]", "ucx");
    browser.see("pre", &format!("testledger upload junit.xml --url '{}' --project ucx", server.url()));

    browser.script(DROP, &[json!("coverage.xml"), json!("<coverage/>")]);
    browser.see("[role=alert]", "coverage.xml");
    assert_eq!(browser.errors().len(), 1);
    browser.script(DROP, &[json!("junit-nvlink.xml"), json!(Suite::new().pass("a", 1.0).skip("b", "no GPU").xml())]);
    browser.click("aside nav a", "Lanes");
    browser.see("td", "transport=nvlink");

    let file = server.scratch().join("junit-tcp.xml");
    std::fs::write(&file, Suite::new().fail("a", "refused").xml()).unwrap();
    browser.open(&format!("{}/projects/ucx/uploads", server.url()));
    browser.attach("input[type=file]", &file);
    browser.see("td", "junit-tcp.xml");
    assert_eq!(server.items("ucx", "runs", "label=transport=tcp")[0]["counts"]["failed"], 1);
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn links_and_filters_keep_a_path_prefix() {
    let server = Server::start_with(&["--path-prefix", "/ci/ledger"]);
    server.upload("p", Suite::new().skip("test_a", "no GPU").xml(), "run=1");
    let base = format!("{}/ci/ledger", server.url().trim_end_matches("/ci/ledger"));
    let browser = Browser::start();
    browser.open(&base);
    browser.click("aside nav a", "Skips");
    browser.see("td", "no GPU");
    browser.choose("select[aria-label=Window]", "90 days");
    browser.click("aside nav a", "Tests");
    browser.see("h1", "Tests");
    assert_eq!(browser.address(), format!("{base}/projects/p/tests?days=90"));
    browser.open(&browser.address());
    browser.see("td", "test_a");
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium and ChromeDriver"]
fn a_stopped_server_is_named_as_the_cause() {
    let mut server = Server::start();
    server.upload("p", Suite::new().pass("test_a", 1.0).xml(), "run=1");
    let browser = Browser::start();
    browser.open(&format!("{}/projects/p/tests", server.url()));
    server.kill();
    browser.click("aside nav a", "Runs");
    browser.click("[role=alert] button", "Try again");
    browser.see("[role=alert]", "cannot be reached");
    browser.see("[role=note]", "may be old");
}

#[test]
fn the_shell_names_files_that_are_compressed_and_kept_for_ever() {
    let server = Server::start();
    let get = |path: &str, encoding: &str| {
        let client = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
        client.get(format!("{}/{path}", server.url())).header("accept-encoding", encoding).send().unwrap()
    };
    let shell = get("projects/p/flaky", "identity");
    assert_eq!((shell.status().as_u16(), shell.headers()["cache-control"].to_str().unwrap()), (200, "no-cache"));
    let shell = shell.text().unwrap();
    let module = shell.split('"').find(|part| part.ends_with(".wasm")).unwrap();

    let compressed = get(module, "gzip");
    assert_eq!(compressed.headers()["content-encoding"], "gzip");
    assert!(compressed.headers()["cache-control"].to_str().unwrap().contains("immutable"));
    assert!(get(module, "identity").bytes().unwrap().starts_with(b"\0asm"));
    assert_eq!(get("assets/0000000000000000/dashboard_bg.wasm", "gzip").status(), 404);
    assert_eq!(get("wp-login.php", "gzip").status(), 404);
}

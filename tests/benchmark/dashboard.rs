//! What the dashboard weighs, and how soon a browser with an empty cache shows a table of results.

use reqwest::Method;

use crate::driver::Browser;
use crate::support::Server;
use crate::timing::medians;
use crate::uploads::upload;
use crate::workload::Workload;

const ASSETS: &str = "return performance.getEntriesByType('resource').map(entry => new URL(entry.name).pathname)
    .filter(path => path.startsWith('/assets/'))";

pub fn measure() {
    let server = Server::start();
    upload(&server, "bench", Workload::SUITE.report(0), "");
    let open = || {
        let browser = Browser::start();
        browser.open(&format!("{}/projects/bench/overview", server.url()));
        browser.see("td", "default");
        browser
    };
    let [seconds] = medians(|_| [open().script("return performance.now()", &[]).as_f64().unwrap() / 1000.0]);
    println!("the overview's table of lanes shows within {seconds:.2} s");

    let assets: Vec<String> = serde_json::from_value(open().script(ASSETS, &[])).unwrap();
    for encoding in ["br", "gzip"] {
        let fetch = |path| server.request(Method::GET, path).header("accept-encoding", encoding).send().unwrap();
        let bytes: usize = assets.iter().map(|path| fetch(path).bytes().unwrap().len()).sum();
        println!("{} files with {encoding}: {} KB", assets.len(), bytes / 1000);
    }
}

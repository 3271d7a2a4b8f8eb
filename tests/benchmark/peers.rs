//! Other programs on the same files. They must be on `PATH`.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{command, run};
use crate::timing::{floor, medians, seconds};
use crate::uploads::{fifty_reports, on_an_empty_store};

/// The seconds that a task of `peers.py` reports, which leave out Python's start.
pub fn python(task: &str, argument: &Path) -> f64 {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/benchmark/peers.py");
    run(Command::new("python3").args([script, task]).arg(argument)).ok().trim().parse().unwrap()
}

pub fn measure() {
    let (reports, folder) = (fifty_reports(), TempDir::new().unwrap());
    let (all, one) = (folder.path().join("all"), folder.path().join("one"));
    for (place, reports) in [(&all, &reports[..]), (&one, &reports[..1])] {
        fs::create_dir(place).unwrap();
        for (index, report) in reports.iter().enumerate() {
            fs::write(place.join(format!("{index}.xml")), report).unwrap();
        }
    }
    let [base, ours, theirs] = medians(|_| [floor(&reports), on_an_empty_store(&reports), python("junitparser", &all)]);
    println!(
        "50 reports, in floors of {base:.2} s: upload {:.1}, junitparser's parse {:.1}",
        ours / base,
        theirs / base
    );

    let [base, ours, junit2html, allure] = medians(|round| {
        let page = |program: &mut Command| seconds(|| run(program.current_dir(&folder)).ok());
        [
            floor(&reports[..1]),
            page(&mut command(&["html", "one/0.xml", "--output", "ours.html"])),
            page(Command::new("junit2html").args(["one/0.xml", "theirs.html"])),
            page(Command::new("allure").args(["generate", "one", "--output", &format!("allure-{round}")])),
        ]
    });
    for (program, time) in [("testledger html", ours), ("junit2html", junit2html), ("Allure", allure)] {
        println!("a page for one report, {program}: {time:.2} s, {:.0} times the floor", time / base);
    }
}

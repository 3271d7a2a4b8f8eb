//! Runs the examples of `docs/data.md` as they stand there.

use std::fs;

use serde_json::{Value, json};

use super::services::{Schema, program, wait_until};
use super::{compact, upload_night};
use crate::support::{Server, run};

const PAGE: &str = include_str!("../../docs/data.md");

/// The first block of code under a heading.
fn example(heading: &str) -> &'static str {
    let section = PAGE.split_once(&format!("\n## {heading}\n")).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1
}

/// Two failures in three months' reports, compacted and not, beside files that the manifest does not name.
fn server(flags: &[&str]) -> Server {
    let server = Server::start_with(flags);
    [0, 1, 2].into_iter().for_each(|night| upload_night(&server, "ucx", night));
    compact(&server, "ucx");
    [31, 60].into_iter().for_each(|night| upload_night(&server, "ucx", night));
    for folder in ["results/month=2026-02", "reports", "tests"] {
        let folder = server.data().join("columns/ucx").join(folder);
        for file in fs::read_dir(&folder).unwrap().flatten().collect::<Vec<_>>() {
            fs::copy(file.path(), folder.join(format!("9{}", file.file_name().display()))).unwrap();
        }
    }
    server
}

fn expected() -> Value {
    json!([["transport=tcp", "tests", "flaky", 2]])
}

/// Runs a script beside `testledger-data`, and reads the JSON on its last line.
fn python(script: &str, argument: &str) -> Value {
    let mut server = server(&[]);
    server.stop();
    fs::rename(server.data(), server.scratch().join("testledger-data")).unwrap();
    let output = run(program("python").args(["-c", script, argument]).current_dir(server.scratch())).ok();
    serde_json::from_str(output.lines().last().unwrap()).unwrap()
}

#[test]
#[ignore = "needs DuckDB"]
fn the_duckdb_example_counts_live_rows() {
    let script = "import duckdb, json, sys
connection = duckdb.connect(config={'autoinstall_known_extensions': False})
print(json.dumps(connection.execute(sys.argv[1]).fetchall()))";
    assert_eq!(python(script, example("DuckDB")), expected());
}

#[test]
#[ignore = "needs Polars for Python"]
fn the_polars_example_counts_live_rows() {
    assert_eq!(python(&format!("{}\nprint(json.dumps(failures.rows()))", example("Polars")), ""), expected());
}

#[test]
#[ignore = "needs Trino"]
fn the_trino_example_counts_live_rows_and_every_column_reads() {
    let schema = Schema::new();
    let _server = server(&["--engine", &schema.engine]);
    wait_until(|| schema.query(r#"SELECT * FROM "ucx_results$partitions""#).is_ok_and(|months| months.len() == 3));
    assert_eq!(json!(schema.query(example("Trino").trim_end_matches([';', '\n'])).unwrap()), expected());
    for table in ["results", "reports", "tests"] {
        assert!(!schema.query(&format!("SELECT * FROM ucx_{table}")).unwrap().is_empty());
        for column in schema.query(&format!("DESCRIBE ucx_{table}")).unwrap() {
            assert!(PAGE.contains(&format!("`{}`", column[0].as_str().unwrap())), "{column} is not described");
        }
    }
}

//! The service itself: uploads, access, load, crashes and running it.

mod access;
mod browsers;
mod clients;
mod commands;
mod crashes;
mod deleting;
mod drops;
mod every_route;
mod issuer;
mod jobs;
mod limits;
mod lists;
mod load;
mod nginx;
#[cfg(target_os = "linux")]
mod on_gitea;
mod packing;
mod pages;
mod roles;
mod sessions;
mod settings;
mod sign_in;
mod upload;
mod visitor;
mod welcome;
mod wire;

use serde_json::{Value, json};

use crate::support::{Server, Suite, eventually};

/// A small report whose bytes differ with `mark`.
fn report(mark: impl std::fmt::Display) -> String {
    Suite::new().pass("tests::sends", 0.5).skip("tests::receives", &format!("needs {mark}")).xml()
}

/// Sorted. A project that does not exist has none.
fn run_keys(server: &Server, project: &str) -> Vec<String> {
    if server.get(&format!("projects/{project}")).status == 404 {
        return Vec::new();
    }
    let runs = server.items(project, "runs", "since=2000-01-01&limit=1000");
    let mut keys: Vec<_> = runs.iter().map(|run| text(&run["run"])).collect();
    keys.sort();
    keys
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("not text: {value}")).into()
}

/// Returns its secret.
fn create_token(server: &Server, scope: &str, project: Option<&str>) -> String {
    text(&server.post("tokens", &json!({"name": scope, "scope": scope, "project": project})).ok()["secret"])
}

/// A server that requires tokens, addressed as its administrator, with a run in the project `ucx`.
fn guarded_server(flags: &[&str]) -> Server {
    let mut server = Server::start_with(&[&["--require-tokens"], flags].concat());
    server.token = Some(printed_token(&server).unwrap());
    server.upload("ucx", report(1), "run=1");
    server
}

fn printed_token(server: &Server) -> Option<String> {
    server.log().split_whitespace().find(|word| word.starts_with("tl_")).map(Into::into)
}

/// Every file under the folder, with its content.
fn files_under(folder: &std::path::Path) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).into_iter().filter_map(Result::ok);
    entries.filter_map(|entry| Some((entry.path().into(), std::fs::read(entry.path()).ok()?))).collect()
}

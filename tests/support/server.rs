//! Starts the real binary on a free loopback port with a scratch folder, and talks to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use serde_json::Value;
use tempfile::TempDir;

use super::command::command_of;
use super::{PATIENCE, Port, binary, command};

/// Shorter than any `--stall-seconds` of the tests, so that no request is sent as the server closes its connection.
const IDLE_CONNECTION_LIFE: Duration = Duration::from_secs(1);
/// A folder in the scratch folder. Where it holds a binary, that is the one that serves.
const INSTALLED: &str = "installed";

/// Dropping it kills the process and removes its folder.
pub struct Server {
    process: Child,
    url: String,
    /// Held after the process ends, for the tests that go on sending to it.
    port: Port,
    scratch: TempDir,
    flags: Vec<String>,
    variables: Vec<(String, String)>,
    client: Client,
    /// Sent with each request and command, once set.
    pub token: Option<String>,
}

impl Server {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// `flags` follow `serve --data DIR`.
    pub fn start_with(flags: &[&str]) -> Self {
        Self::start_in(TempDir::new().unwrap(), flags, &[])
    }

    /// From a folder that holds the binary and these files, and none that the build has left beside it.
    pub fn start_beside(files: &[(&str, &[u8])], flags: &[&str]) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = scratch.path().join(INSTALLED);
        fs::create_dir(&folder).unwrap();
        let (original, own) = (binary().canonicalize().unwrap(), folder.join("testledger"));
        if fs::hard_link(&original, &own).is_err() {
            // Were this process to write it, another test's child could hold it open, and it would not start.
            assert!(Command::new("cp").args([original, own]).status().unwrap().success());
        }
        for (name, contents) in files {
            fs::write(folder.join(name), contents).unwrap();
        }
        Self::start_in(scratch, flags, &[])
    }

    /// The folder of [`Self::start_beside`].
    pub fn installed(&self) -> PathBuf {
        self.scratch().join(INSTALLED)
    }

    /// The data folder is `data` in `scratch`, which is also the working directory.
    pub fn start_in(scratch: TempDir, flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let flags: Vec<_> = flags.iter().map(ToString::to_string).collect();
        let variables: Vec<_> = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let port = Port::reserve();
        let (process, url) = spawn(scratch.path(), &port, &flags, &variables);
        let client =
            Client::builder().no_proxy().timeout(PATIENCE).pool_idle_timeout(IDLE_CONNECTION_LIFE).build().unwrap();
        Self { process, url, port, scratch, flags, variables, client, token: None }
    }

    /// Without a slash at the end. A restart changes it.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn data(&self) -> PathBuf {
        self.scratch().join("data")
    }

    pub fn process_id(&self) -> u32 {
        self.process.id()
    }

    /// Its standard error since it last started.
    pub fn log(&self) -> String {
        fs::read_to_string(self.scratch().join("log")).unwrap()
    }

    /// Sends SIGTERM and does not wait.
    pub fn terminate(&self) {
        let id = self.process.id().to_string();
        assert!(Command::new("sh").args(["-c", r#"kill -TERM "$0""#, &id]).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.process.wait().unwrap()
    }

    /// Ends it as a service manager would. The data stays.
    pub fn stop(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            self.terminate();
            assert!(self.wait().success(), "{}", self.log());
        }
    }

    /// Ends it with SIGKILL. The data stays.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.wait();
    }

    /// Stops it if it still runs, and starts it again on the same data.
    pub fn restart(&mut self) {
        self.stop();
        self.port = Port::reserve();
        (self.process, self.url) = spawn(self.scratch.path(), &self.port, &self.flags, &self.variables);
    }

    pub fn restart_with(&mut self, flags: &[&str]) {
        self.flags = flags.iter().map(ToString::to_string).collect();
        self.restart();
    }

    /// The binary, pointed at this server and working in its scratch folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = command(arguments);
        command.current_dir(self.scratch()).env("TESTLEDGER_URL", &self.url);
        command.envs(self.token.iter().map(|token| ("TESTLEDGER_TOKEN", token)));
        command
    }

    /// `path` is under `/api/v1/` unless it starts with a slash.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let root = if path.starts_with('/') { "" } else { "/api/v1/" };
        let request = self.client.request(method, format!("{}{root}{path}", self.url));
        match &self.token {
            Some(token) => request.bearer_auth(token),
            None => request,
        }
    }

    pub fn get(&self, path: &str) -> Answer {
        send(self.request(Method::GET, path))
    }

    pub fn put(&self, path: &str, body: &Value) -> Answer {
        send(self.request(Method::PUT, path).json(body))
    }

    pub fn post(&self, path: &str, body: &Value) -> Answer {
        send(self.request(Method::POST, path).json(body))
    }

    pub fn delete(&self, path: &str) -> Answer {
        send(self.request(Method::DELETE, path))
    }

    /// `query` is as it stands in a URL: `run=1&label=transport=tcp`.
    pub fn try_upload(&self, project: &str, file: impl AsRef<[u8]>, query: &str) -> Answer {
        send(self.request(Method::POST, &format!("projects/{project}/reports?{query}")).body(file.as_ref().to_vec()))
    }

    /// The receipt of an upload that must succeed.
    #[track_caller]
    pub fn upload(&self, project: &str, file: impl AsRef<[u8]>, query: &str) -> Value {
        self.try_upload(project, file, query).ok()
    }

    /// Every item of a list, following its pages.
    #[track_caller]
    pub fn items(&self, project: &str, view: &str, query: &str) -> Vec<Value> {
        let first_page = || self.request(Method::GET, &format!("projects/{project}/{view}?{query}"));
        let (mut items, mut request) = (Vec::new(), first_page());
        loop {
            let page = send(request).ok();
            items.extend_from_slice(page["items"].as_array().expect("a list has items"));
            match page["next"].as_str() {
                Some(cursor) => request = first_page().query(&[("cursor", cursor)]),
                None => return items,
            }
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!("the end of the server's log:\n{}", lines[lines.len().saturating_sub(20)..].join("\n"));
        }
    }
}

/// The server prints its address once it is ready.
fn spawn(scratch: &Path, port: &Port, flags: &[String], variables: &[(String, String)]) -> (Child, String) {
    let log = scratch.join("log");
    let address = if cfg!(target_os = "linux") { port.address.to_string() } else { "127.0.0.1:0".into() };
    let own = scratch.join(INSTALLED).join("testledger");
    let program = if own.exists() { own } else { binary() };
    let mut command = command_of(&program, &["serve", "--data", "data"]);
    command.args(flags).env("TESTLEDGER_LISTEN", address).envs(variables.iter().cloned()).current_dir(scratch);
    let mut process = command.stdout(Stdio::piped()).stderr(File::create(&log).unwrap()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
    assert!(line.starts_with("http"), "the server did not start: {}", fs::read_to_string(log).unwrap());
    let root = line.split_once("/projects/").map_or(line.trim_end(), |(root, _)| root);
    (process, root.trim_end_matches('/').into())
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

#[track_caller]
pub fn send(request: RequestBuilder) -> Answer {
    let response = request.send().unwrap();
    Answer { status: response.status().as_u16(), headers: response.headers().clone(), text: response.text().unwrap() }
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    /// The JSON of a success, or null for one without a body.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.text);
        if self.text.is_empty() { Value::Null } else { self.json() }
    }

    /// The `detail` of a problem that must have this status.
    #[track_caller]
    pub fn refused(&self, status: u16) -> String {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.header("content-type"), "application/problem+json");
        self.json()["detail"].as_str().unwrap().into()
    }

    /// Empty where there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

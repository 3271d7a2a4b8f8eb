//! Finds the builds of `testledger-ci` that lie beside the server's executable, and hashes them. Knows no HTTP.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;

use bytes::Bytes;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

/// Alone, it names the client of the server's own platform.
const NAME: &str = "testledger-ci";

/// By platform, which is `$(uname -s)-$(uname -m)`.
pub type Clients = BTreeMap<String, Client>;

pub struct Client {
    /// Open from the start, so that it outlasts its removal. Nothing is read until somebody asks.
    file: File,
    contents: Mutex<Option<Contents>>,
}

#[derive(Clone)]
pub struct Contents {
    pub bytes: Bytes,
    /// In hex.
    pub sha256: String,
}

impl Client {
    /// Blocks the first time. The bytes are then kept, so that nothing done to the file parts them from their checksum.
    pub fn contents(&self) -> io::Result<Contents> {
        let mut kept = self.contents.lock();
        if let Some(contents) = kept.as_ref() {
            return Ok(contents.clone());
        }
        let mut bytes = Vec::new();
        let mut file = &self.file;
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        let sha256 = format!("{:x}", Sha256::digest(&bytes));
        Ok(kept.insert(Contents { bytes: bytes.into(), sha256 }).clone())
    }
}

/// A server is of use without clients, so trouble with them is only logged.
pub fn find() -> Clients {
    beside_the_executable().unwrap_or_else(|error| {
        tracing::warn!(%error, "cannot look for {NAME} beside the server's executable");
        Clients::new()
    })
}

fn beside_the_executable() -> io::Result<Clients> {
    let mut folder = std::env::current_exe()?.canonicalize()?;
    folder.pop();
    let mut paths = BTreeMap::new();
    if let Some(platform) = own_platform().filter(|_| folder.join(NAME).exists()) {
        paths.insert(platform, folder.join(NAME));
    }
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        if let Some(platform) = platform_in(&entry.file_name().to_string_lossy()) {
            paths.insert(platform.to_owned(), entry.path());
        }
    }

    let mut clients = Clients::new();
    for (platform, path) in paths {
        match open(&path) {
            Ok(file) => {
                clients.insert(platform, Client { file, contents: Mutex::new(None) });
            }
            Err(error) => tracing::warn!(%error, path = %path.display(), "cannot hand out this client"),
        }
    }
    Ok(clients)
}

fn open(path: &Path) -> io::Result<File> {
    let metadata = fs::metadata(path)?;
    // A shell runs an empty file with success, so a job would pass without its tests.
    if !metadata.is_file() || metadata.len() == 0 {
        return Err(io::Error::other("it is empty, or not a file"));
    }
    File::open(path)
}

/// `Linux-x86_64` in `testledger-ci-Linux-x86_64`. The name of an archive or a checksum has none.
pub fn platform_in(file_name: &str) -> Option<&str> {
    let platform = file_name.strip_prefix(NAME)?.strip_prefix('-')?;
    let (system, machine) = platform.split_once('-')?;
    let is_word =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_word(system) && is_word(machine)).then_some(platform)
}

fn own_platform() -> Option<String> {
    match (OS, ARCH) {
        ("linux", "powerpc64") if cfg!(target_endian = "little") => Some("Linux-ppc64le".into()),
        ("linux", machine) => Some(format!("Linux-{machine}")),
        ("macos", "aarch64") => Some("Darwin-arm64".into()),
        ("macos", machine) => Some(format!("Darwin-{machine}")),
        _ => None,
    }
}

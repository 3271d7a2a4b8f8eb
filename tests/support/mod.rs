//! What the tests share: the real binary as a server or a command, and a builder of reports.

mod archive;
mod command;
#[cfg(target_os = "linux")]
pub mod gitea;
mod port;
mod server;
mod suite;
mod wait;

pub use archive::plain_zip;
pub use command::{Ran, binary, command, installed_tool, run};
pub use port::{Port, Service};
pub use server::{Answer, Server, send};
pub use suite::{Suite, day};
pub use wait::{PATIENCE, eventually};

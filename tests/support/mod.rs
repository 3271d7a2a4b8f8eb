//! What the tests share: the real binary as a server or a command, and a builder of reports.

mod command;
mod server;
mod suite;

pub use command::{Ran, command, run};
pub use server::{Answer, Server, send};
pub use suite::{Suite, day};

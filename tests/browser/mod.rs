//! The dashboard in a real browser.

mod driver;
mod history;
mod pages;
mod shell;

pub use driver::Browser;

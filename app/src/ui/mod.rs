//! What pages are built from. `use crate::ui::*` brings in all of it, and Leptos's prelude.

mod chart;
mod form;
mod layout;
mod links;
mod loading;
mod outcomes;
mod table;
mod tabs;
pub mod words;

pub use chart::*;
pub use form::*;
pub use layout::*;
pub use leptos::prelude::*;
pub use links::*;
pub use loading::*;
pub use outcomes::*;
pub use table::*;
pub use tabs::*;

pub use crate::api::{Answer, Request};
pub(crate) use crate::{address, api};

//! The testledger dashboard. It knows the server only through the wire types of `testledger-api`.
//!
//! Views are plain functions that return `AnyView`: erasing their types keeps the module small and quick to compile.
#![cfg(target_arch = "wasm32")]

mod address;
mod api;
mod pages;
mod shell;
mod ui;

use leptos::prelude::*;
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::path;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
    // The router follows links and history. Pages are looked up in `pages`, whose table also gives the navigation.
    mount_to_body(|| {
        view! {
            <Router>
                <FlatRoutes fallback=|| ()>
                    <Route path=path!("/*any") view=shell::view />
                </FlatRoutes>
            </Router>
        }
    });
}

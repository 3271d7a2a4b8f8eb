//! Signing in with a token, and who is signed in.

use testledger_api::{Session, SignIn, TokenScope};

use crate::pages::Page;
use crate::shell;
use crate::ui::*;

pub const PAGE: Page =
    Page { path: "/sign-in", title: "Sign in", about: "", section: None, filters: &[], view: sign_in };

/// Shown in place of a page for which the server wants a token.
pub fn sign_in() -> AnyView {
    let hint = "An administrator creates tokens. The first was printed when the server first started.";
    let request = |values: &Values| {
        let token = values.optional("token").ok_or("Paste a token.")?;
        Ok(Request::post("session".into()).json(&SignIn { token }))
    };
    let form = form("Sign in", request)
        .then(|_| {
            if address::path() == "sign-in" {
                address::replace("");
            }
            reload();
        })
        .fields(vec![input_field("password", "token", "Token", "", hint)]);
    let title = heading(nothing(), "Sign in", muted("This page needs a token with the read or admin scope."));
    group("page", vec![title, card("Your token", nothing(), group("padded", vec![form]))])
}

/// The foot of the side bar: who is signed in, and the way in or out.
pub fn account() -> AnyView {
    live(|| {
        let Some(Session { tokens_required, name, scope, project }) = shell::session() else { return nothing() };
        let mut parts = Vec::new();
        match (name, scope) {
            (Some(name), Some(scope)) => parts.push(muted(&format!("{name} ({})", scope.as_str()))),
            _ if tokens_required => return link("sign-in".into(), "Sign in"),
            _ => {}
        }
        if scope == Some(TokenScope::Admin) && project.is_none() {
            parts.push(link("tokens".into(), "Tokens"));
        }
        if tokens_required {
            parts.push(form("Sign out", |_| Ok(Request::delete("session".into()))).then(|_| reload()).button());
        }
        group("row", parts)
    })
}

/// Nothing that was fetched for one reader stays for the next.
fn reload() {
    _ = window().location().reload();
}

//! Managing tokens, and signing a browser in and out with one.

use axum::extract::Request;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use testledger_api::{CreatedToken, NewToken, Session, SignIn};

use crate::access::{self, COOKIE, tokens};
use crate::app::App;
use crate::http::api::{ApiResult, Call, Caller, Description, Id, Json, Need, Routes, whole_page};

const SESSION: &str = "/api/v1/session";
const COOKIE_SECONDS: u32 = 30 * 24 * 60 * 60;

pub fn routes() -> Routes {
    let mut creating = Description::new("Create a token");
    creating.json_body::<NewToken>().json_answer::<CreatedToken>(StatusCode::OK, "The secret, this once");
    let mut signing_in = Description::new("Sign a browser in");
    signing_in.json_body::<SignIn>().json_answer::<Session>(StatusCode::OK, "The cookie is set");
    let signing_out = Description::new("Sign a browser out").answer(StatusCode::NO_CONTENT, "Done").clone();
    Routes::new()
        .get("/api/v1/tokens", "Every token", |app: App| Ok(whole_page(tokens::list(app.store())?)))
        .needs(Need::Admin)
        .streaming(Method::POST, "/api/v1/tokens", creating, create)
        .delete("/api/v1/tokens/{id}", "Revoke a token", |app: App, Id(id): Id<String>| {
            tokens::revoke(app.store(), &id)
        })
        .get(SESSION, "Who the caller is", |caller: Caller| Ok(Json(caller.into_session())))
        .needs(Need::Nothing)
        .streaming(Method::POST, SESSION, signing_in, sign_in)
        .needs(Need::Nothing)
        .streaming(Method::DELETE, SESSION, signing_out, sign_out)
        .needs(Need::Nothing)
}

/// The first token signs its maker in, or their page would be locked before it could show the secret.
async fn create(mut call: Call, request: Request) -> ApiResult<Response> {
    let headers = request.headers().clone();
    call.receive(request).await?;
    let (Json(token), app) = (call.take()?, call.app.clone());
    let created = call.app.queries().admit()?.run(move || tokens::create(app.store(), token)).await?;
    let was_open = !call.caller.into_session().tokens_required;
    let cookie = was_open.then(|| cookie(&call.app, &headers, &created.secret, COOKIE_SECONDS));
    Ok((cookie, Json(created)).into_response())
}

/// The cookie holds the token, so revoking the token signs the browser out.
async fn sign_in(mut call: Call, request: Request) -> ApiResult<Response> {
    let headers = request.headers().clone();
    call.receive(request).await?;
    let Json(SignIn { token: secret }) = call.take()?;
    let token = tokens::find(call.app.store(), &secret)?.ok_or_else(access::unknown_token)?;
    let cookie = cookie(&call.app, &headers, secret.trim(), COOKIE_SECONDS);
    Ok((cookie, Json(Caller::from(token).into_session())).into_response())
}

async fn sign_out(call: Call, request: Request) -> ApiResult<Response> {
    Ok((StatusCode::NO_CONTENT, cookie(&call.app, request.headers(), "", 0)).into_response())
}

/// TLS ends at the proxy, so only the page's origin shows whether it is in use.
fn cookie(app: &App, request: &HeaderMap, secret: &str, seconds: u32) -> [(header::HeaderName, String); 1] {
    let is_secure = request.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https:"));
    let (prefix, secure) = (&app.config().path_prefix, if is_secure { "; Secure" } else { "" });
    let attributes = format!("Path={prefix}/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    [(header::SET_COOKIE, format!("{COOKIE}={secret}; {attributes}"))]
}

//! Hands out `testledger-ci`. Anyone may fetch it, since a job does so before it has anything to send a token with.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use testledger_api::ClientItem;
use utoipa_axum::routes;

use super::Routes;
use super::generic::list_of;
use crate::app::App;
use crate::clients::{Clients, Contents, platform_in};
use crate::http::{ApiError, ApiResult, File, Id, ListFormat, download};

const INSTALLER: &str = include_str!("../../../../assets/client/install.sh");

pub fn routes() -> Routes {
    Routes::default().routes(list_of::<ClientItem>(routes!(list))).routes(routes!(installer)).routes(routes!(fetch))
}

/// The builds of testledger-ci that this server hands out
#[utoipa::path(get, path = "/api/v1/clients")]
async fn list(app: App, format: ListFormat) -> ApiResult<Response> {
    app.query(move |app| format.respond_whole(items(app.clients())?)).await
}

fn items(clients: &Clients) -> ApiResult<Vec<ClientItem>> {
    let mut items = Vec::new();
    for (platform, client) in clients {
        let Contents { bytes, sha256 } = client.contents().map_err(ApiError::internal)?;
        items.push(ClientItem { platform: platform.clone(), bytes: bytes.len(), sha256 });
    }
    Ok(items)
}

/// A shell script that fetches its machine's testledger-ci, and checks it
#[utoipa::path(get, path = "/client/install.sh", responses(File))]
async fn installer() -> &'static str {
    INSTALLER
}

/// The client `testledger-ci-PLATFORM`, or with `.sha256` after that its checksum
#[utoipa::path(
    get,
    path = "/client/{file}",
    responses(File, (status = NOT_FOUND, description = "A sentence on which platforms there are", body = String))
)]
async fn fetch(app: App, Id(file): Id<String>) -> ApiResult<Response> {
    app.query(move |app| respond(app.clients(), &file)).await
}

fn respond(clients: &Clients, file: &str) -> ApiResult<Response> {
    let checksum_of = file.strip_suffix(".sha256");
    let name = checksum_of.unwrap_or(file);
    let Some(client) = platform_in(name).and_then(|platform| clients.get(platform)) else {
        // Not a problem's JSON: the installer prints it into a job's log.
        return Ok((StatusCode::NOT_FOUND, what_there_is(clients)).into_response());
    };
    let Contents { bytes, sha256 } = client.contents().map_err(ApiError::internal)?;
    if checksum_of.is_some() {
        return Ok(format!("{sha256}  {name}\n").into_response());
    }
    Ok(download::attached(name, "application/octet-stream", Body::from(bytes)))
}

fn what_there_is(clients: &Clients) -> String {
    let platforms: Vec<_> = clients.keys().map(String::as_str).collect();
    let state = if platforms.is_empty() {
        "This server has no client to hand out".to_owned()
    } else {
        format!("This server has a client only for {}", platforms.join(", "))
    };
    format!("{state}: to add one, put testledger-ci-$(uname -s)-$(uname -m) beside its executable and restart it.\n")
}

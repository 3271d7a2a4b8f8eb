//! What the server says of itself: health, metrics and its description.

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};

use crate::app::App;
use crate::http::api::{ApiError, ApiResult, Call, Description, Download, Need, Routes};
use crate::metrics;

/// Health and metrics take no worker, so they answer when the server is at capacity.
pub fn routes() -> Routes {
    let ready = Description::new("Whether the server is ready").answer(StatusCode::OK, "It is").clone();
    Routes::new()
        .streaming(Method::GET, "/healthz", ready, |_, _| async { Ok("ok\n".into_response()) })
        .needs(Need::Nothing)
        .streaming(Method::GET, "/metrics", Description::new("Metrics for Prometheus").file_answer().clone(), measure)
        .get("/api/v1/openapi.json", "This description", describe)
        .needs(Need::Nothing)
}

async fn measure(Call { app, .. }: Call, _: Request) -> ApiResult<Response> {
    app.metrics().set_admitted("uploads", app.uploads().admitted());
    app.metrics().set_admitted("queries", app.queries().admitted());
    let text = app.metrics().text().map_err(ApiError::internal)?;
    Ok(([(header::CONTENT_TYPE, metrics::MEDIA_TYPE)], text).into_response())
}

fn describe(app: App) -> ApiResult<Download> {
    let document = super::all().openapi(&app.config().path_prefix);
    Ok(Download::text("application/json", document.to_json().map_err(ApiError::internal)?))
}

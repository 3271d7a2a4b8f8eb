//! What a handler can answer, and how each is sent and described.

use std::io::{self, Read};

use axum::Json;
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use testledger_api::Page;
use url::form_urlencoded;
use utoipa::ToSchema;

use super::{ApiError, ApiResult, Call, Description, csv};

/// A page or picture made by the server may carry its own styles, and nothing that runs or loads.
const DOCUMENT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";
const CHUNK_BYTES: u64 = 256 << 10;

pub trait Reply {
    fn respond(self, call: &Call) -> ApiResult<Response>;

    fn describe(description: &mut Description);
}

impl Reply for () {
    fn respond(self, _: &Call) -> ApiResult<Response> {
        Ok(StatusCode::NO_CONTENT.into_response())
    }

    fn describe(description: &mut Description) {
        description.answer(StatusCode::NO_CONTENT, "Done");
    }
}

impl<T: Serialize + ToSchema> Reply for Json<T> {
    fn respond(self, _: &Call) -> ApiResult<Response> {
        Ok(self.into_response())
    }

    fn describe(description: &mut Description) {
        description.json_answer::<T>(StatusCode::OK, "The answer");
    }
}

impl<T: Serialize + ToSchema> Reply for Page<T> {
    fn respond(self, call: &Call) -> ApiResult<Response> {
        let file_name = |extension| format!("{}.{extension}", call.path.rsplit('/').next().unwrap_or_default());
        match call.format().as_deref() {
            None | Some("json") => Ok(Json(self).into_response()),
            Some("json-array") => {
                let array = serde_json::to_vec(&self.items).map_err(ApiError::internal)?;
                Ok(attached(&file_name("json"), "application/json", array.into()))
            }
            Some("csv") => {
                let table = csv::write(&self.items).map_err(ApiError::internal)?;
                Ok(attached(&file_name("csv"), "text/csv; charset=utf-8", table.into()))
            }
            Some(other) => {
                Err(ApiError::bad_request(format!("a list's format is json, json-array or csv, not {other:?}")))
            }
        }
    }

    fn describe(description: &mut Description) {
        description.list_answer::<T>();
    }
}

/// For a list that is always short.
pub fn whole_page<T>(items: Vec<T>) -> Page<T> {
    Page { total: items.len(), items, next: None, note: None }
}

/// An answer that is not JSON.
pub struct Download(Response);

impl Download {
    /// Only for text that the server wrote, with users' text escaped in it.
    pub fn text(media_type: &'static str, text: String) -> Self {
        let headers = [(header::CONTENT_TYPE, media_type), (header::CONTENT_SECURITY_POLICY, DOCUMENT_POLICY)];
        Self((headers, text).into_response())
    }

    /// A browser saves it and never shows it. It is read as the client takes it, so a slow one holds no thread.
    pub fn attachment(name: &str, file: impl Read + Send + 'static) -> Self {
        let chunks = futures::stream::try_unfold(file, |mut file| async move {
            let read_chunk = move || {
                let mut chunk = Vec::new();
                file.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)?;
                io::Result::Ok((!chunk.is_empty()).then_some((chunk, file)))
            };
            tokio::task::spawn_blocking(read_chunk).await?
        });
        Self(attached(name, "application/octet-stream", Body::from_stream(chunks)))
    }
}

impl Reply for Download {
    fn respond(self, _: &Call) -> ApiResult<Response> {
        Ok(self.0)
    }

    fn describe(description: &mut Description) {
        description.file_answer();
    }
}

fn attached(name: &str, media_type: &str, body: Body) -> Response {
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition(name))], body).into_response()
}

/// The name without its folders, in plain letters and again whole as RFC 6266 has it.
fn disposition(name: &str) -> String {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"-.".contains(letter), "_");
    let encoded: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", encoded.replace('+', "%20").replace('*', "%2A"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_header() {
        assert_eq!(
            disposition("../é \"x\"\r\n.xml"),
            "attachment; filename=\"___x___.xml\"; filename*=UTF-8''%C3%A9%20%22x%22%0D%0A.xml"
        );
    }
}

//! What a handler can ask for, and how each is taken from a request and described.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use axum::Json;
use axum::extract::Request;
use axum::response::Response;
use bytes::Bytes;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use testledger_api::Filter;
use testledger_model::ProjectSlug;
use testledger_store::Project;
use testledger_views::Scope;
use utoipa::{IntoParams, ToSchema};

use super::{ApiError, ApiResult, Caller, Description, Reply};
use crate::app::App;
use crate::http::body::{self, Allowance};

/// For every body but a report's. A gate's question about 100,000 tests fits.
const MAX_BODY_BYTES: u64 = 64 << 20;
/// For a body that anyone may send.
const MAX_ANONYMOUS_BODY_BYTES: u64 = 4 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A request that has been let in.
pub struct Call {
    pub app: App,
    pub caller: Caller,
    pub(super) project: Option<ProjectSlug>,
    pub(super) id: Option<String>,
    pub(super) path: String,
    pub query: String,
    pub(super) body: Bytes,
}

impl Call {
    pub fn project(&self) -> ApiResult<&ProjectSlug> {
        self.project.as_ref().ok_or_else(|| ApiError::internal("the route names no project"))
    }

    /// Reads the body into memory, for the inputs that are made of it.
    pub async fn receive(&mut self, request: Request) -> ApiResult<()> {
        let limit = if self.caller.scope().is_some() { MAX_BODY_BYTES } else { MAX_ANONYMOUS_BODY_BYTES };
        let mut allowance = Allowance::for_request(&request, limit)?;
        self.body = body::collect(body::chunks(request), &mut allowance).await?;
        Ok(())
    }

    pub fn take<T: Input>(&self) -> ApiResult<T> {
        T::take(self)
    }

    pub(super) fn format(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Choice {
            format: Option<String>,
        }
        parse_query::<Choice>(&self.query).ok()?.format
    }
}

pub fn parse_query<T: DeserializeOwned>(query: &str) -> ApiResult<T> {
    serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(query.as_bytes()))
        .map_err(|error| ApiError::misshapen("the query", &error))
}

pub trait Input: Sized {
    fn take(call: &Call) -> ApiResult<Self>;

    fn describe(_: &mut Description) {}
}

/// The one parameter of the path besides the project.
pub struct Id<T>(pub T);

pub struct Query<T>(pub T);

impl Input for App {
    fn take(call: &Call) -> ApiResult<Self> {
        Ok(call.app.clone())
    }
}

impl Input for Caller {
    fn take(call: &Call) -> ApiResult<Self> {
        Ok(call.caller.clone())
    }
}

impl Input for ProjectSlug {
    fn take(call: &Call) -> ApiResult<Self> {
        call.project().cloned()
    }
}

impl Input for Arc<Project> {
    fn take(call: &Call) -> ApiResult<Self> {
        let slug = call.project()?;
        let missing = || ApiError::not_found(format!("there is no project {slug}; the first upload to it creates it"));
        call.app.store().project(slug).ok_or_else(missing)
    }
}

impl Input for Scope {
    fn take(call: &Call) -> ApiResult<Self> {
        let scope = call.app.ledger().scope(call.project()?, &parse_query(&call.query)?)?;
        Ok(if matches!(call.format().as_deref(), Some("csv" | "json-array")) { scope.unpaged() } else { scope })
    }

    fn describe(description: &mut Description) {
        description.query::<Filter>();
    }
}

impl<T: FromStr<Err: Display>> Input for Id<T> {
    fn take(call: &Call) -> ApiResult<Self> {
        let text = call.id.as_deref().ok_or_else(|| ApiError::internal("the route has no id"))?;
        text.parse().map(Self).map_err(|error| ApiError::bad_request(format!("the path's id is wrong: {error}")))
    }
}

impl<T: DeserializeOwned + IntoParams> Input for Query<T> {
    fn take(call: &Call) -> ApiResult<Self> {
        parse_query(&call.query).map(Self)
    }

    fn describe(description: &mut Description) {
        description.query::<T>();
    }
}

/// Any `Content-Type` will do, so that plain `curl -d` works.
impl<T: DeserializeOwned + ToSchema> Input for Json<T> {
    fn take(call: &Call) -> ApiResult<Self> {
        let json = call.body.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&call.body);
        let mut reader = serde_json::Deserializer::from_slice(json);
        let value = serde_path_to_error::deserialize(&mut reader);
        let value = value.map_err(|error| ApiError::misshapen("the body's JSON", &error))?;
        reader.end().map_err(|error| ApiError::bad_request(format!("the body must be one JSON value: {error}")))?;
        Ok(Self(value))
    }

    fn describe(description: &mut Description) {
        description.json_body::<T>();
    }
}

impl Input for Bytes {
    fn take(call: &Call) -> ApiResult<Self> {
        Ok(call.body.clone())
    }

    fn describe(description: &mut Description) {
        description.file_body(&["application/octet-stream"]);
    }
}

pub trait Handler<Inputs>: Send + Sync + 'static {
    fn respond(&self, call: &Call) -> ApiResult<Response>;

    fn describe(description: &mut Description);
}

macro_rules! handler_of {
    ($($input:ident),+) => {
        impl<F, R, $($input),+> Handler<($($input,)+)> for F
        where
            F: Fn($($input),+) -> ApiResult<R> + Send + Sync + 'static,
            R: Reply,
            $($input: Input,)+
        {
            fn respond(&self, call: &Call) -> ApiResult<Response> {
                self($($input::take(call)?),+)?.respond(call)
            }

            fn describe(description: &mut Description) {
                $($input::describe(description);)+
                R::describe(description);
            }
        }
    };
}

handler_of!(A);
handler_of!(A, B);
handler_of!(A, B, C);
handler_of!(A, B, C, D);

//! Declares routes. A route cannot exist without its access rule and its entry in the OpenAPI document.
//!
//! A handler is an ordinary blocking function of some [`Input`]s that returns a [`Reply`].

mod csv;
mod description;
mod error;
mod input;
mod reply;

use std::future::Future;
use std::sync::Arc;

pub use axum::Json;
use axum::Router;
use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::Method;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use testledger_api::Page;
use testledger_store::Project;
use testledger_views::{self as views, Scope};
use utoipa::ToSchema;
use utoipa::openapi::OpenApi;

pub use self::description::Description;
pub use self::error::{ApiError, ApiResult};
use self::input::Handler;
pub use self::input::{Call, Id, Query, parse_query};
pub use self::reply::{Download, Reply, whole_page};
pub use crate::access::{Caller, Need};
use crate::app::App;

const PROJECT_PATH: &str = "/api/v1/projects/{project}";

type Respond = Arc<dyn Fn(Call, Request) -> BoxFuture<'static, ApiResult<Response>> + Send + Sync>;

struct Route {
    method: Method,
    path: String,
    need: Need,
    description: Description,
    respond: Respond,
}

/// A path is under the project unless it starts with a slash. Reading needs the read scope, and all else admin.
#[derive(Default)]
pub struct Routes(Vec<Route>);

impl Routes {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn get<Inputs>(self, path: &str, summary: &str, handler: impl Handler<Inputs>) -> Self {
        self.blocking(Method::GET, path, summary, handler)
    }

    pub fn post<Inputs>(self, path: &str, summary: &str, handler: impl Handler<Inputs>) -> Self {
        self.blocking(Method::POST, path, summary, handler)
    }

    pub fn put<Inputs>(self, path: &str, summary: &str, handler: impl Handler<Inputs>) -> Self {
        self.blocking(Method::PUT, path, summary, handler)
    }

    pub fn delete<Inputs>(self, path: &str, summary: &str, handler: impl Handler<Inputs>) -> Self {
        self.blocking(Method::DELETE, path, summary, handler)
    }

    /// A page of JSON, or all of it as a download.
    pub fn list<T>(self, path: &str, summary: &str, view: fn(&Scope) -> views::Result<Page<T>>) -> Self
    where
        T: Serialize + ToSchema + 'static,
    {
        self.get(path, summary, move |scope: Scope| Ok(view(&scope)?))
    }

    pub fn view<T>(self, path: &str, summary: &str, view: fn(&Scope) -> views::Result<T>) -> Self
    where
        T: Serialize + ToSchema + 'static,
    {
        self.get(path, summary, move |scope: Scope| Ok(Json(view(&scope)?)))
    }

    /// A GET, and a PUT that answers with what was stored.
    pub fn document<T: Serialize + DeserializeOwned + ToSchema + 'static>(
        self,
        path: &str,
        summary: &str,
        read: fn(&Project) -> views::Result<T>,
        write: fn(&Project, T) -> views::Result<()>,
    ) -> Self {
        let replace = move |project: Arc<Project>, Json(document): Json<T>| {
            write(&project, document)?;
            Ok(Json(read(&project)?))
        };
        self.get(path, summary, move |project: Arc<Project>| Ok(Json(read(&project)?))).put(path, summary, replace)
    }

    /// Sets the access rule of the latest route, and of those declared with it by [`Self::document`].
    pub fn needs(mut self, need: Need) -> Self {
        let identity = |route: &Route| (route.path.clone(), route.description.summary().to_owned());
        let latest = self.0.last().map(identity);
        self.0.iter_mut().filter(|route| Some(identity(route)) == latest).for_each(|route| route.need = need);
        self
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// A route that reads its own body, and takes no worker unless it asks for one.
    pub fn streaming<Answer>(
        mut self,
        method: Method,
        path: &str,
        description: Description,
        respond: impl Fn(Call, Request) -> Answer + Send + Sync + 'static,
    ) -> Self
    where
        Answer: Future<Output = ApiResult<Response>> + Send + 'static,
    {
        let path = match path {
            "" => PROJECT_PATH.into(),
            whole if whole.starts_with('/') => whole.into(),
            _ => format!("{PROJECT_PATH}/{path}"),
        };
        let need = if method == Method::GET { Need::Read } else { Need::Admin };
        let respond = Arc::new(move |call, request| respond(call, request).boxed());
        self.0.push(Route { method, path, need, description, respond });
        self
    }

    fn blocking<Inputs, H: Handler<Inputs>>(self, method: Method, path: &str, summary: &str, handler: H) -> Self {
        let mut description = Description::new(summary);
        H::describe(&mut description);
        let handler: Arc<BlockingHandler> = Arc::new(move |call| handler.respond(call));
        self.streaming(method, path, description, move |call, request| run_blocking(handler.clone(), call, request))
    }

    pub fn openapi(&self, path_prefix: &str) -> OpenApi {
        description::document(&self.0, path_prefix)
    }

    pub fn into_router(self) -> Router<App> {
        self.0.into_iter().fold(Router::new(), |router, Route { method, path, need, respond, .. }| {
            let method = MethodFilter::try_from(method).expect("routes use the standard methods");
            let handler = move |State(app): State<App>, request: Request| async move {
                dispatch(app, need, respond, request).await.into_response()
            };
            router.route(&path, on(method, handler))
        })
    }
}

type BlockingHandler = dyn Fn(&Call) -> ApiResult<Response> + Send + Sync;

async fn run_blocking(handler: Arc<BlockingHandler>, mut call: Call, request: Request) -> ApiResult<Response> {
    if !request.method().is_safe() {
        call.receive(request).await?;
    }
    call.app.queries().admit()?.run(move || handler(&call)).await
}

/// Access is decided before a byte of the body is read.
async fn dispatch(app: App, need: Need, respond: Respond, request: Request) -> ApiResult<Response> {
    let (mut head, body) = request.into_parts();
    let parameters = RawPathParams::from_request_parts(&mut head, &()).await;
    let parameters = parameters.map_err(|rejection| ApiError::bad_request(rejection.body_text()))?;
    let (mut project, mut id) = (None, None);
    for (name, value) in &parameters {
        match name {
            "project" => project = Some(value.parse()?),
            _ => id = Some(value.to_owned()),
        }
    }
    let caller = Caller::identify(&app, &head)?;
    caller.authorize(&app, need, project.as_ref()).await?;
    let query = head.uri.query().unwrap_or_default().to_owned();
    let call = Call { app, caller, project, id, path: head.uri.path().into(), query, body: Bytes::new() };
    respond(call, Request::from_parts(head, body)).await
}

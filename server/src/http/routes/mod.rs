//! Every route of the server, by subject, and what each asks of its caller.

mod ci;
mod clients;
mod commits;
mod edits;
mod generic;
mod lanes;
mod oidc;
mod projects;
mod pull;
mod results;
mod review;
mod session;
mod status;
mod tokens;
mod triage;
mod upload;
mod verdicts;
mod webhooks;

use axum::extract::Request;
use axum::http::Method;
use axum::middleware::{self, Next};
use axum::response::Response;
use utoipa_axum::router::OpenApiRouter;

use super::{ApiResult, extract, openapi};
use crate::access::{self, Need};
use crate::app::App;

type Routes = OpenApiRouter<App>;

pub fn all(app: &App) -> Routes {
    let of_project = |routes| Routes::default().nest("/api/v1/projects/{project}", routes);
    let subjects = projects::routes()
        .merge(results::routes())
        .merge(commits::routes())
        .merge(edits::routes())
        .merge(verdicts::routes())
        .merge(lanes::routes())
        .merge(review::routes());
    let triage = triage::routes().merge(verdicts::triage());
    let uploading = upload::routes().merge(ci::pinning()).merge(commits::sending()).merge(pull::noting());
    let questions = ci::questions().merge(pull::questions());
    let confidential = of_project(webhooks::routes()).merge(tokens::routes()).merge(edits::of_all_projects());
    let signing_in = session::routes().merge(oidc::routes());
    let of_server = status::routes().merge(clients::routes());
    let open = of_server.merge(signing_in).merge(projects::listing()).merge(review::of_all_projects());
    guarded(app, of_project(subjects).merge(status::metrics()), Needs { reading: Need::Read, changing: Need::Admin })
        .merge(guarded(app, of_project(triage), Needs { reading: Need::Read, changing: Need::Triage }))
        .merge(guarded(app, of_project(uploading), Needs::always(Need::Upload)))
        .merge(guarded(app, of_project(questions), Needs::always(Need::Ci)))
        .merge(guarded(app, confidential, Needs::always(Need::Admin)))
        .merge(guarded(app, open, Needs::always(Need::Nothing)))
}

/// What a group of routes asks of its caller.
#[derive(Clone, Copy)]
struct Needs {
    reading: Need,
    changing: Need,
}

impl Needs {
    fn always(need: Need) -> Self {
        Self { reading: need, changing: need }
    }

    fn of(self, method: &Method) -> Need {
        if method.is_safe() { self.reading } else { self.changing }
    }
}

/// One rule is both enforced and described. Access is decided before a byte of the body is read.
fn guarded(app: &App, mut routes: Routes, needs: Needs) -> Routes {
    openapi::for_each_operation(&mut routes.get_openapi_mut().paths, |method, _, operation| {
        operation.security = openapi::security(needs.of(method));
    });
    let check = move |app: App, request: Request, next: Next| authorize(app, needs.of(request.method()), request, next);
    routes.route_layer(middleware::from_fn_with_state(app.clone(), check))
}

/// Handlers find the caller in the request's extensions.
async fn authorize(app: App, need: Need, request: Request, next: Next) -> ApiResult<Response> {
    let (mut parts, body) = request.into_parts();
    let project = extract::named_project(&mut parts).await?;
    let caller = access::identify(&app, &parts).await?;
    caller.authorize(&app, need, project.as_ref()).await?;
    parts.extensions.insert(caller);
    Ok(next.run(Request::from_parts(parts, body)).await)
}

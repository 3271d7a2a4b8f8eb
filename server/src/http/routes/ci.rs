//! The routes that a CI job calls besides uploading.

use testledger_api::{BaselineQuery, PinRequest};
use testledger_model::ProjectSlug;
use testledger_views::ci;

use crate::app::App;
use crate::http::api::{Json, Need, Query, Routes};

pub fn routes() -> Routes {
    let baseline = |app: App, project: ProjectSlug, Query(query): Query<BaselineQuery>| {
        Ok(Json(ci::baseline(app.ledger(), &project, &query)?))
    };
    let pinned_times = |app: App, project: ProjectSlug, Json(request): Json<PinRequest>| {
        Ok(Json(ci::pinned_times(app.ledger(), &project, &request)?))
    };
    Routes::new()
        .get("baseline", "What the default branch says of a lane, for the gate", baseline)
        .needs(Need::Ci)
        .post("pinned-times", "A lane's times, the same for every shard of a split", pinned_times)
        .needs(Need::Upload)
}

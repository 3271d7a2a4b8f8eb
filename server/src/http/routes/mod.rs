//! Every route of the server, by subject.

mod ci;
mod lanes;
mod projects;
mod results;
mod review;
mod status;
mod tokens;
mod upload;
mod verdicts;

use super::api::Routes;

pub fn all() -> Routes {
    let subjects = [
        status::routes,
        upload::routes,
        projects::routes,
        tokens::routes,
        results::routes,
        verdicts::routes,
        lanes::routes,
        review::routes,
        ci::routes,
    ];
    subjects.iter().fold(Routes::new(), |all, routes| all.merge(routes()))
}

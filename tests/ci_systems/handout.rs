//! A stand-in for the server's `/client/` routes, which may hand out what the server never would.

use std::process::Command;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;

use super::INSTALL;
use crate::support::{Service, run};

pub const NO_SUCH_CLIENT: &str = "this server has no client for that platform";

pub struct Handout {
    service: Service,
}

impl Handout {
    pub fn of(client: &str) -> Self {
        Self::with_checksum_of(client, client)
    }

    pub fn with_checksum_of(client: &str, original: &str) -> Self {
        let shell = |script: &str| run(Command::new("sh").args(["-c", script, original])).ok();
        let name = shell(r#"printf testledger-ci-%s-%s "$(uname -s)" "$(uname -m)""#);
        let checksum = shell(r#"printf %s "$0" | sha256sum"#).replace('-', &name);
        let routes = Router::new()
            .route("/ledger/client/install.sh", get(INSTALL))
            .route(&format!("/ledger/client/{name}"), get(client.to_owned()))
            .route(&format!("/ledger/client/{name}.sha256"), get(checksum));
        Self { service: Service::start(routes) }
    }

    pub fn without_clients() -> Self {
        let routes = Router::new().route("/ledger/client/install.sh", get(INSTALL));
        Self { service: Service::start(routes.fallback(|| async { (StatusCode::NOT_FOUND, NO_SUCH_CLIENT) })) }
    }

    /// As a proxy that signs people in does.
    pub fn answering_with_a_page() -> Self {
        Self { service: Service::start(Router::new().fallback(|| async { "<html>\ntouch ran\n</html>" })) }
    }

    pub fn away() -> Self {
        let mut handout = Self::without_clients();
        handout.service.stop();
        handout
    }

    pub fn url(&self) -> String {
        format!("http://{}/ledger/", self.service.address())
    }
}

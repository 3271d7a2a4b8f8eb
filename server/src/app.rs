//! What every request and background task shares.

use std::sync::Arc;

use testledger_store::Store;
use testledger_views::Ledger;

use crate::access::Access;
use crate::clients::{self, Clients};
use crate::config::Config;
use crate::http::ApiResult;
use crate::metrics::Metrics;
use crate::workers::Workers;

#[derive(Clone)]
pub struct App(Arc<Shared>);

struct Shared {
    config: Config,
    access: Access,
    clients: Clients,
    ledger: Ledger,
    metrics: Metrics,
    uploads: Workers,
    queries: Workers,
    originals: Workers,
}

impl App {
    pub fn new(store: Store, config: Config, access: Access) -> Self {
        Self(Arc::new(Shared {
            clients: clients::find(),
            ledger: Ledger::new(store, config.memory.as_u64()),
            metrics: Metrics::new(),
            uploads: Workers::new(config.upload_workers(), config.max_waiting),
            queries: Workers::new(config.query_workers(), config.max_waiting),
            originals: Workers::new(config.original_workers(), config.max_waiting),
            config,
            access,
        }))
    }

    pub fn config(&self) -> &Config {
        &self.0.config
    }

    pub fn access(&self) -> &Access {
        &self.0.access
    }

    pub fn clients(&self) -> &Clients {
        &self.0.clients
    }

    pub fn ledger(&self) -> &Ledger {
        &self.0.ledger
    }

    pub fn store(&self) -> &Store {
        self.0.ledger.store()
    }

    pub fn metrics(&self) -> &Metrics {
        &self.0.metrics
    }

    /// Apart from the queries, so that a burst of CI jobs does not stop people browsing.
    pub fn uploads(&self) -> &Workers {
        &self.0.uploads
    }

    pub fn queries(&self) -> &Workers {
        &self.0.queries
    }

    /// Apart from the queries, since reading a large report again takes seconds.
    pub fn originals(&self) -> &Workers {
        &self.0.originals
    }

    /// Runs blocking work that reads stored reports, or refuses it at capacity.
    pub async fn read_originals<T: Send + 'static>(
        self,
        work: impl FnOnce() -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        self.originals().admit()?.run(work).await
    }

    /// Runs blocking work on a worker for queries, or refuses it at capacity.
    pub async fn query<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        self.queries().admit()?.run(move || work(&self)).await
    }
}

//! A webhook's receiving end, on a free loopback port.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::IntoResponse;
use axum::{Json, Router};
use serde_json::Value;
use tokio::runtime::Runtime;

/// Long enough for an unoptimised build on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub struct Received {
    pub path: String,
    pub key: String,
    pub body: Value,
}

pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    received: mpsc::Receiver<Received>,
    _runtime: Runtime,
}

impl Receiver {
    pub fn answering(status: u16) -> Self {
        let (runtime, status, (sender, received)) =
            (Runtime::new().unwrap(), Arc::new(AtomicU16::new(status)), mpsc::channel());
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/hooks/secret", listener.local_addr().unwrap());
        runtime.spawn(
            axum::serve(listener, Router::new().fallback(receive).with_state((status.clone(), sender))).into_future(),
        );
        Self { url, status, received, _runtime: runtime }
    }

    pub fn answer(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    #[track_caller]
    pub fn next(&self) -> Received {
        self.received.recv_timeout(PATIENCE).expect("nothing was posted")
    }

    pub fn so_far(&self) -> Vec<Received> {
        self.received.try_iter().collect()
    }
}

async fn receive(
    State((status, sender)): State<(Arc<AtomicU16>, Sender<Received>)>,
    uri: Uri,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> impl IntoResponse {
    let status = StatusCode::from_u16(status.load(Ordering::SeqCst)).unwrap();
    sender
        .send(Received { path: uri.path().into(), key: headers["idempotency-key"].to_str().unwrap().into(), body })
        .ok();
    (status, [("location", "/elsewhere")])
}

//! Accepts connections, times out stalled ones, and lets those in use finish when the server stops.

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

/// After a failure to accept, as when no file descriptor is left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// Less than the 90 seconds after which systemd kills.
const MAX_DRAIN: Duration = Duration::from_secs(80);
/// Bounds a request's head, and what a connection buffers of a body.
const MAX_BUFFER_BYTES: usize = 256 << 10;

pub async fn serve(listener: TcpListener, router: Router, stall_timeout: Duration, stopping: CancellationToken) {
    let connections = TaskTracker::new();
    while let Some(accepted) = stopping.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) => {
                connections.spawn(converse(stream, peer, router.clone(), stall_timeout, stopping.clone()));
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
    drop(listener);
    connections.close();
    tracing::info!("stopping once the requests in flight are answered");
    if tokio::time::timeout(MAX_DRAIN, connections.wait()).await.is_err() {
        tracing::warn!(connections = connections.len(), "gave up waiting");
    }
}

async fn converse(
    mut stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    stall_timeout: Duration,
    stopping: CancellationToken,
) {
    if let Err(error) = tune(&stream, stall_timeout) {
        tracing::debug!(%peer, %error, "cannot set a connection's options");
    }
    let service = hyper::service::service_fn(move |mut request: hyper::Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().oneshot(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(stall_timeout).max_buf_size(MAX_BUFFER_BYTES);
    let ended = {
        let mut connection = pin!(builder.serve_connection(TokioIo::new(&mut stream), service));
        match stopping.run_until_cancelled(connection.as_mut()).await {
            Some(ended) => ended,
            None => {
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    };
    match ended {
        Ok(()) => drop(stopping.run_until_cancelled(tokio::time::timeout(stall_timeout, linger(stream))).await),
        Err(error) => tracing::debug!(%peer, %error, "a connection broke"),
    }
}

#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn tune(stream: &TcpStream, stall_timeout: Duration) -> std::io::Result<()> {
    // Ends a connection whose client has stopped reading its answer.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_user_timeout(Some(stall_timeout))?;
    stream.set_nodelay(true)
}

/// Closing on unread bytes resets the connection, and a client still sending a refused body would never see why.
async fn linger(mut stream: TcpStream) -> std::io::Result<u64> {
    stream.shutdown().await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
}

//! Accepting connections. This goes through hyper, as `axum::serve` has no header timeout.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use axum::Router;
use futures_util::future::{Either, ready};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use super::{App, routes::storefront};

const MAX_CONNECTIONS: usize = 10_000;
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// Also how long an idle connection is kept.
const HEADER_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a client that is still sending gets to read its refusal.
const LINGER: Duration = Duration::from_secs(2);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(20);

/// Serves until told to shut down, then finishes the requests under way.
pub async fn serve(listener: TcpListener, app: App, extra: Router) {
    let router = app.router(extra);
    let (connections, slots) = (TaskTracker::new(), Arc::new(Semaphore::new(MAX_CONNECTIONS)));
    while let Some(accepted) = app.options.shutdown.run_until_cancelled(listener.accept()).await {
        match (accepted, slots.clone().try_acquire_owned()) {
            (Ok((stream, _)), Ok(slot)) => {
                let connection = converse(stream, app.clone(), router.clone());
                connections.spawn(async move {
                    let _slot = slot;
                    connection.await;
                });
            }
            (Ok(_), Err(_)) => {
                metrics::counter!("endcap_http_connections_refused_total").increment(1)
            }
            (Err(error), _) => {
                tracing::warn!(%error, "could not accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    connections.close();
    timeout(SHUTDOWN_PATIENCE, connections.wait()).await.ok();
}

async fn converse(mut stream: TcpStream, app: App, router: Router) {
    stream.set_nodelay(true).ok();
    let service = service_fn(|request| match storefront::from_cache(&app, &request) {
        Some(response) => Either::Left(ready(Ok::<_, Infallible>(response))),
        None => Either::Right(router.clone().oneshot(request)),
    });
    {
        let mut builder = http1::Builder::new();
        builder
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(&mut stream), service));
        let shutdown = app.options.shutdown.child_token();
        if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
            return;
        }
    }
    // Closing with unread bytes would reset the connection, and could take the answer with it.
    timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await.ok();
}

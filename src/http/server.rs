//! Accepting connections. This goes through hyper, as `axum::serve` has no header timeout.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderValue, header},
};
use futures_util::{
    TryFutureExt,
    future::{Either, ready},
};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Notify, Semaphore},
    time::{sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

use super::{App, routes::storefront};

const MAX_CONNECTIONS: u64 = 10_000;
/// Kept back from clients, so that the stores can always be reached.
const OWN_FILES: u64 = 128;
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// For the headers of a request, for an idle connection, and for a client that has stopped reading.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a client that is still sending gets to read its refusal.
const LINGER: Duration = Duration::from_secs(2);
/// Draining ends when no request has come for this long.
const QUIET: Duration = Duration::from_millis(500);
const LONGEST_DRAIN: Duration = Duration::from_secs(5);
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(20);

/// The time between the order to shut down and closing the port. A load balancer needs it to see
/// that the instance is not ready, and a client to be told that its connection ends.
#[derive(Default)]
struct Drain {
    request_came: Notify,
    over: CancellationToken,
}

/// Serves until told to shut down and drained, then finishes the requests under way.
pub async fn serve(listener: TcpListener, app: App, extra: Router) {
    let (router, drain) = (app.router(extra), Arc::new(Drain::default()));
    let (connections, slots) = (TaskTracker::new(), Arc::new(Semaphore::new(connection_limit())));
    let accept = async {
        loop {
            match (listener.accept().await, slots.clone().try_acquire_owned()) {
                (Ok((stream, _)), Ok(slot)) => {
                    let connection = converse(stream, app.clone(), router.clone(), drain.clone());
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
    };
    let drained = async {
        app.options.shutdown.cancelled().await;
        let quiet = async { while timeout(QUIET, drain.request_came.notified()).await.is_ok() {} };
        timeout(LONGEST_DRAIN, quiet).await.ok();
    };
    tokio::select! {
        () = accept => {}
        () = drained => drain.over.cancel(),
    }
    drop(listener);
    connections.close();
    timeout(SHUTDOWN_PATIENCE, connections.wait()).await.ok();
}

/// First raises the limit on open files, which often starts at 1,024.
fn connection_limit() -> usize {
    let (soft, hard) = getrlimit(RLIMIT_NOFILE).expect("every process has this limit");
    let wanted = hard.min(MAX_CONNECTIONS + OWN_FILES).max(soft);
    let files = setrlimit(RLIMIT_NOFILE, wanted, hard).map_or(soft, |()| wanted);
    files.saturating_sub(OWN_FILES).clamp(1, MAX_CONNECTIONS) as usize
}

async fn converse(mut stream: TcpStream, app: App, router: Router, drain: Arc<Drain>) {
    stream.set_nodelay(true).ok();
    // Tokens of its own, as looking at a shared one would take a lock that all connections want.
    let (draining, drained) = (app.options.shutdown.child_token(), drain.over.child_token());
    let service = service_fn(|request| {
        let answer = match storefront::from_cache(&app, &request) {
            Some(response) => Either::Left(ready(Ok::<_, Infallible>(response))),
            None => Either::Right(router.clone().oneshot(request)),
        };
        answer.map_ok(|mut response| {
            if draining.is_cancelled() {
                drain.request_came.notify_one();
                response
                    .headers_mut()
                    .insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            response
        })
    });
    {
        let mut io = TimeoutWriter::new(&mut stream);
        io.set_timeout(Some(CLIENT_TIMEOUT));
        let (io, mut builder) = (pin!(io), http1::Builder::new());
        builder
            .timer(TokioTimer::new())
            .header_read_timeout(CLIENT_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(io), service));
        if drained.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            connection.await.ok();
            return;
        }
    }
    // Closing with unread bytes would reset the connection, and could take the answer with it.
    timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await.ok();
}

//! Accepts connections. This uses hyper directly, as `axum::serve` sets no limits.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderValue, header},
};
use futures_util::FutureExt;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpStream},
    sync::Notify,
    time::{MissedTickBehavior, interval, sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    App, fast_path,
    peers::{Peer, Peers},
};

const MAX_CONNECTIONS: u64 = 10_000;
/// File descriptors that clients cannot use up, so that the stores can always be reached.
const OWN_FILES: u64 = 128;
/// Tokio's default is 128, past which a burst of new clients has to try again a second later.
const BACKLOG: i32 = 4_096;
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// How long a write to a client that has stopped reading may block.
const READER_TIMEOUT: Duration = Duration::from_secs(15);
/// How long a client that is still sending has to read its error response before the socket closes.
const LINGER: Duration = Duration::from_secs(2);
/// Draining ends when no request has come for this long.
const QUIET: Duration = Duration::from_millis(500);
const LONGEST_DRAIN: Duration = Duration::from_secs(5);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(20);

/// The phase between the shutdown signal and closing the port. It gives a load balancer time to see that the
/// instance is not ready, and clients time to get `Connection: close`.
#[derive(Default)]
struct Drain {
    request_came: Notify,
    over: CancellationToken,
}

/// Serves until shutdown is signalled and connections are drained, then finishes the requests in progress.
pub async fn serve(listener: TcpListener, app: App, extra: Router) {
    socket2::SockRef::from(&listener).listen(BACKLOG).ok();
    let (router, drain) = (app.router(extra), Arc::new(Drain::default()));
    let (connections, mut peers) = (TaskTracker::new(), Peers::new(app.budgets.connections));
    let accept = async {
        let mut seconds = interval(Duration::from_secs(1));
        seconds.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                _ = seconds.tick() => {
                    peers.close_idle(connections.len());
                    continue;
                }
            };
            match accepted {
                Ok((stream, _))
                    if let Some(peer) =
                        peers.admit(connections.len(), drain.over.child_token()) =>
                {
                    connections.spawn(serve_connection(
                        stream,
                        peer,
                        app.clone(),
                        router.clone(),
                        drain.clone(),
                    ));
                }
                Ok(_) => metrics::counter!("endcap_http_connections_refused_total").increment(1),
                Err(error) => {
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
    timeout(SHUTDOWN_TIMEOUT, connections.wait()).await.ok();
}

/// Raises the limit on open files, which often starts at 1,024, and returns how many connections it allows.
pub(super) fn connection_limit() -> usize {
    let (soft, hard) = getrlimit(RLIMIT_NOFILE).expect("every process has this limit");
    let wanted = hard.min(MAX_CONNECTIONS + OWN_FILES).max(soft);
    let files = setrlimit(RLIMIT_NOFILE, wanted, hard).map_or(soft, |()| wanted);
    files.saturating_sub(OWN_FILES).clamp(1, MAX_CONNECTIONS) as usize
}

async fn serve_connection(
    mut stream: TcpStream,
    peer: Arc<Peer>,
    app: App,
    router: Router,
    drain: Arc<Drain>,
) {
    stream.set_nodelay(true).ok();
    // Each connection has its own child token, as checking a shared one would contend on its lock.
    let draining = app.options.shutdown.child_token();
    let service = service_fn(|request| {
        peer.record_request();
        let may_stay = !peer.is_near_limit();
        let (draining, drain) = (&draining, &drain);
        fast_path::answer(&app, &router, request).map(move |mut response| {
            let is_draining = draining.is_cancelled();
            if is_draining {
                drain.request_came.notify_one();
            }
            if is_draining || !may_stay {
                response
                    .headers_mut()
                    .insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        })
    });
    {
        let mut io = TimeoutWriter::new(&mut stream);
        io.set_timeout(Some(READER_TIMEOUT));
        let (io, mut builder) = (pin!(io), http1::Builder::new());
        builder.header_read_timeout(None).max_buf_size(MAX_HEADER_BYTES);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(io), service));
        if peer.closing.run_until_cancelled(connection.as_mut()).await.is_none() {
            if peer.has_sent_request() {
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
            }
            return;
        }
    }
    // Closing with unread bytes would reset the connection, and the client could lose the response.
    if !peer.is_near_limit() && stream.shutdown().await.is_ok() {
        timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await.ok();
    }
}

//! Limits the number of client connections, and closes idle ones.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

use tokio_util::sync::CancellationToken;

const SECONDS_TO_FIRST_REQUEST: u32 = 15;
/// This exceeds the idle timeouts of proxies and load balancers, so that they close the connection first.
const IDLE_SECONDS: u32 = 620;
/// The idle timeout while at least 90% of the allowed connections are open.
const IDLE_SECONDS_NEAR_LIMIT: u32 = 1;

pub struct Peers {
    all: Vec<Weak<Peer>>,
    limit: usize,
}

pub struct Peer {
    has_sent_request: AtomicBool,
    quiet_seconds: AtomicU32,
    is_near_limit: AtomicBool,
    /// Cancelled to close the connection once the response in progress has been sent.
    pub closing: CancellationToken,
}

impl Peer {
    pub fn record_request(&self) {
        self.has_sent_request.store(true, Relaxed);
        self.quiet_seconds.store(0, Relaxed);
    }

    /// Whether the server is near its connection limit, in which case this connection closes after its response.
    pub fn is_near_limit(&self) -> bool {
        self.is_near_limit.load(Relaxed)
    }

    pub fn has_sent_request(&self) -> bool {
        self.has_sent_request.load(Relaxed)
    }
}

impl Peers {
    pub fn new(limit: usize) -> Self {
        Self { all: Vec::new(), limit }
    }

    /// Registers a connection, or returns `None` if the number that are `open` has reached the limit.
    pub fn admit(&mut self, open: usize, closing: CancellationToken) -> Option<Arc<Peer>> {
        if open >= self.limit {
            return None;
        }
        let (has_sent_request, quiet_seconds) = Default::default();
        let is_near_limit = self.is_near_limit(open).into();
        let peer = Arc::new(Peer { has_sent_request, quiet_seconds, is_near_limit, closing });
        self.all.push(Arc::downgrade(&peer));
        Some(peer)
    }

    /// Must be called once a second, as it counts idle time in calls.
    pub fn close_idle(&mut self, open: usize) {
        let is_near_limit = self.is_near_limit(open);
        self.all.retain(|peer| {
            let Some(peer) = peer.upgrade() else { return false };
            peer.is_near_limit.store(is_near_limit, Relaxed);
            let idle_limit = match (is_near_limit, peer.has_sent_request()) {
                (true, _) => IDLE_SECONDS_NEAR_LIMIT,
                (false, true) => IDLE_SECONDS,
                (false, false) => SECONDS_TO_FIRST_REQUEST,
            };
            let is_idle = peer.quiet_seconds.fetch_add(1, Relaxed) >= idle_limit;
            if is_idle {
                peer.closing.cancel();
            }
            !is_idle
        });
    }

    fn is_near_limit(&self, open: usize) -> bool {
        open * 10 >= self.limit * 9
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds_until_dismissed(has_sent_request: bool, open: usize) -> usize {
        let mut peers = Peers::new(100);
        let peer = peers.admit(0, CancellationToken::new()).unwrap();
        if has_sent_request {
            peer.record_request();
        }
        (0..)
            .position(|_| {
                peers.close_idle(open);
                peer.closing.is_cancelled()
            })
            .unwrap()
    }

    #[test]
    fn an_idle_connection_outlasts_a_balancer_unless_its_place_is_needed() {
        assert_eq!(seconds_until_dismissed(true, 89), 620);
        assert_eq!(seconds_until_dismissed(false, 89), 15);
        assert_eq!(seconds_until_dismissed(true, 90), 1);
    }
}

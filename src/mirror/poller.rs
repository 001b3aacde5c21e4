//! Polls Postgres with one read-only statement, four times a second, and notifies its listeners.
//!
//! Redis cannot know that it is stale, so every storefront answer is checked against what the listeners
//! learnt. Each poll renews a lease, and while that lasts their knowledge counts as fresh.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::TimeDelta;
use futures_util::future::BoxFuture;
use parking_lot::RwLock;
use tokio::{
    sync::{Notify, watch},
    time::{sleep_until, timeout, timeout_at},
};

use crate::{
    domain::{CategoryId, Time},
    store::{
        self, Database, Db, Pool,
        jobs::DueQuery,
        poll::{self, Poll},
    },
};

const POLL_TIMEOUT: Duration = Duration::from_secs(3);
const INTERVAL: Duration = Duration::from_millis(250);
/// Requests can trigger an early poll, but polls are always at least this far apart.
const MIN_INTERVAL: Duration = Duration::from_millis(50);
/// How long a poll's result counts as fresh, measured from when the poll started.
pub const LEASE: Duration = Duration::from_secs(1);
/// How long a request waits for a poll: briefly if it can fall back on a stale answer, and longer if not.
const SHORT_REFRESH_TIMEOUT: Duration = Duration::from_millis(500);
const LONG_REFRESH_TIMEOUT: Duration = Duration::from_secs(5);

pub trait PollListener: Send + Sync {
    /// If this fails, so does the poll, and the lease is not renewed.
    fn on_poll<'a>(&'a self, db: &'a Db, poll: &'a Poll) -> BoxFuture<'a, store::Result<()>>;

    /// The job queries whose earliest due time the poll should include.
    fn due_queries(&self) -> Vec<DueQuery> {
        vec![]
    }
}

pub struct Poller {
    database: Database,
    pool: Pool,
    listeners: RwLock<Vec<Arc<dyn PollListener>>>,
    lease_ends: RwLock<Option<Instant>>,
    /// Why the last poll failed.
    failure: RwLock<Option<String>>,
    poll_now: Notify,
    /// When the last finished poll started.
    polled: watch::Sender<Instant>,
}

/// What the last poll saw, so that the next asks only for what has changed.
#[derive(Default)]
pub struct PollCursor {
    at: Option<Time>,
    digests: HashMap<CategoryId, i64>,
    was_read_only: bool,
}

impl PollCursor {
    /// Records a poll's categories. Returns false if the combined digest shows that the poll missed some.
    fn advance(&mut self, poll: &Poll) -> bool {
        if poll.is_complete {
            self.digests.clear();
        }
        self.digests.extend(poll.written.iter().map(|it| (it.id.clone(), it.digest)));
        poll.is_complete || self.digests.values().fold(0, |all, it| all ^ it) == poll.digests
    }
}

impl Poller {
    pub fn new(database: &Database) -> Self {
        Self {
            database: database.clone(),
            pool: database.connections(1).pool(1, 1, POLL_TIMEOUT),
            listeners: RwLock::default(),
            lease_ends: RwLock::default(),
            failure: RwLock::default(),
            poll_now: Notify::new(),
            polled: watch::Sender::new(Instant::now()),
        }
    }

    /// Listeners are called in the order in which they were added.
    pub fn add_listener<L: PollListener + 'static>(&self, listener: L) -> Arc<L> {
        let listener = Arc::new(listener);
        self.listeners.write().push(listener.clone());
        listener
    }

    pub fn is_fresh(&self) -> bool {
        self.lease_ends.read().is_some_and(|end| Instant::now() < end)
    }

    /// Why Postgres is unusable although it is reachable, if it is.
    pub fn degraded_reason(&self) -> Option<&'static str> {
        self.database.degraded_reason()
    }

    /// Waits for a poll that starts after this call, and returns whether it succeeded.
    pub async fn refresh(&self, has_stale_answer: bool) -> bool {
        let (asked, mut polled) = (Instant::now(), self.polled.subscribe());
        if self.outage().is_some() {
            return false;
        }
        self.poll_now.notify_one();
        let limit = if has_stale_answer { SHORT_REFRESH_TIMEOUT } else { LONG_REFRESH_TIMEOUT };
        let in_time = timeout(limit, polled.wait_for(|started| *started >= asked)).await.is_ok();
        in_time && self.failure.read().is_none()
    }

    /// Polls forever. `poll_once` logs a failure, and the next poll tries again.
    pub async fn run(&self, mut cursor: PollCursor) {
        loop {
            let last = *self.polled.borrow();
            sleep_until((last + MIN_INTERVAL).into()).await;
            timeout_at((last + INTERVAL).into(), self.poll_now.notified()).await.ok();
            self.poll_once(&mut cursor).await.ok();
        }
    }

    pub async fn poll_once(&self, cursor: &mut PollCursor) -> store::Result<()> {
        let started = Instant::now();
        let result = self.read_and_notify(cursor).await;
        if result.is_ok() {
            *self.lease_ends.write() = Some(started + LEASE);
        }
        let failure = result.as_ref().err().map(ToString::to_string);
        let failed_before = std::mem::replace(&mut *self.failure.write(), failure).is_some();
        match (&result, failed_before) {
            (Err(error), false) => {
                tracing::warn!(%error, "lost Postgres; serving the last known orders")
            }
            (Ok(()), true) => {
                tracing::info!("Postgres is back");
                self.database.reset_connections();
            }
            _ => {}
        }
        self.database.set_outage(self.outage());
        self.polled.send_replace(started);
        result
    }

    async fn read_and_notify(&self, cursor: &mut PollCursor) -> store::Result<()> {
        // After a failure the cursor has no time, so the next poll reads every category.
        let since = cursor.at.take().map(|at| at - TimeDelta::seconds(1));
        let (db, listeners) = (self.pool.probe().await?, self.listeners.read().clone());
        let jobs: Vec<_> = listeners.iter().flat_map(|listener| listener.due_queries()).collect();
        let mut poll = poll::since(&db, since, &jobs).await?;
        // A read-only server makes the next poll reconnect, which may reach another that accepts writes.
        match (poll.is_read_only, std::mem::replace(&mut cursor.was_read_only, poll.is_read_only)) {
            (true, _) => self.database.mark_read_only(LEASE),
            (false, true) => self.database.reset_connections(),
            (false, false) => {}
        }
        if poll.is_standby {
            return Err(store::Error::Unreachable("it is a standby; name the primary too".into()));
        }
        // A long transaction or a restore can escape the query for recent writes; then read every category.
        while !cursor.advance(&poll) {
            poll = poll::since(&db, None, &jobs).await?;
        }
        for listener in listeners {
            listener.on_poll(&db, &poll).await?;
        }
        cursor.at = Some(poll.now);
        Ok(())
    }

    /// Why Postgres counts as down, which it does once the lease has expired and the last poll has failed.
    fn outage(&self) -> Option<String> {
        self.failure.read().clone().filter(|_| !self.is_fresh())
    }
}

//! Limits how much of this instance's memory and connections each kind of caller may use.

use std::{collections::HashMap, sync::Arc};

use axum::body::Bytes;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use uuid::Uuid;

use crate::{
    auth::Role,
    refusal::{Code, Refusal},
    workload::Workload,
};

const STOREFRONT_FEEDS: usize = 2_000;
const STAFF_FEEDS: usize = 1_000;
const ANSWER_KILOBYTES: usize = 256 * 1024;
/// Responses up to this size are not counted, as the kernel's send buffer takes them at once.
const UNCOUNTED_ANSWER_BYTES: usize = 32 * 1024;

/// Whose budget a request's body draws on, so that no kind of caller can use up another's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BodyOwner {
    SignedIn(Workload),
    /// A browser that this user has signed in from before.
    BrowserOf(Uuid),
    Anonymous,
}

pub struct Budgets {
    pub connections: usize,
    bodies: Mutex<HashMap<BodyOwner, Arc<Semaphore>>>,
    answers: Arc<Semaphore>,
    storefront_feeds: Arc<Semaphore>,
    staff_feeds: Arc<Semaphore>,
}

struct CountedAnswer {
    bytes: Bytes,
    _permit: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for CountedAnswer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Budgets {
    /// Caps event feeds at a fraction of `connections`, so that they cannot crowd out other requests.
    pub fn new(connections: usize) -> Self {
        Self {
            connections,
            bodies: Mutex::default(),
            answers: Semaphore::new(ANSWER_KILOBYTES).into(),
            storefront_feeds: Semaphore::new(STOREFRONT_FEEDS.min(connections / 2)).into(),
            staff_feeds: Semaphore::new(STAFF_FEEDS.min(connections / 4)).into(),
        }
    }

    /// The sender's budget for request bodies, in megabytes. Each request in progress takes at least one.
    pub fn bodies_of(&self, sender: BodyOwner) -> Arc<Semaphore> {
        let megabytes = match sender {
            BodyOwner::SignedIn(Workload::Editors | Workload::Feeds | Workload::Imports) => 512,
            BodyOwner::SignedIn(_) => 64,
            BodyOwner::BrowserOf(_) => 4,
            BodyOwner::Anonymous => 32,
        };
        self.bodies.lock().entry(sender).or_insert_with(|| Semaphore::new(megabytes).into()).clone()
    }

    /// Counts a storefront's response against the budget until it is sent, as a slow reader keeps it in memory.
    pub fn answer(&self, bytes: Bytes) -> Result<Bytes, Refusal> {
        if bytes.len() <= UNCOUNTED_ANSWER_BYTES {
            return Ok(bytes);
        }
        let kilobytes = (bytes.len() / 1024).min(ANSWER_KILOBYTES);
        let _permit = take(&self.answers, kilobytes, "large answers are being sent")?;
        Ok(Bytes::from_owner(CountedAnswer { bytes, _permit }))
    }

    pub fn feed(&self, role: Role) -> Result<OwnedSemaphorePermit, Refusal> {
        let feeds =
            if role == Role::Storefront { &self.storefront_feeds } else { &self.staff_feeds };
        take(feeds, 1, "feeds are open")
    }
}

pub fn take(
    budget: &Arc<Semaphore>,
    count: usize,
    what: &str,
) -> Result<OwnedSemaphorePermit, Refusal> {
    let permit = budget.clone().try_acquire_many_owned(count as u32);
    permit.map_err(|_| Code::TooManyRequests.because(format!("too many {what}; try again shortly")))
}

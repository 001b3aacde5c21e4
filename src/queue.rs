//! A first-come, first-served queue for each key.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

pub struct Queues<K>(Mutex<HashMap<K, Arc<tokio::sync::Mutex<()>>>>);

impl<K> Default for Queues<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// A guard that lets the next in the queue proceed when it is dropped.
pub struct Turn<'a, K: Eq + Hash> {
    queues: &'a Queues<K>,
    key: K,
    guard: Option<OwnedMutexGuard<()>>,
}

impl<K: Eq + Hash + Clone> Queues<K> {
    pub async fn wait_for_turn(&self, key: K) -> Turn<'_, K> {
        let mut turn = Turn { queues: self, key: key.clone(), guard: None };
        let queue = self.0.lock().entry(key).or_default().clone();
        turn.guard = Some(queue.lock_owned().await);
        turn
    }
}

impl<K: Eq + Hash> Drop for Turn<'_, K> {
    fn drop(&mut self) {
        self.guard = None;
        let mut queues = self.queues.0.lock();
        if queues.get(&self.key).is_some_and(|queue| Arc::strong_count(queue) == 1) {
            queues.remove(&self.key);
        }
    }
}

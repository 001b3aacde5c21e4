//! Commit, then publish.

use std::time::Duration;

use futures_util::future::{join, join_all};
use serde::Serialize;

use super::{Engine, Receipt, Scope, Transaction, WriteContext, transaction::Locked};
use crate::{
    error::Result,
    mirror::{Mirror, repair::Repair, subject::MirrorSubject},
    store::{BATCH, categories, idempotency, members, metrics as metric_rows, statistics},
};

/// How long an answer waits for Redis to be repaired. Readers are served from Postgres meanwhile.
const REPAIR_TIMEOUT: Duration = Duration::from_millis(500);

impl Transaction<'_> {
    /// What has been recorded so far.
    pub fn receipt(&self) -> Receipt {
        let only = self.locked.values().next().filter(|_| self.locked.len() == 1);
        Receipt { version: only.map(|locked| locked.after.version), ..self.receipt.clone() }
    }

    /// Commits, and answers with the receipt.
    pub async fn finish(self) -> Result<Receipt> {
        let receipt = self.receipt();
        self.commit(receipt).await
    }

    /// `answer` is kept under the idempotency key. Once this commits, nothing in Redis can fail it.
    pub async fn commit<T: Serialize>(mut self, answer: T) -> Result<T> {
        if self.context.dry_run {
            self.db.rollback().await?;
            return Ok(answer);
        }
        for locked in self.locked.values_mut().filter(|it| it.after != it.saved) {
            categories::save(&self.db, &mut locked.after, self.now).await?;
        }
        if let Some(key) = &self.context.key {
            let answer = serde_json::to_string(&answer).expect("an answer is JSON");
            idempotency::save(&self.db, key, &answer).await?;
        }
        if self.rows > BATCH {
            statistics::record_bulk_write(&self.db).await?;
        }
        let wrote_products = self.append_catalog_change().await?;
        let Self { engine: Engine { mirror, .. }, db, locked, turn, .. } = self;
        db.commit().await?;

        let written: Vec<_> = locked.into_values().filter(|it| it.after != it.before).collect();
        metrics::counter!("endcap_category_writes_total").increment(written.len() as u64);
        // Leaders show products' details, so a write to those is a new state of every metric.
        let revise_metrics = async {
            if wrote_products
                && mirror.poller.has_metrics()
                && let Ok(revised) = metric_rows::all(&db).await
            {
                mirror.publish_metrics(revised);
            }
        };
        let publish_all = join_all(written.into_iter().map(|locked| publish(mirror, locked)));
        let (repairs, ()) = join(publish_all, revise_metrics).await;
        drop(db);
        // Keep the next writer waiting until Redis is updated.
        tokio::time::timeout(REPAIR_TIMEOUT, join_all(repairs.into_iter().flatten())).await.ok();
        drop(turn);
        Ok(answer)
    }
}

impl Engine {
    /// Keeps the idempotency promise for work that is harmless to repeat and writes no row.
    pub async fn answer_once<T: Serialize>(&self, context: &WriteContext, answer: T) -> Result<T> {
        self.begin(context, Scope::Nothing).await?.commit(answer).await
    }
}

/// Returns the repair that it had to start, if Redis could not take the change as it is.
async fn publish(
    mirror: &Mirror,
    Locked { before, after, plain, cards, crowded, .. }: Locked,
) -> Option<Repair> {
    let (id, from, to) = (after.id.clone(), before.stamp(), after.stamp());
    let entries = match &plain {
        None if from.version == to.version => Some(&[][..]),
        plain => plain.as_ref().map(|change| &change.entries[..]),
    };
    let cards = if from.revision == to.revision { Some(vec![]) } else { cards };
    let published = match entries.zip(cards) {
        Some((entries, cards)) => {
            let group = mirror.redis.category(&id);
            group.publish((from, to), entries, &cards, after.settings.sold_out).await
        }
        None => Ok(false),
    };
    mirror.poller.committed(after);
    if crowded {
        mirror.poller.wake(members::CROWDED);
    }
    (!matches!(published, Ok(true))).then(|| mirror.repair(MirrorSubject::Category(id)))
}

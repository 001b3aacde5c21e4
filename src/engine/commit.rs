//! Commit, then publish.

use std::time::Duration;

use futures_util::{
    future::{join_all, try_join_all},
    try_join,
};
use serde::Serialize;

use super::{Engine, Intent, Receipt, Scope, Transaction, transaction::Locked};
use crate::{
    error::Result,
    mirror::{Mirror, mirrored::Mirrored, repair::Repair},
    store::{
        BATCH, categories, idempotency, members, metrics as metric_rows, products, statistics,
    },
};

/// How long an answer waits for Redis to be repaired. Readers are served from Postgres meanwhile.
const REPAIR_PATIENCE: Duration = Duration::from_millis(500);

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
        let revision = self.seal_catalog().await?;
        let Self { engine, intent, db, locked, now, rows, turn, .. } = self;
        if intent.dry_run {
            db.rollback().await?;
            return Ok(answer);
        }
        let mut written: Vec<_> =
            locked.into_values().filter(|locked| locked.after != locked.before).collect();
        let unsaved = written.iter_mut().filter(|locked| locked.after != locked.saved);
        try_join_all(unsaved.map(|locked| categories::save(&db, &mut locked.after, now))).await?;
        if let Some(key) = &intent.key {
            idempotency::save(
                &db,
                key,
                &serde_json::to_string(&answer).expect("an answer is JSON"),
            )
            .await?;
        }
        // Leaders show products' details, so a write to those is a new state of every metric.
        let mut revised = Vec::new();
        if let Some(revision) = revision {
            ((), revised) =
                try_join!(products::note_revision(&db, revision), metric_rows::all(&db))?;
        }
        if rows > BATCH {
            statistics::note_bulk_write(&db).await?;
        }
        db.commit().await?;
        engine.mirror.publish_metrics(revised);
        metrics::counter!("endcap_category_writes_total").increment(written.len() as u64);

        let repairs =
            join_all(written.into_iter().map(|locked| publish(&engine.mirror, locked))).await;
        drop(db);
        // Keep the next writer waiting until Redis is updated.
        tokio::time::timeout(REPAIR_PATIENCE, join_all(repairs.into_iter().flatten())).await.ok();
        drop(turn);
        Ok(answer)
    }
}

impl Engine {
    /// Keeps the idempotency promise for work that is harmless to repeat and writes no row.
    pub async fn answer_once<T: Serialize>(&self, intent: &Intent, answer: T) -> Result<T> {
        self.begin(intent, Scope::Nothing).await?.commit(answer).await
    }
}

/// Returns the repair that it had to start, if Redis could not take the change as it is.
async fn publish(
    mirror: &Mirror,
    Locked { before, after, plain, crowded, .. }: Locked,
) -> Option<Repair> {
    let (id, from, to) = (after.id.clone(), before.stamp(), after.stamp());
    let published = match plain.filter(|_| from.revision == to.revision) {
        Some(change) => {
            let group = mirror.redis.category(&id);
            group.publish(from, to, &change.entries, after.settings.sold_out).await
        }
        None => Ok(false),
    };
    mirror.watch.committed(after);
    if crowded {
        mirror.watch.call(members::CROWDED);
    }
    (!matches!(published, Ok(true))).then(|| mirror.repair(Mirrored::Category(id)))
}

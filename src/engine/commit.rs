//! Commit, then publish.

use std::time::Duration;

use futures_util::{
    future::{join_all, try_join_all},
    try_join,
};
use serde::Serialize;

use super::{Intent, Locked, Receipt, Scope, Write};
use crate::{
    error::Result,
    mirror::{mirrored::Mirror, repair::Repair},
    ranking::history::chain::Source,
    service::Service,
    store::{BATCH, categories, idempotency, metrics as metric_rows, metrics::Metric, products},
};

/// How long an answer waits for Redis to be repaired. Readers are served from Postgres meanwhile.
const REPAIR_PATIENCE: Duration = Duration::from_millis(500);

impl Write<'_> {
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
    pub async fn commit<T: Serialize>(self, answer: T) -> Result<T> {
        let Self { service, intent, db, locked, now, rows, revision, turn, .. } = self;
        if intent.dry_run {
            db.rollback().await?;
            return Ok(answer);
        }
        let mut written: Vec<_> =
            locked.into_values().filter(|locked| locked.after != locked.before).collect();
        // A category with a new version was saved together with that.
        let unsaved = written.iter_mut().filter(|it| it.after.version == it.before.version);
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
        db.commit().await?;
        service.publish_metrics(revised);
        metrics::counter!("endcap_category_writes_total").increment(written.len() as u64);

        let repairs = join_all(written.into_iter().map(|locked| service.publish(locked))).await;
        if rows > BATCH
            && let Err(error) = products::analyze(&db).await
        {
            tracing::warn!(%error, "could not refresh the planner's statistics");
        }
        drop(db);
        // The turn is held, so that the next writer finds Redis in step.
        tokio::time::timeout(REPAIR_PATIENCE, join_all(repairs.into_iter().flatten())).await.ok();
        drop(turn);
        Ok(answer)
    }
}

impl Service {
    /// Keeps the idempotency promise for work that is harmless to repeat and writes no row.
    pub async fn answer_once<T: Serialize>(&self, intent: &Intent, answer: T) -> Result<T> {
        self.begin(intent, Scope::Neither, Source::Edit).await?.commit(answer).await
    }

    /// A metric reaches Redis by catching up, whether or not these repairs are awaited.
    pub(crate) fn publish_metrics(&self, committed: Vec<Metric>) -> Vec<Repair> {
        self.watch.committed_metrics(&committed);
        committed.into_iter().map(|metric| self.repair(Mirror::Metric(metric.id))).collect()
    }

    /// Returns the repair that it had to start, if Redis could not take the change as it is.
    async fn publish(&self, Locked { before, after, change, crowded }: Locked) -> Option<Repair> {
        let (id, from, to) = (after.id.clone(), before.stamp(), after.stamp());
        let published = match change.filter(|_| from.revision == to.revision) {
            Some(change) => {
                self.redis
                    .category(&id)
                    .publish(from, to, &change.entries, after.settings.sold_out)
                    .await
            }
            None => Ok(false),
        };
        self.watch.committed(after);
        if crowded {
            self.watch.crowded.notify_one();
        }
        (!matches!(published, Ok(true))).then(|| self.repair(Mirror::Category(id)))
    }
}

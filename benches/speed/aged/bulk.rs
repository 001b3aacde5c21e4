//! Writes what the automation has done, in bulk. `verify` shows that it is what the engine would accept.

use std::pin::pin;

use endcap::{
    domain::{
        Change, Entry, Hash, Hold, MetricId, Version,
        catalog::history::{CatalogChange, Tally},
        history::chain::LinesDigest,
    },
    store::{
        self, BATCH, Database, LockWait, WriteConnection, WritePool, catalog_history, categories,
        products,
    },
};
use rust_decimal::Decimal;
use tokio_postgres::{Client, binary_copy::BinaryCopyInWriter};

use super::automation::{Automation, Sale, Shelf, Unwritten};
use crate::app::Stores;

const STATE: &str = "in_stock, published, pin, pin_until, hidden, hidden_until, added_in, placed_in, pinned_in, \
                     hidden_in, held, held_until, held_in, put_last, owed_position";

pub struct Bulk {
    sql: Client,
    pool: WritePool,
}

impl Bulk {
    pub async fn to(stores: &Stores) -> Self {
        let connections = Database::new(&stores.database_url).unwrap().connections(1);
        let pool = WritePool::new(&connections.pool(1, 1, std::time::Duration::from_secs(600)));
        Self { sql: stores.sql().await, pool }
    }

    async fn begin(&self) -> store::Result<WriteConnection> {
        let db = self.pool.get().await?;
        db.begin(LockWait::Long).await?;
        db.lift_timeouts().await.map(|()| db)
    }

    pub async fn shelves(&self) -> store::Result<Vec<Shelf>> {
        let (db, mut shelves) = (self.begin().await?, vec![]);
        for category in categories::all(&db).await? {
            shelves
                .push(Shelf { members: store::members::all(&db, &category.id).await?, category });
        }
        db.commit().await.map(|()| shelves)
    }

    pub async fn products(&self) -> store::Result<Vec<products::StoredProduct>> {
        let db = self.pool.get().await?;
        let ids = products::all_ids(&db).await?;
        let mut stored = products::stored(&db, &ids).await?;
        Ok(ids.iter().filter_map(|id| stored.remove(id)).collect())
    }

    pub async fn write(&self, automation: &mut Automation) -> anyhow::Result<()> {
        let unwritten = std::mem::take(&mut automation.unwritten);
        let history = async {
            self.copy_changes(&unwritten.changes).await?;
            self.copy_entries(&unwritten.changes).await?;
            self.copy_sales(&unwritten.sales).await
        };
        tokio::try_join!(history, self.write_catalog(automation, &unwritten))?;
        let members = format!(
            "UPDATE members m SET (score, version, {STATE}) = (
                 SELECT new_score, version, {STATE} FROM ranking_history
                 WHERE (product, category) = (m.product, m.category) ORDER BY version DESC LIMIT 1)"
        );
        self.sql.batch_execute(&members).await?;
        Ok(self.sql.batch_execute("VACUUM members, products").await?)
    }

    async fn write_catalog(
        &self,
        automation: &mut Automation,
        unwritten: &Unwritten,
    ) -> anyhow::Result<()> {
        let (stored, db) = (self.products().await?, self.begin().await?);
        let (mut revision, _) = catalog_history::next_revision(&db).await?;
        for (at, cause, edits) in &unwritten.feeds {
            revision += 1;
            let (mut digest, mut tally) = (LinesDigest::default(), Tally::default());
            let lines = Vec::from_iter(edits.iter().map(|[old, new]| (Some(old), new)));
            edits.iter().for_each(|[old, new]| tally.add(&old.product, &new.product));
            catalog_history::append_lines(&db, revision, &mut digest, &lines).await?;
            let change = CatalogChange {
                version: Version(0),
                revision,
                at: *at,
                cause: cause.clone(),
                request: None,
            };
            catalog_history::append_change(&db, &change, tally, &change.record(digest)).await?;
        }
        if !unwritten.feeds.is_empty() {
            let rows = automation.products.iter().zip(&stored);
            let rows =
                Vec::from_iter(rows.map(|(new, old)| (new, old.first_seen, Some(old.revision))));
            for rows in rows.chunks(BATCH) {
                products::save(&db, rows, revision).await?;
            }
            for Shelf { category, .. } in &mut automation.shelves {
                category.revision = revision;
                category.mark_written(category.written_at);
                categories::save(&db, category).await?;
            }
        }
        Ok(db.commit().await?)
    }

    /// Sums the signals, once all are in.
    pub async fn count_sales(&self) -> anyhow::Result<()> {
        let metrics = "INSERT INTO metrics (id, revision, timezone) SELECT metric, max(revision), 'UTC' FROM signals GROUP BY 1";
        self.sql.batch_execute(metrics).await?;
        let db = self.begin().await?;
        for metric in [MetricId::sales(), MetricId::revenue()] {
            store::signals::recount(&db, &metric, chrono_tz::UTC).await?;
        }
        Ok(db.commit().await?)
    }

    async fn copy_into(&self, table: &str, columns: &str) -> anyhow::Result<BinaryCopyInWriter> {
        let select = self.sql.prepare(&format!("SELECT {columns} FROM {table}")).await?;
        let types = Vec::from_iter(select.columns().iter().map(|it| it.type_().clone()));
        let sink = self.sql.copy_in(&format!("COPY {table} ({columns}) FROM STDIN BINARY")).await?;
        Ok(BinaryCopyInWriter::new(sink, &types))
    }

    async fn copy_changes(&self, changes: &[(Change, Hash)]) -> anyhow::Result<()> {
        let columns = "category, version, id, at, format, actor, actor_kind, actor_id, reason, source, request, actions, hash";
        let mut rows = pin!(self.copy_into("changes", columns).await?);
        for (change @ Change { category, version, at, format, cause, request, .. }, hash) in changes
        {
            let (actor, actions) = (&cause.actor, change.actions());
            rows.as_mut()
                .write(&[
                    category,
                    version,
                    &cause.id,
                    at,
                    format,
                    &actor.name,
                    &actor.kind,
                    &actor.id,
                    &cause.reason,
                    &cause.source,
                    request,
                    &actions,
                    hash,
                ])
                .await?;
        }
        Ok(rows.finish().await.map(drop)?)
    }

    async fn copy_entries(&self, changes: &[(Change, Hash)]) -> anyhow::Result<()> {
        let columns = format!(
            "category, version, line, product, action, also, from_position, to_position, old_score, new_score, {STATE}"
        );
        let mut rows = pin!(self.copy_into("ranking_history", &columns).await?);
        for (Change { category, version, entries, .. }, _) in changes {
            for (
                line,
                Entry { product, action, also, from, to, old_score, new_score, state, .. },
            ) in (1_i32..).zip(entries)
            {
                let (pin, hide, hold, by) = (state.pin, state.hide, state.hold, state.provenance);
                rows.as_mut()
                    .write(&[
                        category,
                        version,
                        &line,
                        product,
                        action,
                        also,
                        from,
                        to,
                        old_score,
                        new_score,
                        &state.availability.in_stock,
                        &state.availability.published,
                        &pin.map(|it| it.position),
                        &pin.and_then(|it| it.until),
                        &hide.is_some(),
                        &hide.and_then(|it| it.until),
                        &by.added.known(),
                        &by.placed.known(),
                        &by.pinned.known(),
                        &by.hidden.known(),
                        &hold.map(|_| true),
                        &hold.and_then(Hold::until_micros),
                        &by.held.known(),
                        &state.put_last.then_some(true),
                        &state.owed,
                    ])
                    .await?;
            }
        }
        Ok(rows.finish().await.map(drop)?)
    }

    async fn copy_sales(&self, sales: &[Sale]) -> anyhow::Result<()> {
        let mut rows =
            pin!(self.copy_into("signals", "id, metric, product, value, at, revision").await?);
        for Sale { at, product, revenue } in sales {
            let revision = at.timestamp_micros();
            for (metric, value) in [("sales", &Decimal::ONE), ("revenue", revenue)] {
                let id = format!("order-{}-{metric}", at.timestamp());
                rows.as_mut().write(&[&id, &metric, product, value, at, &revision]).await?;
            }
        }
        Ok(rows.finish().await.map(drop)?)
    }
}

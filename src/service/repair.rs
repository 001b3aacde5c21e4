//! Bringing Redis up to what Postgres has committed: by catching up where it can, else by a rebuild.

use std::collections::HashMap;

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;

use super::{Service, turns::Turns};
use crate::{
    live::{self, Edits, Group, category::Stamp},
    ranking::{CategoryId, SoldOut},
    store::{
        self, BATCH, Db, Pool, categories,
        categories::Category,
        changes,
        members::{self, Listing, Listings},
    },
};

/// A repair that writers keep overtaking gives up after this many rounds; the sweep comes back.
const ROUNDS: usize = 5;

pub type Repair = Shared<BoxFuture<'static, ()>>;

pub struct Repairs {
    /// Its size caps how many run at once.
    pool: Pool,
    turns: Turns<CategoryId>,
    /// Repairs that have not started, and so will see every write up to now.
    waiting: Mutex<HashMap<CategoryId, Repair>>,
}

#[derive(Debug, thiserror::Error)]
pub enum RepairError {
    #[error(transparent)]
    Postgres(#[from] store::Error),
    #[error(transparent)]
    Redis(#[from] live::Error),
    #[error("Redis lost keys, or the category changed too much, during each rebuild")]
    Overtaken,
}

type Result<T> = std::result::Result<T, RepairError>;

impl Repairs {
    pub fn new(pool: Pool) -> Self {
        Self { pool, turns: Turns::default(), waiting: Mutex::default() }
    }
}

impl Service {
    /// Starts a repair, or joins one that is yet to start. It runs whether or not it is awaited.
    pub(super) fn repair(&self, id: &CategoryId) -> Repair {
        let mut waiting = self.repairs.waiting.lock();
        let start = || {
            let (service, id) = (self.clone(), id.clone());
            let task = self.tasks.spawn(async move {
                let _turn = service.repairs.turns.take(id.clone()).await;
                service.repairs.waiting.lock().remove(&id);
                match service.synchronize(&id).await {
                    Ok(()) | Err(RepairError::Redis(live::Error::Disconnected)) => {}
                    Err(error) => tracing::warn!(category = %id, %error, "could not repair Redis"),
                }
            });
            task.map(drop).boxed().shared()
        };
        waiting.entry(id.clone()).or_insert_with(start).clone()
    }

    /// Repairs a category unless Redis holds what this instance last saw of it.
    pub async fn check_redis(&self, id: &CategoryId) -> live::Result<()> {
        let Some(category) = self.watch.category(id) else { return Ok(()) };
        let expected = (!category.settings.deleted).then(|| category.stamp().to_string());
        if self.redis.category(id).0.stamp().await? != expected && self.watch.is_fresh() {
            drop(self.repair(id));
        }
        Ok(())
    }

    pub async fn reconnect_redis(&self) -> live::Result<()> {
        self.redis.reconnect().await
    }

    pub fn has_redis(&self) -> bool {
        self.redis.is_connected()
    }

    async fn synchronize(&self, id: &CategoryId) -> Result<()> {
        if !self.redis.is_connected() {
            return Ok(());
        }
        let (db, live) = (self.repairs.pool.get().await?, self.redis.category(id).0);
        for _ in 0..ROUNDS {
            // Read before Postgres, so that a stamp ahead of it cannot be a newer commit.
            let found = live.stamp().await?.as_deref().and_then(Stamp::parse);
            let Some(category) = categories::get(&db, id).await? else { return Ok(()) };
            let edits = match found {
                _ if category.settings.deleted => None,
                Some(found) if found == category.stamp() => return Ok(()),
                Some(found) => edits_since(&db, found, id).await?.map(|edits| (found, edits)),
                None => None,
            };
            let Some((from, (to, edits))) = edits else { return self.rebuild_with(&db, id).await };
            if live.apply(&from.to_string(), &to.to_string(), &edits).await? {
                metrics::counter!("endcap_redis_repairs_total", "kind" => "catch_up").increment(1);
                return Ok(());
            }
        }
        Ok(())
    }

    pub(super) async fn rebuild_now(&self, id: &CategoryId) -> Result<()> {
        self.redis.reconnect().await?;
        let _turn = self.repairs.turns.take(id.clone()).await;
        self.rebuild_with(&self.repairs.pool.get().await?, id).await
    }

    async fn rebuild_with(&self, db: &Db, id: &CategoryId) -> Result<()> {
        let live = self.redis.category(id).0;
        for _ in 0..ROUNDS {
            db.snapshot().await?;
            let category =
                categories::get(db, id).await?.filter(|category| !category.settings.deleted);
            let Some(category) = category else { return Ok(live.remove().await?) };
            let staged = live.stage(&category.stamp().to_string()).await?;
            let installed = fill_and_install(db, &category, &staged, &live).await;
            if !matches!(installed, Ok(true)) {
                staged.remove().await.ok();
            }
            let installed = installed?;
            db.rollback().await?;
            if installed {
                metrics::counter!("endcap_redis_repairs_total", "kind" => "rebuild").increment(1);
                return Ok(());
            }
        }
        Err(RepairError::Overtaken)
    }
}

/// Starts in the snapshot that `category` was read in, and ends in a transaction.
async fn fill_and_install(
    db: &Db,
    category: &Category,
    staged: &Group<'_>,
    live: &Group<'_>,
) -> Result<bool> {
    let stamp = category.stamp().to_string();
    let listings = Listings::open(db, &category.id).await?;
    let mut next = listings.next().await?;
    while let Some(batch) = next {
        let mut edits = Edits::default();
        for (member, card) in batch.iter().filter_map(|(_, listed)| listed.as_ref()) {
            edits.newcomer(member, category.settings.sold_out);
            edits.card(&member.product, Some(card));
        }
        let (applied, fetched) =
            tokio::join!(staged.apply(&stamp, &stamp, &edits), listings.next());
        next = fetched?;
        if !applied? {
            return Ok(false);
        }
    }
    db.rollback().await?;

    // Writers wait for this last step, so a slow rebuild cannot bury what they published.
    db.begin().await?;
    let Some((now, _)) = categories::lock(db, std::slice::from_ref(&category.id)).await?.pop()
    else {
        return Ok(false);
    };
    let Some(edits) = edits_between(db, category.stamp(), &now).await? else { return Ok(false) };
    let latest = now.stamp().to_string();
    Ok(staged.apply(&stamp, &latest, &edits).await? && live.install(staged, &latest).await?)
}

/// The category's stamp now, and the edits that lead there.
async fn edits_since(db: &Db, from: Stamp, id: &CategoryId) -> Result<Option<(Stamp, Edits)>> {
    db.snapshot().await?;
    let mut found = None;
    if let Some(category) = categories::get(db, id).await? {
        found = edits_between(db, from, &category).await?.map(|edits| (category.stamp(), edits));
    }
    db.rollback().await?;
    Ok(found)
}

/// `None` if only a rebuild leads there: the stamp is of another history, or too much has changed.
async fn edits_between(db: &Db, from: Stamp, to: &Category) -> Result<Option<Edits>> {
    if from == to.stamp() {
        return Ok(Some(Edits::default()));
    }
    if !descends(db, to, from).await?
        || !changes::settings_after(db, &to.id, from.version).await?.is_empty()
    {
        return Ok(None);
    }
    let revision = (from.revision != to.stamp().revision).then_some(from.revision);
    let listings = members::written_since(db, &to.id, from.version, revision, BATCH + 1).await?;
    Ok((listings.len() <= BATCH).then(|| edits(&listings, to.settings.sold_out)))
}

/// Whether the category has been in the state that this stamp names.
pub async fn descends(db: &Db, category: &Category, stamp: Stamp) -> store::Result<bool> {
    Ok(category.revisions.contains(&stamp.revision)
        && changes::link(db, &category.id, stamp.version)
            .await?
            .is_some_and(|(hash, _)| hash == stamp.head))
}

pub fn edits(listings: &[Listing], sold_out: SoldOut) -> Edits {
    let mut edits = Edits::default();
    for (product, listed) in listings {
        edits.member(product, listed.as_ref().map(|(member, _)| member), sold_out);
        edits.card(product, listed.as_ref().map(|(_, card)| card));
    }
    edits
}

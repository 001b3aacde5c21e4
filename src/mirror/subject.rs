//! What Redis mirrors, and how each kind is read from Postgres. Repair, the sweep and `verify`
//! know no more of it than this.

use std::fmt;

use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};

use super::Mirror;
use crate::{
    domain::{
        CategoryId, MetricId, SoldOut, Stamp,
        leaders::{Metric, MetricStamp},
    },
    redis::{Edits, KeyGroup},
    store::{
        BATCH, Db, LockWait, Result, WriteConnection, Writer, catalog_history, categories,
        categories::Category, changes, leaders, locks, members, members::MemberCard, metrics,
    },
};

/// These keep a script about as short as a move, which may have to wait for it. A product is in some
/// twenty of a metric's sets.
const LISTINGS_PER_STEP: usize = 250;
const TALLIES_PER_STEP: usize = 50;

/// A thing that has a group of keys in Redis.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MirrorSubject {
    Category(CategoryId),
    Metric(MetricId),
}

/// One committed state of a [`MirrorSubject`].
pub enum CommittedState {
    Category(Category),
    Metric(Metric),
}

/// Edits that make sense only once all are applied, each small enough for one script.
pub type Steps<'a> = BoxStream<'a, Result<Edits>>;

impl fmt::Display for MirrorSubject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Category(id) => write!(f, "category {id}"),
            Self::Metric(id) => write!(f, "metric {id}"),
        }
    }
}

impl Mirror {
    pub fn group(&self, subject: &MirrorSubject) -> KeyGroup<'_> {
        match subject {
            MirrorSubject::Category(id) => self.redis.category(id).0,
            MirrorSubject::Metric(id) => self.redis.metric(id),
        }
    }

    /// The stamp that Redis should have, by what this instance last saw.
    pub fn expected_stamp(&self, subject: &MirrorSubject) -> Option<String> {
        match subject {
            MirrorSubject::Category(id) => {
                let category = self.known.category(id).filter(|known| !known.settings.deleted)?;
                Some(category.stamp().to_string())
            }
            MirrorSubject::Metric(id) => Some(self.known.metric(id)?.to_string()),
        }
    }
}

impl MirrorSubject {
    /// Opens the transaction of a catch-up.
    pub async fn begin(&self, db: &WriteConnection) -> Result<()> {
        match self {
            Self::Category(_) => db.snapshot().await,
            // It takes many steps, which two instances must not interleave.
            Self::Metric(_) => {
                db.begin(LockWait::Long).await?;
                self.lock(db).await
            }
        }
    }

    /// Until the transaction ends, nobody publishes a newer state.
    pub async fn lock(&self, db: &Writer) -> Result<()> {
        match self {
            Self::Category(id) => categories::lock(db, std::slice::from_ref(id)).await.map(drop),
            Self::Metric(id) => locks::publishing(db, id).await,
        }
    }

    /// A category catches up in one step, but a metric can take seconds.
    pub async fn wait_for_catch_up(&self, db: &Db) -> Result<()> {
        match self {
            Self::Category(_) => Ok(()),
            // Outside a transaction, the lock is let go at once.
            Self::Metric(id) => locks::publishing(db, id).await,
        }
    }

    /// `None` if Redis should hold nothing of it.
    pub async fn read(&self, db: &Db) -> Result<Option<CommittedState>> {
        Ok(match self {
            Self::Category(id) => categories::get(db, id)
                .await?
                .filter(|c| !c.settings.deleted)
                .map(CommittedState::Category),
            Self::Metric(id) => metrics::get(db, id).await?.map(CommittedState::Metric),
        })
    }
}

impl CommittedState {
    pub fn stamp(&self) -> String {
        match self {
            Self::Category(category) => category.stamp().to_string(),
            Self::Metric(metric) => metric.stamp.to_string(),
        }
    }

    /// This state on the day of an earlier stamp: Redis is not at fault for the clock having moved.
    pub fn on_day_of(mut self, stamp: Option<&str>) -> Self {
        if let (Self::Metric(metric), Some(found)) = (&mut self, stamp.and_then(MetricStamp::parse))
        {
            metric.stamp.today = metric.stamp.today.min(found.today);
        }
        self
    }

    /// All that Redis should hold, each batch written into a `blank`. Needs a transaction.
    pub async fn contents<'a>(&self, db: &'a Db, blank: fn() -> Edits) -> Result<Steps<'a>> {
        Ok(match self {
            Self::Category(category) => {
                let sold_out = category.settings.sold_out;
                let batches = members::listings(db, &category.id).await?;
                let steps = move |batch: Vec<MemberCard>| {
                    let steps = batch
                        .chunks(LISTINGS_PER_STEP)
                        .map(|part| Ok(listing_edits(blank(), part, sold_out)));
                    stream::iter(Vec::from_iter(steps))
                };
                batches.map_ok(steps).try_flatten().boxed()
            }
            Self::Metric(metric) => metric_steps(db, metric, None, blank).await?,
        })
    }

    /// What leads here from a stamp. `None` if only a rebuild does: the stamp is of another
    /// history, or too much has changed.
    pub async fn since<'a>(&self, db: &'a Db, stamp: &str) -> Result<Option<Steps<'a>>> {
        match self {
            _ if stamp == self.stamp() => Ok(Some(stream::empty().boxed())),
            Self::Category(category) => category_since(db, category, stamp).await,
            Self::Metric(metric) => metric_since(db, metric, stamp).await,
        }
    }
}

async fn category_since<'a>(db: &Db, to: &Category, stamp: &str) -> Result<Option<Steps<'a>>> {
    let Some(from) = Stamp::parse(stamp) else { return Ok(None) };
    // Another `sold_out` puts members whose rows are unchanged into other lanes.
    let former = changes::settings_at(db, &to.id, from.version).await?;
    if !is_ancestor(db, to, from).await?
        || former.is_none_or(|it| it.sold_out != to.settings.sold_out)
    {
        return Ok(None);
    }
    let mut revision = None;
    if from.revision != to.revision
        && let Some(seen) = catalog_history::version_of(db, from.revision).await?
    {
        revision = catalog_history::least_revision_after(db, seen).await?;
    }
    let listings = members::written_since(db, &to.id, from.version, revision, BATCH + 1).await?;
    let edits = || listing_edits(Edits::default(), &listings, to.settings.sold_out);
    Ok((listings.len() <= BATCH).then(|| stream::iter([Ok(edits())]).boxed()))
}

/// A new day takes a rebuild, which is how past periods leave Redis.
async fn metric_since<'a>(db: &'a Db, to: &Metric, stamp: &str) -> Result<Option<Steps<'a>>> {
    match MetricStamp::parse(stamp).filter(|from| from.today == to.stamp.today) {
        Some(from) if metrics::is_ancestor(db, to, from).await? => {
            metric_steps(db, to, Some(from), Edits::default).await.map(Some)
        }
        _ => Ok(None),
    }
}

async fn metric_steps<'a>(
    db: &'a Db,
    metric: &Metric,
    since: Option<MetricStamp>,
    blank: fn() -> Edits,
) -> Result<Steps<'a>> {
    let batches = leaders::tallies(db, metric, since).await?;
    let tallies = batches.map_ok(|batch| stream::iter(batch).map(Ok)).try_flatten();
    let step = move |tallies: Vec<Result<_>>| {
        let mut edits = blank();
        for tally in tallies {
            edits.tally(&tally?);
        }
        Ok(edits)
    };
    Ok(tallies.chunks(TALLIES_PER_STEP).map(step).boxed())
}

/// Whether the category has been in the state that this stamp names.
pub async fn is_ancestor(db: &Db, category: &Category, stamp: Stamp) -> Result<bool> {
    Ok(catalog_history::version_of(db, stamp.revision).await?.is_some()
        && changes::hash_at(db, &category.id, stamp.version)
            .await?
            .is_some_and(|(hash, _)| hash == stamp.head))
}

fn listing_edits(mut edits: Edits, listings: &[MemberCard], sold_out: SoldOut) -> Edits {
    for (product, listing_edits) in listings {
        edits.member(product, listing_edits.as_ref().map(|(member, _)| member), sold_out);
        edits.card(product, listing_edits.as_ref().map(|(_, card)| card));
    }
    edits
}

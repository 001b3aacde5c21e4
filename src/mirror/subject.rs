//! The common interface to categories and metrics that repair, the sweep and `verify` work through.

use std::fmt;

use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream, try_join};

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

/// These batch sizes keep a script about as short as a move, which may have to wait for it. Tallies cost
/// more, because a product is in some twenty of a metric's sets.
const LISTINGS_PER_STEP: usize = 250;
const TALLIES_PER_STEP: usize = 50;

/// Something that is mirrored as a group of keys in Redis.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MirrorSubject {
    Category(CategoryId),
    Metric(MetricId),
}

pub enum CommittedState {
    Category(Category),
    Metric(Metric),
}

/// Batches of edits, each small enough for one script. Redis is consistent only once all are applied.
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

    /// The stamp that Redis should have, according to this instance's known state.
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
            // A metric's catch-up takes many steps, which two instances must not interleave.
            Self::Metric(_) => {
                db.begin(LockWait::Long).await?;
                self.lock(db).await
            }
        }
    }

    /// Keeps anyone from publishing a newer state until the transaction ends.
    pub async fn lock(&self, db: &Writer) -> Result<()> {
        match self {
            Self::Category(id) => categories::lock(db, std::slice::from_ref(id)).await.map(drop),
            Self::Metric(id) => locks::publishing(db, id).await,
        }
    }

    /// Waits for a metric's running catch-up, which can take seconds. A category catches up in one step.
    pub async fn wait_for_catch_up(&self, db: &Db) -> Result<()> {
        match self {
            Self::Category(_) => Ok(()),
            // Outside a transaction, the lock is released as soon as it is granted.
            Self::Metric(id) => locks::publishing(db, id).await,
        }
    }

    /// Returns `None` if the subject is deleted or unknown, and so should not be in Redis.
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

    /// Backdates a metric's state to the day of `stamp`, so that a change of date does not count as a mismatch.
    pub fn on_day_of(mut self, stamp: Option<&str>) -> Self {
        if let (Self::Metric(metric), Some(found)) = (&mut self, stamp.and_then(MetricStamp::parse))
        {
            metric.stamp.today = metric.stamp.today.min(found.today);
        }
        self
    }

    /// Streams all that Redis should contain, each batch added to a new `blank()`. Must run in a transaction.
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

    /// The steps from `stamp` to this state. `None` if the stamp is no ancestor or too old, which takes a rebuild.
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
    Ok(written_since(db, to, from).await?.map(|listings| {
        stream::iter([Ok(listing_edits(Edits::default(), &listings, to.settings.sold_out))]).boxed()
    }))
}

/// What a copy needs to get from a stamp to the category's present state, or `None` if that takes a rebuild.
pub(super) async fn written_since(
    db: &Db,
    to: &Category,
    from: Stamp,
) -> Result<Option<Vec<MemberCard>>> {
    let (former, link, seen) = try_join!(
        changes::settings_at(db, &to.id, from.version),
        changes::hash_at(db, &to.id, from.version),
        catalog_history::version_of(db, from.revision),
    )?;
    // A change of `sold_out` moves members between lanes without writing their rows.
    let has_same_lanes = former.is_some_and(|it| it.sold_out == to.settings.sold_out);
    let Some(seen) =
        seen.filter(|_| has_same_lanes && link.is_some_and(|(hash, _)| hash == from.head))
    else {
        return Ok(None);
    };
    let revision = match from.revision == to.revision {
        true => None,
        false => catalog_history::least_revision_after(db, seen).await?,
    };
    let listings = members::written_since(db, to, from.version, revision, BATCH + 1).await?;
    Ok((listings.len() <= BATCH).then_some(listings))
}

/// Returns `None` on a new day to force a rebuild, which is how past periods are dropped from Redis.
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

//! Keeps categories' indexes in memory: builds one when it is first asked for, and catches it up from Postgres.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use moka::{policy::EvictionPolicy, sync::Cache};
use parking_lot::{Mutex, RwLock};
use tokio_util::task::AbortOnDropHandle;

use super::{
    subject,
    view::{View, no_category},
};
use crate::{
    compute::{background, compute},
    domain::{
        CategoryId, MarketId, Member, ProductId, Stamp, Version,
        browse::{CategoryIndex, IndexedFields, PageSort, PublicFields, Slot},
    },
    error::{Error, Result},
    queue::Queues,
    refusal::refuse,
    store::{
        BATCH, Db, catalog_history, categories, categories::Category, products,
        products::StoredProduct,
    },
    workload::{ReadPools, Workload},
};

/// The most memory that all indexes take. Those that were used least recently go first.
const MAX_BYTES: u64 = 256 << 20;
/// A larger category's index would not leave room for others.
const MAX_MEMBERS: usize = 200_000;
/// A larger category's products are not kept whole.
pub const MAX_WHOLE: usize = 20_000;
/// How many past orders an index keeps for cursors, and for how long. That is brief, as cursors expire.
const PAST_ORDERS: usize = 8;
const PAST_ORDER_LIFE: Duration = Duration::from_secs(5);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IndexKey {
    pub category: CategoryId,
    pub market: Option<MarketId>,
    /// Whether it has every field, and not only the public ones.
    pub is_for_staff: bool,
}

pub struct Indexed {
    pub index: CategoryIndex,
    pub name: String,
    pub stamp: Stamp,
    /// The latest write to any of its members' details.
    pub revision: i64,
    /// Each member's latest write, from which `revision` follows.
    revisions: HashMap<ProductId, i64>,
    /// It is at least as new as the state with this digest, and as the state at `started`.
    digest: i64,
    started: Instant,
    built_bytes: usize,
    past_orders: Mutex<VecDeque<PastOrder>>,
}

/// A version, a revision and a sort.
pub type PastOrderKey = (Version, i64, Option<PageSort>);
type PastOrder = (PastOrderKey, Instant, Arc<[Slot]>);
/// It is never locked across an `await`.
pub type SharedIndex = Arc<RwLock<Indexed>>;

pub struct Indexes {
    reads: ReadPools,
    pub public: Arc<PublicFields>,
    cache: Cache<IndexKey, (SharedIndex, u32)>,
    /// Merges concurrent builds and catch-ups of one index.
    queues: Queues<IndexKey>,
}

impl Indexed {
    pub fn past_order(&self, key: PastOrderKey) -> Option<Arc<[Slot]>> {
        let orders = self.past_orders.lock();
        let found = orders
            .iter()
            .find(|(other, kept, _)| *other == key && kept.elapsed() < PAST_ORDER_LIFE);
        found.map(|(.., order)| order.clone())
    }

    pub fn keep_past_order(&self, key: PastOrderKey, order: Arc<[Slot]>) -> Arc<[Slot]> {
        let mut orders = self.past_orders.lock();
        orders.truncate(PAST_ORDERS - 1);
        orders.push_front((key, Instant::now(), order.clone()));
        order
    }

    fn put(&mut self, members: &[Member], mut products: HashMap<ProductId, StoredProduct>) {
        for (member, stored) in
            members.iter().filter_map(|it| Some((it, products.remove(&it.product)?)))
        {
            self.revisions.insert(member.product.clone(), stored.revision);
            self.index.put(member, stored.entry.product);
        }
    }

    fn finish(&mut self, category: &Category) {
        self.index.finish();
        self.revision = self.revisions.values().copied().max().unwrap_or(0);
        (self.name, self.stamp) = (category.settings.name.clone(), category.stamp());
    }
}

impl Indexes {
    pub fn new(reads: &ReadPools, public: PublicFields) -> Self {
        let cache =
            Cache::builder().max_capacity(MAX_BYTES).weigher(|_, (_, bytes): &(_, u32)| *bytes);
        let cache = cache.eviction_policy(EvictionPolicy::lru()).build();
        Self { reads: reads.clone(), public: public.into(), cache, queues: Queues::default() }
    }

    /// Returns an index that is at least as new as `known`. After an error, an older one may come with that.
    pub async fn current(
        &self,
        key: &IndexKey,
        known: &Category,
    ) -> Result<SharedIndex, (Error, Option<SharedIndex>)> {
        let (asked, cached) = (Instant::now(), || self.cache.get(key).map(|(index, _)| index));
        let is_current = |index: &SharedIndex| {
            let index = index.read();
            index.digest == known.digest || index.started >= asked
        };
        if let Some(index) = cached().filter(is_current) {
            return Ok(index);
        }
        let _turn = self.queues.wait_for_turn(key.clone()).await;
        let old = cached();
        if let Some(index) = old.clone().filter(is_current) {
            return Ok(index);
        }
        let started = Instant::now();
        let index =
            Box::pin(self.update(key, known, old.as_ref())).await.map_err(|error| (error, old))?;
        let bytes = {
            let mut index = index.write();
            (index.digest, index.started) = (known.digest, started);
            index.index.bytes()
        };
        self.cache.insert(key.clone(), (index.clone(), bytes.try_into().unwrap_or(u32::MAX)));
        Ok(index)
    }

    /// Builds an index of a past view, which is not kept. It must run in a transaction.
    pub async fn of_past(
        &self,
        db: &Db,
        view: &View,
        market: Option<MarketId>,
    ) -> Result<CategoryIndex> {
        let members = view.in_postgres(db).members().await?;
        check_size(&view.category.id, members.len())?;
        let mut index =
            CategoryIndex::new(market, IndexedFields::All, view.sold_out, members.len());
        for members in members.chunks(BATCH) {
            let mut products =
                catalog_history::at(db, &ids(members), view.moment.unwrap_or_default()).await?;
            members
                .iter()
                .filter_map(|it| Some((it, products.remove(&it.product)?)))
                .for_each(|(it, product)| index.put(it, product));
        }
        compute(members.len(), || index.finish());
        Ok(index)
    }

    async fn update(
        &self,
        key: &IndexKey,
        known: &Category,
        old: Option<&SharedIndex>,
    ) -> Result<SharedIndex> {
        check_size(&known.id, known.size)?;
        let [quick, long] = match key.is_for_staff {
            true => [Workload::Editors, Workload::Reports],
            false => [Workload::Shoppers, Workload::ShopperScans],
        };
        // Values that no product has any more, and the slots of those that have left, go only with a rebuild.
        let is_lean = |old: &&SharedIndex| {
            let old = old.read();
            old.index.bytes() < 2 * old.built_bytes + (64 << 10)
        };
        if let Some(old) = old.filter(is_lean)
            && catch_up(&self.reads.of(quick).snapshot().await?, &key.category, old).await?
        {
            return Ok(old.clone());
        }
        let (key, public) = (key.clone(), self.public.clone());
        let pool = self.reads.of(long).clone();
        let building =
            background().spawn(async move { build(&pool.snapshot().await?, key, public).await });
        AbortOnDropHandle::new(building)
            .await
            .expect("a build does not panic")
            .map(|it| Arc::new(RwLock::new(it)))
    }
}

async fn build(db: &Db, key: IndexKey, public: Arc<PublicFields>) -> Result<Indexed> {
    let view = View::of(db, &key.category, None).await?;
    let (category, members) = (&view.category, view.in_postgres(db).members().await?);
    let fields = match key.is_for_staff {
        true if category.size <= MAX_WHOLE => IndexedFields::Whole,
        true => IndexedFields::All,
        false => IndexedFields::Public(public),
    };
    let mut indexed = Indexed {
        index: CategoryIndex::new(key.market, fields, view.sold_out, members.len()),
        name: String::new(),
        stamp: category.stamp(),
        revision: 0,
        revisions: HashMap::with_capacity(members.len()),
        digest: category.digest,
        started: Instant::now(),
        built_bytes: 0,
        past_orders: Mutex::default(),
    };
    for members in members.chunks(1_000) {
        indexed.put(members, products::stored(db, &ids(members)).await?);
    }
    indexed.finish(category);
    indexed.built_bytes = indexed.index.bytes();
    metrics::counter!("endcap_index_builds_total").increment(1);
    Ok(indexed)
}

/// Returns false if that takes a rebuild.
async fn catch_up(db: &Db, id: &CategoryId, shared: &SharedIndex) -> Result<bool> {
    let (category, from) = (categories::get(db, id).await?, shared.read().stamp);
    let category = category.filter(|it| !it.settings.deleted).ok_or_else(|| no_category(id))?;
    if category.stamp() == from {
        return Ok(true);
    }
    let Some(written) = subject::written_since(db, &category, from).await? else {
        return Ok(false);
    };
    let (mut members, mut gone) = (Vec::new(), Vec::new());
    for (product, listing) in written {
        match listing {
            Some((member, _)) => members.push(member),
            None => gone.push(product),
        }
    }
    let products = products::stored(db, &ids(&members)).await?;
    compute(category.size / 10 + members.len(), || {
        let mut indexed = shared.write();
        for product in &gone {
            indexed.index.remove(product);
            indexed.revisions.remove(product);
        }
        indexed.put(&members, products);
        indexed.finish(&category);
    });
    Ok(true)
}

fn ids(members: &[Member]) -> Vec<ProductId> {
    members.iter().map(|member| member.product.clone()).collect()
}

fn check_size(id: &CategoryId, size: usize) -> Result<()> {
    if size > MAX_MEMBERS {
        refuse!(LimitExceeded { limit: MAX_MEMBERS } =>
            "filters, sorts, facets and markets are for categories of at most {MAX_MEMBERS} products, and {id:?} has more");
    }
    Ok(())
}

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use serde::Serialize;

use super::{Storefront, cursor::TopCursor};
use crate::{
    compute::compute,
    domain::{
        CategoryId, MarketId, Position, Version,
        browse::{BrowseQuery, FacetCounts},
    },
    error::Result,
    features::listing::TopPage,
    mirror::{
        cache::{CachedPage, Fill, PageAnswer, unreachable},
        subject::is_ancestor,
        view::View,
    },
    redis::category::RedisPage,
    refusal::refuse,
    store::categories::Category,
    workload::Workload,
};

/// How long a page of a replaced version is cached. It is brief, as its cursor expires without any change.
const CONTINUED_LIFE: Duration = Duration::from_secs(1);
const WHOLE: usize = usize::MAX;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PageKey {
    pub category: CategoryId,
    pub offset: usize,
    pub limit: usize,
    /// Set unless it is simply the served order.
    pub(super) browse: Option<Arc<BrowseQuery>>,
    /// A cursor through an order that may have been replaced.
    pub(super) continues: Option<TopCursor>,
}

impl PageKey {
    pub fn new(category: CategoryId, offset: usize, limit: usize) -> Self {
        Self { category, offset, limit, browse: None, continues: None }
    }

    /// The key of the whole served order, as ids.
    pub fn whole(category: CategoryId) -> Self {
        Self::new(category, 0, WHOLE)
    }

    pub fn browsing(self, query: BrowseQuery) -> Self {
        Self { browse: (!query.is_plain()).then(|| query.into()), ..self }
    }

    pub fn bytes(&self) -> usize {
        self.browse.as_ref().map_or(0, |query| query.bytes())
    }

    pub(super) fn is_whole(&self) -> bool {
        self.limit == WHOLE
    }

    fn market(&self) -> Option<&MarketId> {
        self.browse.as_ref()?.market.as_ref()
    }
}

impl Storefront {
    /// Returns the page if it is cached and known to be fresh. This does no I/O.
    pub fn cached_top(&self, key: &PageKey) -> Option<Arc<CachedPage>> {
        // Check the lease before the state: a poll updates the state first, and only then renews the lease.
        let digest = self
            .mirror
            .poller
            .is_fresh()
            .then(|| self.mirror.known.category(&key.category))??
            .digest;
        self.pages
            .get(key, digest)
            .filter(|_| key.market().is_none_or(|it| self.mirror.known.has_market(it)))
    }

    pub async fn top(
        &self,
        mut key: PageKey,
        cursor: Option<TopCursor>,
        min_version: Option<Version>,
    ) -> Result<PageAnswer> {
        let (category, fresh) = self
            .mirror
            .locate(&key.category, min_version.max(cursor.map(|cursor| cursor.version)))
            .await?;
        self.mirror.check_market(key.market()).await?;
        // Only a fill that starts after this point is sure to see what `locate` has learnt.
        let asked = Instant::now();
        if let Some(least) = min_version.filter(|least| *least > category.version) {
            let latest = category.version;
            refuse!(
                VersionNotReached,
                "`min_version` is {least}, but the latest version is {latest}"
            );
        }
        if let Some(cursor) = cursor {
            key.offset = cursor.offset;
            if cursor.version == category.version && key.browse.is_none() {
                let answer = self.page(&key, &category, fresh, asked).await?;
                if answer.page.version == cursor.version {
                    return Ok(answer);
                }
            }
            key.continues = Some(cursor);
        }
        let answer = self.page(&key, &category, fresh, asked).await?;
        match min_version {
            Some(least) if answer.page.version < least && cursor.is_none() => Err(unreachable()),
            _ => Ok(answer),
        }
    }

    async fn page(
        &self,
        key: &PageKey,
        category: &Category,
        fresh: bool,
        asked: Instant,
    ) -> Result<PageAnswer> {
        let is_current = |page: &CachedPage| {
            let outlived = key.continues.is_some() && page.started.elapsed() > CONTINUED_LIFE;
            page.digest == category.digest && !outlived
        };
        self.pages.get_or_fill(key, fresh, asked, is_current, self.fill(key, category)).await
    }

    async fn fill(&self, key: &PageKey, category: &Category) -> Fill {
        let started = Instant::now();
        // Use the newest known state, so that the requests queued behind this fill can reuse its page.
        let known = self.mirror.known.category(&key.category);
        let category = known.as_deref().unwrap_or(category);

        if let Some(query) = &key.browse {
            return self.fill_from_index(key, query, category, started).await;
        }
        if key.is_whole() {
            return match Box::pin(self.whole_order(&key.category)).await {
                Ok(order) => Fill::Current(compute(order.ids.len(), || {
                    CachedPage::new(&order, order.version, category.digest, started)
                })),
                Err(error) => Fill::Failed(error, None),
            };
        }

        let top = match key.continues {
            None => {
                let group = self.mirror.redis.category(&key.category);
                self.pages.with_read_permit(group.top(key.offset, key.limit)).await.ok().flatten()
            }
            Some(_) => None,
        };
        let from_redis = |top: RedisPage| {
            CachedPage::of_json(
                self.page_from_redis(key, &category.settings.name, &top),
                top.stamp.version,
                category.digest,
                started,
            )
        };
        let (source, page) = match top {
            Some(top) if top.stamp == category.stamp() => ("redis", from_redis(top)),
            // This large future is boxed so that the common path does not pay for moving it.
            _ => match Box::pin(self.ask_postgres(key, category, top.as_ref())).await {
                Ok(Some(page)) => {
                    ("postgres", CachedPage::new(&page, page.version, category.digest, started))
                }
                Ok(None) => ("redis", from_redis(top.expect("Postgres vouched for it"))),
                Err(error) => return Fill::Failed(error, top.map(from_redis)),
            },
        };
        metrics::counter!("endcap_top_fills_total", "source" => source).increment(1);
        Fill::Current(page)
    }

    /// Returns `None` if Redis's page can be used: its stamp is committed, and no older than the known one.
    async fn ask_postgres(
        &self,
        key: &PageKey,
        known: &Category,
        top: Option<&RedisPage>,
    ) -> Result<Option<TopPage>> {
        let db = self.reads.of(Workload::Shoppers).get().await?;
        let view = View::of(&db, &key.category, None).await?;
        if let Some(RedisPage { stamp, .. }) = top
            && (*stamp == view.category.stamp()
                || stamp.version > known.version
                    && is_ancestor(&db, &view.category, *stamp).await?)
        {
            return Ok(None);
        }
        if let Some(page) = self.read_page(&db, view, key, false).await? {
            return Ok(Some(page));
        }
        drop(db);
        let db = self.reads.of(Workload::ShopperScans).get().await?;
        self.read_page(&db, View::of(&db, &key.category, None).await?, key, true).await
    }

    fn page_from_redis(
        &self,
        key: &PageKey,
        name: &str,
        RedisPage { stamp, sizes, cards }: &RedisPage,
    ) -> Vec<u8> {
        let (version, total, end) = (stamp.version, sizes.total(), key.offset + key.limit);
        let next = (end < total).then(|| self.sign(key, TopCursor::new(version, end)));
        let cards = Vec::from_iter(cards.iter().map(String::as_str));
        PageParts { version, name, total, first: key.offset, cards, next, facets: None }.splice()
    }
}

/// A [`TopPage`] whose cards are JSON already.
pub(super) struct PageParts<'a> {
    pub version: Version,
    pub name: &'a str,
    pub total: usize,
    /// The rank of the first card.
    pub first: usize,
    pub cards: Vec<&'a str>,
    pub next: Option<String>,
    pub facets: Option<BTreeMap<String, FacetCounts>>,
}

impl PageParts<'_> {
    /// Builds the page's JSON around the cards, without parsing them.
    pub fn splice(self) -> Vec<u8> {
        fn add(json: &mut Vec<u8>, before: &str, value: &impl Serialize) {
            json.extend(before.as_bytes());
            serde_json::to_writer(json, value).expect("a page is JSON");
        }
        let mut json =
            Vec::with_capacity(self.cards.iter().map(|card| card.len() + 20).sum::<usize>() + 200);
        add(&mut json, r#"{"version":"#, &self.version);
        add(&mut json, r#","name":"#, &self.name);
        add(&mut json, r#","total":"#, &self.total);
        json.extend(br#","items":["#);
        for (rank, card) in (self.first..).zip(self.cards) {
            add(
                &mut json,
                if rank > self.first { r#",{"position":"# } else { r#"{"position":"# },
                &Position::of_rank(rank),
            );
            json.push(b',');
            json.extend(&card.as_bytes()[1..]);
        }
        add(&mut json, r#"],"next":"#, &self.next);
        self.facets.iter().for_each(|facets| add(&mut json, r#","facets":"#, facets));
        json.push(b'}');
        json
    }
}

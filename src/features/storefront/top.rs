use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{Storefront, served::TopCursor};
use crate::{
    compute::compute,
    domain::{CategoryId, Position, Version},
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
    /// The replaced version that a cursor pages through.
    pub(super) continues: Option<Version>,
}

impl PageKey {
    pub fn new(category: CategoryId, offset: usize, limit: usize) -> Self {
        Self { category, offset, limit, continues: None }
    }

    /// The key of the whole served order, as ids.
    pub fn whole(category: CategoryId) -> Self {
        Self::new(category, 0, WHOLE)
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
        self.pages.get(key, digest)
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
            if cursor.version == category.version {
                let answer = self.page(&key, &category, fresh, asked).await?;
                if answer.page.version == cursor.version {
                    return Ok(answer);
                }
            }
            key.continues = Some(cursor.version);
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

        if key.limit == WHOLE {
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
            CachedPage::of_json(self.splice(key, &top), top.stamp.version, category.digest, started)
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

    /// Builds a [`TopPage`]'s JSON around the cards from Redis, without parsing them.
    fn splice(&self, key: &PageKey, RedisPage { stamp, sizes, cards }: &RedisPage) -> Vec<u8> {
        let (version, total) = (stamp.version, sizes.total());
        let mut json = format!(r#"{{"version":{version},"total":{total},"items":["#);
        json.reserve(cards.iter().map(|card| card.len() + 20).sum::<usize>() + 60);
        for (rank, card) in (key.offset..).zip(cards) {
            let comma = if rank > key.offset { "," } else { "" };
            json.extend([
                comma,
                r#"{"position":"#,
                &Position::of_rank(rank).to_string(),
                ",",
                &card[1..],
            ]);
        }
        let next = self.cursor(&key.category, version, key.offset + key.limit, total);
        json.extend([r#"],"next":"#, &serde_json::json!(next).to_string(), "}"]);
        json.into_bytes()
    }
}

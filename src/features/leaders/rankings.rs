//! Reads a ranking from the page cache, then from Redis if it is current and shop-wide, then from Postgres.

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::{NaiveDate, Utc};

use super::{
    Leaders,
    hidden::HiddenProducts,
    standings,
    standings::{Total, Totals},
};
use crate::{
    domain::{
        CategoryId, MetricId, ProductId, Version,
        leaders::{Board, Figure, Metric, MetricStamp, Ranked, RankingSlice, span::Span},
    },
    error::Result,
    mirror::{
        cache::{CachedPage, Fill, PageAnswer, unreachable},
        subject::MirrorSubject,
    },
    redis::metric::LeadersSlice,
    store::{Db, leaders, members, metrics},
    workload::Workload,
};

/// A catch-up is much quicker than ranking in Postgres, so a reader waits this long for one.
const REPAIR_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct LeadersKey {
    pub metric: MetricId,
    pub span: Span,
    pub by: Figure,
    /// A day in the period; `None` is today.
    pub date: Option<NaiveDate>,
    pub category: Option<CategoryId>,
    /// Whether the caller is a storefront, which gets only served products and no figures.
    pub public: bool,
    pub slice: RankingSlice,
}

impl Leaders {
    pub async fn leaders(&self, key: &LeadersKey) -> Result<PageAnswer> {
        let asked = Instant::now();
        let fresh = match &key.category {
            Some(id) => self.mirror.locate(id, None).await?.1,
            None => self.mirror.poller.is_fresh() || self.mirror.poller.refresh(key.public).await,
        };
        let hidden = match key.public && key.category.is_none() {
            true => self.hidden_products(fresh).await?,
            false => Arc::default(),
        };
        let (_, digest) = self.known(key, &hidden);
        let is_current = |page: &CachedPage| page.digest == digest;
        let answer = self
            .pages
            .get_or_fill(key, fresh, asked, is_current, self.fill_leaders(key, &hidden))
            .await?;
        if answer.stale && !key.public { Err(unreachable()) } else { Ok(answer) }
    }

    pub async fn totals(
        &self,
        metric: &MetricId,
        span: Span,
        date: Option<NaiveDate>,
        mut products: Vec<ProductId>,
        category: Option<&CategoryId>,
    ) -> Result<Totals> {
        let db = self.reads.get().await?;
        if let Some(category) = category {
            let members = members::find(&db, category, &products).await?;
            let members: HashSet<_> = members.iter().map(|member| &member.product).collect();
            products.retain(|product| members.contains(product));
        }
        let date = date.unwrap_or(self.stamp_in(&db, metric).await?.today);
        let figures = leaders::figures_of(&db, metric, span, date, &products).await?;
        Ok(Totals { items: products.into_iter().zip(figures).map(Total::from).collect() })
    }

    pub async fn metrics(&self) -> Result<Vec<Metric>> {
        Ok(metrics::all(&self.reads.get().await?).await?)
    }

    /// Returns the metric's known stamp, and a digest of all that the page depends on.
    fn known(&self, key: &LeadersKey, hidden: &HiddenProducts) -> (MetricStamp, i64) {
        let stamp = self.mirror.known.metric(&key.metric).unwrap_or_else(|| self.unused_stamp());
        let category =
            key.category.as_ref().and_then(|id| Some(self.mirror.known.category(id)?.digest));
        (
            stamp,
            BuildHasherDefault::<DefaultHasher>::new().hash_one((stamp, category, hidden.digest))
                as i64,
        )
    }

    pub(super) async fn stamp_in(&self, db: &Db, metric: &MetricId) -> Result<MetricStamp> {
        Ok(metrics::get(db, metric)
            .await?
            .map_or_else(|| self.unused_stamp(), |metric| metric.stamp))
    }

    /// The stamp of a metric that has no signals yet.
    fn unused_stamp(&self) -> MetricStamp {
        MetricStamp::new(0, Default::default(), Utc::now(), self.timezone)
    }

    async fn fill_leaders(&self, key: &LeadersKey, hidden: &HiddenProducts) -> Fill {
        let (started, (known, digest)) = (Instant::now(), self.known(key, hidden));
        let encode = |(stamp, ranked): (MetricStamp, Vec<Ranked>)| -> Result<CachedPage> {
            let page = standings::present(key, key.date.unwrap_or(stamp.today), ranked)?;
            Ok(CachedPage::new(
                &page,
                Version(stamp.revision + stamp.catalog.version),
                digest,
                started,
            ))
        };
        // Fetching one extra item shows whether there is a next page.
        let slice = match key.slice.clone() {
            RankingSlice::Page { offset, limit } => RankingSlice::Page { offset, limit: limit + 1 },
            around => around,
        };
        let cached = match hidden.widen(&slice) {
            Some(wide) => self.leaders_in_redis(key, &wide, known).await,
            None => None,
        };
        let cached = cached.map(|(stamp, ranked)| (stamp, hidden.narrow(&slice, ranked)));
        let from_postgres = match cached.as_ref().map(|(stamp, _)| *stamp) {
            Some(stamp) if stamp == known => Ok(None),
            found => self.leaders_in_postgres(key, &slice, known, found).await,
        };
        let (source, found) = match from_postgres {
            Ok(Some(found)) => ("postgres", found),
            Ok(None) => ("redis", cached.expect("Redis had it")),
            Err(error) => {
                return Fill::Failed(error, cached.and_then(|cached| encode(cached).ok()));
            }
        };
        ::metrics::counter!("endcap_leaders_fills_total", "source" => source).increment(1);
        encode(found).map_or_else(|error| Fill::Failed(error, None), Fill::Current)
    }

    /// Reads the ranking from Redis, at whichever stamp that has.
    async fn leaders_in_redis(
        &self,
        key: &LeadersKey,
        slice: &RankingSlice,
        known: MetricStamp,
    ) -> Option<(MetricStamp, Vec<Ranked>)> {
        let Span::Calendar(period) = key.span else { return None };
        let board = Board { metric: key.metric.clone(), period, by: key.by };
        let days = |date| period.days(date);
        let covers_date =
            |stamp: MetricStamp| key.date.is_none_or(|date| days(date) == days(stamp.today));
        if key.category.is_some() || known.revision == 0 || !covers_date(known) {
            return None;
        }
        let read =
            || self.pages.with_read_permit(self.mirror.redis.leaders(&board, key.public, slice));
        let mut found = read().await.ok()?;
        let behind = found.as_ref().is_none_or(|found| found.stamp.join(known) != found.stamp);
        if behind && self.mirror.poller.is_fresh() {
            let repair = self.mirror.repair(MirrorSubject::Metric(key.metric.clone()));
            tokio::time::timeout(REPAIR_TIMEOUT, repair).await.ok();
            found = read().await.ok()?;
        }
        let LeadersSlice { stamp, ranked } = found.filter(|found| covers_date(found.stamp))?;
        Some((stamp, ranked?))
    }

    /// Returns `None` if Redis's answer can be used: its stamp is committed, and no older than the known one.
    async fn leaders_in_postgres(
        &self,
        key: &LeadersKey,
        slice: &RankingSlice,
        known: MetricStamp,
        found: Option<MetricStamp>,
    ) -> Result<Option<(MetricStamp, Vec<Ranked>)>> {
        let LeadersKey { metric, span, by, date, category, public, .. } = key;
        let workload = match public {
            false => Workload::Editors,
            // Redis's answer may only need confirming, which should not queue behind shop-wide rankings.
            true if found.is_some() => Workload::ShopperScans,
            true if category.is_some() => Workload::ShopperCategoryLeaders,
            true => Workload::ShopperLeaders,
        };
        let db = self.reads.of(workload).snapshot().await?;
        let stamp = self.stamp_in(&db, metric).await?;
        if let Some(found) =
            found.filter(|found| found.join(known) == *found && found.today == stamp.today)
            && metrics::is_ancestor(&db, &Metric { id: metric.clone(), stamp }, found).await?
        {
            return Ok(None);
        }
        let date = date.unwrap_or(stamp.today);
        Ok(Some((
            stamp,
            leaders::ranked(&db, (metric, *span, *by), date, category.as_ref(), *public, slice)
                .await?,
        )))
    }
}

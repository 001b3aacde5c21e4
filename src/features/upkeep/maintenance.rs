//! Renormalizing, rebuilding, and whether a category needs either.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    engine::{Intent, Scope, Write},
    error::Result,
    mirror::{mirrored::Mirror, view::View},
    ranking::{CategoryId, ProductId, Version, history::chain::Source, order::scores::Room},
    refusal::Code,
    service::Service,
    store::{categories, locks, members},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Health {
    pub version: Version,
    pub redis: RedisState,
    /// How many more drops the tightest gap takes before a move has to respace; null if empty.
    pub headroom: Option<u32>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RedisState {
    InStep,
    OutOfStep,
    NotLoaded,
    Unreachable,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Renormalized {
    /// How many members got new scores.
    pub respaced: usize,
}

impl Service {
    /// The one named, or else every category.
    pub async fn category_ids(&self, only: Option<CategoryId>) -> Result<Vec<CategoryId>> {
        if let Some(id) = only {
            return Ok(vec![id]);
        }
        let all = categories::all(&self.reader().await?).await?.into_iter();
        Ok(all.filter(|category| !category.settings.deleted).map(|category| category.id).collect())
    }

    pub async fn health(&self, id: &CategoryId) -> Result<Health> {
        let db = self.reader().await?;
        let View { category, version, .. } = View::of(&db, id, None).await?;
        let redis = match self.redis.category(id).0.stamp().await {
            Ok(Some(stamp)) if stamp == category.stamp().to_string() => RedisState::InStep,
            Ok(Some(_)) => RedisState::OutOfStep,
            Ok(None) => RedisState::NotLoaded,
            Err(_) => RedisState::Unreachable,
        };
        Ok(Health {
            version,
            redis,
            headroom: members::smallest_gap(&db, id).await?.map(i64::ilog2),
        })
    }

    /// The one category named, or else all that Redis should hold.
    pub async fn mirrors(&self, only: Option<CategoryId>) -> Result<Vec<Mirror>> {
        let metrics = if only.is_none() { self.metrics().await? } else { vec![] };
        let categories = self.category_ids(only).await?.into_iter().map(Mirror::Category);
        Ok(categories.chain(metrics.into_iter().map(|metric| Mirror::Metric(metric.id))).collect())
    }

    pub async fn rebuild(&self, mirror: &Mirror) -> Result<()> {
        if let Mirror::Category(id) = mirror {
            self.category(id).await?;
        }
        let rebuilt = self.rebuild_now(mirror).await;
        Ok(rebuilt.map_err(|error| {
            Code::Unavailable.because(format!("{mirror} was not rebuilt: {error}"))
        })?)
    }

    /// Widens every narrow gap now.
    pub async fn renormalize(&self, intent: &Intent, id: &CategoryId) -> Result<Renormalized> {
        let write = self.begin(intent, Scope::Category(id), Source::Renormalization).await?;
        write.category(id)?;
        let tight = members::beside_gaps_under(&write.db, id, Room::THOROUGH.too_tight).await?;
        write.widen(id, tight, Room::THOROUGH).await
    }

    pub async fn crowded_categories(&self) -> Result<Vec<CategoryId>> {
        Ok(members::crowded_categories(&self.reader().await?).await?)
    }

    /// Widens the gaps that writes reported as crowded, unless another instance is renormalizing.
    pub async fn relieve(&self, id: CategoryId) -> Result<()> {
        let (id, intent) = (&id, Intent::by("system:renormalization"));
        let write = self.begin(&intent, Scope::Category(id), Source::Renormalization).await?;
        if locks::try_renormalization(&write.db).await? {
            let crowded = members::take_crowded(&write.db, id).await?;
            write.widen(id, crowded, Room::ROUTINE).await?;
        }
        Ok(())
    }
}

impl Write<'_> {
    async fn widen(
        mut self,
        id: &CategoryId,
        around: Vec<ProductId>,
        room: Room,
    ) -> Result<Renormalized> {
        let mut draft = self.draft(id, Some(around.clone())).await?;
        draft.widen(&around, room)?;
        let respaced = self.record(id, draft, None).await?.map_or(0, |change| change.entries.len());
        metrics::counter!("endcap_renormalized_members_total").increment(respaced as u64);
        self.commit(Renormalized { respaced }).await
    }
}

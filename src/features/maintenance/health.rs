use serde::Serialize;
use utoipa::ToSchema;

use super::Maintenance;
use crate::{
    domain::{CategoryId, Version},
    engine::WriteContext,
    error::Result,
    mirror::{repair::RepairError, subject::MirrorSubject, view::View},
    refusal::refusal,
    store,
    store::{categories, gaps},
};

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Health)]
pub struct CategoryHealth {
    pub version: Version,
    pub redis: RedisState,
    /// How many more drops the tightest gap takes before a move has to respace; null if empty.
    pub headroom: Option<u32>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RedisState {
    InStep,
    OutOfStep,
    NotLoaded,
    Unreachable,
}

impl Maintenance {
    /// Returns `only`, or else every category that is not deleted.
    pub async fn category_ids(&self, only: Option<CategoryId>) -> Result<Vec<CategoryId>> {
        if let Some(id) = only {
            return Ok(vec![id]);
        }
        let all = categories::all(&self.reads.get().await?).await?.into_iter();
        Ok(all.filter(|category| !category.settings.deleted).map(|category| category.id).collect())
    }

    pub async fn health(&self, id: &CategoryId) -> Result<CategoryHealth> {
        let db = self.reads.get().await?;
        let View { category, version, .. } = View::of(&db, id, None).await?;
        let redis = match self.mirror.redis.category(id).0.stamp().await {
            Ok(Some(stamp)) if stamp == category.stamp().to_string() => RedisState::InStep,
            Ok(Some(_)) => RedisState::OutOfStep,
            Ok(None) => RedisState::NotLoaded,
            Err(_) => RedisState::Unreachable,
        };
        if matches!(redis, RedisState::OutOfStep | RedisState::NotLoaded) {
            drop(self.mirror.repair(MirrorSubject::Category(id.clone())));
        }
        Ok(CategoryHealth {
            version,
            redis,
            headroom: gaps::smallest_gap(&db, id).await?.map(i64::ilog2),
        })
    }

    /// Returns the category `only`, or else every category and metric that Redis should have.
    pub async fn subjects(&self, only: Option<CategoryId>) -> Result<Vec<MirrorSubject>> {
        let metrics = if only.is_none() {
            store::metrics::all(&self.reads.get().await?).await?
        } else {
            vec![]
        };
        let categories = self.category_ids(only).await?.into_iter().map(MirrorSubject::Category);
        Ok(categories
            .chain(metrics.into_iter().map(|metric| MirrorSubject::Metric(metric.id)))
            .collect())
    }

    pub async fn rebuild_category(
        &self,
        context: &WriteContext,
        id: &CategoryId,
    ) -> Result<CategoryHealth> {
        self.rebuild(&MirrorSubject::Category(id.clone())).await?;
        self.engine.answer_once(context, self.health(id).await?).await
    }

    pub async fn rebuild(&self, subject: &MirrorSubject) -> Result<()> {
        if let MirrorSubject::Category(id) = subject {
            View::of(&self.reads.get().await?, id, None).await?;
        }
        let rebuilt = self.mirror.rebuild_now(subject).await;
        Ok(rebuilt.map_err(|error| match error {
            RepairError::Postgres(_) => refusal!(Unavailable, "{subject} was not rebuilt: {error}"),
            _ => refusal!(Unavailable::RedisUnavailable => "{subject} was not rebuilt: {error}"),
        })?)
    }
}

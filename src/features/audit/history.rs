//! Searching history.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::Audit;
use crate::{
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::check_range,
    ranking::{
        Action, ActorKind, CategoryId, Pin, Position, ProductId, Score, Settings, Source, Version,
    },
    store::search::{self, Found},
};

pub use crate::store::search::Filter;

#[derive(Debug, Serialize, ToSchema)]
pub struct HistoryItem {
    pub change: Uuid,
    pub category: CategoryId,
    pub version: Version,
    pub at: DateTime<Utc>,
    pub actor: String,
    /// Null in rows of hash format 1.
    pub actor_kind: Option<ActorKind>,
    /// Of a person or a token.
    pub actor_id: Option<Uuid>,
    pub reason: Option<String>,
    pub source: Source,
    /// The change that this one takes back.
    pub undoes: Option<Uuid>,
    pub plan: Option<Uuid>,
    /// The action searched for, or else the first of `actions`.
    pub action: Action,
    /// All that the change did to this product.
    pub actions: Vec<Action>,
    pub product: Option<ProductId>,
    /// As it is today.
    pub product_name: Option<String>,
    /// Curated positions.
    pub from: Option<Position>,
    pub to: Option<Position>,
    pub old_score: Option<Score>,
    pub new_score: Option<Score>,
    /// The product's pin after the change.
    pub pin: Option<Pin>,
    pub hidden_until: Option<DateTime<Utc>>,
    /// The category's new settings, for the action `settings`.
    pub settings: Option<Settings>,
}

impl Audit {
    pub async fn history(&self, filter: &Filter, paging: &Paging) -> Result<Page<HistoryItem>> {
        check_range(filter.from, filter.to)?;
        let after = paging.mark()?;
        let found =
            search::page(&self.reads.get().await?, filter, after.as_ref(), paging.fetch()).await?;
        Ok(paging.page(found, |found| found.mark.clone()).map(|found| item(found, filter.action)))
    }
}

fn item(Found { change, entry, product_name, .. }: Found, sought: Option<Action>) -> HistoryItem {
    let (cause, entry) = (change.cause, entry.as_ref());
    let actions = entry.map_or(vec![Action::Settings], |entry| entry.actions().collect());
    HistoryItem {
        change: cause.id,
        category: change.category,
        version: change.version,
        at: change.at,
        actor: cause.actor.name,
        actor_kind: cause.actor.kind,
        actor_id: cause.actor.id,
        reason: cause.reason,
        source: cause.source,
        undoes: cause.undoes,
        plan: cause.plan,
        action: sought.unwrap_or(actions[0]),
        actions,
        product: entry.map(|entry| entry.product.clone()),
        product_name,
        from: entry.and_then(|entry| entry.from),
        to: entry.and_then(|entry| entry.to),
        old_score: entry.and_then(|entry| entry.old_score),
        new_score: entry.and_then(|entry| entry.new_score),
        pin: entry.and_then(|entry| entry.state.pin),
        hidden_until: entry.and_then(|entry| entry.state.hide?.until),
        settings: change.settings.filter(|_| entry.is_none()),
    }
}

//! Respacing scores, so that moves keep finding room.

use serde::Serialize;
use utoipa::ToSchema;

use super::Upkeep;
use crate::{
    engine::{Intent, Scope, Transaction},
    error::Result,
    ranking::{Actor, CategoryId, ProductId, Source, order::scores::Room},
    store::{jobs::Due, members},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Renormalized {
    /// How many members got new scores.
    pub respaced: usize,
}

impl Upkeep {
    pub const CROWDED: Due = members::CROWDED;

    /// Respaces around every narrow gap.
    pub async fn renormalize(&self, intent: &Intent, id: &CategoryId) -> Result<Renormalized> {
        let tx = self.engine.begin(intent, Scope::category(id)).await?;
        tx.category(id)?;
        let tight = members::beside_gaps_under(&tx.db, id, Room::THOROUGH.too_tight).await?;
        respace(tx, intent, id, tight, Room::THOROUGH).await
    }

    /// Respaces around the members that writes reported as crowded.
    pub async fn respace_crowded(&self, id: &CategoryId) -> Result<()> {
        let intent = Intent::by(Actor::system("renormalization"));
        let tx = self.engine.begin(&intent, Scope::category(id)).await?;
        let crowded = members::take_crowded(&tx.db, id).await?;
        respace(tx, &intent, id, crowded, Room::ROUTINE).await.map(drop)
    }
}

async fn respace(
    mut tx: Transaction<'_>,
    intent: &Intent,
    id: &CategoryId,
    around: Vec<ProductId>,
    room: Room,
) -> Result<Renormalized> {
    let mut draft = tx.draft(id, Some(around.clone())).await?;
    draft.respace(&around, room)?;
    let change = tx.record(&intent.cause(Source::Renormalization), id, draft, None).await?;
    let respaced = change.map_or(0, |change| change.entries.len());
    metrics::counter!("endcap_renormalized_members_total").increment(respaced as u64);
    tx.commit(Renormalized { respaced }).await
}

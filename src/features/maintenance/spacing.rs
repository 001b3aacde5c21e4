//! Respacing scores, so that moves keep finding room.

use serde::Serialize;
use utoipa::ToSchema;

use super::Maintenance;
use crate::{
    domain::{Actor, CategoryId, ProductId, Source, order::scores::Room},
    engine::{Scope, Transaction, WriteContext},
    error::Result,
    store::{jobs::DueQuery, members},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Renormalized {
    /// How many members got new scores.
    pub respaced: usize,
}

impl Maintenance {
    pub const CROWDED: DueQuery = members::CROWDED;

    /// Respaces around every narrow gap.
    pub async fn renormalize(
        &self,
        context: &WriteContext,
        id: &CategoryId,
    ) -> Result<Renormalized> {
        let tx = self.engine.begin(context, Scope::category(id)).await?;
        tx.category(id)?;
        let tight = members::next_to_narrow_gaps(&tx.db, id, Room::THOROUGH.too_tight).await?;
        respace(tx, context, id, tight, Room::THOROUGH).await
    }

    /// Respaces around the members that writes reported as crowded.
    pub async fn respace_crowded(&self, id: &CategoryId) -> Result<()> {
        let context = WriteContext::by(Actor::system("renormalization"));
        let tx = self.engine.begin(&context, Scope::category(id)).await?;
        let crowded = members::take_crowded(&tx.db, id).await?;
        respace(tx, &context, id, crowded, Room::ROUTINE).await.map(drop)
    }
}

async fn respace(
    mut tx: Transaction<'_>,
    context: &WriteContext,
    id: &CategoryId,
    around: Vec<ProductId>,
    room: Room,
) -> Result<Renormalized> {
    let mut draft = tx.draft(id, Some(around.clone())).await?;
    draft.respace(&around, room)?;
    let change = tx.record(&context.cause(Source::Renormalization), id, draft, None).await?;
    let respaced = change.map_or(0, |change| change.entries.len());
    metrics::counter!("endcap_renormalized_members_total").increment(respaced as u64);
    tx.commit(Renormalized { respaced }).await
}

use serde::Serialize;
use utoipa::ToSchema;

use super::Maintenance;
use crate::{
    domain::{CategoryId, ProductId, Source, order::scores::RespacePolicy},
    engine::{Locks, Scope, Transaction, WriteContext},
    error::Result,
    store::{gaps, jobs::DueQuery},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Renormalized {
    /// How many members got new scores.
    pub respaced: usize,
}

impl Maintenance {
    pub const CROWDED: DueQuery = gaps::CROWDED;

    /// Respaces around every narrow gap.
    pub async fn renormalize(
        &self,
        context: &WriteContext,
        id: &CategoryId,
    ) -> Result<Renormalized> {
        let write = async |tx: &mut Transaction| {
            tx.category(id)?;
            let tight =
                gaps::next_to_narrow_gaps(tx, id, RespacePolicy::THOROUGH.too_tight).await?;
            respace(tx, id, tight, RespacePolicy::THOROUGH).await
        };
        self.engine.write(context, Locks::category(id), write).await
    }

    /// Respaces around the members that writes reported as crowded.
    pub async fn respace_crowded(&self, id: &CategoryId) -> Result<()> {
        let write = async |tx: &mut Transaction| {
            let crowded = gaps::take_crowded(tx, id).await?;
            respace(tx, id, crowded, RespacePolicy::ROUTINE).await.map(drop)
        };
        self.engine
            .write(&WriteContext::system("renormalization"), Locks::category(id), write)
            .await
    }
}

async fn respace(
    tx: &mut Transaction,
    id: &CategoryId,
    around: Vec<ProductId>,
    room: RespacePolicy,
) -> Result<Renormalized> {
    let mut draft = tx.draft(id, Scope::States, around.clone()).await?;
    draft.respace(&around, room)?;
    let change = tx.record(&tx.cause(Source::Renormalization), id, draft, None).await?;
    let respaced = change.map_or(0, |change| change.entries.len());
    metrics::counter!("endcap_renormalized_members_total").increment(respaced as u64);
    Ok(Renormalized { respaced })
}

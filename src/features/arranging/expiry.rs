use super::Arranging;
use crate::{
    domain::{Actor, CategoryId, Cause, Source},
    engine::{Locks, Scope, Transaction, WriteContext},
    error::Result,
    store::{jobs::DueQuery, members},
};

impl Arranging {
    pub const EXPIRING: DueQuery = members::EXPIRING;

    pub async fn expire(&self, id: &CategoryId) -> Result<()> {
        let write = async |tx: &mut Transaction| expire(tx, std::slice::from_ref(id)).await;
        self.engine.write(&WriteContext::system("expiry"), Locks::category(id), write).await
    }
}

/// Ends the expired pins, hides and holds in these locked categories, as a separate change in each.
pub async fn expire(tx: &mut Transaction, categories: &[CategoryId]) -> Result<()> {
    let now = tx.now;
    for (id, expired) in members::expired(tx, categories, now).await? {
        let mut draft = tx.draft(&id, Scope::Named, expired.clone()).await?;
        for product in &expired {
            draft.alter(product, |state| *state = state.unexpired(now))?;
        }
        tx.record(&Cause::new(&Actor::system("expiry"), Source::Expiry), &id, draft, None).await?;
    }
    Ok(())
}

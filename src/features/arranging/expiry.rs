//! Ending pins and hides whose time is up.

use super::Arranging;
use crate::{
    engine::{Intent, Scope, Transaction},
    error::Result,
    ranking::{Actor, CategoryId, Cause, Source},
    store::{jobs::Due, members},
};

impl Arranging {
    pub const EXPIRING: Due = members::EXPIRING;

    pub async fn expire(&self, id: &CategoryId) -> Result<()> {
        let intent = Intent::by(Actor::system("expiry"));
        let mut tx = self.engine.begin(&intent, Scope::category(id)).await?;
        expire(&mut tx, std::slice::from_ref(id)).await?;
        tx.commit(()).await
    }
}

/// As a change of its own in each of these locked categories.
pub async fn expire(tx: &mut Transaction<'_>, categories: &[CategoryId]) -> Result<()> {
    let now = tx.now;
    for (id, expired) in members::expired(&tx.db, categories, now).await? {
        let mut draft = tx.draft(&id, Some(expired.clone())).await?;
        for product in &expired {
            draft.alter(product, |state| *state = state.unexpired(now))?;
        }
        tx.record(&Cause::new(&Actor::system("expiry"), Source::Expiry), &id, draft, None).await?;
    }
    Ok(())
}

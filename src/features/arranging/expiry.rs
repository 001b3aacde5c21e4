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
        let mut tx = self.engine.begin(&intent, Scope::Order(id)).await?;
        expire(&mut tx, id).await?;
        tx.commit(()).await
    }
}

/// As a change of its own.
pub async fn expire(tx: &mut Transaction<'_>, id: &CategoryId) -> Result<()> {
    let now = tx.now;
    let expired = members::expired(&tx.db, id, now).await?;
    let mut draft = tx.draft(id, Some(expired.clone())).await?;
    for product in &expired {
        draft.alter(product, |state| *state = state.unexpired(now))?;
    }
    let cause = Cause::new(&Actor::system("expiry"), Source::Expiry);
    tx.record(&cause, id, draft, None).await.map(drop)
}

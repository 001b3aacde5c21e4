//! Ending pins and hides whose time is up.

use crate::{
    engine::{Intent, Scope},
    error::Result,
    ranking::{CategoryId, history::chain::Source},
    service::Service,
    store::members,
};

impl Service {
    pub async fn categories_with_expired(&self) -> Result<Vec<CategoryId>> {
        Ok(members::categories_with_expired(&self.reader().await?).await?)
    }

    pub async fn expire(&self, id: CategoryId) -> Result<()> {
        let (id, intent) = (&id, Intent::by("system:expiry"));
        let mut write = self.begin(&intent, Scope::Category(id), Source::Expiry).await?;
        let now = write.now;
        let expired = members::expired(&write.db, id, now).await?;
        let mut draft = write.draft(id, Some(expired.clone())).await?;
        for product in &expired {
            draft.alter(product, |state| *state = state.unexpired(now))?;
        }
        write.record(id, draft, None).await?;
        write.commit(()).await
    }
}

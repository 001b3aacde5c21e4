//! The one way by which a version gets out, whatever its target.
//!
//! A delivery is due wherever a category is ahead of its row in the outbox, so a write does nothing
//! for it and a restart loses nothing. It goes in short steps, with its progress saved in between.

use std::time::Duration;

use super::{Delivery, DeliveryTarget, ShopSync};
use crate::{
    domain::{CategoryId, Time, Version},
    error::Result,
    features::{
        paging::{Page, Paging},
        scheduler::{self, DueQuery},
    },
    mirror::view::no_category,
    store::{
        categories::{self, Category},
        outbox,
    },
};

pub(super) enum DeliveryStep {
    Delivered(Version),
    /// Go on after this long.
    Wait(Duration),
}

impl ShopSync {
    pub const PUSH: &str = "shopify_push";
    pub const PUSHES: DueQuery = outbox::PUSHES;
    pub const WEBHOOKS: DueQuery = outbox::WEBHOOKS;

    /// Takes the next step, if one is due. What the target does wrong is recorded, not returned.
    pub async fn deliver(&self, to: DeliveryTarget, id: &CategoryId) -> Result<()> {
        let db = self.pool.get().await?;
        let category = categories::get(&db, id).await?.ok_or_else(|| no_category(id))?;
        if to == DeliveryTarget::Shopify && !is_pushed(&category) {
            return Ok(outbox::forget(&db, to, id).await?);
        }
        let mut state = outbox::state(&db, to, id).await?;
        if state.is_early || !state.is_open && state.delivered == Some(category.version) {
            return Ok(());
        }
        drop(db);

        let step = match to {
            DeliveryTarget::Shopify => self.push(&category, &mut state).await,
            DeliveryTarget::Webhook => self.notify(&category, &mut state).await,
        };
        let progress = state.progress.clone().unwrap_or_default();
        let mut delivery = Delivery {
            number: 0,
            to,
            version: progress.version.unwrap_or(category.version),
            at: Time::UNIX_EPOCH,
            error: None,
            moves: None,
            corrected: false,
        };
        let db = self.pool.get().await?;
        db.begin().await?;
        match step {
            Ok(DeliveryStep::Wait(pause)) => outbox::postpone(&db, to, id, &state, pause).await?,
            Ok(DeliveryStep::Delivered(version)) => {
                outbox::close(&db, to, id, version).await?;
                let only_looked = state.delivered == Some(version)
                    && !progress.corrected
                    && (progress.moves, state.failures) == (0, 0);
                if !only_looked {
                    let moves = (to == DeliveryTarget::Shopify).then_some(progress.moves);
                    let corrected = progress.corrected;
                    outbox::log(&db, id, &Delivery { version, moves, corrected, ..delivery })
                        .await?;
                    count(to, "delivered");
                }
            }
            Err(error) => {
                tracing::warn!(to = to.as_ref(), category = %id, %error, "a delivery failed, and will be tried again");
                let pause = scheduler::backoff(state.failures).to_std().unwrap_or_default();
                state.failures += 1;
                delivery.error = Some(error.to_string());
                outbox::postpone(&db, to, id, &state, pause).await?;
                outbox::log(&db, id, &delivery).await?;
                count(to, "failed");
            }
        }
        Ok(db.commit().await?)
    }

    /// A deleted category keeps them.
    pub async fn deliveries(&self, id: &CategoryId, paging: &Paging) -> Result<Page<Delivery>> {
        let db = self.reads.get().await?;
        categories::get(&db, id).await?.ok_or_else(|| no_category(id))?;
        let found = outbox::deliveries(&db, id, paging.mark()?, paging.fetch()).await?;
        Ok(paging.page(found, |delivery| delivery.number))
    }
}

pub(super) fn is_pushed(category: &Category) -> bool {
    category.settings.push && category.collection.is_some()
}

fn count(to: DeliveryTarget, outcome: &'static str) {
    let to = to.as_ref().to_owned();
    metrics::counter!("endcap_deliveries_total", "to" => to, "outcome" => outcome).increment(1);
}

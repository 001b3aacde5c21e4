//! Delivers a category's new versions to Shopify or the webhook, through an outbox.
//!
//! A delivery is due whenever a category is ahead of its outbox row, so a write does no extra work and a
//! restart loses nothing. It runs in short steps, and its progress is saved between them.

use std::time::Duration;

use super::{Delivery, DeliveryTarget, ShopSync};
use crate::{
    domain::{CategoryId, Time, Version},
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::no_category,
    store::{
        self, Writer,
        categories::{self, Category},
        failures,
        jobs::DueQuery,
        outbox::{self, DeliveryProgress, DeliveryState},
    },
};

pub(super) enum DeliveryStep {
    Delivered(Version),
    /// Take the next step after this delay.
    Wait(Duration),
}

impl ShopSync {
    pub const PUSH: &str = "shopify_push";
    pub const PUSHES: DueQuery = outbox::PUSHES;
    pub const WEBHOOKS: DueQuery = outbox::WEBHOOKS;

    /// Takes the next step, if one is due. The target's failures are recorded for a retry, not returned.
    pub async fn deliver(&self, to: DeliveryTarget, id: &CategoryId) -> Result<()> {
        let db = self.reads.get().await?;
        // A restore of the database may have taken the category away, which is told as version 0.
        let category = categories::get(&db, id).await?.unwrap_or_else(|| Category::reserved(id));
        let mut state = outbox::state(&db, to, id).await?;
        drop(db);
        if to == DeliveryTarget::Shopify && !is_pushed(&category) {
            return self.write_state(async |tx| outbox::forget(tx, to, id).await).await;
        }
        if state.is_early || !state.is_open && state.delivered == Some(category.version) {
            return Ok(());
        }

        let step = match to {
            DeliveryTarget::Shopify => self.push(&category, &mut state).await,
            DeliveryTarget::Webhook => self.notify(&category, &mut state).await,
        };
        let step = step.map_err(|error| error.to_string());
        // The wait that a receiver asks for is saved, so that other instances keep to it too.
        let webhook = self.webhook.as_ref().filter(|_| to == DeliveryTarget::Webhook);
        let retry_after = webhook.and_then(|it| it.endpoint.retry_after()).unwrap_or_default();
        self.write_state(async |tx| save_step(tx, to, &category, &state, &step, retry_after).await)
            .await
    }

    /// Lists a category's deliveries, even if it is deleted.
    pub async fn deliveries(&self, id: &CategoryId, paging: &Paging) -> Result<Page<Delivery>> {
        let db = self.reads.get().await?;
        categories::get(&db, id).await?.ok_or_else(|| no_category(id))?;
        let found = outbox::deliveries(&db, id, paging.decode_cursor()?, paging.fetch()).await?;
        Ok(paging.page(found, |delivery| delivery.number))
    }
}

async fn save_step(
    db: &Writer,
    to: DeliveryTarget,
    Category { id, version, .. }: &Category,
    state: &DeliveryState,
    step: &Result<DeliveryStep, String>,
    retry_after: Duration,
) -> store::Result<()> {
    let progress = state.progress.clone().unwrap_or_default();
    let delivery = Delivery {
        number: 0,
        to,
        version: progress.version.unwrap_or(*version),
        at: Time::UNIX_EPOCH,
        error: step.as_ref().err().cloned(),
        moves: None,
        corrected: false,
    };
    match *step {
        Ok(DeliveryStep::Wait(pause)) => {
            outbox::postpone(db, to, id, state.progress.as_ref(), pause).await
        }
        Ok(DeliveryStep::Delivered(version)) => {
            let DeliveryProgress { moves, corrected, restored_at, .. } = progress;
            let is_news = corrected || restored_at.is_some() || (moves, state.failures) != (0, 0);
            if is_news || state.delivered != Some(version) {
                let moves = (to == DeliveryTarget::Shopify).then_some(moves);
                outbox::log(db, id, &Delivery { version, moves, corrected, ..delivery }).await?;
                count(to, "delivered");
            }
            outbox::close(db, to, id, version).await
        }
        Err(ref error) => {
            tracing::warn!(to = to.as_ref(), category = %id, %error, "a delivery failed, and will be tried again");
            count(to, "failed");
            let now = categories::now(db).await?;
            failures::record(db, &to.failure_job(), id.as_ref(), error, None, now).await?;
            outbox::log(db, id, &delivery).await?;
            outbox::postpone(db, to, id, state.progress.as_ref(), retry_after).await
        }
    }
}

pub(super) fn is_pushed(category: &Category) -> bool {
    category.settings.push && category.collection.is_some()
}

fn count(to: DeliveryTarget, outcome: &'static str) {
    let to = to.as_ref().to_owned();
    metrics::counter!("endcap_deliveries_total", "to" => to, "outcome" => outcome).increment(1);
}

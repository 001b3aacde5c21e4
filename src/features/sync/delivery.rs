//! The one way by which a version gets out, whatever its target.
//!
//! A delivery is due wherever a category is ahead of its row in the outbox, so a write does nothing
//! for it and a restart loses nothing. It goes in short steps, with its progress saved in between.

use std::time::Duration;

use super::{Delivery, Syncing, Target};
use crate::{
    error::Result,
    features::{
        agenda::{self, Due},
        paging::{Page, Paging},
    },
    mirror::view::no_category,
    ranking::{CategoryId, Time, Version},
    store::{
        categories::{self, Category},
        outbox,
    },
};

pub(super) enum Step {
    Arrived(Version),
    /// Go on after this long.
    Wait(Duration),
}

impl Syncing {
    pub const PUSH: &str = "shopify_push";
    pub const PUSHES: Due = outbox::PUSHES;
    pub const WEBHOOKS: Due = outbox::WEBHOOKS;

    /// Takes the next step, if one is due. What the target does wrong is recorded, not returned.
    pub async fn deliver(&self, to: Target, id: &CategoryId) -> Result<()> {
        let db = self.pool.get().await?;
        let category = categories::get(&db, id).await?.ok_or_else(|| no_category(id))?;
        if to == Target::Shopify && !is_pushed(&category) {
            return Ok(outbox::forget(&db, to, id).await?);
        }
        let mut standing = outbox::standing(&db, to, id).await?;
        if standing.is_early || !standing.is_open && standing.delivered == Some(category.version) {
            return Ok(());
        }
        drop(db);

        let step = match to {
            Target::Shopify => self.push(&category, &mut standing).await,
            Target::Webhook => self.notify(&category, &mut standing).await,
        };
        let progress = standing.progress.clone().unwrap_or_default();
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
            Ok(Step::Wait(pause)) => outbox::postpone(&db, to, id, &standing, pause).await?,
            Ok(Step::Arrived(version)) => {
                outbox::close(&db, to, id, version).await?;
                let only_looked = standing.delivered == Some(version)
                    && !progress.corrected
                    && (progress.moves, standing.failures) == (0, 0);
                if !only_looked {
                    let moves = (to == Target::Shopify).then_some(progress.moves);
                    let corrected = progress.corrected;
                    outbox::log(&db, id, &Delivery { version, moves, corrected, ..delivery })
                        .await?;
                    count(to, "delivered");
                }
            }
            Err(error) => {
                tracing::warn!(to = to.as_ref(), category = %id, %error, "a delivery failed, and will be tried again");
                let pause = agenda::pause_after(standing.failures).to_std().unwrap_or_default();
                standing.failures += 1;
                delivery.error = Some(error.to_string());
                outbox::postpone(&db, to, id, &standing, pause).await?;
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

fn count(to: Target, outcome: &'static str) {
    let to = to.as_ref().to_owned();
    metrics::counter!("endcap_deliveries_total", "to" => to, "outcome" => outcome).increment(1);
}

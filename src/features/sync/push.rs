//! Pushes a category's order to its Shopify collection, one delivery step at a time.

use std::{collections::HashMap, time::Duration};

use chrono::{TimeDelta, Utc};
use tokio::time::sleep;

use super::{DeliveryTarget, ShopSync, delivery::DeliveryStep};
use crate::{
    compute::compute,
    connectors::{MutationOutcome, ShopError, remote::Collection},
    domain::{
        CategoryId, ProductId, Version,
        order::moves::{self, Move},
    },
    error::Result,
    mirror::{
        order::OrderReader,
        view::{Point, View},
    },
    store::{
        categories::{self, Category},
        outbox::{self, DeliveryProgress, DeliveryState},
        pulls,
    },
};

const JOB_TIMEOUT: TimeDelta = TimeDelta::minutes(5);
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(200);
const MAX_POLL_INTERVAL: Duration = Duration::from_secs(2);
/// How many times Shopify's job is polled between two batches, before the step ends to let other pushes run.
const POLLS_BETWEEN_BATCHES: u32 = 5;

/// A collection's members, compared with one version of its category.
pub(super) struct Comparison {
    /// In Shopify's order, each member's product and wanted rank; `None` if the category lacks it.
    pub members: Vec<Option<(ProductId, usize)>>,
    /// How many members are served. Wanted ranks from this one on belong to unserved members.
    pub served: usize,
}

impl Comparison {
    /// The fewest moves that give the wanted order. Members that Endcap has not pulled yet go last.
    pub fn moves(&self) -> Vec<Move> {
        let place = |member: &Option<(_, usize)>| member.as_ref().map_or(usize::MAX, |one| one.1);
        let places: Vec<_> = self.members.iter().map(place).collect();
        compute(places.len(), || moves::fewest(&places))
    }

    /// Whether the members that both sides have are in a different order.
    pub fn is_shuffled(&self) -> bool {
        !self.members.iter().flatten().is_sorted_by_key(|(_, place)| place)
    }
}

impl ShopSync {
    pub(super) async fn push(
        &self,
        category: &Category,
        state: &mut DeliveryState,
    ) -> Result<DeliveryStep> {
        let (client, id) = (self.pusher()?, &category.id);
        if let Some(progress) = &mut state.progress
            && let Some(job) = &progress.job
        {
            if !client.is_job_done(job).await? {
                return wait(progress);
            }
            (progress.job, progress.waiting_since) = (None, None);
        }
        let collection = self.collection_of(category).await?;

        // Shopify's jobs cannot report failure, so only reading the order back shows that a version has arrived.
        if let Some(sent) = state.progress.as_mut().and_then(|progress| progress.version.take()) {
            if collection.is_manual && !self.compare(id, sent, &collection).await?.is_shuffled() {
                return Ok(DeliveryStep::Delivered(sent));
            }
            return Err(ShopError::new("Shopify took the moves, but shows another order").into());
        }
        let moves = self.compare(id, category.version, &collection).await?.moves();
        if collection.is_manual && moves.is_empty() {
            return Ok(DeliveryStep::Delivered(category.version));
        }
        if state.progress.is_none() {
            let corrected = self.was_reordered(id, state.delivered, &collection).await?;
            if corrected {
                tracing::warn!(category = %id, "someone changed the order in Shopify; putting it right");
            }
            state.progress = Some(DeliveryProgress { corrected, ..DeliveryProgress::default() });
            // Save progress first, so that after a crash a half-done push is not taken for someone's edit.
            let (to, progress) = (DeliveryTarget::Shopify, state.progress.as_ref());
            self.write_state(async |tx| {
                outbox::postpone(tx, to, id, progress, Duration::ZERO).await
            })
            .await?;
        }
        let progress = state.progress.get_or_insert_default();
        if !collection.is_manual {
            return self.make_manual(&collection, progress).await;
        }
        let by_id = |one: Move| (collection.members[one.from].clone(), one.index);
        let moves: Vec<_> = moves.into_iter().map(by_id).collect();
        self.send(category, &collection.id, &moves, progress).await
    }

    /// Switches the collection to manual sorting. The next step reads the order that results.
    async fn make_manual(
        &self,
        collection: &Collection,
        progress: &mut DeliveryProgress,
    ) -> Result<DeliveryStep> {
        if let MutationOutcome::Job(job) = self.pusher()?.make_manual(&collection.id).await? {
            progress.job = Some(job);
            return wait(progress);
        }
        match self.pusher()?.collection(&collection.id).await? {
            Some(switched) if switched.is_manual => Ok(DeliveryStep::Wait(Duration::ZERO)),
            _ => Err(ShopError::new("Shopify did not make the collection manual").into()),
        }
    }

    /// Sends the moves in batches. If any are left unsent or unanswered, the next step plans them afresh.
    async fn send(
        &self,
        category: &Category,
        collection: &str,
        moves: &[(String, usize)],
        progress: &mut DeliveryProgress,
    ) -> Result<DeliveryStep> {
        let client = self.pusher()?;
        for (number, batch) in moves.chunks(client.max_moves()).enumerate() {
            if number > 0 && !self.can_send_next_batch(category, progress).await? {
                return wait(progress);
            }
            progress.job = match client.reorder(collection, batch).await? {
                MutationOutcome::Busy => return wait(progress),
                MutationOutcome::Job(job) => Some(job),
                MutationOutcome::Done => None,
            };
            progress.waiting_since = None;
            progress.moves = progress.moves.saturating_add(batch.len() as i32);
        }
        progress.version = Some(category.version);
        wait(progress)
    }

    /// Waits briefly for the last batch, and returns whether it is done and the category is unchanged.
    async fn can_send_next_batch(
        &self,
        category: &Category,
        progress: &mut DeliveryProgress,
    ) -> Result<bool> {
        for poll in 1..=POLLS_BETWEEN_BATCHES {
            let Some(job) = &progress.job else { break };
            sleep(MIN_POLL_INTERVAL * poll).await;
            if self.pusher()?.is_job_done(job).await? {
                progress.job = None;
            }
        }
        let now = categories::get(&self.reads.get().await?, &category.id).await?;
        Ok(progress.job.is_none() && now.is_some_and(|now| now.version == category.version))
    }

    async fn was_reordered(
        &self,
        id: &CategoryId,
        delivered: Option<Version>,
        collection: &Collection,
    ) -> Result<bool> {
        let Some(version) = delivered else { return Ok(false) };
        Ok(!collection.is_manual || self.compare(id, version, collection).await?.is_shuffled())
    }

    pub(super) async fn collection_of(&self, category: &Category) -> Result<Collection> {
        let (pusher, name) = (self.pusher()?, &category.settings.name);
        let unknown = || {
            ShopError::new(format!(
                "Shopify has no collection for “{name}”; it was deleted there, or never was one"
            ))
        };
        let id = category.collection.as_deref().ok_or_else(unknown)?;
        Ok(pusher.collection(id).await?.ok_or_else(unknown)?)
    }

    /// The wanted order is the served one, followed by the members that are not served.
    pub(super) async fn compare(
        &self,
        id: &CategoryId,
        version: Version,
        collection: &Collection,
    ) -> Result<Comparison> {
        let db = self.reads.snapshot().await?;
        let view = View::of(&db, id, Some(Point::Version(version))).await?;
        let whole = OrderReader::in_postgres(&db, &view).whole().await?;
        let linked =
            pulls::linked(&db, self.connector()?.product_prefix(), Some(&collection.members))
                .await?;
        let places: HashMap<_, _> = whole.served.iter().chain(&whole.unserved).zip(0..).collect();
        let member = |id| {
            let product = &linked.get(id)?.id;
            Some((product.clone(), *places.get(product)?))
        };
        let members = collection.members.iter().map(member).collect();
        Ok(Comparison { members, served: whole.served.len() })
    }
}

/// Backs off while Shopify's job runs, and gives up on the job after [`JOB_TIMEOUT`].
fn wait(progress: &mut DeliveryProgress) -> Result<DeliveryStep> {
    let waited = Utc::now() - *progress.waiting_since.get_or_insert_with(Utc::now);
    if waited > JOB_TIMEOUT {
        (progress.job, progress.waiting_since, progress.version) = (None, None, None);
        return Err(
            ShopError::new("Shopify has been reordering the collection for five minutes").into()
        );
    }
    let pause = (waited / 2).to_std().unwrap_or_default();
    Ok(DeliveryStep::Wait(pause.clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL)))
}

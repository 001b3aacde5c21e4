//! Helps before `push` is switched on: shows what it would move, or adopts Shopify's order instead.

use serde::Serialize;
use utoipa::ToSchema;

use super::ShopSync;
use crate::{
    compute::compute,
    domain::{CategoryId, Cause, Position, ProductId, Source, order::moves::Move},
    engine::{Locks, Receipt, Transaction, WriteContext},
    error::Result,
    mirror::view::View,
    store::{categories::Category, products, pulls},
};

const MOVES_SHOWN: usize = 100;

#[derive(Debug, Serialize, ToSchema)]
pub struct PushPreview {
    /// If not, a push makes the collection manual.
    pub manual: bool,
    /// How many products a push would move.
    pub moves: usize,
    /// The first 100 of those.
    pub items: Vec<PushedMove>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct PushedMove {
    pub product: ProductId,
    pub name: String,
    /// Among all the collection's products, published or not.
    pub from: Position,
    pub to: Position,
    /// If not, it is among those that go last.
    pub served: bool,
}

impl ShopSync {
    pub async fn preview(&self, id: &CategoryId) -> Result<PushPreview> {
        let category = self.category(id).await?;
        let collection = self.collection_of(&category).await?;
        let comparison = self.compare(id, category.version, &collection).await?;
        let moves = comparison.moves();
        let describe = |&Move { from, to, .. }| {
            let (product, place) = comparison.members.get(from)?.clone()?;
            let [from, to] = [from, to].map(Position::of_rank);
            Some(PushedMove {
                product,
                name: String::new(),
                from,
                to,
                served: place < comparison.served,
            })
        };
        let mut items: Vec<_> = moves.iter().filter_map(describe).take(MOVES_SHOWN).collect();
        let ids: Vec<_> = items.iter().map(|item| item.product.clone()).collect();
        let mut names = products::names(&self.reads.get().await?, &ids).await?;
        for item in &mut items {
            item.name = names.remove(&item.product).unwrap_or_default();
        }
        Ok(PushPreview { manual: collection.is_manual, moves: moves.len(), items })
    }

    /// Sets the curated order to what Shopify shows now, as a change that can be undone.
    pub async fn take_order(&self, context: &WriteContext, id: &CategoryId) -> Result<Receipt> {
        let collection = self.collection_of(&self.category(id).await?).await?;
        let write = async |tx: &mut Transaction| {
            tx.category(id)?;
            let linked =
                pulls::linked(tx, self.connector()?.product_prefix(), Some(&collection.members))
                    .await?;
            let mut draft = tx.draft_of_members(id).await?;
            let listed =
                collection.members.iter().filter_map(|id| Some(linked.get(id)?.id.clone()));
            let order: Vec<_> = listed.filter(|product| draft.state(product).is_some()).collect();
            compute(draft.named(), || draft.reorder(&order))?;
            let reason = Some("Took the order from Shopify".into());
            tx.record(&Cause { reason, ..tx.cause(Source::Edit) }, id, draft, None).await?;
            Ok(tx.receipt())
        };
        self.engine.write(context, Locks::category(id), write).await
    }

    async fn category(&self, id: &CategoryId) -> Result<Category> {
        Ok(View::of(&self.reads.get().await?, id, None).await?.category)
    }
}

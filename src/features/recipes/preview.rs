use std::collections::HashMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::Recipes;
use crate::{
    compute::compute,
    domain::{CategoryId, Member, Op, Ops, Position, ProductId, Version, order::rules::RankKeys},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    features::{listing, listing::CuratedItem, paging, paging::Window},
    store::members,
};

#[derive(Debug, Serialize, ToSchema)]
pub struct RankedPage {
    pub version: Version,
    pub total: usize,
    /// How many members would have another position.
    pub shifted: usize,
    pub items: Vec<RankedItem>,
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RankedItem {
    /// At the position that it would have.
    #[serde(flatten)]
    pub item: CuratedItem,
    /// Its position now.
    pub from: Position,
    /// What it is ranked by: a value for each key, or for a blend a list.
    pub values: Vec<serde_json::Value>,
}

impl Recipes {
    /// Shows the order that `keys` would give, with the first `keep` members held. Of those that are held at the top
    /// now, the ones past that count as released.
    pub async fn preview(
        &self,
        id: &CategoryId,
        keys: RankKeys,
        keep: Option<usize>,
        window: &Window,
    ) -> Result<RankedPage> {
        let offset = window.offset()?;
        let read = async |tx: &mut Transaction| {
            let run = Op::Rank { recipe: None, rank: Some(keys.clone()) };
            let (mut draft, inputs) = tx.prepare(id, &Ops(vec![run.clone()])).await?;
            let before = draft.order();
            let is_held =
                |product: &&ProductId| draft.state(product).is_some_and(|it| it.hold.is_some());
            let released = before.iter().take_while(is_held).skip(keep.unwrap_or(usize::MAX));
            let kept = before.iter().take(keep.unwrap_or(0)).filter(|product| !is_held(product));
            let (release, hold) = (
                Op::Release { products: released.cloned().collect() },
                Op::Hold { products: kept.cloned().collect(), until: None },
            );
            compute(before.len(), || {
                [release, hold, run].iter().try_for_each(|op| draft.apply(op, &inputs))
            })?;
            let after = draft.order();

            let end = after.len().min(offset + window.paging.limit);
            let shown = after.get(offset..end).unwrap_or_default();
            let mut members: HashMap<_, _> = members::find(tx, id, shown)
                .await?
                .into_iter()
                .map(|it| (it.product.clone(), it))
                .collect();
            let ranked = (offset..).zip(shown).filter_map(|(rank, product)| {
                Some((rank, Member { state: draft.state(product)?, ..members.remove(product)? }))
            });
            let (former, values): (HashMap<_, _>, _) =
                (before.iter().zip(0..).collect(), inputs.runs[0].ranking.values());
            let items =
                listing::curated_items(tx, ranked.collect(), None).await?.into_iter().map(|item| {
                    let id = &item.product.card.id;
                    let values = keys.with_values(values[id].iter().copied().cloned().collect());
                    RankedItem {
                        from: Position::of_rank(former[id]),
                        values: values.into_iter().map(|(_, it)| it).collect(),
                        item,
                    }
                });
            Ok(RankedPage {
                version: tx.category(id)?.version,
                total: after.len(),
                shifted: before.iter().zip(&after).filter(|(was, is)| was != is).count(),
                items: items.collect(),
                next: (end < after.len()).then(|| paging::cursor(end)),
            })
        };
        self.engine.write(&WriteContext::preview(), Locks::category(id), read).await
    }
}

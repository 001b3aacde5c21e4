//! Reading what operations need to know.

use std::collections::HashMap;

use super::Transaction;
use crate::{
    error::Result,
    ranking::{
        CategoryId, Op, Ops, ProductId,
        order::{
            draft::{Draft, Facts},
            sort::{SortBy, SortKey, SortKeys},
        },
    },
    refusal::refuse,
    store::{
        categories, leaders, members, metrics,
        products::{self, Among},
    },
};

impl Transaction<'_> {
    /// Reads all that these operations need.
    pub async fn prepare(&self, id: &CategoryId, ops: &Ops) -> Result<(Draft, Facts)> {
        let (db, added) = (&self.db, ops.added());
        let mut facts = Facts {
            now: self.now,
            new_products: self.category(id)?.settings.new_products,
            catalog: products::availability(db, &added, Among::Current).await?,
            sort_keys: SortKeys::default(),
            orders: HashMap::new(),
        };
        let mut named = ops.named();
        for op in &ops.0 {
            match op {
                Op::Sort { by, .. } => {
                    facts.sort_keys.0.insert(by.clone(), self.sort_keys(id, &added, by).await?);
                }
                Op::Copy { from } => {
                    if categories::get(db, from).await?.is_none_or(|source| source.settings.deleted)
                    {
                        refuse!(InvalidInput, "there is no category {from:?} to copy from");
                    }
                    let order = members::order_in(db, from, id, &added).await?;
                    named.extend(order.iter().cloned());
                    facts.orders.insert(from.clone(), order);
                }
                _ => {}
            }
        }
        if ops.0.iter().any(|op| matches!(op, Op::Pin { .. })) {
            let pinned = members::pinned(db, std::slice::from_ref(id)).await?;
            named.extend(pinned.into_iter().map(|(_, member)| member.product));
        }
        // A copy has to find the members that running plans have placed.
        let goes_around = !facts.orders.is_empty() && !self.category(id)?.running.is_empty();
        let named = (facts.sort_keys.0.is_empty() && !goes_around).then_some(named);
        Ok((self.draft(id, named).await?, facts))
    }

    async fn sort_keys(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        by: &SortBy,
    ) -> Result<HashMap<ProductId, SortKey>> {
        let board = match by {
            SortBy::Field(field) => {
                return Ok(products::sort_keys(&self.db, id, added, field).await?);
            }
            SortBy::Metric(board) => board,
        };
        let Some(metric) = metrics::get(&self.db, &board.metric).await? else {
            refuse!(
                UnknownSortField,
                "cannot sort by {:?}: no signal has that metric",
                board.metric
            )
        };
        let date = self.now.with_timezone(&metric.stamp.zone).date_naive();
        Ok(leaders::sort_keys(&self.db, board, date, id, added).await?)
    }
}

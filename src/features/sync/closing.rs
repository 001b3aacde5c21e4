//! Deletes the category of a collection that is gone, and brings it back when the collection returns.

use std::collections::BTreeMap;

use super::ShopSync;
use crate::{
    domain::CategoryId,
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    store::{categories, changes},
};

/// The category that each missing collection had. Its handle does not tell, as that may have changed.
pub type ClosedCollections = BTreeMap<String, CategoryId>;

impl ShopSync {
    pub(super) async fn close(&self, context: &WriteContext, id: &CategoryId) -> Result<()> {
        let write = async |tx: &mut Transaction| {
            tx.delete_category(&tx.cause(self.source()), id).await?;
            Ok(categories::set_collection(tx, id, None).await?)
        };
        self.engine.write(context, Locks::category(id), write).await
    }

    /// Takes back a category's deletion, if a pull made that, and links it to this collection.
    pub(super) async fn reopen(
        &self,
        context: &WriteContext,
        id: &CategoryId,
        collection: &str,
    ) -> Result<bool> {
        let write = async |tx: &mut Transaction| {
            let deletion = changes::deletion(tx, id).await?;
            let Some(deletion) = deletion.filter(|it| it.cause.source.is_shop()) else {
                return Ok(false);
            };
            tx.undelete_category(&tx.cause(self.source()), &deletion).await?;
            categories::set_collection(tx, id, Some(collection)).await?;
            Ok(true)
        };
        self.engine.write(context, Locks::category(id), write).await
    }
}

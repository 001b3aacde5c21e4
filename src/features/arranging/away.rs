//! Lists the decisions about products that are away from a category.

use serde::Serialize;
use utoipa::ToSchema;

use super::Arranging;
use crate::{
    domain::{Absentee, CategoryId, Position, Product},
    error::Result,
    features::{
        listing::Decisions,
        paging::{Page, Paging},
    },
    mirror::view::View,
    store::{absentees, products, products::Deleted},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct AwayItem {
    #[serde(flatten)]
    pub product: Product,
    #[serde(flatten)]
    pub decisions: Decisions,
    /// The position that it is held at. With `held_last`, it counts from the end.
    #[schema(required)]
    pub held_position: Option<Position>,
}

impl Arranging {
    pub async fn away(&self, id: &CategoryId, paging: &Paging) -> Result<Page<AwayItem>> {
        let (after, db) = (paging.decode_cursor()?, self.reads.get().await?);
        View::of(&db, id, None).await?;
        let found = absentees::with_decisions(&db, id, after.as_ref(), paging.fetch()).await?;
        let Page { items, next } = paging.page(found, |absentee| absentee.product.clone());
        let ids = Vec::from_iter(items.iter().map(|absentee| absentee.product.clone()));
        let mut details = products::find(&db, &ids, Deleted::Included).await?;
        let item = |Absentee { product, state, .. }| {
            let held_position = state.hold.and(state.owed);
            Some(AwayItem {
                product: details.remove(&product)?,
                decisions: state.into(),
                held_position,
            })
        };
        Ok(Page { items: items.into_iter().filter_map(item).collect(), next })
    }
}

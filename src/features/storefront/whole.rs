use serde::Serialize;
use utoipa::ToSchema;

use super::Storefront;
use crate::{
    domain::{CategoryId, ProductId, Version},
    error::Result,
    mirror::view::View,
    workload::Workload,
};

#[derive(Serialize, ToSchema)]
pub struct WholeOrder {
    pub version: Version,
    /// Every product that shoppers get, first to last.
    pub ids: Vec<ProductId>,
}

impl Storefront {
    /// Reads from Postgres, as a script that read a whole category would stall Redis.
    pub(super) async fn whole_order(&self, id: &CategoryId) -> Result<WholeOrder> {
        let db = self.reads.of(Workload::ShopperScans).snapshot().await?;
        let view = View::of(&db, id, None).await?;
        let ids = self.mirror.order(&db, &view).whole().await?.served;
        Ok(WholeOrder { version: view.version, ids })
    }
}

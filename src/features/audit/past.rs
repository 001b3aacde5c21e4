use super::Audit;
use crate::{
    domain::CategoryId,
    error::Result,
    features::{
        listing::{self, TopPage},
        paging::Window,
    },
    mirror::view::{Point, View},
};

impl Audit {
    pub async fn past_top(
        &self,
        id: &CategoryId,
        point: Point,
        window: &Window,
    ) -> Result<TopPage> {
        let (offset, db) = (window.offset()?, self.reads.get().await?);
        let view = View::of(&db, id, Some(point)).await?;
        listing::served_page(
            &db,
            &self.mirror.order(&db, &view),
            &view,
            offset,
            window.paging.limit,
        )
        .await
    }
}

use std::{cmp::Reverse, collections::HashMap, pin::pin};

use futures_util::TryStreamExt;
use serde::Deserialize;
use utoipa::ToSchema;

use super::Catalog;
use crate::{
    compute::compute,
    domain::{Availability, Card, CategoryId, Member, order::served::FullOrder},
    error::Result,
    files::{ExportError, ExportFormat, Sheet, SheetRow},
    mirror::view::{Point, View},
    refusal::{Code, refusal},
    store::{BATCH, Db, catalog_history, changes, members},
};

pub struct Export {
    pub file_name: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ExportOrder {
    /// Every member, to be edited and imported again
    #[default]
    Curated,
    /// What shoppers get, with pins, hides and sold-out products applied
    Served,
}

impl Catalog {
    pub async fn export(
        &self,
        id: &CategoryId,
        point: Option<Point>,
        format: ExportFormat,
        order: ExportOrder,
    ) -> Result<Export> {
        let db = self.reads.snapshot().await?;
        let view = View::of(&db, id, point).await?;
        let mut scored = match point {
            Some(_) => past_rows(&db, &view).await?,
            None => present_rows(&db, &view).await?,
        };
        let View { name, version, sold_out, .. } = view;
        let head = changes::head_at(&db, id, version).await?;
        let written = compute(scored.len(), || {
            scored.sort_unstable_by_key(|(member, _)| Reverse(member.score));
            let (members, mut rows): (Vec<_>, Vec<_>) = scored.into_iter().unzip();
            if order == ExportOrder::Served {
                let mut by_id: HashMap<_, _> =
                    rows.into_iter().map(|row| (row.id.clone(), row)).collect();
                let served = FullOrder::of(members, sold_out).served;
                rows = served.iter().filter_map(|id| by_id.remove(id)).collect();
            }
            Sheet { category_id: id.clone(), category_name: name, version, head, rows }
                .write(format)
        });
        let bytes = written.map_err(|error| match error {
            ExportError::TooManyRows => refusal!(LimitExceeded::TooMany { of: "rows" } =>
                "{error}"),
            _ => Code::Internal.because(format!("the file could not be written: {error}")),
        })?;
        let served = if order == ExportOrder::Served { "-served" } else { "" };
        Ok(Export { file_name: format!("{id}-v{version}{served}.{format}"), bytes })
    }
}

fn row(member: Member, Card { id, name, price, currency, .. }: Card) -> (Member, SheetRow) {
    let Availability { in_stock, published } = member.state.availability;
    (member, SheetRow { id, name, price, currency, in_stock, published })
}

async fn present_rows(db: &Db, View { category, .. }: &View) -> Result<Vec<(Member, SheetRow)>> {
    let mut listings = pin!(members::listings(db, &category.id).await?);
    let mut rows = Vec::with_capacity(category.size);
    while let Some(batch) = listings.try_next().await? {
        let listed = batch.into_iter().filter_map(|(_, listed)| listed);
        rows.extend(listed.map(|(member, card)| row(member, card.card)));
    }
    Ok(rows)
}

/// The members of that time, each with the name and price that it had.
async fn past_rows(db: &Db, view: &View) -> Result<Vec<(Member, SheetRow)>> {
    let Some(moment) = view.moment else { return Ok(vec![]) };
    let mut rows = Vec::new();
    for batch in view.in_postgres(db).members().await?.chunks(BATCH) {
        let ids = Vec::from_iter(batch.iter().map(|member| member.product.clone()));
        let mut products = catalog_history::at(db, &ids, moment).await?;
        let with_card = |it: &Member| Some(row(it.clone(), products.remove(&it.product)?.card));
        rows.extend(batch.iter().filter_map(with_card));
    }
    Ok(rows)
}

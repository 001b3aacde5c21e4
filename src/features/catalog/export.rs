use std::{cmp::Reverse, collections::HashMap, pin::pin};

use futures_util::TryStreamExt;
use serde::Deserialize;
use utoipa::ToSchema;

use super::Catalog;
use crate::{
    compute::compute,
    domain::{Card, CategoryId, order::served::FullOrder},
    error::Result,
    files::{ExportError, ExportFormat, Sheet, SheetRow},
    mirror::view::View,
    refusal::{Code, refusal},
    store::members,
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
        format: ExportFormat,
        order: ExportOrder,
    ) -> Result<Export> {
        let db = self.reads.snapshot().await?;
        let category = View::of(&db, id, None).await?.category;
        let mut listings = pin!(members::listings(&db, id).await?);
        let mut scored = Vec::with_capacity(category.size);
        while let Some(batch) = listings.try_next().await? {
            for (member, card) in batch.into_iter().filter_map(|(_, listed)| listed) {
                let Card { id, name, price, currency, in_stock, .. } = card.card;
                let published = member.state.availability.published;
                scored.push((member, SheetRow { id, name, price, currency, in_stock, published }));
            }
        }
        let written = compute(scored.len(), || {
            scored.sort_unstable_by_key(|(member, _)| Reverse(member.score));
            let (members, mut rows): (Vec<_>, Vec<_>) = scored.into_iter().unzip();
            if order == ExportOrder::Served {
                let mut by_id: HashMap<_, _> =
                    rows.into_iter().map(|row| (row.id.clone(), row)).collect();
                let served = FullOrder::of(members, category.settings.sold_out).served;
                rows = served.iter().filter_map(|id| by_id.remove(id)).collect();
            }
            let (category_id, category_name) = (category.id, category.settings.name);
            Sheet { category_id, category_name, version: category.version, rows }.write(format)
        });
        let bytes = written.map_err(|error| match error {
            ExportError::TooManyRows => refusal!(LimitExceeded::TooMany { of: "rows" } =>
                "{error}"),
            _ => Code::Internal.because(format!("the file could not be written: {error}")),
        })?;
        let served = if order == ExportOrder::Served { "-served" } else { "" };
        Ok(Export { file_name: format!("{id}-v{}{served}.{format}", category.version), bytes })
    }
}

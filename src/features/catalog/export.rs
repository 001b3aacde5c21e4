//! A category's curated order as a spreadsheet.

use std::{cmp::Reverse, pin::pin};

use futures_util::TryStreamExt;

use super::Catalog;
use crate::{
    compute::compute,
    error::Result,
    files::{ExportError, ExportFormat, Sheet, SheetRow},
    mirror::view::View,
    ranking::{Card, CategoryId},
    refusal::Code,
    store::members,
};

pub struct Export {
    pub file_name: String,
    pub bytes: Vec<u8>,
}

impl Catalog {
    pub async fn export(&self, id: &CategoryId, format: ExportFormat) -> Result<Export> {
        let db = self.reads.snapshot().await?;
        let category = View::of(&db, id, None).await?.category;
        let mut listings = pin!(members::listings(&db, id).await?);
        let mut scored = Vec::with_capacity(category.size);
        while let Some(batch) = listings.try_next().await? {
            for (member, card) in batch.into_iter().filter_map(|(_, listed)| listed) {
                let Card { id, name, price, currency, in_stock, .. } = card;
                let published = member.state.availability.published;
                scored.push((
                    member.score,
                    SheetRow { id, name, price, currency, in_stock, published },
                ));
            }
        }
        let written = compute(scored.len(), || {
            scored.sort_unstable_by_key(|(score, _)| Reverse(*score));
            let rows = scored.into_iter().map(|(_, row)| row).collect();
            let (category_id, category_name) = (category.id, category.settings.name);
            Sheet { category_id, category_name, version: category.version, rows }.write(format)
        });
        let bytes = written.map_err(|error| match error {
            ExportError::TooManyRows => Code::LimitExceeded.because(error.to_string()),
            _ => Code::Internal.because(format!("the file could not be written: {error}")),
        })?;
        Ok(Export { file_name: format!("{id}-v{}.{format}", category.version), bytes })
    }
}

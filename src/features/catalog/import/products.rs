//! The catalog's share of an import.

use std::collections::HashMap;

use super::ImportReport;
use crate::{
    engine::{CatalogEffect, Transaction},
    error::Result,
    files::{self, Problems},
    ranking::{Availability, Product, ProductEdit, ProductId},
    refusal::Refusal,
    store::{
        BATCH,
        products::{self, Among},
    },
};

/// What is still needed of a file's product once it is saved.
pub struct Imported {
    pub id: ProductId,
    pub availability: Availability,
    name: String,
}

/// Saves the products that are new or altered. Returns all of them, in the file's order.
pub(super) async fn import_products(
    tx: &mut Transaction<'_>,
    listed: Vec<files::Product>,
    effect: &mut CatalogEffect,
    report: &mut ImportReport,
    advance: &mut impl FnMut(usize),
) -> Result<Vec<Imported>> {
    let mut imported = Vec::with_capacity(listed.len());
    let mut problems = Problems::default();
    let mut listed = listed.into_iter();
    while listed.len() > 0 {
        let batch: Vec<_> = listed.by_ref().take(BATCH).collect();
        let ids: Vec<_> = batch.iter().map(|product| product.id.clone()).collect();
        let known = products::find(&tx.db, &ids, Among::Current).await?;
        let mut altered = Vec::new();
        for product in batch {
            let (line, old) = (product.line, known.get(&product.id));
            match apply(product, old) {
                Ok(new) => {
                    let (id, name) = (new.card.id.clone(), new.card.name.clone());
                    imported.push(Imported { id, name, availability: new.availability() });
                    report.note_product(old, &new);
                    altered.extend((old != Some(&new)).then_some(new));
                }
                Err(refusal) => {
                    let column = report.file.columns.get("name").or(report.file.columns.get("id"));
                    problems.add(line, column.map(String::as_str), refusal.detail);
                }
            }
        }
        if problems.total == 0 {
            tx.save_products(&altered, effect).await?;
        }
        advance(ids.len());
    }
    problems.into_result().map_err(Refusal::from)?;
    Ok(imported)
}

/// Gives names to the products that the report shows as placed or moved.
pub(super) async fn name_samples(
    tx: &Transaction<'_>,
    imported: Vec<Imported>,
    report: &mut ImportReport,
) -> Result<()> {
    let samples: Vec<_> = report.placed.items.iter_mut().chain(&mut report.moved.items).collect();
    let ids: Vec<_> = samples.iter().map(|sample| sample.product.clone()).collect();
    let stored = products::find(&tx.db, &ids, Among::Current).await?;
    let mut names: HashMap<_, _> =
        ids.iter().map(|id| (id, stored.get(id).map(|product| &product.card.name))).collect();
    // A dry run has saved none of these.
    for product in &imported {
        names.entry(&product.id).and_modify(|name| *name = Some(&product.name));
    }
    for sample in samples {
        sample.name = names[&sample.product].cloned().unwrap_or_default();
    }
    Ok(())
}

fn apply(listed: files::Product, old: Option<&Product>) -> Result<Product, Refusal> {
    let attributes = listed.brand.map(|brand| {
        let mut attributes = old.map(|old| old.attributes.clone()).unwrap_or_default();
        match brand {
            Some(brand) => attributes.insert("brand".into(), brand.into()),
            None => attributes.remove("brand"),
        };
        Some(attributes)
    });
    ProductEdit { attributes, ..listed.edit }.apply(&listed.id, old)
}

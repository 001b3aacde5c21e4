mod formats;
mod refusals;
mod round_trip;
mod saving;

use super::*;

fn with_columns(columns: &[&str]) -> ReadOptions {
    ReadOptions {
        column: columns.iter().map(|column| column.parse().unwrap()).collect(),
        ..ReadOptions::default()
    }
}

fn catalog(file: impl AsRef<[u8]>) -> Catalog {
    read(file.as_ref(), &ReadOptions::default()).unwrap_or_else(|rejection| panic!("{rejection}"))
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file.as_ref(), &ReadOptions::default()).unwrap_err().to_string()
}

/// Each product as `id|name|price currency`, with marks if it is sold out or unpublished.
fn products(catalog: &Catalog) -> Vec<String> {
    let describe = |product: &Product| {
        format!(
            "{}|{}|{}{}{}{}",
            product.id.as_ref(),
            product.edit.name.as_deref().unwrap_or_default(),
            product
                .edit
                .price
                .flatten()
                .map(|price| price.normalize().to_string())
                .unwrap_or_default(),
            product
                .edit
                .currency
                .clone()
                .flatten()
                .map(|code| format!(" {code}"))
                .unwrap_or_default(),
            if product.edit.in_stock == Some(false) { "|sold out" } else { "" },
            if product.edit.published == Some(false) { "|unpublished" } else { "" },
        )
    };
    catalog.products.iter().map(describe).collect()
}

/// Each category as `name: id id id`.
fn categories(catalog: &Catalog) -> Vec<String> {
    let describe = |category: &Category| {
        let ids: Vec<_> = category
            .members
            .iter()
            .map(|member| catalog.products[member.product].id.as_ref())
            .collect();
        format!("{}: {}", category.name, ids.join(" "))
    };
    catalog.categories.iter().map(describe).collect()
}

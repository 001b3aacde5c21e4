//! Tests of whole files, from bytes to a catalog. The helpers here render that as short strings.
//!
//! `formats` and `languages` cover the platforms' exports, `sheets` people's own, and `saving` the
//! encodings and separators. `refusals` checks errors, `doubts` the questions about columns, and
//! `round_trip` imports an export.

mod doubts;
mod formats;
mod languages;
mod refusals;
mod round_trip;
mod saving;
mod sheets;

use super::*;
use crate::domain::{
    Product, Time,
    catalog::{Variant, delta::ListedCategory},
};

/// What a file gives in an empty shop.
#[derive(Debug)]
struct Catalog {
    products: Vec<Product>,
    categories: Vec<ListedCategory>,
    reading: FileSummary,
}

fn now() -> DateTime<Tz> {
    "2026-06-15T12:00:00Z".parse::<Time>().unwrap().with_timezone(&Tz::UTC)
}

fn with_columns(columns: &[&str]) -> ReadOptions {
    ReadOptions {
        column: columns.iter().map(|column| column.parse().unwrap()).collect(),
        ..ReadOptions::default()
    }
}

fn delta(file: impl AsRef<[u8]>, options: &ReadOptions) -> (Delta, FileSummary) {
    read(file.as_ref(), options, now()).unwrap_or_else(|rejection| panic!("{rejection}"))
}

fn catalog_with(file: impl AsRef<[u8]>, options: &ReadOptions) -> Catalog {
    let (Delta { products, categories, .. }, reading) = delta(file, options);
    let products = products.into_iter().map(|mut listed| {
        listed.edit.name.get_or_insert_default();
        listed.apply(None, Time::UNIX_EPOCH).unwrap()
    });
    Catalog { products: products.collect(), categories, reading }
}

fn catalog(file: impl AsRef<[u8]>) -> Catalog {
    catalog_with(file, &ReadOptions::default())
}

fn rejection(file: impl AsRef<[u8]>) -> ImportError {
    read(file.as_ref(), &ReadOptions::default(), now()).unwrap_err()
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    rejection(file).to_string()
}

fn amount(price: Option<rust_decimal::Decimal>, before: &str) -> String {
    price.map(|price| format!("{before}{}", price.normalize())).unwrap_or_default()
}

/// Each product as `id|name|price currency`, with marks if it is reduced, sold out or unpublished.
fn products(catalog: &Catalog) -> Vec<String> {
    let describe = |Product { card, published, .. }: &Product| {
        format!(
            "{}|{}|{}{}{}{}{}",
            card.id,
            card.name,
            amount(card.price, ""),
            card.currency.as_ref().map(|code| format!(" {code}")).unwrap_or_default(),
            amount(card.compare_at_price, " was "),
            if card.in_stock { "" } else { "|sold out" },
            if *published { "" } else { "|unpublished" },
        )
    };
    catalog.products.iter().map(describe).collect()
}

/// Each of a product's variants as `sku|Size=M|price`, with a mark if it is sold out.
fn variants(catalog: &Catalog, product: usize) -> Vec<String> {
    let describe = |Variant { sku, options, price, in_stock, .. }: &Variant| {
        let options: Vec<_> =
            options.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let (sku, mark) = (sku.as_deref().unwrap_or(""), if *in_stock { "" } else { "|sold out" });
        format!("{sku}|{}|{}{mark}", options.join(" "), amount(*price, ""))
    };
    catalog.products[product].variants.iter().map(describe).collect()
}

/// Each category as `name: id id id`.
fn categories(catalog: &Catalog) -> Vec<String> {
    let describe = |category: &ListedCategory| {
        let members = category.members.iter();
        let ids: Vec<_> =
            members.map(|one| catalog.products[one.product].card.id.as_ref()).collect();
        format!("{}: {}", category.name, ids.join(" "))
    };
    catalog.categories.iter().map(describe).collect()
}

fn image(catalog: &Catalog, product: usize) -> Option<&str> {
    catalog.products[product].card.image_url.as_deref()
}

#[track_caller]
fn assert_notes(catalog: &Catalog, words: &str) {
    let notes = &catalog.reading.notes;
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
}

/// Each sheet's name with its rows, whose cells have commas between them.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, rows) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, cells) in (0..).zip(rows.lines()) {
            sheet.write_row(row, 0, cells.split(',')).unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

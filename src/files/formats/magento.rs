//! Magento keeps its headers in any language, and translates values such as the visibility.

use super::{Field::*, Format, ListSyntax, plain::PLATFORM};

pub const MAGENTO: Format = Format {
    name: "Magento",
    signature: &["sku", "attribute set code"],
    columns: &[
        (Id, "sku"),
        (Kind, "product type"),
        (Children, "configurable variations"),
        (Children, "associated skus"),
        (Parts, "bundle values"),
        (StoreView, "store view code"),
        (SalePrice, "special price"),
        (SaleStart, "special price from date"),
        (SaleEnd, "special price to date"),
        (Image, "base image"),
        (Stock, "is in stock"),
        (Tracker, "manage stock"),
        (TrackerIsDefault, "use config manage stock"),
        (Published, "product online"),
        (Visibility, "visibility"),
        (LaunchedAt, "new from date"),
        (LaunchedAt, "created at"),
    ],
    categories: ListSyntax::Paths,
    images: ListSyntax::Between(","),
    escapes_html: true,
    parent_stock_counts: true,
    ..PLATFORM
};

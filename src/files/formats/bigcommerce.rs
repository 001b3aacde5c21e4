//! BigCommerce's export, and its older "Bulk Edit" and "Default" templates.
//!
//! In all, "Sort Order" is one number for the whole shop, and "Product URL" is only a path.

use super::{Field::*, Format, ListSyntax, VariantStyle, plain::PLATFORM};

pub const BIGCOMMERCE: Format = Format {
    name: "BigCommerce",
    signature: &["item", "id", "inventory tracking|is visible"],
    columns: &[
        (Id, "id"),
        (Id, "sku"),
        (ExternalId, "id"),
        (Kind, "item"),
        (Sku, "sku"),
        (Choices, "options"),
        (SalePrice, "sale price"),
        (CompareAtPrice, "retail price"),
        (Stock, "current stock"),
        (Tracker, "inventory tracking"),
        (Image, "internal image url (export)"),
        (Image, "image url (import)"),
        (MainImage, "image is thumbnail"),
        (Published, "is visible"),
        (Tags, "search keywords"),
        (Position, ""),
        (Url, ""),
    ],
    variants: VariantStyle::Below,
    categories: ListSyntax::Between(";"),
    ..PLATFORM
};

pub const BULK_EDIT: Format = Format {
    signature: &["item type", "product code/sku"],
    columns: &[
        (Id, "product id"),
        (Id, "product code/sku"),
        (ExternalId, "product id"),
        (Kind, "item type"),
        (Sku, "product code/sku"),
        (Choices, "product name"),
        (SalePrice, "sale price"),
        (CompareAtPrice, "retail price"),
        (Stock, "current stock level|stock level"),
        (Tracker, "track inventory"),
        (Image, "product image url - 1|product image file - 1"),
        (Published, "product visible?"),
        (Brand, "brand name"),
        (Tags, "search keywords"),
        (Position, ""),
        (Url, ""),
    ],
    ..BIGCOMMERCE
};

/// This template has no variants.
pub const DEFAULT_TEMPLATE: Format = Format {
    signature: &["product id", "calculated price", "category details"],
    columns: &[
        (Id, "product id"),
        (ExternalId, "product id"),
        (Sku, "code"),
        (Category, "category details"),
        (Price, "calculated price"),
        (SalePrice, ""),
        (CompareAtPrice, "retail price"),
        (Stock, "stock level"),
        (Tracker, "product inventoried"),
        (Image, "images"),
        (Published, "product visible"),
        (LaunchedAt, "date added"),
        (Position, ""),
        (Url, ""),
    ],
    variants: VariantStyle::Linked,
    categories: ListSyntax::After("Category Path: "),
    images: ListSyntax::After("Product Image URL: "),
    ..BIGCOMMERCE
};

//! Shopify's own export, and those of the Matrixify app.

use super::{Field::*, Format, VariantStyle, plain::PLATFORM};

pub const SHOPIFY: Format = Format {
    name: "Shopify",
    signature: &[
        "handle",
        "variant price|variant sku|variant inventory qty|option1 value|body (html)|image src",
    ],
    columns: &[
        (Id, "handle"),
        (ExternalId, "id"),
        (Name, "title"),
        (Category, "type|custom product type"),
        (Category, "product category|standardized product type|standard product type|category"),
        (Sku, "variant sku|sku"),
        (Price, "variant price"),
        (CompareAtPrice, "variant compare at price"),
        (Image, "image src"),
        (Image, "variant image"),
        (Stock, "variant inventory qty|available (not editable)|available"),
        (Tracker, "variant inventory tracker"),
        (Backorder, "variant inventory policy"),
        (Published, "published"),
        (Published, "status"),
        (LaunchedAt, "published at"),
        (LaunchedAt, "created at"),
    ],
    variants: VariantStyle::Repeating,
    ..PLATFORM
};

/// If a sheet has its own ids, "handle" is more likely an attribute, such as a knife's handle.
pub const HANDLES_ONLY: Format =
    Format { signature: &["handle"], unless: "id|product id|sku|product sku|item id", ..SHOPIFY };

pub const MATRIXIFY: Format =
    Format { name: "Matrixify", signature: &["handle", "command|top row"], ..SHOPIFY };

pub const NEW_HEADERS: Format = Format {
    signature: &["url handle"],
    columns: &[
        (Id, "url handle"),
        (Category, "product category"),
        (Category, "type"),
        (Sku, "sku"),
        (Image, "product image url"),
        (Image, "variant image url"),
        (Stock, "inventory quantity"),
        (Tracker, "inventory tracker"),
        (Backorder, "continue selling when out of stock"),
        (Published, "published on online store"),
        (Published, "status"),
    ],
    ..SHOPIFY
};

/// `Title`, `Published` and the like are the collection's.
pub const COLLECTIONS: Format = Format {
    name: "Matrixify collections",
    signature: &["handle", "product: handle"],
    columns: &[
        (Id, "product: handle"),
        (ExternalId, "product: id"),
        (Category, "title"),
        (CategoryId, "handle"),
        (Position, "product: position|position"),
    ],
    options: &[],
    lists_collections: true,
    unused_fields: &[Price, Stock, Published],
    ..PLATFORM
};

/// Recognised so that collections are not taken for products.
pub const COLLECTIONS_WITHOUT_PRODUCTS: Format = Format {
    signature: &["handle", "sort order|must match", "command|body html|products count|must match"],
    unless: "variant price|variant sku|vendor",
    ..COLLECTIONS
};

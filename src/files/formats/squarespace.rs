//! Squarespace Commerce.

use super::{Field::*, Format, ListSyntax, VariantStyle, plain::PLATFORM};

pub const SQUARESPACE: Format = Format {
    name: "Squarespace",
    signature: &["product id [non editable]"],
    columns: &[
        (Id, "product id [non editable]"),
        (Id, "product url"),
        (ExternalId, "product id [non editable]"),
        (Sku, "sku"),
        (SalePrice, "sale price"),
        (OnSale, "on sale"),
        (Image, "hosted image urls"),
        (Published, "visible"),
        // Its "Product URL" is only the last part of one.
        (Url, ""),
    ],
    variants: VariantStyle::Continuing,
    categories: ListSyntax::Between(","),
    images: ListSyntax::Spaces,
    ..PLATFORM
};

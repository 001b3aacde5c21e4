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
        // "Product URL" is only the last part of a URL.
        (Url, ""),
    ],
    variants: VariantStyle::Continuing,
    categories: ListSyntax::Between(","),
    images: ListSyntax::Spaces,
    ..PLATFORM
};

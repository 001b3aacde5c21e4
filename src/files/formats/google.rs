//! A Google Merchant feed, as text or XML.

use super::{Field::*, Format, ListSyntax, VariantStyle, plain::PLATFORM};

pub const GOOGLE: Format = Format {
    name: "Google Merchant feed",
    signature: &["id", "title", "image link|item group id"],
    columns: &[
        (Id, "item group id"),
        (Id, "id"),
        (Sku, "id"),
        (Category, "product type"),
        (SalePrice, "sale price"),
        (SalePeriod, "sale price effective date"),
        (Choice, "size"),
        (Choice, "color"),
        (Choice, "material"),
        (Choice, "pattern"),
        (Tags, "custom label 0"),
        (Tags, "custom label 1"),
        (Tags, "custom label 2"),
        (Tags, "custom label 3"),
        (Tags, "custom label 4"),
    ],
    variants: VariantStyle::Repeating,
    categories: ListSyntax::Paths,
    escapes_html: true,
    unused_fields: &[Published],
    ..PLATFORM
};

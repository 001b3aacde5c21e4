//! A Google Merchant feed, as text or XML.

use super::{Field::*, Format, List, Variants, plain::PLATFORM};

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
    variants: Variants::Repeating,
    categories: List::Paths,
    escapes_html: true,
    needs_no: &[Published],
    ..PLATFORM
};

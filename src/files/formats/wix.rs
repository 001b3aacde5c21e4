//! Wix Stores, in both of its catalog's versions.

use super::{Field::*, Format, ListSyntax, VariantStyle, plain::PLATFORM};

pub const WIX: Format = Format {
    name: "Wix",
    signature: &["handleId|handle", "fieldType"],
    columns: &[
        (Id, "handleId|handle"),
        (Kind, "fieldType"),
        (Sku, "sku"),
        (Category, "collection|categorySlugs"),
        (Surcharge, "surcharge"),
        (DiscountMode, "discountMode"),
        (AmountOff, "discountValue"),
        (CompareAtPrice, "strikethroughPrice"),
        (Image, "productImageUrl|media"),
        (Stock, "inventory"),
        (Published, "visible"),
        (Tags, "ribbon"),
    ],
    options: &[
        ("productOptionName#", "productOptionDescription#"),
        ("productOptionName#", "productOptionChoices#"),
    ],
    variants: VariantStyle::Below,
    categories: ListSyntax::Between(";"),
    images: ListSyntax::Between(";"),
    image_base: Some("https://static.wixstatic.com/media"),
    ..PLATFORM
};

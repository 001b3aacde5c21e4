//! Someone's own sheet, and Endcap's export.

use super::{Field::*, Format, ListSyntax, VariantStyle};

pub const PLAIN: Format = Format {
    name: "plain sheet",
    signature: &[],
    unless: "",
    kinds: "",
    sequence: &[],
    columns: &[
        (Id, "id|product id|sku|product sku|item id"),
        (Name, "name|product name|title|product title|item name|product"),
        (Category, "category|categories|category name|product category|collection"),
        (Position, "position|rank|sort order"),
        (Price, "price|regular price|unit price"),
        (SalePrice, "sale price|special price"),
        (SaleStart, "special price from"),
        (SaleEnd, "special price to"),
        (CompareAtPrice, "compare at price|was price"),
        (Currency, "currency|currency code"),
        (Image, "image|image url|image link|images"),
        (Url, "url|product url|link"),
        (Stock, "in stock|stock|availability|quantity|qty|inventory"),
        (
            Published,
            "published|active|status|is active|is published|enabled|veröffentlicht|aktiv|publié|actif|statut|\
             publicado|activo|ativo|pubblicato|attivo|gepubliceerd|actief|aktywny",
        ),
        (Published, "visible|is visible|product visible"),
        (Listed, "visible individually"),
        (Brand, "brand|vendor|manufacturer"),
        (Tags, "tags"),
        (LaunchedAt, "launched at|launch date|release date|published at|created at"),
        (ExternalId, "external id"),
        (Sku, "variant sku|sku"),
        (Parent, "parent sku"),
        (Children, "configurable variants"),
        (Choice, "size"),
        (Choice, "color|colour"),
    ],
    options: &[
        ("option# name", "option# value"),
        ("option name #", "option value #"),
        ("option groups", "option values"),
    ],
    variants: VariantStyle::Linked,
    categories: ListSyntax::Single,
    images: ListSyntax::Single,
    image_base: None,
    escapes_html: false,
    name_may_be_id: false,
    lists_collections: false,
    lists_orders: false,
    variants_need_price: false,
    has_open_options: false,
    parent_stock_counts: false,
    unused_fields: &[Price, Category],
};

pub const ENDCAP: Format = Format {
    name: "Endcap",
    signature: &["category version"],
    columns: &[
        (Version, "category version"),
        (CategoryId, "category id"),
        (NameCheck, "name check"),
        (VersionCheck, "version check"),
    ],
    unused_fields: &[Price, Category, Stock, Published],
    ..PLAIN
};

/// What the platforms' formats start from.
pub const PLATFORM: Format = Format { unused_fields: &[], ..PLAIN };

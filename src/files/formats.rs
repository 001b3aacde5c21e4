//! The files that are recognised without options. A new format is one more entry in [`FORMATS`].
//!
//! Headers match whatever their case, spaces and punctuation.

use super::Field::{self, *};

pub struct Format {
    pub name: &'static str,
    /// A file is in this format if it has all of these headers.
    pub signature: &'static [&'static str],
    /// Each entry is one column, under whichever of its headers the file has. Where a field has
    /// several entries, a later one stands in for an empty cell. A field without an entry is read as
    /// in a plain sheet, and an entry without headers prevents that.
    pub columns: &'static [(Field, &'static [&'static str])],
    /// What stands between several categories, or several images, in one cell.
    pub list_separator: Option<&'static str>,
    /// Whether rows that repeat an id are variants. If not, they must agree with each other.
    pub repeats_are_variants: bool,
}

pub const PLAIN: Format = Format {
    name: "plain sheet",
    signature: &[],
    columns: &[
        (Id, &["id", "product id", "sku", "product sku", "item id"]),
        (Name, &["name", "product name", "title", "product title", "item name", "product"]),
        (Category, &["category", "categories", "category name", "product category", "collection"]),
        (Position, &["position", "rank", "sort order"]),
        (Price, &["price", "regular price", "unit price"]),
        (Currency, &["currency", "currency code"]),
        (Image, &["image", "image url", "image link", "images"]),
        (Url, &["url", "product url", "link"]),
        (Stock, &["in stock", "stock", "availability", "quantity", "qty", "inventory"]),
        (Published, &["published", "active", "status"]),
        (Brand, &["brand", "vendor", "manufacturer"]),
        (Parent, &["parent sku"]),
    ],
    list_separator: None,
    repeats_are_variants: false,
};

/// The first that matches is taken.
pub const FORMATS: &[Format] = &[
    Format {
        name: "Endcap",
        signature: &["category version"],
        columns: &[(Version, &["category version"]), (CategoryId, &["category id"])],
        ..PLAIN
    },
    Format {
        name: "Shopify",
        signature: &["url handle"],
        columns: &[
            (Id, &["url handle"]),
            (Category, &["product category"]),
            (Category, &["type"]),
            (Image, &["product image url"]),
            (Image, &["variant image url"]),
            (Stock, &["inventory quantity"]),
            (Tracker, &["inventory tracker"]),
            (Backorder, &["continue selling when out of stock"]),
            (Published, &["published on online store"]),
            (Published, &["status"]),
        ],
        repeats_are_variants: true,
        ..PLAIN
    },
    Format {
        name: "Shopify",
        signature: &["handle"],
        columns: &[
            (Id, &["handle"]),
            (Category, &["category", "type", "custom product type"]),
            (Category, &["product category", "standardized product type"]),
            (Price, &["variant price"]),
            (Image, &["image src"]),
            (Image, &["variant image"]),
            (Stock, &["variant inventory qty"]),
            (Tracker, &["variant inventory tracker"]),
            (Backorder, &["variant inventory policy"]),
            (Published, &["published"]),
            (Published, &["status"]),
        ],
        repeats_are_variants: true,
        ..PLAIN
    },
    Format {
        name: "WooCommerce",
        signature: &["type", "sku", "regular price"],
        columns: &[
            (Id, &["sku"]),
            (Id, &["name"]),
            (Number, &["id"]),
            (Kind, &["type"]),
            (Parent, &["parent"]),
            // Its "Position" is one number for the whole shop, and 0 for most products.
            (Position, &[]),
            (SalePrice, &["sale price"]),
            (SaleDates, &["date sale price starts"]),
            (SaleDates, &["date sale price ends"]),
            (Published, &["published"]),
            (Published, &["visibility in catalog", "visibility in catalogue"]),
            (Brand, &["brands"]),
        ],
        list_separator: Some(","),
        ..PLAIN
    },
    Format {
        name: "Magento",
        signature: &["sku", "attribute set code"],
        columns: &[
            (Id, &["sku"]),
            (Kind, &["visibility"]),
            (Variants, &["configurable variations"]),
            (Translation, &["store view code"]),
            (SalePrice, &["special price"]),
            // Magento fills in the start date by itself, so only an end makes a sale temporary.
            (SaleDates, &["special price to date"]),
            (Image, &["base image"]),
            (Stock, &["is in stock"]),
            (Published, &["product online"]),
            (Published, &["visibility"]),
        ],
        list_separator: Some(","),
        ..PLAIN
    },
    Format {
        name: "PrestaShop",
        signature: &["categories (x,y,z...)"],
        columns: &[
            (Id, &["product id", "id"]),
            (Id, &["reference"]),
            (Category, &["categories (x,y,z...)"]),
            (
                Price,
                &[
                    "price tax included",
                    "price tax excluded",
                    "price tax excluded or price tax included",
                ],
            ),
            (Image, &["image urls (x,y,z...)"]),
            (Published, &["active (0/1)"]),
            (Published, &["visibility"]),
        ],
        list_separator: Some(","),
        ..PLAIN
    },
    Format {
        name: "PrestaShop product list",
        signature: &["product id", "price (tax excl.)"],
        columns: &[(Price, &["price (tax incl.)", "price (tax excl.)"]), (Position, &[])],
        ..PLAIN
    },
    Format {
        name: "Google Merchant feed",
        signature: &["id", "title", "image link"],
        columns: &[
            (Id, &["item group id"]),
            (Id, &["id"]),
            (Category, &["product type"]),
            (SalePrice, &["sale price"]),
            (SaleDates, &["sale price effective date"]),
        ],
        repeats_are_variants: true,
        ..PLAIN
    },
];

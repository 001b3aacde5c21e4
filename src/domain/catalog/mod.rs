//! Products, and how writes alter them.
//!
//! `product` and `variant` define the details, and apply partial edits to them, and `market` lays a
//! market's over them. `delta` is the one
//! form in which files, feeds and Shopify describe many products and categories. `history` compares
//! two states of a product, `offers` is its short form for prices and stock, and `replay` takes writes back.

pub mod delta;
pub mod history;
pub mod market;
pub mod offers;
mod product;
pub mod replay;
mod variant;

pub use product::{Card, Product, ProductEdit, ServedCard, valid_currency, valid_price};
pub use variant::{MAX_VARIANTS, Variant, VariantEdit, VariantOptions, as_sku, is_sku, valid_sku};

/// What the catalog says of whether shoppers can get a product.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Availability {
    pub in_stock: bool,
    pub published: bool,
}

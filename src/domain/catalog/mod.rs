//! Products, and what a source says about them.

pub mod delta;
pub mod history;
mod product;
mod variant;

pub use product::{Card, Product, ProductEdit, valid_price};
pub use variant::{MAX_VARIANTS, Variant, VariantEdit, VariantOptions, is_sku, valid_sku};

/// What the catalog says of whether shoppers can get a product.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Availability {
    pub in_stock: bool,
    pub published: bool,
}

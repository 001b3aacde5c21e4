//! Products.

pub mod product;

/// What the catalog says of whether shoppers can get a product.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Availability {
    pub in_stock: bool,
    pub published: bool,
}

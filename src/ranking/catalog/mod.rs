//! Products.

pub mod product;

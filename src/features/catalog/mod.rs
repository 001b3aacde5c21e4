//! Products and categories, and files of them.

pub mod categories;
pub mod export;
pub mod import;
pub mod products;

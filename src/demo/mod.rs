//! The generated shop that `endcap demo` serves.

pub mod catalog;
pub mod pictures;
mod recipes;
mod sales;
mod seed;

pub use seed::stock;

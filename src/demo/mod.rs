//! The generated shop that `endcap demo` serves.

pub mod catalog;
mod past;
pub mod pictures;
mod recipes;
mod sales;

pub use past::stock;

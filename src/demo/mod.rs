//! The generated shop that `endcap demo` serves.

pub mod catalog;
mod past;
pub mod pictures;

pub use past::stock;

//! The generated shop that `endcap demo` serves.

pub mod catalog;
pub mod pictures;

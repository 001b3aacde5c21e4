//! The generated shop that `endcap demo` serves.
//!
//! `catalog` makes up the same products on every run, and `pictures` draws them. `seed` writes
//! them, and weeks of changes, through the ordinary write path while it sets the clock back.
//! It then calls `markets`, `sales` and `recipes` for the shop's countries, signals and rules.
//! `experiment` runs a test during those weeks.

pub mod catalog;
mod experiment;
mod markets;
pub mod pictures;
mod recipes;
mod sales;
mod seed;

pub use seed::seed;

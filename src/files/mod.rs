//! Import and export.

mod guard;

pub use guard::as_text;

//! Rankings by numbers.

pub mod rankings;
pub mod signals;
pub mod standings;

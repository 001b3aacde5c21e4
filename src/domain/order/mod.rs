//! A category's order, and what can be asked of it.

pub mod draft;
pub mod entry;
pub mod increasing;
pub mod member;
pub mod moves;
pub mod op;
pub mod rules;
pub mod scores;
pub mod served;
pub mod settings;
pub mod sort;
pub mod step;

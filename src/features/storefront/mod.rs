//! What shoppers get.

pub mod served;
pub mod top;

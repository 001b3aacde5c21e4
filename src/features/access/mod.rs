//! Tokens, people and their sessions.

pub mod sessions;
pub mod tokens;
pub mod users;

use crate::{engine::Engine, mirror::Mirror, store::Pool};

pub struct Access {
    pub(crate) engine: Engine,
    pub(crate) reads: Pool,
    pub(crate) writes: Pool,
    pub(crate) mirror: Mirror,
}

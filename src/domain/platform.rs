use serde::{Deserialize, Serialize};
use strum::Display;
use utoipa::ToSchema;

use super::Source;

/// A shop platform that Endcap can follow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, Display)]
#[serde(rename_all = "snake_case")]
pub enum Platform {
    #[default]
    Shopify,
    Medusa,
    Vendure,
}

impl Platform {
    /// Whether a collection's id is one of Shopify's, the only platform that keeps an order.
    pub fn is_shopify_id(id: &str) -> bool {
        id.starts_with("gid://shopify/")
    }

    /// The source of its pulls' changes, whose name is also that of their actor.
    pub const fn source(self) -> Source {
        match self {
            Self::Shopify => Source::Shopify,
            Self::Medusa => Source::Medusa,
            Self::Vendure => Source::Vendure,
        }
    }
}

use serde::Serialize;
use utoipa::ToSchema;

use super::Recipes;
use crate::{error::Result, store::facets};

#[derive(Debug, Serialize, ToSchema)]
pub struct Facets {
    pub items: Vec<Facet>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Facet {
    /// `tags`, `brand`, `attributes.NAME` or `options.NAME`.
    pub field: String,
    /// The commonest first.
    pub values: Vec<String>,
}

impl Recipes {
    pub async fn facets(&self) -> Result<Facets> {
        let found = facets::commonest(&self.reads.get().await?).await?;
        Ok(Facets {
            items: found.into_iter().map(|(field, values)| Facet { field, values }).collect(),
        })
    }
}

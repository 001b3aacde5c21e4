//! A category's own settings.

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use validator::Validate;

use crate::ranking::{CategoryId, Place, present};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Settings {
    pub name: String,
    pub new_products: NewProducts,
    pub sold_out: SoldOut,
    /// Whether its order is written to its collection in Shopify.
    pub push: bool,
    pub deleted: bool,
}

/// Where an added product goes when no place is given.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, AsRefStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NewProducts {
    #[default]
    Bottom,
    Top,
}

/// What shoppers see of a sold-out product.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema, AsRefStr, EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SoldOut {
    #[default]
    Keep,
    Sink,
    Hide,
}

/// A field left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SettingsEdit {
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 500), custom(function = "crate::refusal::not_blank"))]
    #[schema(nullable = false, min_length = 1, max_length = 500)]
    pub name: Option<String>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub new_products: Option<NewProducts>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub sold_out: Option<SoldOut>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub push: Option<bool>,
}

impl Settings {
    /// Editing a deleted category makes it anew, from the defaults.
    pub fn edited(&self, id: &CategoryId, edit: SettingsEdit) -> Self {
        let (name, new_products, sold_out) = match self.deleted {
            true => (id.to_string(), NewProducts::default(), SoldOut::default()),
            false => (self.name.clone(), self.new_products, self.sold_out),
        };
        Self {
            name: edit.name.unwrap_or(name),
            new_products: edit.new_products.unwrap_or(new_products),
            sold_out: edit.sold_out.unwrap_or(sold_out),
            push: edit.push.unwrap_or(self.push && !self.deleted),
            deleted: false,
        }
    }
}

impl From<NewProducts> for Place {
    fn from(end: NewProducts) -> Self {
        match end {
            NewProducts::Bottom => Self::Bottom,
            NewProducts::Top => Self::Top,
        }
    }
}

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use utoipa::ToSchema;
use validator::Validate;

use crate::domain::{CategoryId, Condition, Place, RecipeId, present};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Settings {
    pub name: String,
    pub new_products: NewProducts,
    pub sold_out: SoldOut,
    /// Whether its order is written to its collection in Shopify.
    pub push: bool,
    /// It runs when set or edited, when members join, and on its schedule.
    #[schema(required)]
    pub recipe: Option<RecipeId>,
    /// Matches join, and the members that it brought leave when they stop matching.
    #[schema(required)]
    pub members: Option<Condition>,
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
    #[serde(deserialize_with = "present")]
    pub recipe: Option<Option<RecipeId>>,
    #[serde(deserialize_with = "present")]
    pub members: Option<Option<Condition>>,
}

impl Settings {
    /// The settings that stand for a category that does not exist.
    pub fn nonexistent(id: &CategoryId) -> Self {
        let (new_products, sold_out) = Default::default();
        Self {
            name: id.to_string(),
            new_products,
            sold_out,
            push: false,
            recipe: None,
            members: None,
            deleted: true,
        }
    }

    /// Editing a deleted category makes it anew, from the defaults.
    pub fn edited(&self, id: &CategoryId, edit: SettingsEdit) -> Self {
        let old = if self.deleted { Self::nonexistent(id) } else { self.clone() };
        Self {
            name: edit.name.unwrap_or(old.name),
            new_products: edit.new_products.unwrap_or(old.new_products),
            sold_out: edit.sold_out.unwrap_or(old.sold_out),
            push: edit.push.unwrap_or(old.push),
            recipe: edit.recipe.unwrap_or(old.recipe),
            members: edit.members.unwrap_or(old.members),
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

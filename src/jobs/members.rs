//! Keeps a category's members in step with its rule, and with the categories that the rule names.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, recipes::Recipes},
    shop::Shop,
};

pub struct Members;

impl Job for Members {
    const NAME: &str = "members";
    const DUE: Due = Recipes::MEMBERS_DUE;
    const AT_ONCE: usize = 1;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.recipes.match_members(&category.parse()?).await
    }
}

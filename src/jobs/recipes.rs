//! Runs categories' recipes.

use super::Job;
use crate::{
    error::Result,
    features::{agenda::Due, recipes::Recipes},
    shop::Shop,
};

pub struct RecipeRuns;

impl Job for RecipeRuns {
    const NAME: &str = "recipe";
    const DUE: Due = Recipes::RUNS_DUE;
    const AT_ONCE: usize = 2;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.recipes.run_if_due(&category.parse()?).await
    }
}

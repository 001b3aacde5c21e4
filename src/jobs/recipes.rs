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
    /// A run keeps a core busy, so more would slow what people are doing meanwhile.
    const AT_ONCE: usize = 1;

    async fn run(shop: &Shop, category: &str) -> Result<()> {
        shop.recipes.run_if_due(&category.parse()?).await
    }
}

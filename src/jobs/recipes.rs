//! Runs categories' recipes.

use super::Job;
use crate::{error::Result, features::recipes::Recipes, scheduler::DueQuery, services::Services};

pub struct RecipeRuns;

impl Job for RecipeRuns {
    const NAME: &str = "recipe";
    const DUE: DueQuery = Recipes::RUNS_DUE;
    /// A run keeps a core busy, so more would slow what people are doing meanwhile.
    const AT_ONCE: usize = 1;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.recipes.run_if_due(&category.parse()?).await
    }
}

use super::Job;
use crate::{error::Result, features::recipes::Recipes, scheduler::DueQuery, services::Services};

pub struct RecipeRuns;

impl Job for RecipeRuns {
    const NAME: &str = "recipe";
    const DUE: DueQuery = Recipes::RUNS_DUE;
    /// A run keeps a core busy, so running several would slow down interactive requests.
    const AT_ONCE: usize = 1;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.recipes.run_if_due(&category.parse()?).await
    }
}

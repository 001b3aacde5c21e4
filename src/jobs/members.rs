//! Keeps a category's members in step with its membership rule, and with the categories that the rule names.

use super::Job;
use crate::{error::Result, features::recipes::Recipes, scheduler::DueQuery, services::Services};

pub struct Members;

impl Job for Members {
    const NAME: &str = "members";
    const DUE: DueQuery = Recipes::MEMBERS_DUE;
    const AT_ONCE: usize = 1;

    async fn run(services: &Services, category: &str) -> Result<()> {
        services.recipes.match_members(&category.parse()?).await
    }
}

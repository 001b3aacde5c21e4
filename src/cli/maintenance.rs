use anstream::println;
use anyhow::Result;

use crate::{domain::CategoryId, services::Services};

#[derive(clap::Args)]
pub struct Args {
    /// Only this category
    #[arg(long, value_name = "ID")]
    category: Option<CategoryId>,
}

pub async fn rebuild(services: &Services, args: Args) -> Result<()> {
    for subject in services.maintenance.subjects(args.category).await? {
        services.maintenance.rebuild(&subject).await?;
        println!("{subject}: rebuilt");
    }
    Ok(())
}

pub async fn renormalize(services: &Services, args: Args) -> Result<()> {
    for id in services.maintenance.category_ids(args.category).await? {
        println!(
            "{id}: {} respaced",
            services.maintenance.renormalize(&super::context(), &id).await?.respaced
        );
    }
    Ok(())
}

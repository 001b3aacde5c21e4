//! `endcap rebuild` and `endcap renormalize`

use anyhow::Result;

use crate::{ranking::CategoryId, service::Service};

#[derive(clap::Args)]
pub struct Args {
    /// Only this category
    #[arg(long, value_name = "ID")]
    category: Option<CategoryId>,
}

pub async fn rebuild(service: &Service, args: Args) -> Result<()> {
    for mirror in service.mirrors(args.category).await? {
        service.rebuild(&mirror).await?;
        println!("{mirror}: rebuilt");
    }
    Ok(())
}

pub async fn renormalize(service: &Service, args: Args) -> Result<()> {
    for id in service.category_ids(args.category).await? {
        println!("{id}: {} respaced", service.renormalize(&super::intent(), &id).await?.respaced);
    }
    Ok(())
}

//! `endcap rebuild` and `endcap renormalize`

use anyhow::Result;

use crate::{ranking::CategoryId, shop::Shop};

#[derive(clap::Args)]
pub struct Args {
    /// Only this category
    #[arg(long, value_name = "ID")]
    category: Option<CategoryId>,
}

pub async fn rebuild(shop: &Shop, args: Args) -> Result<()> {
    for mirrored in shop.upkeep.mirrored(args.category).await? {
        shop.upkeep.rebuild(&mirrored).await?;
        println!("{mirrored}: rebuilt");
    }
    Ok(())
}

pub async fn renormalize(shop: &Shop, args: Args) -> Result<()> {
    for id in shop.upkeep.category_ids(args.category).await? {
        println!(
            "{id}: {} respaced",
            shop.upkeep.renormalize(&super::intent(), &id).await?.respaced
        );
    }
    Ok(())
}

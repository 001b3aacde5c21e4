use anstream::println;
use anyhow::Result;

use super::stores::Stores;
use crate::local::{self, Upgraded};

#[derive(clap::Args)]
pub struct Args {
    /// The major version, such as 18. By default, the latest that the system has
    #[arg(long, value_name = "VERSION")]
    to: Option<u32>,
}

pub fn run(stores: &Stores, args: Args) -> Result<()> {
    let Upgraded { from, to, kept } = local::upgrade_postgres(&stores.data_dir, args.to)?;
    println!("The shop is now in Postgres {to}. Run `endcap verify`.");
    println!("Its data in Postgres {from} is kept, for you to delete: {}", kept.display());
    Ok(())
}

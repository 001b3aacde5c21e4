use anstream::println;
use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::stores::Stores;
use crate::{local, local::Upgraded};

#[derive(clap::Args)]
pub struct Args {
    /// The major version, such as 18. By default, the latest that the system has
    #[arg(long, value_name = "VERSION")]
    to: Option<u32>,
}

pub fn run(stores: &Stores, args: Args) -> Result<()> {
    let (signal, interrupted) = (super::interruption()?, CancellationToken::new());
    let guard = interrupted.clone().drop_guard();
    tokio::spawn(async move {
        signal.await;
        drop(guard);
    });
    let Upgraded { from, to, kept } =
        local::upgrade_postgres(&stores.data_dir, args.to, &interrupted)?;
    println!("The shop is now in Postgres {to}. Run `endcap verify`.");
    println!("Its data in Postgres {from} is kept, for you to delete: {}", kept.display());
    Ok(())
}

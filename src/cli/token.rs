use anstream::println;
use anyhow::Result;

use crate::{auth::Role, services::Services};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new token. It cannot be shown again
    Create {
        /// The actor that history will name
        #[arg(long)]
        name: String,
        #[arg(long)]
        role: Role,
    },
    /// List tokens, without their secrets
    List,
    /// Revoke a token, on every instance within a second
    Revoke(super::Which),
}

pub async fn run(services: &Services, command: Command) -> Result<()> {
    match command {
        Command::Create { name, role } => {
            println!(
                "{}",
                services.access.create_token(&super::context(), &name, role).await?.token
            )
        }
        Command::List => services
            .access
            .tokens()
            .await?
            .iter()
            .for_each(|token| println!("{}", super::listed(token))),
        Command::Revoke(which) => {
            println!(
                "Revoked {}",
                services.access.revoke_token(&super::context(), which.get()).await?.name
            )
        }
    }
    Ok(())
}

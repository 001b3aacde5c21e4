use anstream::println;
use anyhow::Result;

use crate::{
    auth::{Rights, Role},
    domain::CategoryId,
    features::access::rights::RightsEdit,
    services::Services,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a new token. It cannot be shown again
    Create {
        /// The actor that history will name
        #[arg(long)]
        name: String,
        #[arg(long)]
        role: Role,
        /// Limits it to the categories with these ids, separated by commas
        #[arg(long, value_delimiter = ',')]
        categories: Option<Vec<CategoryId>>,
    },
    /// Limit a token to some categories, from its next request
    Categories(super::Limit),
    /// List tokens, without their secrets
    List,
    /// Revoke a token, on every instance within a second
    Revoke(super::Which),
}

pub async fn run(services: &Services, command: Command) -> Result<()> {
    match command {
        Command::Create { name, role, categories } => {
            let rights = Rights::new(role, categories)?;
            println!(
                "{}",
                services.access.create_token(&super::context(), &name, rights).await?.token
            )
        }
        Command::Categories(super::Limit { name, categories, .. }) => {
            let edit = RightsEdit { role: None, categories: Some(categories) };
            let token = services.access.edit_token(&super::context(), &name, edit).await?;
            println!("{} has {}", token.name, super::reach(&token.rights))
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

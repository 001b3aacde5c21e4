//! `endcap user`

use std::io::{IsTerminal, stdin};

use anyhow::{Result, ensure};

use super::Which;
use crate::{auth::Role, shop::Shop};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a user. Asks for the password, or reads it from standard input
    Add {
        #[command(flatten)]
        name: Which,
        #[arg(long)]
        role: Role,
    },
    /// List users
    List,
    /// Remove a user, and end their sessions
    Remove(Which),
    /// Set a user's password, and end their sessions
    Password(Which),
}

pub async fn run(shop: &Shop, command: Command) -> Result<()> {
    match command {
        Command::Add { name, role } => {
            println!("Added {}", shop.access.add_user(name.get(), role, password()?).await?.name)
        }
        Command::List => super::print_credentials(&shop.access.users().await?),
        Command::Remove(which) => {
            println!(
                "Removed {}",
                shop.access.remove_user(&super::intent(), which.get()).await?.name
            )
        }
        Command::Password(which) => println!(
            "Set the password of {}",
            shop.access.set_password(which.get(), password()?).await?.name
        ),
    }
    Ok(())
}

/// Never an argument, which other users could see.
fn password() -> Result<String> {
    if !stdin().is_terminal() {
        return Ok(stdin().lines().next().transpose()?.unwrap_or_default());
    }
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Again: ")?, "the passwords differ");
    Ok(password)
}

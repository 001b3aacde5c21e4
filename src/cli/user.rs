use std::io::{IsTerminal, stdin};

use anstream::println;
use anyhow::{Result, ensure};

use super::Which;
use crate::{
    auth::{Role, User},
    domain::CategoryId,
    features::access::users::{NewUser, UserEdit},
    services::Services,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a user. Without --email, asks for the password, or reads it from standard input
    Add {
        #[command(flatten)]
        name: Which,
        /// What they may do
        #[arg(long)]
        role: Role,
        /// Limits them to the categories with these ids, separated by commas
        #[arg(long, value_delimiter = ',')]
        categories: Option<Vec<CategoryId>>,
        /// Lets them in by single sign-on, with no password
        #[arg(long)]
        email: Option<String>,
    },
    /// List users
    List,
    /// Remove a user, and end their sessions
    Remove(Which),
    /// Set a user's password, and end their sessions
    Password(Which),
    /// Change a user's role, from their next request
    Role {
        /// A name, or an id from `list`
        name: String,
        role: Role,
    },
    /// Limit a user to some categories, from their next request
    Categories(super::Limit),
    /// Set the email that lets a user in by single sign-on
    Email {
        /// A name, or an id from `list`
        name: String,
        #[arg(required_unless_present = "none")]
        email: Option<String>,
        /// Take their email away
        #[arg(long, conflicts_with = "email")]
        none: bool,
    },
}

pub async fn run(services: &Services, command: Command) -> Result<()> {
    let (access, by) = (&services.access, &super::context());
    let named = |user: User| user.credential.name;
    match command {
        Command::Add { name, role, categories, email } => {
            let role = role.for_a_person()?;
            let password = email.is_none().then(password).transpose()?;
            let user = NewUser { name: Some(name.get().into()), role, categories, email, password };
            println!("Added {}", named(access.add_user(by, user).await?))
        }
        Command::List => {
            for User { credential, email, .. } in access.users().await? {
                let email = email.map(|email| format!("  <{email}>")).unwrap_or_default();
                println!("{}{email}", super::listed(&credential));
            }
        }
        Command::Remove(which) => {
            println!("Removed {}", named(access.remove_user(by, which.get()).await?))
        }
        Command::Password(which) => {
            let user = access.set_password(by, which.get(), password()?, None).await?;
            println!("Set the password of {}", named(user))
        }
        Command::Role { name, role } => {
            let edit = UserEdit { role: Some(role), ..UserEdit::default() };
            let user = access.edit_user(by, &name, edit, None).await?;
            println!("{} has the role {}", named(user), role.as_ref())
        }
        Command::Categories(super::Limit { name, categories, .. }) => {
            let edit = UserEdit { categories: Some(categories), ..UserEdit::default() };
            let user = access.edit_user(by, &name, edit, None).await?.credential;
            println!("{} has {}", user.name, super::reach(&user.rights))
        }
        Command::Email { name, email, .. } => {
            let edit = UserEdit { email: Some(email), ..UserEdit::default() };
            let User { credential, email, .. } = access.edit_user(by, &name, edit, None).await?;
            let has = email.map_or("no email".into(), |email| format!("the email {email}"));
            println!("{} has {has}", credential.name)
        }
    }
    Ok(())
}

/// Reads the password from a prompt or standard input, never from an argument, which other users could see.
fn password() -> Result<String> {
    if !stdin().is_terminal() {
        return Ok(stdin().lines().next().transpose()?.unwrap_or_default());
    }
    let password = rpassword::prompt_password("Password: ")?;
    ensure!(password == rpassword::prompt_password("Again: ")?, "the passwords differ");
    Ok(password)
}

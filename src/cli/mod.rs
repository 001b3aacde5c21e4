//! The `endcap` command line, with one file for each subcommand or pair of them.
//!
//! [`main`] parses the arguments and starts logging. `stores` has the settings that all commands share: it
//! connects to Postgres and Redis, or starts private ones, and builds the services. A subcommand then calls a
//! feature and prints the result. `serve` and `demo` also start the jobs and the HTTP server.
//!
//! Commands print with `anstream`, whose macros do not panic when a reader such as `head` has seen enough.

mod backup;
mod demo;
mod export;
mod import;
mod maintenance;
mod progress;
mod serve;
mod sign_on;
mod stores;
mod sync;
mod token;
mod upgrade;
mod user;
mod verify;

use std::{io::IsTerminal, process::ExitCode};

use anstream::eprintln;
use anyhow::{Result, bail};
use clap::{Parser, Subcommand};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use self::stores::{Migrate, Stores};
use crate::{
    auth::{Credential, Rights},
    domain::{Actor, CategoryId},
    engine::WriteContext,
    services::Services,
};

/// Keeps the curated order of products in a shop's categories
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    stores: Stores,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the API and the back office
    Serve(serve::Args),
    /// Serve a generated shop, apart from any real one
    Demo(serve::Args),
    #[command(flatten)]
    Shop(ShopCommand),
    /// Move the private Postgres to a later major version
    UpgradePostgres(upgrade::Args),
}

#[derive(Subcommand)]
enum ShopCommand {
    /// Manage the tokens that programs use
    #[command(subcommand)]
    Token(token::Command),
    /// Manage the people who sign in to the back office
    #[command(subcommand)]
    User(user::Command),
    /// Import a shop's catalog, or an order from a spreadsheet
    Import(import::Args),
    /// Write a category's order as a spreadsheet, to be edited and imported again
    Export(export::Args),
    /// Pull from Shopify, Medusa or Vendure, and push to Shopify, once. `serve` does that all the time
    Sync(sync::Args),
    /// Check that history is whole, and that current rows and Redis agree with it
    Verify(verify::Args),
    /// Write the whole shop to a file, while it serves
    Backup(backup::BackupArgs),
    /// Replace the shop with a backup, and verify it
    Restore(backup::RestoreArgs),
    /// Rebuild Redis from Postgres
    Rebuild(maintenance::Args),
    /// Widen score gaps now
    Renormalize(maintenance::Args),
}

pub fn main() -> ExitCode {
    crate::compute::foreground().block_on(run(Cli::parse()))
}

async fn run(Cli { command, stores }: Cli) -> ExitCode {
    start_logging(if matches!(command, Command::Serve(_)) { "info" } else { "warn" });
    let result = match command {
        Command::Serve(args) => serve::run(&stores, args).await,
        Command::UpgradePostgres(args) => upgrade::run(&stores, args),
        Command::Demo(args) => demo::run(stores, args).await,
        Command::Shop(command) => {
            let only_reads = matches!(
                command,
                ShopCommand::Export(_) | ShopCommand::Verify(_) | ShopCommand::Backup(_)
            );
            let migrate = if only_reads { Migrate::IfOutdated } else { Migrate::Yes };
            stores.with(migrate, async |services| command.run(services).await).await
        }
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    eprintln!("endcap: {error:#}");
    ExitCode::FAILURE
}

impl ShopCommand {
    async fn run(self, services: &Services) -> Result<()> {
        match self {
            Self::Token(command) => token::run(services, command).await,
            Self::User(command) => user::run(services, command).await,
            Self::Import(args) => import::run(services, args).await,
            Self::Export(args) => export::run(services, args).await,
            Self::Sync(args) => sync::run(services, args).await,
            Self::Verify(args) => verify::run(services, args).await,
            Self::Backup(args) => backup::backup(services, args).await,
            Self::Restore(args) => backup::restore(services, args).await,
            Self::Rebuild(args) => maintenance::rebuild(services, args).await,
            Self::Renormalize(args) => maintenance::renormalize(services, args).await,
        }
    }
}

/// Logs go to standard error: as text for a person at a terminal, else as JSON.
fn start_logging(level: &str) {
    let filter = EnvFilter::try_from_env("ENDCAP_LOG")
        .unwrap_or_else(|_| format!("error,endcap={level}").into());
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    if std::io::stderr().is_terminal() {
        logs.compact().init()
    } else {
        logs.json().with_span_list(false).flatten_event(true).init()
    }
}

/// Installs the Ctrl-C and SIGTERM handlers at once, so that the process can stop its private servers first.
fn interruption() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

async fn until_interrupted<T>(
    interrupted: impl Future<Output = ()>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        result = work => result,
        () = interrupted => bail!("interrupted"),
    }
}

/// Attributes a command's writes to the operating system's user.
fn context() -> WriteContext {
    let id = nix::unistd::geteuid();
    let user = nix::unistd::User::from_uid(id).ok().flatten();
    WriteContext::by(Actor::command(&user.map_or(id.to_string(), |user| user.name)))
}

fn listed(Credential { id, name, rights, created_at, .. }: &Credential) -> String {
    let limit = rights.categories.as_ref().map(|_| format!("  ({})", reach(rights)));
    format!(
        "{id}  {}  {:<12}  {name}{}",
        created_at.format("%F"),
        rights.role.as_ref(),
        limit.unwrap_or_default()
    )
}

fn reach(rights: &Rights) -> String {
    match rights.categories.as_deref() {
        None => "all categories".into(),
        Some([]) => "no category".into(),
        Some(ids) => format!("only {}", Vec::from_iter(ids.iter().map(AsRef::as_ref)).join(", ")),
    }
}

/// The arguments that set the categories of a person or a token.
#[derive(clap::Args)]
pub struct Limit {
    /// A name, or an id from `list`
    name: String,
    /// The categories' ids, separated by commas
    #[arg(required_unless_present = "all", value_delimiter = ',')]
    categories: Option<Vec<CategoryId>>,
    /// Take the limit away
    #[arg(long, conflicts_with = "categories")]
    all: bool,
}

/// A token or a user.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Which {
    /// Its name or, if it exists, its id from `list`
    #[arg(value_name = "NAME")]
    name_or_id: Option<String>,
    /// The same, as an option
    #[arg(long)]
    name: Option<String>,
}

impl Which {
    fn get(&self) -> &str {
        self.name_or_id.as_deref().or(self.name.as_deref()).unwrap_or_default()
    }
}

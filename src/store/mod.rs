//! Every SQL statement, with one file to a table or a family of queries.
//!
//! [`Database`] finds the server and makes pools. A [`Pool`] gives a [`Db`], which the functions that
//! read take. A [`WritePool`] gives a [`Writer`], which those that write or lock take. `param` maps
//! the project's types to SQL's, and `row` maps result rows to the project's types.
//!
//! Each statement names its columns, so that a newer release can add some under a running instance.

pub mod absentees;
pub mod access_history;
mod address;
pub mod alerts;
mod backup;
mod cancel;
pub mod catalog_history;
pub mod catalog_search;
pub mod categories;
pub mod changes;
pub mod checkpoints;
mod connection;
mod database;
pub mod edit_history;
pub mod effects;
pub mod experiments;
pub mod facets;
pub mod failures;
pub mod gaps;
pub mod history;
pub mod history_search;
pub mod idempotency;
pub mod imported;
pub mod jobs;
mod lanes;
pub mod leaders;
pub mod locks;
pub mod markets;
pub mod members;
pub mod metrics;
mod migrate;
pub mod names;
pub mod notices;
pub mod order;
pub mod origins;
pub mod outbox;
pub mod overview;
mod param;
pub mod past;
pub mod past_orders;
pub mod plans;
pub mod poll;
mod pool;
pub mod products;
pub mod pulls;
pub mod rankings;
pub mod recipes;
pub mod reports;
pub mod reversals;
mod row;
pub mod rule_inputs;
pub mod rules;
pub mod sales;
pub mod sessions;
pub mod signals;
pub mod skus;
pub mod statistics;
mod text_search;
mod tls;
pub mod tokens;
pub mod trends;
pub mod users;
mod writer;

pub use connection::Db;
pub use database::Database;
pub use migrate::Schema;
pub use pool::{Connections, Pool};
use tokio_postgres::error::SqlState;
pub use writer::{LockWait, WriteConnection, WritePool, Writer};

/// How many rows one statement writes or looks up in bulk work.
pub const BATCH: usize = 5_000;

/// Matches any of the texts in `$1`. The subquery hides their number from the planner, so it always
/// uses the index and no batch of a large job scans the table.
const ANY_BY_INDEX: &str = "ANY ((SELECT $1)::text[])";

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("DATABASE_URL is not usable: {0}")]
    Url(String),
    #[error("Postgres cannot be reached: {0}")]
    Unreachable(String),
    #[error(
        "Postgres takes no more connections; lower each instance's ENDCAP_POSTGRES_CONNECTIONS, or raise its limit"
    )]
    ServerFull,
    #[error("{0}")]
    Backup(String),
    #[error("Postgres did not answer in time")]
    Timeout,
    #[error("too much work of this kind is waiting for Postgres; try again shortly")]
    QueueFull,
    #[error("another write, such as an import, is in the way; try again")]
    Contention,
    #[error(
        "the database has the encoding {0}, which cannot hold every name; create it with ENCODING 'UTF8'"
    )]
    Encoding(String),
    #[error("Postgres: {}", describe(.0))]
    Query(tokio_postgres::Error),
    #[error("history holds a row at version {0} that Endcap did not write; run `endcap verify`")]
    Unreadable(crate::domain::Version),
    #[error("history holds details that Endcap did not write; run `endcap verify`")]
    UnreadableDetails,
    #[error("totals are counted in the time zone {0}, which this Endcap does not know; upgrade it")]
    TimeZone(String),
    #[error("the database could not be migrated: {0}")]
    Migration(#[from] refinery::Error),
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(cause) = error.as_db_error() else { return Self::Query(error) };
        match (cause.code(), cause.table()) {
            (&SqlState::LOCK_NOT_AVAILABLE | &SqlState::T_R_DEADLOCK_DETECTED, _)
            // Two concurrent writes picked the same revision.
            | (&SqlState::UNIQUE_VIOLATION, Some("product_history")) => Self::Contention,
            // A restore replaced a function while the statement waited for a table. This text is never translated.
            (&SqlState::INTERNAL_ERROR, _) if cause.message().starts_with("cache lookup failed") => {
                Self::Contention
            }
            _ => Self::Query(error),
        }
    }
}

impl Error {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        let Self::Query(error) = self else {
            return matches!(
                self,
                Self::Unreachable(_)
                    | Self::ServerFull
                    | Self::Timeout
                    | Self::QueueFull
                    | Self::Contention
            );
        };
        // These classes are: connection, read-only or timed-out transaction, rollback, resources,
        // lock, shutdown.
        const CLASSES: [&str; 6] = ["08", "25", "40", "53", "55", "57"];
        let broken =
            std::error::Error::source(error).is_some_and(|cause| cause.is::<std::io::Error>());
        broken
            || error.is_closed()
            || error.code().is_some_and(|state| CLASSES.contains(&&state.code()[..2]))
    }

    /// Returns Postgres's message if it rejected a value, such as a time that is out of its range.
    pub fn bad_value(&self) -> Option<&str> {
        let Self::Query(error) = self else { return None };
        let error = error.as_db_error()?;
        error.code().code().starts_with("22").then(|| error.message())
    }
}

/// Returns the error's source if it has one, since the driver puts the useful message there.
fn describe(error: &tokio_postgres::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

/// Prefixes each column in a list with this table's name.
fn qualify(table: &str, columns: &str) -> String {
    let each = columns.split(',').map(|column| format!("{table}.{}", column.trim()));
    each.collect::<Vec<_>>().join(", ")
}

/// Collects one field of each row into an array for `unnest`.
fn column<'a, R, T>(rows: &'a [R], field: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(field).collect()
}

/// Builds a query that unnests one array parameter for each column, from `$first` on. With `unnest`
/// in `FROM`, Postgres would make a table of each array, which costs more than writing the rows.
fn unnest_columns(columns: &str, first: usize) -> String {
    let each =
        columns.split(',').zip(first..).map(|(column, n)| format!("unnest(${n}) AS {column}"));
    format!("SELECT {}", each.collect::<Vec<_>>().join(", "))
}

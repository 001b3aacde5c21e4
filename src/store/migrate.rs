//! Brings the schema up to date.

use std::time::SystemTime;

use refinery::{AsyncMigrate, Migration};
use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};

use super::{Db, Error, Pool, Result, locks};

refinery::embed_migrations!("migrations");

impl Pool {
    /// Drops every table, history included. Only the demo's own database is ever erased.
    pub async fn erase(&self) -> Result<()> {
        self.get().await?.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public").await
    }

    /// Whether an earlier release was the last to migrate this database.
    pub async fn is_outdated(&self) -> Result<bool> {
        let db = self.get().await?;
        if db
            .row("SELECT WHERE to_regclass('refinery_schema_history') IS NOT NULL", &[])
            .await?
            .is_none()
        {
            return Ok(false);
        }
        let applied = db.rows("SELECT version FROM refinery_schema_history", &[]).await?;
        Ok(applied.len() < migrations::runner().get_migrations().len())
    }

    /// Any number of instances may try at once.
    pub async fn migrate(&self) -> Result<()> {
        // A migration may go through a whole table.
        let db = self.get().await?.patient();
        db.begin().await?;
        locks::migrations(&db).await?;
        // An older instance may start beside a newer one during an upgrade.
        migrations::runner().set_abort_missing(false).run_async(&mut Migrator(&db)).await?;
        db.commit().await
    }
}

/// Keeps the migrations in the transaction that holds the lock. Refinery's own driver would commit
/// each, and leave named statements behind on a pooler's connections.
struct Migrator<'a>(&'a Db);

impl AsyncMigrate for Migrator<'_> {}

impl AsyncTransaction for Migrator<'_> {
    type Error = Error;

    async fn execute<'a, T>(&'a mut self, statements: T) -> Result<usize>
    where
        T: Iterator<Item = &'a str> + Send + 'a,
    {
        let statements: Vec<_> = statements.collect();
        self.0.run(&statements.join(";\n")).await.map(|()| statements.len())
    }
}

impl AsyncQuery<Vec<Migration>> for Migrator<'_> {
    async fn query<'a>(&'a mut self, sql: &'a str) -> Result<Vec<Migration>> {
        let applied = self.0.rows(sql, &[]).await?.into_iter().map(|row| {
            // Only the version, name and checksum are compared.
            let (when, checksum) = (SystemTime::UNIX_EPOCH, row.get::<_, &str>("checksum").parse());
            Migration::applied(row.get(0), row.get(1), when.into(), checksum.unwrap_or_default())
        });
        Ok(applied.collect())
    }
}

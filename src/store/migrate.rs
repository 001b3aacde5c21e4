//! Brings the schema up to date.

use super::{Pool, Result, locks};

refinery::embed_migrations!("migrations");

impl Pool {
    /// Drops every table, history included. Only the demo's own database is ever erased.
    pub async fn erase(&self) -> Result<()> {
        self.get().await?.run("DROP SCHEMA public CASCADE; CREATE SCHEMA public").await
    }

    /// Any number of instances may try at once. The migrator commits transactions of its own, so
    /// a second connection holds the lock.
    pub async fn migrate(&self) -> Result<()> {
        let guard = self.get().await?;
        guard.begin().await?;
        locks::migrations(&guard).await?;
        let mut db = self.get().await?;
        // An older instance may start beside a newer one during an upgrade.
        let runner = migrations::runner().set_abort_missing(false);
        runner.run_async(db.client_mut()).await?;
        guard.rollback().await
    }
}

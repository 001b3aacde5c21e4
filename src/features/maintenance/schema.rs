use std::io::{Read, Write};

use super::Maintenance;
use crate::{
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    store::{Schema, jobs::DueQuery, statistics},
};

impl Maintenance {
    pub const STALE_STATISTICS: DueQuery = statistics::STALE;

    pub async fn migrate(&self) -> Result<()> {
        self.schema.migrate().await?;
        self.connect_redis().await
    }

    /// Connects to Redis under this shop's name. An unreachable Redis is logged, and is not an error.
    pub async fn connect_redis(&self) -> Result<()> {
        if let Some(shop) = self.schema.identity().await?
            && let Err(error) = self.mirror.redis.connect_and_probe(&shop).await
        {
            tracing::warn!(%error, "going on without Redis");
        }
        Ok(())
    }

    /// Migrates only a database that an earlier release set up, so that a mistyped URL gets no tables.
    pub async fn upgrade(&self) -> Result<()> {
        if self.schema.is_outdated().await? { self.migrate().await } else { Ok(()) }
    }

    pub(crate) async fn erase(&self) -> Result<()> {
        Ok(self.schema.erase().await?)
    }

    pub fn is_backup(&self, file: impl Read) -> bool {
        Schema::is_backup(file)
    }

    pub async fn back_up(&self, file: impl Write, progress: impl Fn(usize, usize)) -> Result<()> {
        Ok(self.schema.back_up(file, progress).await?)
    }

    pub async fn restore(&self, file: impl Read) -> Result<()> {
        self.schema.restore(file).await?;
        self.connect_redis().await
    }

    /// Says what a restore would replace, or returns `None` if that is nothing.
    pub async fn describe_shop(&self) -> Result<Option<String>> {
        let (products, categories, holders) =
            statistics::shop_size(&self.reads.get().await?).await?;
        let text =
            format!("products: {products}, categories: {categories}, people and tokens: {holders}");
        Ok((products + categories + holders > 0).then_some(text))
    }

    pub async fn refresh_statistics(&self) -> Result<()> {
        let write = async |tx: &mut Transaction| {
            tx.lift_timeouts().await?;
            Ok(statistics::refresh(tx).await?)
        };
        self.engine.write(&WriteContext::system("statistics"), Locks::None, write).await
    }
}

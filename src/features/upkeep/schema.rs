//! The database's tables, and their statistics.

use super::Upkeep;
use crate::{
    error::Result,
    store::{jobs::Due, statistics},
};

impl Upkeep {
    pub const STALE_STATISTICS: Due = statistics::STALE;

    pub async fn migrate(&self) -> Result<()> {
        Ok(self.writes.migrate().await?)
    }

    /// Migrates only what an earlier release has made, so that a wrong address gets no tables.
    pub async fn upgrade(&self) -> Result<()> {
        if self.writes.is_outdated().await? { self.migrate().await } else { Ok(()) }
    }

    pub(crate) async fn erase(&self) -> Result<()> {
        Ok(self.writes.erase().await?)
    }

    pub async fn refresh_statistics(&self) -> Result<()> {
        let db = self.writes.get().await?.patient();
        db.begin().await?;
        statistics::refresh(&db).await?;
        Ok(db.commit().await?)
    }
}

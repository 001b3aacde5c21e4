//! Importing a file, all or nothing, as one change.

use bytes::Bytes;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Catalog,
    delta::{self, DeltaOptions, ImportFlags, ImportOutcome, ProgressCallback},
};
use crate::{
    domain::{Cause, Source},
    engine::{Scope, WriteContext},
    error::Result,
    files::{self, FileSummary, ReadOptions},
    refusal::{Refusal, refuse},
};

/// Each holds its whole catalog in memory.
pub const MAX_AT_ONCE: usize = 2;
const MAX_NAME_CHARACTERS: usize = 255;

pub struct ImportRequest {
    pub bytes: Bytes,
    /// For history.
    pub file_name: Option<String>,
    pub read: ReadOptions,
    pub may: ImportFlags,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportReport {
    /// The change, for undo; null in a dry run, or if nothing changed.
    #[schema(required)]
    pub id: Option<Uuid>,
    pub dry_run: bool,
    pub file: FileSummary,
    #[serde(flatten)]
    pub outcome: ImportOutcome,
}

impl Catalog {
    pub async fn import(
        &self,
        context: &WriteContext,
        request: ImportRequest,
        progress: ProgressCallback<'_>,
    ) -> Result<ImportReport> {
        let ImportRequest { bytes, file_name, read, may } = request;
        if file_name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARACTERS) {
            refuse!(InvalidInput, "a `file_name` has at most {MAX_NAME_CHARACTERS} characters");
        }
        let _permit = self.imports.acquire().await;
        let now = self.clock.read(chrono::Utc::now()).with_timezone(&self.timezone);
        let (delta, file) = tokio::task::block_in_place(|| files::read(&bytes, &read, now))
            .map_err(Refusal::from)?;
        drop(bytes);

        let mut tx = self.engine.begin(context, Scope::Nothing).await?;
        let reason = file_name.map(|name| format!("Import of {name}"));
        let cause = Cause { reason, ..context.cause(Source::Import) };
        let options = DeltaOptions { may, file: Some(&file), progress };
        let outcome = delta::apply(&mut tx, &cause, delta, options).await?;
        tx.use_catalog_change_id();
        let id = tx.receipt().id;
        tx.commit(ImportReport { id, dry_run: context.dry_run, file, outcome }).await
    }
}

//! Importing a file, all or nothing, as one change.

use bytes::Bytes;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Catalog,
    delta::{self, Outcome, Permissions, Progress, Terms},
};
use crate::{
    engine::{Intent, Scope},
    error::Result,
    files::{self, ReadOptions, Reading},
    ranking::{Cause, Source},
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
    pub may: Permissions,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportReport {
    /// The change, for undo; null in a dry run, or if nothing changed.
    #[schema(required)]
    pub id: Option<Uuid>,
    pub dry_run: bool,
    pub file: Reading,
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Catalog {
    pub async fn import(
        &self,
        intent: &Intent,
        request: ImportRequest,
        progress: Progress<'_>,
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

        let mut tx = self.engine.begin(intent, Scope::Nothing).await?;
        let reason = file_name.map(|name| format!("Import of {name}"));
        let cause = Cause { reason, ..intent.cause(Source::Import) };
        let terms = Terms { may, file: Some(&file), progress };
        let outcome = delta::apply(&mut tx, &cause, delta, terms).await?;
        tx.answer_with_products();
        let id = tx.receipt().id;
        tx.commit(ImportReport { id, dry_run: intent.dry_run, file, outcome }).await
    }
}

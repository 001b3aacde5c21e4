//! Undo.

use uuid::Uuid;

use super::Arranging;
use crate::{
    engine::{Intent, Later, Receipt, Scope},
    error::Result,
    features::catalog::history::ImportedDetails,
    ranking::{Action, Cause, Source},
    refusal::refuse,
    store::{changes, history},
};

impl Arranging {
    pub async fn undo(&self, intent: &Intent, id: Uuid, reason: Option<String>) -> Result<Receipt> {
        let records = changes::with_id(&self.reads.get().await?, id).await?;
        let details = ImportedDetails::of(&self.reads.get().await?, id).await?;
        let revives = records.iter().any(|record| record.cause.source == Source::ProductDeletion);
        let scope = match &records[..] {
            [] if details.is_none() => refuse!(NotFound, "there is no change {id}"),
            [only] if details.is_none() && !revives => Scope::members_of(&only.category),
            _ => Scope::Catalog,
        };
        let mut tx = self.engine.begin(intent, scope).await?;
        tx.lock(&records.iter().map(|record| record.category.clone()).collect::<Vec<_>>()).await?;
        let cause = Cause { undoes: Some(id), reason, ..intent.cause(Source::Undo) };

        let mut undoable = details.is_some();
        if let Some(details) = details {
            details.restore(&mut tx, &cause).await?;
        }
        for mut record in records {
            record.entries = history::entries(&tx.db, &record.category, record.version).await?;
            for entry in record.entries.iter().filter(|_| revives) {
                tx.set_deleted(&cause, &entry.product, false).await?;
            }
            if record
                .actions()
                .into_iter()
                .any(|action| action.curates() || action == Action::Settings)
            {
                undoable = true;
                tx.reverse(&cause, record, Later::Refuse).await?;
            }
        }
        if !undoable {
            refuse!(
                CannotUndo,
                "change {id} is only stock, publication or respacing, which cannot be undone"
            );
        }
        tx.finish().await
    }
}

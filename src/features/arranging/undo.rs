//! Undo.

use uuid::Uuid;

use super::Arranging;
use crate::{
    domain::{
        Cause, Change, Source,
        plan::{Plan, PlanStatus},
    },
    engine::{Receipt, Scope, TakeBack, TakeBackResult, Transaction, WriteContext},
    error::Result,
    features::catalog::history::CatalogUndo,
    refusal::refuse,
    store::{changes, past, plans},
};

impl Arranging {
    pub async fn undo(
        &self,
        context: &WriteContext,
        id: Uuid,
        reason: Option<String>,
    ) -> Result<Receipt> {
        let db = self.reads.get().await?;
        let found = changes::with_id(&db, id).await?;
        let source = found.first().map(|(record, _)| record.cause.source);
        let details = match source {
            None | Some(Source::Import | Source::Undo) => CatalogUndo::of(&db, id).await?,
            Some(_) => None,
        };
        drop(db);
        let records: Vec<_> =
            found.iter().filter(|(_, curates)| *curates).map(|(it, _)| it).collect();
        match source {
            _ if details.is_some() || !records.is_empty() => {}
            None => refuse!(NotFound, "there is no change {id}"),
            Some(_) => refuse!(
                CannotUndo,
                "change {id} is only stock, publication, expiry or respacing, which cannot be undone"
            ),
        }

        let categories: Vec<_> = records.iter().map(|record| record.category.clone()).collect();
        let revives = source == Some(Source::ProductDeletion);
        let writes_products = revives || details.is_some();
        let scope = if writes_products { Scope::Nothing } else { Scope::Categories(&categories) };
        let mut tx = self.engine.begin(context, scope).await?;
        let cause = Cause { undoes: Some(id), reason, ..context.cause(Source::Undo) };
        match details {
            Some(details) => details.restore(&mut tx, &cause, &categories).await?,
            None if revives => revive(&mut tx, &cause, records[0]).await?,
            None => {}
        }
        tx.lock(&categories).await?;
        let mut outcome = None;
        for record in records {
            outcome = Some(tx.take_back(&cause, record, TakeBack::Undo).await?);
        }
        if let Some(outcome) = outcome.filter(|_| !tx.is_dry_run()) {
            update_plan(&tx, outcome).await?;
        }
        tx.finish().await
    }
}

/// Puts a deleted product back into the catalog.
async fn revive(tx: &mut Transaction<'_>, cause: &Cause, deletion: &Change) -> Result<()> {
    let versions = deletion.version..deletion.version.next();
    let found = past::changes(&tx.db, &deletion.category, versions).await?;
    let Some(entry) = found.first().and_then(|change| change.entries.first()) else {
        return Ok(());
    };
    tx.lock_products(std::slice::from_ref(&entry.product)).await?;
    tx.set_deleted(cause, &entry.product, false).await.map(drop)
}

/// A plan whose start is undone has ended, and one that is put back in force stays for good.
async fn update_plan(
    tx: &Transaction<'_>,
    TakeBackResult { of, stands }: TakeBackResult,
) -> Result<()> {
    let Some(id) = of.plan else { return Ok(()) };
    let Some(plan) = plans::get(&tx.db, id).await? else { return Ok(()) };
    let (status, ends_at) =
        if stands { (PlanStatus::Applied, None) } else { (PlanStatus::Ended, Some(tx.now)) };
    Ok(plans::save(&tx.db, &Plan { status, ends_at, ..plan }).await?)
}

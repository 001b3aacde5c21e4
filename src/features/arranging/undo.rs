use uuid::Uuid;

use super::Arranging;
use crate::{
    domain::{
        Action, Cause, Change, ProductId, Source,
        plan::{Plan, PlanStatus},
    },
    engine::{Locks, Receipt, TakeBack, TakeBackResult, Transaction, WriteContext},
    error::Result,
    features::catalog::history::CatalogUndo,
    refusal::refuse,
    store::{Db, changes, past, plans},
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
        let revived = match source {
            Some(Source::ProductDeletion) => deleted_product(&db, records[0]).await?,
            _ => None,
        };
        let locks = match (&details, &revived) {
            (Some(details), _) => Locks::Products(details.products(&db).await?),
            (None, Some(product)) => Locks::product(product),
            (None, None) => Locks::Categories(categories.clone()),
        };
        drop(db);
        let write = async |tx: &mut Transaction| {
            let cause =
                Cause { undoes: Some(id), reason: reason.clone(), ..tx.cause(Source::Undo) };
            if let Some(details) = &details {
                details.restore(tx, &cause, &categories).await?;
            }
            if let Some(product) = &revived {
                tx.set_deleted(&cause, product, false).await?;
            }
            tx.lock_categories(&categories).await?;
            let mut outcome = None;
            for record in &records {
                outcome = Some(tx.take_back(&cause, record, TakeBack::Undo).await?);
            }
            if let Some(outcome) = outcome {
                update_plan(tx, outcome).await?;
            }
            Ok(tx.receipt())
        };
        self.engine.write(context, locks, write).await
    }
}

async fn deleted_product(db: &Db, deletion: &Change) -> Result<Option<ProductId>> {
    let found =
        past::changes(db, &deletion.category, &[deletion.version], &[deletion.version]).await?;
    Ok(found.first().and_then(|change| change.products_with(Action::Remove).pop()))
}

/// Undoing a plan's start ends the plan. Redoing it applies the plan permanently, with no end.
async fn update_plan(
    tx: &mut Transaction,
    TakeBackResult { plan, stands }: TakeBackResult,
) -> Result<()> {
    let Some(id) = plan else { return Ok(()) };
    let Some(plan) = plans::get(tx, id).await? else { return Ok(()) };
    let (status, ends_at) =
        if stands { (PlanStatus::Applied, None) } else { (PlanStatus::Ended, Some(tx.now)) };
    let plan = Plan { status, ends_at, ..plan };
    if let Some(change) = plan.change.filter(|_| plan.is_running()) {
        changes::with_id(tx, change)
            .await?
            .iter()
            .for_each(|(start, _)| tx.set_running(start, true));
    }
    Ok(plans::save(tx, &plan).await?)
}

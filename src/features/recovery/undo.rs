//! Takes back any number of changes as one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    Recovery,
    details::DetailsUndo,
    selection::{Records, Wanted},
};
use crate::{
    auth::Permission,
    domain::{
        CategoryId, Cause, Source,
        plan::{Plan, PlanStatus},
    },
    engine::{Locks, Receipt, Transaction, Undone, WriteContext},
    error::{Error, Result},
    refusal::{Refusal, refusal},
    store::{categories, changes, names, plans},
};

/// For each change that cannot be taken back, the first reason found.
type Conflicts = BTreeMap<Uuid, Refusal>;

#[derive(Debug, Serialize, ToSchema)]
pub struct UndosReceipt {
    #[serde(flatten)]
    pub receipt: Receipt,
    /// The changes that it took back, or would.
    pub changes: Vec<Uuid>,
    pub categories: Vec<ChangedCategory>,
    /// The changes that it skipped.
    pub conflicts: Vec<UndoConflict>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ChangedCategory {
    pub category: CategoryId,
    /// How many members it wrote there, or would write.
    pub changed: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct UndoConflict {
    pub change: Uuid,
    pub problem: Refusal,
}

/// One try at an undo.
struct Attempt<'a> {
    records: &'a Records,
    reason: &'a Option<String>,
    /// Whether the changes were named, so that one which is undone already is a conflict.
    is_listed: bool,
}

impl Recovery {
    pub async fn undo(
        &self,
        context: &WriteContext,
        id: Uuid,
        reason: Option<String>,
    ) -> Result<Receipt> {
        let records = Records::of_changes(&self.reads.get().await?, &[id]).await?;
        let attempt = Attempt { records: &records, reason: &reason, is_listed: true };
        let answer = self.attempt(context, attempt, |receipt, _| receipt).await?;
        answer.map_err(|mut conflicts| conflicts.remove(&id).expect("it is the only change").into())
    }

    /// A change that stays may be in the way of earlier ones in its other categories. So each round leaves out
    /// the conflicts of the last, until there are no more.
    pub async fn undo_many(
        &self,
        context: &WriteContext,
        wanted: Wanted,
        skip_conflicts: bool,
        reason: Option<String>,
    ) -> Result<UndosReceipt> {
        let db = self.reads.get().await?;
        let mut records = match &wanted {
            Wanted::Changes(ids) => Records::of_changes(&db, ids).await?,
            Wanted::Matching(filter) => {
                Records::matching(&db, filter, self.clock.read(categories::now(&db).await?)).await?
            }
        };
        drop(db);
        let is_listed = matches!(wanted, Wanted::Changes(_));
        // The engine refuses a change that is beyond the caller's rights. One that a filter finds is only a conflict.
        let beyond = if is_listed { HashMap::new() } else { records.beyond(&context.rights) };
        records.leave_out(&beyond.keys().copied().collect());
        let mut conflicts = Vec::from_iter(
            beyond.into_iter().map(|(change, problem)| UndoConflict { change, problem }),
        );
        loop {
            let is_refused = !skip_conflicts && !conflicts.is_empty();
            let context =
                WriteContext { dry_run: context.dry_run || is_refused, ..context.clone() };
            let answer = |receipt: Receipt, changes| {
                let counts = receipt.by_category.clone().into_iter();
                let categories = counts
                    .map(|(category, changed)| ChangedCategory { category, changed })
                    .collect();
                UndosReceipt { receipt, changes, categories, conflicts: conflicts.clone() }
            };
            let mut found = match self
                .attempt(
                    &context,
                    Attempt { records: &records, reason: &reason, is_listed },
                    answer,
                )
                .await?
            {
                Ok(_) if is_refused => return Err(refuse_all(conflicts).into()),
                Ok(receipt) => return Ok(receipt),
                Err(found) => found,
            };
            records.leave_out(&found.keys().copied().collect());
            names::add(&self.reads.get().await?, found.values_mut()).await;
            conflicts.extend(
                found.into_iter().map(|(change, problem)| UndoConflict { change, problem }),
            );
        }
    }

    /// Makes the write, or rolls it back and returns the conflicts.
    async fn attempt<T: Serialize>(
        &self,
        context: &WriteContext,
        attempt: Attempt<'_>,
        answer: impl Fn(Receipt, Vec<Uuid>) -> T,
    ) -> Result<Result<T, Conflicts>> {
        let Records { in_categories, in_catalog } = attempt.records;
        let details = DetailsUndo::of(&self.reads.get().await?, in_catalog, in_categories).await?;
        let mut categories = Vec::from_iter(in_categories.iter().map(|it| it.category.clone()));
        categories.dedup();
        let locks = match details.to_lock() {
            products if products.is_empty() => Locks::Categories(categories.clone()),
            products => Locks::Products(products),
        };
        let found = Mutex::new(Conflicts::new());
        let write = async |tx: &mut Transaction| {
            let (changes, conflicts) = attempt.write(tx, &details, &categories).await?;
            let Some((_, first)) = conflicts.first_key_value() else {
                return Ok(answer(tx.receipt(), changes));
            };
            let refusal = first.clone();
            *found.lock() = conflicts;
            Err(refusal.into())
        };
        match self.engine.write(context, locks, write).await {
            Err(Error::Refused(_)) if !found.lock().is_empty() => Ok(Err(found.into_inner())),
            answer => answer.map(Ok),
        }
    }
}

impl Attempt<'_> {
    /// Returns the changes that it took back, oldest first.
    async fn write(
        &self,
        tx: &mut Transaction,
        details: &DetailsUndo<'_>,
        categories: &[CategoryId],
    ) -> Result<(Vec<Uuid>, Conflicts)> {
        let (cause, mut undone) =
            (Cause { reason: self.reason.clone(), ..tx.cause(Source::Undo) }, Undone::default());
        if !self.records.in_catalog.is_empty() {
            tx.rights.require(Permission::WriteProducts)?;
        }
        details.save(tx, &cause, &mut undone).await?;
        tx.lock_categories(categories).await?;
        // Availability is recorded in categories as a separate change, which an undo never replays.
        let reason = Some("Undo of a write to products".into());
        tx.record_availability(&Cause { reason, ..tx.cause(Source::Catalog) }).await?;
        for records in self.records.in_categories.chunk_by(|a, b| a.category == b.category) {
            tx.undo(&cause, records, &mut undone).await?;
        }
        tx.use_catalog_change_id();

        let Undone { changes, conflicts, plans } = undone;
        let (changes, mut conflicts) =
            (BTreeSet::from_iter(changes), Conflicts::from_iter(conflicts.into_iter().rev()));
        for id in
            self.records.ids().into_iter().filter(|id| self.is_listed && !changes.contains(id))
        {
            let record = self.records.in_categories.iter().find(|it| it.cause.id == id);
            let started = record.filter(|it| it.cause.source == Source::PlanStart);
            let refusal = match plans::test(tx, started.and_then(|it| it.cause.plan)).await? {
                Some(test) => refusal!(Conflict::AlreadyUndone { plan: test.id } =>
                    "that period of the test {:?} is over already; to stop the test, end it with POST /v1/plans/{}/end", test.name, test.id),
                None => {
                    refusal!(Conflict::AlreadyUndone => "change {id} is undone already; undo that undo to redo it")
                }
            };
            conflicts.insert(id, refusal);
        }
        for (plan, stands) in BTreeMap::from_iter(plans) {
            update_plan(tx, plan, stands).await?;
        }
        Ok((Vec::from_iter(changes), conflicts))
    }
}

fn refuse_all(conflicts: Vec<UndoConflict>) -> Refusal {
    let (count, first) = (conflicts.len(), &conflicts[0].problem.detail);
    refusal!(Conflict::SomeInConflict { conflicts } =>
        "{count} of the changes cannot be undone, as `conflicts` lists; set `skip_conflicts` to undo the rest. The first: {first}")
}

/// Undoing a plan's start ends the plan. Redoing it applies the plan permanently, with no end.
async fn update_plan(tx: &mut Transaction, id: Uuid, stands: bool) -> Result<()> {
    let Some(plan) = plans::get(tx, id).await? else { return Ok(()) };
    tx.rights.check_categories(&plan.reach.categories)?;
    let (status, ends_at) =
        if stands { (PlanStatus::Applied, None) } else { (PlanStatus::Ended, Some(tx.now)) };
    let plan = Plan { status, ends_at, ..plan };
    if let Some(change) = plan.change.filter(|_| plan.is_running()) {
        changes::with_id(tx, change).await?.iter().for_each(|start| tx.set_running(start, true));
    }
    Ok(plans::save(tx, &plan).await?)
}

use serde::Serialize;
use uuid::Uuid;

use super::Campaigns;
use crate::{
    auth::{Rights, rights::other_category},
    domain::{
        CategoryId,
        plan::{Plan, PlanStatus},
    },
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    features::paging::{Page, Paging},
    refusal::{Refusal, refuse},
    store,
    store::{
        Db,
        edit_history::{EditAction, EditedKind},
        names, plans,
    },
};

impl Campaigns {
    pub async fn plan(&self, rights: &Rights, id: Uuid) -> Result<Plan> {
        let plan = find(&self.reads.get().await?, id).await?;
        check_visible(rights, &plan)?;
        Ok(plan)
    }

    pub async fn plans(
        &self,
        rights: &Rights,
        category: Option<&CategoryId>,
        status: Option<PlanStatus>,
        paging: &Paging,
    ) -> Result<Page<Plan>> {
        let (before, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let mut found =
            plans::list(&db, rights.within(), category, status, before, paging.fetch()).await?;
        names::add(&db, found.iter_mut().flat_map(problems)).await;
        Ok(paging.page(found, |plan| plan.id))
    }

    pub async fn failed_plans(&self) -> Result<i64> {
        Ok(plans::count(&self.reads.get().await?, PlanStatus::Failed).await?)
    }

    /// Locks the plan's categories and `others`, then runs `body` with the plan as read under those locks.
    pub(super) async fn write_plan<T: Serialize>(
        &self,
        context: &WriteContext,
        (id, others): (Uuid, &[CategoryId]),
        body: impl AsyncFnOnce(&mut Transaction, Plan) -> Result<T> + Clone,
    ) -> Result<T> {
        let prepare = async || {
            let locked = [&self.plan(&context.rights, id).await?.reach.categories, others].concat();
            Ok((Locks::Categories(locked.clone()), locked))
        };
        let write = async move |tx: &mut Transaction, locked: Vec<CategoryId>| {
            let plan = find(tx, id).await?;
            // An edit may have added categories before the locks were taken, in which case the write is retried.
            if !plan.reach.categories.iter().all(|category| locked.contains(category)) {
                return Err(store::Error::Contention.into());
            }
            body(tx, plan).await
        };
        self.engine.write_prepared(context, prepare, write).await
    }
}

async fn find(db: &Db, id: Uuid) -> Result<Plan> {
    let Some(mut plan) = plans::get(db, id).await? else {
        refuse!(NotFound, "there is no plan {id}")
    };
    names::add(db, problems(&mut plan)).await;
    Ok(plan)
}

fn problems(plan: &mut Plan) -> impl Iterator<Item = &mut Refusal> {
    plan.problem.iter_mut().chain(plan.skipped_steps.iter_mut().map(|step| &mut step.problem))
}

/// Saves a plan, and records what someone did to it.
pub(super) async fn save_edit(
    tx: &Transaction,
    action: EditAction,
    old: &Plan,
    plan: Plan,
) -> Result<Plan> {
    plans::save(tx, &plan).await?;
    let before = Some(old).filter(|old| old.revision > 0);
    tx.record_edit((EditedKind::Plan, plan.id), action, [before, Some(&plan)]).await?;
    Ok(plan)
}

/// A limited holder may read a plan that is for any of their categories.
pub(super) fn check_visible(rights: &Rights, plan: &Plan) -> Result<(), Refusal> {
    plan.reach
        .categories
        .iter()
        .any(|category| rights.has(category))
        .then_some(())
        .ok_or_else(other_category)
}

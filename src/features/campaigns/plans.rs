use serde::Serialize;
use uuid::Uuid;

use super::Campaigns;
use crate::{
    domain::{
        CategoryId,
        plan::{Plan, PlanStatus},
    },
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    features::paging::{Page, Paging},
    refusal::{Refusal, refuse},
    store,
    store::{Db, names, plans},
};

impl Campaigns {
    pub async fn plan(&self, id: Uuid) -> Result<Plan> {
        find(&self.reads.get().await?, id).await
    }

    pub async fn plans(
        &self,
        category: Option<&CategoryId>,
        status: Option<PlanStatus>,
        paging: &Paging,
    ) -> Result<Page<Plan>> {
        let (before, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let mut found = plans::list(&db, category, status, before, paging.fetch()).await?;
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
            let locked = [&self.plan(id).await?.reach.categories, others].concat();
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

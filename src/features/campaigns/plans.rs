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
    refusal::Code,
    store,
    store::{Db, plans},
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
        let before = paging.mark()?;
        let found =
            plans::list(&self.reads.get().await?, category, status, before, paging.fetch()).await?;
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
    Ok(plans::get(db, id)
        .await?
        .ok_or_else(|| Code::NotFound.because(format!("there is no plan {id}")))?)
}

//! Finding plans, and locking one.

use uuid::Uuid;

use super::Campaigns;
use crate::{
    domain::{
        CategoryId,
        plan::{Plan, PlanStatus},
    },
    engine::{Scope, Transaction, WriteContext},
    error::Result,
    features::paging::{Page, Paging},
    refusal::Code,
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

    /// Locks a plan's categories, and these others.
    pub(super) async fn lock_plan<'a>(
        &'a self,
        context: &'a WriteContext,
        id: Uuid,
        others: &[CategoryId],
    ) -> Result<(Transaction<'a>, Plan)> {
        loop {
            // Even with the plan gone, a repeated request is owed its first answer.
            let seen = plans::get(&self.reads.get().await?, id).await?;
            let locked =
                [seen.map_or(vec![], |plan| plan.reach.categories), others.to_vec()].concat();
            let tx = self.engine.begin(context, Scope::Categories(&locked)).await?;
            let plan = find(&tx.db, id).await?;
            if plan.reach.categories.iter().all(|category| locked.contains(category)) {
                return Ok((tx, plan));
            }
        }
    }
}

async fn find(db: &Db, id: Uuid) -> Result<Plan> {
    Ok(plans::get(db, id)
        .await?
        .ok_or_else(|| Code::NotFound.because(format!("there is no plan {id}")))?)
}

//! Drafting, scheduling and withdrawing plans.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use super::{Campaigns, schedule};
use crate::{
    engine::{Intent, Scope, Transaction},
    error::{Error, Result},
    features::paging::{Page, Paging},
    ranking::{
        CategoryId, Ops,
        plan::{Plan, PlanStatus},
        present,
    },
    refusal::{Code, Refusal, refuse},
    store::{Db, plans, products},
};

/// A new plan needs `name` and `ops`. Later, a field left out stays as it is, and `null` clears it.
#[derive(Debug, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlanEdit {
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 200))]
    #[schema(nullable = false, min_length = 1, max_length = 200)]
    pub name: Option<String>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub ops: Option<Ops>,
    /// Without it, the plan is a draft.
    #[serde(deserialize_with = "present")]
    pub starts_at: Option<Option<DateTime<Utc>>>,
    /// Without it, the plan applies for good.
    #[serde(deserialize_with = "present")]
    pub ends_at: Option<Option<DateTime<Utc>>>,
}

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

    pub async fn create_plan(
        &self,
        intent: &Intent,
        category: &CategoryId,
        edit: PlanEdit,
    ) -> Result<Plan> {
        if edit.name.is_none() || edit.ops.is_none() {
            refuse!(InvalidInput, "a new plan needs `name` and `ops`");
        }
        let tx = self.engine.begin(intent, Scope::Order(category)).await?;
        let blank = Plan {
            id: Uuid::now_v7(),
            category: category.clone(),
            name: String::new(),
            ops: Ops(vec![]),
            author: intent.actor.clone(),
            starts_at: None,
            ends_at: None,
            status: PlanStatus::Draft,
            change: None,
            skipped: vec![],
            error: None,
        };
        save_plan(tx, intent, blank, edit).await
    }

    pub async fn edit_plan(&self, intent: &Intent, id: Uuid, edit: PlanEdit) -> Result<Plan> {
        let (tx, plan) = self.lock_plan(intent, id).await?;
        check_not_started(&plan)?;
        save_plan(tx, intent, plan, edit).await
    }

    /// Applies a plan now. It keeps its end, if it has one.
    pub async fn publish_plan(&self, intent: &Intent, id: Uuid) -> Result<Plan> {
        let (mut tx, mut plan) = self.lock_plan(intent, id).await?;
        check_not_started(&plan)?;
        plan.starts_at = Some(tx.now);
        check_schedule(&tx, &plan).await?;
        schedule::start_plan(&mut tx, &intent.actor, &mut plan).await?;
        plans::save(&tx.db, &plan).await?;
        tx.commit(plan).await
    }

    /// A running plan is taken back first. What a plan did stays in history.
    pub async fn delete_plan(&self, intent: &Intent, id: Uuid) -> Result<Plan> {
        let (mut tx, mut plan) = self.lock_plan(intent, id).await?;
        match plan.status {
            PlanStatus::Active => schedule::end_plan(&mut tx, &intent.actor, &mut plan).await?,
            PlanStatus::Draft | PlanStatus::Scheduled => plan.status = PlanStatus::Cancelled,
            _ => {}
        }
        plans::delete(&tx.db, id).await?;
        tx.commit(plan).await
    }

    pub async fn lock_plan<'a>(
        &'a self,
        intent: &'a Intent,
        id: Uuid,
    ) -> Result<(Transaction<'a>, Plan)> {
        let category = plans::get(&self.reads.get().await?, id).await?.map(|plan| plan.category);
        // Even with the plan gone, a repeated request is owed its first answer.
        let scope = category.as_ref().map_or(Scope::Nothing, Scope::members_of);
        let tx = self.engine.begin(intent, scope).await?;
        let plan = find(&tx.db, id).await?;
        Ok((tx, plan))
    }
}

async fn save_plan(
    tx: Transaction<'_>,
    intent: &Intent,
    old: Plan,
    edit: PlanEdit,
) -> Result<Plan> {
    let starts_at = edit.starts_at.unwrap_or(old.starts_at);
    let plan = Plan {
        name: edit.name.unwrap_or(old.name),
        ops: edit.ops.unwrap_or(old.ops),
        author: intent.actor.clone(),
        starts_at,
        ends_at: edit.ends_at.unwrap_or(old.ends_at),
        status: if starts_at.is_some() { PlanStatus::Scheduled } else { PlanStatus::Draft },
        error: None,
        ..old
    };
    plan.ops.check()?;
    check_schedule(&tx, &plan).await?;

    // Members and pins may change before the plan starts, but a typing error will not.
    let named = plan.ops.named();
    let known = products::find(&tx.db, &named, products::Among::AllEver).await?;
    if let Some(product) = named.iter().find(|product| !known.contains_key(product)) {
        let detail = format!("product {product:?} is not in the catalog");
        return Err(Code::UnknownProduct.because(detail).with("product", product).into());
    }
    match schedule::draft_plan(&tx, &plan).await {
        Ok(_) | Err(Error::Refused(Refusal { code: Code::PinTaken, .. })) => {}
        Err(error) => return Err(error),
    }
    plans::save(&tx.db, &plan).await?;
    tx.commit(plan).await
}

async fn check_schedule(tx: &Transaction<'_>, plan: &Plan) -> Result<()> {
    let Some((start, end)) = plan.starts_at.zip(plan.ends_at) else { return Ok(()) };
    if end <= start {
        refuse!(InvalidInput, "`ends_at` ({end:?}) must be after `starts_at` ({start:?})");
    }
    if end <= tx.now {
        refuse!(InvalidInput, "`ends_at` ({end:?}) has passed");
    }
    let own: Option<HashSet<_>> = plan.ops.acted_on().map(HashSet::from_iter);
    for other in plans::overlapping(&tx.db, plan).await? {
        let shared = match (&own, other.ops.acted_on()) {
            (Some(own), Some(theirs)) => {
                theirs.iter().find(|id| own.contains(id)).map(|id| format!("{id:?}"))
            }
            _ => Some("the same products, as a sort or a copy acts on all".into()),
        };
        if let Some(shared) = shared {
            let detail =
                format!("plan {:?} runs at the same time and acts on {shared}", other.name);
            return Err(Code::PlanOverlap.because(detail).with("plan", other.id).into());
        }
    }
    Ok(())
}

async fn find(db: &Db, id: Uuid) -> Result<Plan> {
    Ok(plans::get(db, id)
        .await?
        .ok_or_else(|| Code::NotFound.because(format!("there is no plan {id}")))?)
}

fn check_not_started(plan: &Plan) -> Result<(), Refusal> {
    if matches!(plan.status, PlanStatus::Active | PlanStatus::Applied | PlanStatus::Ended) {
        refuse!(PlanStarted, "plan {:?} has been applied already; make a new one", plan.name);
    }
    Ok(())
}

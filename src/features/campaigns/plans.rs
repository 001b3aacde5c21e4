//! Drafting, scheduling and withdrawing plans.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;
use validator::Validate;

use crate::{
    engine::{Intent, Scope, Write},
    error::{Error, Result},
    features::paging::{Page, Paging},
    ranking::{CategoryId, Ops, history::chain::Source, present},
    refusal::{Code, Refusal, refuse},
    service::Service,
    store::{
        Db,
        plans::{self, Plan, PlanStatus},
        products,
    },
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

impl Service {
    pub async fn plan(&self, id: Uuid) -> Result<Plan> {
        find(&self.reader().await?, id).await
    }

    pub async fn plans(
        &self,
        category: Option<&CategoryId>,
        status: Option<PlanStatus>,
        paging: &Paging,
    ) -> Result<Page<Plan>> {
        let before = paging.mark()?;
        let found =
            plans::list(&self.reader().await?, category, status, before, paging.fetch()).await?;
        Ok(paging.page(found, |plan| plan.id))
    }

    pub async fn failed_plans(&self) -> Result<i64> {
        Ok(plans::count(&self.reader().await?, PlanStatus::Failed).await?)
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
        let write = self.begin(intent, Scope::Category(category), Source::PlanStart).await?;
        let blank = Plan {
            id: Uuid::now_v7(),
            category: category.clone(),
            name: String::new(),
            ops: Ops(vec![]),
            author: String::new(),
            starts_at: None,
            ends_at: None,
            status: PlanStatus::Draft,
            change: None,
            skipped: vec![],
            error: None,
        };
        write.save_plan(blank, edit).await
    }

    pub async fn edit_plan(&self, intent: &Intent, id: Uuid, edit: PlanEdit) -> Result<Plan> {
        let (write, plan) = self.lock_plan(intent, id).await?;
        check_not_started(&plan)?;
        write.save_plan(plan, edit).await
    }

    /// Applies a plan now. It keeps its end, if it has one.
    pub async fn publish_plan(&self, intent: &Intent, id: Uuid) -> Result<Plan> {
        let (mut write, mut plan) = self.lock_plan(intent, id).await?;
        check_not_started(&plan)?;
        plan.starts_at = Some(write.now);
        write.check_schedule(&plan).await?;
        write.start_plan(&mut plan).await?;
        plans::save(&write.db, &plan).await?;
        write.commit(plan).await
    }

    /// A running plan is taken back first. What a plan did stays in history.
    pub async fn delete_plan(&self, intent: &Intent, id: Uuid) -> Result<Plan> {
        let (mut write, mut plan) = self.lock_plan(intent, id).await?;
        match plan.status {
            PlanStatus::Active => write.end_plan(&mut plan).await?,
            PlanStatus::Draft | PlanStatus::Scheduled => plan.status = PlanStatus::Cancelled,
            _ => {}
        }
        plans::delete(&write.db, id).await?;
        write.commit(plan).await
    }

    pub(crate) async fn lock_plan<'a>(
        &'a self,
        intent: &'a Intent,
        id: Uuid,
    ) -> Result<(Write<'a>, Plan)> {
        let category = plans::get(&self.reader().await?, id).await?.map(|plan| plan.category);
        // Even with the plan gone, a repeated request is owed its first answer.
        let scope = category.as_ref().map_or(Scope::Neither, Scope::Membership);
        let write = self.begin(intent, scope, Source::PlanStart).await?;
        let plan = find(&write.db, id).await?;
        Ok((write, plan))
    }
}

impl Write<'_> {
    async fn save_plan(self, old: Plan, edit: PlanEdit) -> Result<Plan> {
        let starts_at = edit.starts_at.unwrap_or(old.starts_at);
        let plan = Plan {
            name: edit.name.unwrap_or(old.name),
            ops: edit.ops.unwrap_or(old.ops),
            author: self.cause.actor.clone(),
            starts_at,
            ends_at: edit.ends_at.unwrap_or(old.ends_at),
            status: if starts_at.is_some() { PlanStatus::Scheduled } else { PlanStatus::Draft },
            error: None,
            ..old
        };
        plan.ops.check()?;
        self.check_schedule(&plan).await?;

        // Members and pins may change before the plan starts, but a typing error will not.
        let named = plan.ops.named();
        let known = products::find(&self.db, &named, products::Among::AllEver).await?;
        if let Some(product) = named.iter().find(|product| !known.contains_key(product)) {
            let detail = format!("product {product:?} is not in the catalog");
            return Err(Code::UnknownProduct.because(detail).with("product", product).into());
        }
        match self.draft_plan(&plan).await {
            Ok(_) | Err(Error::Refused(Refusal { code: Code::PinTaken, .. })) => {}
            Err(error) => return Err(error),
        }
        plans::save(&self.db, &plan).await?;
        self.commit(plan).await
    }

    async fn check_schedule(&self, plan: &Plan) -> Result<()> {
        let Some((start, end)) = plan.starts_at.zip(plan.ends_at) else { return Ok(()) };
        if end <= start {
            refuse!(InvalidInput, "`ends_at` ({end:?}) must be after `starts_at` ({start:?})");
        }
        if end <= self.now {
            refuse!(InvalidInput, "`ends_at` ({end:?}) has passed");
        }
        let own: Option<HashSet<_>> = plan.ops.acted_on().map(HashSet::from_iter);
        for other in plans::overlapping(&self.db, plan).await? {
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

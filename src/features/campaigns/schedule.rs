//! Applying plans and taking them back.

use crate::{
    engine::{Intent, Scope, Write},
    error::{Error, Result},
    features::arranging::undo::Later,
    ranking::{CategoryId, ProductId, history::chain::Source, order::draft::Draft},
    service::{Service, compute},
    store::{
        changes, history,
        plans::{self, Plan, PlanStatus},
    },
};

impl Service {
    pub async fn categories_with_due_plans(&self) -> Result<Vec<CategoryId>> {
        Ok(plans::categories_with_due(&self.reader().await?).await?)
    }

    /// A plan's status commits with its change, under the category's lock, so each step is taken
    /// exactly once however many instances try.
    pub async fn run_due_plans(&self, id: CategoryId) -> Result<()> {
        let (id, intent) = (&id, Intent::default());
        loop {
            let mut write = self.begin(&intent, Scope::Membership(id), Source::PlanStart).await?;
            let Some(mut plan) = plans::next_due(&write.db, id, write.now).await? else {
                return Ok(());
            };
            if plan.status == PlanStatus::Active {
                write.cause.actor = plan.author.clone();
                write.end_plan(&mut plan).await?;
            } else if plan.ends_at.is_some_and(|end| end <= write.now) {
                plan.status = PlanStatus::Missed;
            } else {
                write.cause.actor = plan.author.clone();
                match write.start_plan(&mut plan).await {
                    Err(Error::Refused(refusal)) => {
                        tracing::warn!(plan = %plan.id, %refusal, "a plan could not apply");
                        (plan.status, plan.error) = (PlanStatus::Failed, Some(refusal.detail));
                    }
                    other => other?,
                }
            }
            plans::save(&write.db, &plan).await?;
            write.commit(()).await?;
            metrics::counter!("endcap_plan_steps_total", "status" => plan.status.as_ref().to_owned()).increment(1);
        }
    }
}

impl Write<'_> {
    /// The plan as it would apply now, and the products that it would skip.
    pub(crate) async fn draft_plan(&self, plan: &Plan) -> Result<(Draft, Vec<ProductId>)> {
        let (mut draft, facts) = self.prepare(&plan.category, &plan.ops).await?;
        let skipped = compute(draft.named(), || {
            plan.ops
                .0
                .iter()
                .map(|op| draft.apply_remainder(op, &facts))
                .collect::<Result<Vec<_>, _>>()
        });
        let mut skipped = skipped?.concat();
        skipped.sort_unstable();
        skipped.dedup();
        Ok((draft, skipped))
    }

    pub(crate) async fn start_plan(&mut self, plan: &mut Plan) -> Result<()> {
        let (draft, skipped) = self.draft_plan(plan).await?;
        self.attribute_to(plan, Source::PlanStart, "started");
        plan.change = self.record(&plan.category, draft, None).await?.map(|change| change.cause.id);
        plan.status = if plan.ends_at.is_some() { PlanStatus::Active } else { PlanStatus::Applied };
        (plan.skipped, plan.error) = (skipped, None);
        Ok(())
    }

    pub(crate) async fn end_plan(&mut self, plan: &mut Plan) -> Result<()> {
        self.attribute_to(plan, Source::PlanEnd, "ended");
        self.cause.undoes = plan.change;
        if let Some(change) = plan.change
            && let Some(mut start) = changes::with_id(&self.db, change).await?.pop()
        {
            start.entries = history::entries(&self.db, &start.category, start.version).await?;
            self.reverse(start, Later::Leave).await?;
        }
        plan.status = PlanStatus::Ended;
        Ok(())
    }

    fn attribute_to(&mut self, plan: &Plan, source: Source, step: &str) {
        self.cause.reason = Some(format!("Plan “{}” by {} {step}", plan.name, plan.author));
        (self.cause.source, self.cause.plan) = (source, Some(plan.id));
    }
}

use chrono::TimeDelta;

use super::{Recipes, current_run, versions};
use crate::{
    domain::{Action, CategoryId, Cause, Op, Ops, Source, plan::PlanStatus},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    features::arranging::changes::apply_ops,
    store::{
        BATCH, Db,
        jobs::DueQuery,
        plans, recipes,
        rules::{self, RuleKind, RuleRun},
    },
};

/// How soon a run is retried when a running plan blocks it.
const WAIT_FOR_PLAN: TimeDelta = TimeDelta::minutes(1);
const PLACING: [Action; 4] = [Action::Add, Action::Move, Action::Swap, Action::Remove];

impl Recipes {
    pub const RUNS_DUE: DueQuery = rules::RECIPES_DUE;

    /// A run commits together with its next due time, so it happens once, however many instances try.
    pub async fn run_if_due(&self, id: &CategoryId) -> Result<()> {
        let write = async |tx: &mut Transaction| self.run_locked(tx, id).await;
        self.engine.write(&WriteContext::system("recipe"), Locks::category(id), write).await
    }

    async fn run_locked(&self, tx: &mut Transaction, id: &CategoryId) -> Result<()> {
        let Some(recipe) = tx.category(id).ok().and_then(|it| it.settings.recipe.as_ref()) else {
            return Ok(());
        };
        let Some(recipe) = recipes::get(tx, recipe).await? else { return Ok(()) };
        let rule = format!("{}:{}", recipe.id, recipe.revision);
        // The versions are read before the orders, so that a change in between triggers another run.
        let mut versions = versions(tx, id, recipe.rank.followed().cloned()).await?;
        let last = current_run(rules::last_run(tx, id, RuleKind::Recipe).await?, &rule, tx.now);

        let is_due = match &last {
            Some(last) => has_relevant_changes(tx, id, last).await?,
            None => true,
        };
        let mut next_at =
            last.map_or(Some(recipe.every.next(tx.now, self.timezone)), |it| it.next_at);
        if is_due && is_sorted_by_a_plan(tx, id).await? {
            next_at = Some(tx.now + WAIT_FOR_PLAN);
        } else if is_due {
            let ops = Ops(vec![Op::Rank { recipe: None, rank: None }]);
            let reason = Some(format!("Recipe “{}”", recipe.name));
            let prepared = tx.prepare(id, &ops).await?;
            apply_ops(tx, &Cause { reason, ..tx.cause(Source::Recipe) }, id, &ops, prepared)
                .await?;
            versions.insert(id.clone(), tx.category(id)?.version);
            metrics::counter!("endcap_recipe_runs_total").increment(1);
        }
        rules::save_run(tx, id, RuleKind::Recipe, &RuleRun { rule, versions, next_at }).await?;
        Ok(())
    }
}

/// Whether members have joined since the last run, or an order that the recipe follows has changed.
async fn has_relevant_changes(db: &Db, own: &CategoryId, last: &RuleRun) -> Result<bool> {
    for (category, version) in &last.versions {
        let actions = if category == own { &[Action::Add][..] } else { &PLACING };
        if rules::has_action_since(db, category, *version, actions).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a running plan has ordered the whole category, which a recipe must not override.
async fn is_sorted_by_a_plan(tx: &Transaction, id: &CategoryId) -> Result<bool> {
    if tx.category(id)?.running.is_empty() {
        return Ok(false);
    }
    let running = plans::list(tx, Some(id), Some(PlanStatus::Active), None, BATCH).await?;
    Ok(running.iter().any(|plan| plan.ops.0.iter().any(Op::orders_all)))
}

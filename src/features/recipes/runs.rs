use super::{Recipes, current_run, versions};
use crate::{
    domain::{Action, CategoryId, Cause, Op, Ops, Source},
    engine::{Locks, Transaction, WriteContext},
    error::Result,
    features::arranging::changes::apply_ops,
    store::{
        Db,
        jobs::DueQuery,
        recipes, rules,
        rules::{RuleKind, RuleRun},
    },
};

const PLACING: [Action; 4] = [Action::Add, Action::Move, Action::Swap, Action::Remove];

impl Recipes {
    pub const RUNS_DUE: DueQuery = rules::RECIPES_DUE;

    /// A run commits together with its next due time, so it happens once, however many instances try.
    pub async fn run_if_due(&self, id: &CategoryId) -> Result<()> {
        let write = async |tx: &mut Transaction| self.run_locked(tx, id).await;
        self.engine.write(&WriteContext::system("recipe"), Locks::category(id), write).await
    }

    async fn run_locked(&self, tx: &mut Transaction, id: &CategoryId) -> Result<()> {
        let Ok(own) = tx.category(id).map(|category| category.settings.recipe.clone()) else {
            return Ok(());
        };
        let ordering = tx.ordering_plan(id).await?;
        let (plan, recipe) = ordering.map_or((None, own), |plan| (Some(plan.id), plan.recipe));
        let Some(recipe) = recipe else { return Ok(()) };
        let Some(recipe) = recipes::get(tx, &recipe).await? else { return Ok(()) };
        let of_plan = plan.map(|plan| format!(":{plan}")).unwrap_or_default();
        let rule = format!("{}:{}{of_plan}", recipe.id, recipe.revision);
        // The versions are read before the orders, so that a change in between triggers another run.
        let mut versions = versions(tx, id, recipe.rank.followed().cloned()).await?;
        let last = current_run(rules::last_run(tx, id, RuleKind::Recipe).await?, &rule, tx.now);

        let is_due = match &last {
            Some(last) => has_relevant_changes(tx, id, last).await?,
            None => true,
        };
        let next_at = last.map_or(Some(recipe.every.next(tx.now, self.timezone)), |it| it.next_at);
        if is_due {
            let ops = Ops(vec![Op::Rank { recipe: None, rank: None }]);
            let reason = Some(format!("Recipe “{}”", recipe.name));
            let prepared = tx.prepare(id, &ops).await?;
            apply_ops(tx, &Cause { reason, plan, ..tx.cause(Source::Recipe) }, id, &ops, prepared)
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

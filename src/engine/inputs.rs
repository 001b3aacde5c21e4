//! Loads the data that operations need before they can be applied.

use std::collections::HashMap;

use chrono::DateTime;
use chrono_tz::Tz;

use super::{Scope, Transaction, rules};
use crate::{
    domain::{
        CategoryId, Op, Ops, Product, ProductId, Recipe, RecipeId,
        leaders::{Board, Figure, span::Span, trend},
        order::{
            draft::{Draft, Holding, OpInputs, RecipeRun},
            rules::{Dependencies, RankKeys, Ranking, RuleInputs},
            sort::{SortBy, SortKey},
        },
        plan::OrderingPlan,
    },
    error::{Error, Result},
    refusal::refuse,
    store::{categories, leaders, members, metrics, plans, products, rule_inputs, trends},
};

impl Transaction {
    /// Reads the draft and all other inputs that these operations need.
    pub async fn prepare(&self, id: &CategoryId, ops: &Ops) -> Result<(Draft, OpInputs)> {
        let (inputs, mut named) = self.inputs(id, ops, vec![]).await?;
        let sorts = ops.0.iter().any(Op::orders_all);
        let scope = match () {
            // After a sort, any member may be the one before a product that is moved.
            () if sorts && !named.is_empty() || inputs.past.is_some() => Scope::Everything,
            () if !inputs.sort_keys.0.is_empty() || !inputs.runs.is_empty() => {
                return Ok((self.draft_of_members(id).await?, inputs));
            }
            () if ops.0.iter().any(Op::goes_around) => Scope::AroundFixed,
            () => Scope::Named,
        };
        named.extend(inputs.orders.values().flatten().cloned());
        if ops.0.iter().any(|op| matches!(op, Op::Pin { .. })) {
            let pinned = members::pinned(self, std::slice::from_ref(id)).await?;
            named.extend(pinned.into_iter().map(|(_, product, ..)| product));
        }
        Ok((self.draft(id, scope, named).await?, inputs))
    }

    /// Reads what operations need besides a draft, and returns the products that they name or match too.
    /// `others` are products that a preview makes members before them.
    pub async fn inputs(
        &self,
        id: &CategoryId,
        ops: &Ops,
        others: Vec<ProductId>,
    ) -> Result<(OpInputs, Vec<ProductId>)> {
        let new_products = self.category(id)?.settings.new_products;
        let mut inputs = OpInputs {
            now: self.now,
            new_products,
            holding: self.holding(id).await?,
            ..OpInputs::default()
        };
        let running = &self.category(id)?.running;
        if !running.is_empty()
            && ops.0.iter().any(|op| matches!(op, Op::Remove { .. } | Op::Restore { .. }))
        {
            inputs.removed_by_plans = members::removed_at(self, id, running).await?;
        }
        let mut added = ops.added();
        let mut candidates = [&others[..], &added].concat();
        for op in &ops.0 {
            match self.load(id, op, &candidates, &mut inputs).await {
                Err(Error::Refused(refusal)) => inputs.refused.push((op.clone(), refusal)),
                loaded => loaded?,
            }
            if let Some((Op::Add { .. }, matches)) =
                inputs.matches.last().filter(|(last, _)| last == op)
            {
                added.extend(matches.iter().cloned());
                candidates.extend(matches.iter().cloned());
            }
        }
        inputs.catalog.extend(self.lock_availability(&added).await?);
        let matches = inputs.matches.iter().flat_map(|(_, matches)| matches).cloned();
        let named = ops.named().into_iter().chain(matches).collect();
        Ok((inputs, named))
    }

    /// The running plan that decides the category's whole order, if there is one.
    pub async fn ordering_plan(&self, id: &CategoryId) -> Result<Option<OrderingPlan>> {
        if self.category_or_deleted(id)?.running.is_empty() {
            return Ok(None);
        }
        Ok(plans::ordering(self, Some(id)).await?.remove(id))
    }

    pub async fn holding(&self, id: &CategoryId) -> Result<Holding> {
        if self.category_or_deleted(id)?.settings.recipe.is_some() {
            return Ok(Holding::Yes);
        }
        let ranking = self.ordering_plan(id).await?.filter(|plan| plan.recipe.is_some());
        Ok(ranking.map_or(Holding::No, |plan| Holding::During(plan.id)))
    }

    /// Loads one operation's inputs. `added` are the products that may be members by then.
    async fn load(
        &self,
        id: &CategoryId,
        op: &Op,
        added: &[ProductId],
        inputs: &mut OpInputs,
    ) -> Result<()> {
        self.check_op_rights(op).await?;
        if let Some(condition) = op.condition() {
            let mut among = match op {
                Op::Add { .. } => products::all_ids(self).await?,
                _ => [&members::in_order(self, id).await?, added].concat(),
            };
            if let Op::Remove { .. } = op {
                among.extend(inputs.removed_by_plans.keys().cloned());
            }
            rules::check_dependencies(self, &condition.dependencies()).await?;
            inputs.matches.push((
                op.clone(),
                rule_inputs::matching(self, &among, condition, self.local_now()).await?,
            ));
        }
        match op {
            Op::Sort { by, .. } => {
                inputs.sort_keys.0.insert(by.clone(), self.sort_keys(id, added, by).await?);
            }
            Op::Copy { from } => {
                if categories::get(self, from).await?.is_none_or(|source| source.settings.deleted) {
                    refuse!(InvalidInput::Missing { kind: "category", id: from } =>
                        "there is no category {from:?} to copy from");
                }
                inputs.orders.insert(from.clone(), members::order_in(self, from, id, added).await?);
            }
            Op::Restore { at } => {
                let (past, gone) = Box::pin(self.past_category(id, *at)).await?;
                inputs.catalog.extend(self.lock_availability(&gone).await?);
                inputs.past = Some(past);
            }
            Op::Rank { recipe, rank } => {
                let (recipe, keys) =
                    self.keys_to_rank_by(id, recipe.as_ref(), rank.as_ref()).await?;
                let ranking = self.measure(id, added, keys).await?;
                inputs.runs.retain(|run| run.op != *op);
                inputs.runs.push(RecipeRun { op: op.clone(), recipe, ranking });
            }
            _ => {}
        }
        Ok(())
    }

    /// Refuses an operation that would read a category which is not the caller's. The category's own recipe may.
    pub async fn check_op_rights(&self, op: &Op) -> Result<()> {
        let named = match (op, op.condition()) {
            _ if self.rights.within().is_none() => return Ok(()),
            (Op::Add { .. }, Some(condition)) => {
                return Ok(self.rights.check_catalog_condition(&condition.dependencies())?);
            }
            (_, Some(condition)) => {
                return Ok(self.rights.check_draft_condition(&condition.dependencies())?);
            }
            (Op::Copy { from }, _) => [from.clone()].into(),
            (Op::Rank { rank: Some(keys), .. }, _) => keys.dependencies().categories,
            (Op::Rank { recipe: Some(id), .. }, _) => {
                rules::find_recipe(self, id).await?.rank.dependencies().categories
            }
            _ => return Ok(()),
        };
        Ok(self.rights.check_categories(named)?)
    }

    async fn keys_to_rank_by(
        &self,
        id: &CategoryId,
        recipe: Option<&RecipeId>,
        keys: Option<&RankKeys>,
    ) -> Result<(Option<Recipe>, RankKeys)> {
        if let Some(keys) = keys {
            return Ok((None, keys.clone()));
        }
        let of_plan = self.ordering_plan(id).await?.and_then(|plan| plan.recipe);
        let Some(recipe) =
            recipe.or(of_plan.as_ref()).or(self.category(id)?.settings.recipe.as_ref())
        else {
            refuse!(InvalidInput::NoRecipe { category: id } =>
                "category {id:?} has no recipe; set one, or give `recipe`")
        };
        let recipe = rules::find_recipe(self, recipe).await?;
        Ok((Some(recipe.clone()), recipe.rank))
    }

    async fn measure(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        keys: RankKeys,
    ) -> Result<Ranking> {
        let (needs, mut ranking) = (keys.dependencies(), Ranking::new(keys));
        rules::check_dependencies(self, &needs).await?;
        self.for_each_member(id, added, &needs, |it, inputs| ranking.measure(it, inputs)).await?;
        Ok(ranking)
    }

    async fn for_each_member(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        needs: &Dependencies,
        each: impl FnMut(&Product, &RuleInputs),
    ) -> Result<()> {
        let mut products = [&members::in_order(self, id).await?, added].concat();
        // Sorting by id makes each batch read adjacent index entries.
        products.sort_unstable();
        Ok(rule_inputs::for_each_product(self, &products, needs, self.local_now(), each).await?)
    }

    pub fn local_now(&self) -> DateTime<Tz> {
        self.clock.local(self.now)
    }

    async fn sort_keys(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        by: &SortBy,
    ) -> Result<HashMap<ProductId, SortKey>> {
        if let SortBy::Metric(board) = by {
            return self.metric_keys(id, added, board).await;
        }
        let field = by.field().expect("only a metric's period is no field");
        if let Some(keys) = products::sort_keys(self, id, added, &field).await? {
            return Ok(keys);
        }
        let (mut needs, mut keys) = (Dependencies::default(), HashMap::new());
        field.add_dependencies(&mut needs);
        let add = |product: &Product, inputs: &RuleInputs| {
            keys.extend(field.sort_key(product, inputs).map(|key| (product.card.id.clone(), key)));
        };
        self.for_each_member(id, added, &needs, add).await?;
        Ok(keys)
    }

    async fn metric_keys(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        board: &Board,
    ) -> Result<HashMap<ProductId, SortKey>> {
        let Some(metric) = metrics::get(self, &board.metric).await? else {
            refuse!(
                UnknownSortField,
                "cannot sort by {:?}: no signal has that metric",
                board.metric
            )
        };
        let date = self.now.with_timezone(&metric.stamp.zone).date_naive();
        if board.by != Figure::Gain {
            return Ok(leaders::sort_keys(self, board, date, id, added).await?);
        }
        let span = Span::Calendar(board.period);
        let comparable = trend::comparable_period(span, date, self.now, metric.stamp.zone);
        Ok(trends::gain_keys(self, (&board.metric, span), date, comparable.as_ref()).await?)
    }
}

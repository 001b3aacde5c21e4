//! Loads the data that operations need before they can be applied.

use std::collections::HashMap;

use super::{Transaction, rules};
use crate::{
    domain::{
        CategoryId, Op, Ops, Product, ProductId, Recipe, RecipeId,
        order::{
            draft::{Draft, OpInputs, RecipeRun},
            rules::{RankKeys, Ranking, RuleInputs},
            sort::{SortBy, SortKey},
        },
    },
    error::Result,
    refusal::refuse,
    store::{categories, leaders, members, metrics, products, rule_inputs},
};

impl Transaction {
    /// Reads the draft and all other inputs that these operations need.
    pub async fn prepare(&self, id: &CategoryId, ops: &Ops) -> Result<(Draft, OpInputs)> {
        let (db, category) = (self, self.category(id)?);
        let mut inputs = OpInputs {
            now: self.now,
            new_products: category.settings.new_products,
            has_recipe: category.settings.recipe.is_some(),
            ..OpInputs::default()
        };
        let (mut named, mut added) = (ops.named(), ops.added());
        for op in &ops.0 {
            let Some(condition) = op.condition() else { continue };
            let is_add = matches!(op, Op::Add { .. });
            let among = match is_add {
                true => products::all_ids(db).await?,
                false => [members::in_order(db, id).await?, added.clone()].concat(),
            };
            rules::check_dependencies(db, &condition.dependencies()).await?;
            let matches = rule_inputs::matching(db, &among, condition, self.now).await?;
            added.extend(matches.iter().filter(|_| is_add).cloned());
            named.extend(matches.iter().cloned());
            inputs.matches.push((op.clone(), matches));
        }
        inputs.catalog = self.lock_availability(&added).await?;

        for op in &ops.0 {
            match op {
                Op::Sort { by, .. } => {
                    inputs.sort_keys.0.insert(by.clone(), self.sort_keys(id, &added, by).await?);
                }
                Op::Copy { from } => {
                    if categories::get(db, from).await?.is_none_or(|source| source.settings.deleted)
                    {
                        refuse!(InvalidInput::Missing { kind: "category", id: from } =>
                            "there is no category {from:?} to copy from");
                    }
                    let order = members::order_in(db, from, id, &added).await?;
                    named.extend(order.iter().cloned());
                    inputs.orders.insert(from.clone(), order);
                }
                Op::Rank { recipe, rank } => {
                    let (recipe, keys) =
                        self.keys_to_rank_by(id, recipe.as_ref(), rank.as_ref()).await?;
                    let ranking = self.measure(id, &added, keys).await?;
                    inputs.runs.push(RecipeRun { op: op.clone(), recipe, ranking });
                }
                _ => {}
            }
        }
        if ops.0.iter().any(|op| matches!(op, Op::Pin { .. })) {
            let pinned = members::pinned(db, std::slice::from_ref(id)).await?;
            named.extend(pinned.into_iter().map(|(_, member)| member.product));
        }
        // A copy leaves the members of running plans in place, and must load every member to find them.
        let goes_around = !inputs.orders.is_empty() && !category.running.is_empty();
        let names_all = goes_around || !inputs.sort_keys.0.is_empty() || !inputs.runs.is_empty();
        Ok((self.draft(id, (!names_all).then_some(named)).await?, inputs))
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
        let Some(recipe) = recipe.or(self.category(id)?.settings.recipe.as_ref()) else {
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
        let mut products = [&members::in_order(self, id).await?, added].concat();
        // Sorting by id makes each batch read adjacent index entries.
        products.sort_unstable();
        let measure = |product: &Product, inputs: &RuleInputs| ranking.measure(product, inputs);
        rule_inputs::for_each_product(self, &products, &needs, self.now, measure).await?;
        Ok(ranking)
    }

    async fn sort_keys(
        &self,
        id: &CategoryId,
        added: &[ProductId],
        by: &SortBy,
    ) -> Result<HashMap<ProductId, SortKey>> {
        let board = match by {
            SortBy::Field(field) => {
                return Ok(products::sort_keys(self, id, added, field).await?);
            }
            SortBy::Metric(board) => board,
        };
        let Some(metric) = metrics::get(self, &board.metric).await? else {
            refuse!(
                UnknownSortField,
                "cannot sort by {:?}: no signal has that metric",
                board.metric
            )
        };
        let date = self.now.with_timezone(&metric.stamp.zone).date_naive();
        Ok(leaders::sort_keys(self, board, date, id, added).await?)
    }
}

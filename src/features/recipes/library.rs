use futures_util::try_join;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use validator::Validate;

use super::Recipes;
use crate::{
    domain::{
        CategoryId, Recipe, RecipeId,
        order::rules::{Every, RankKeys},
        present,
    },
    engine::{
        Locks, Transaction, WriteContext,
        rules::{check_cycles, check_dependencies},
    },
    error::Result,
    features::paging::{Page, Paging},
    refusal::refuse,
    store::{
        Db,
        categories::Category,
        edit_history::{EditAction, EditedKind},
        recipes, rules,
    },
};

const MAX_RECIPES: usize = 1_000;

/// A new recipe needs `rank`. Later, a field left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, Validate, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecipeEdit {
    /// Defaults to its id.
    #[serde(deserialize_with = "present")]
    #[validate(length(min = 1, max = 200), custom(function = "crate::refusal::not_blank"))]
    #[schema(nullable = false, min_length = 1, max_length = 200)]
    pub name: Option<String>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub rank: Option<RankKeys>,
    /// Defaults to `day`.
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub every: Option<Every>,
    /// Refuses the edit if the recipe's `revision` is another by now; 0 for one that must be new.
    pub base_revision: Option<i64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RecipeInUse {
    #[serde(flatten)]
    pub recipe: Recipe,
    /// The categories that have it.
    pub categories: Vec<CategoryId>,
}

impl Recipes {
    pub async fn recipes(&self, paging: &Paging) -> Result<Page<RecipeInUse>> {
        let db = self.reads.get().await?;
        let (all, categories) = try_join!(recipes::all(&db), rules::categories(&db))?;
        Ok(paging.slice(all)?.map(|recipe| in_use(recipe, &categories)))
    }

    pub async fn recipe(&self, id: &RecipeId) -> Result<RecipeInUse> {
        find(&self.reads.get().await?, id).await
    }

    /// Saves a recipe. If it has changed, a job soon reruns it in each category that uses it.
    pub async fn put_recipe(
        &self,
        context: &WriteContext,
        id: &RecipeId,
        edit: RecipeEdit,
    ) -> Result<RecipeInUse> {
        let write = async move |tx: &mut Transaction| {
            let mut all = recipes::all(tx).await?;
            let old = all.iter().position(|recipe| recipe.id == *id).map(|at| all.remove(at));
            let revision = old.as_ref().map_or(0, |old| old.revision);
            if let Some(base) = edit.base_revision.filter(|base| *base != revision) {
                refuse!(Conflict { revision } =>
                    "`base_revision` is {base}, but recipe {id:?} is at revision {revision}; read it again and retry");
            }
            if all.len() >= MAX_RECIPES {
                refuse!(LimitExceeded::TooMany { of: "recipes", limit: MAX_RECIPES } =>
                    "a shop has at most {MAX_RECIPES} recipes");
            }
            let Some(rank) = edit.rank.or_else(|| Some(old.as_ref()?.rank.clone())) else {
                refuse!(InvalidInput, "recipe {id:?} is new, so it needs `rank`")
            };
            let mut recipe = Recipe {
                id: id.clone(),
                name: edit
                    .name
                    .or_else(|| Some(old.as_ref()?.name.clone()))
                    .unwrap_or(id.to_string()),
                rank,
                every: edit.every.or(old.as_ref().map(|old| old.every)).unwrap_or_default(),
                revision,
            };
            let categories = rules::categories(tx).await?;
            if old.as_ref() != Some(&recipe) {
                recipe.revision += 1;
                all.push(recipe.clone());
                check_dependencies(tx, &recipe.rank.dependencies()).await?;
                check_cycles(&categories, &all)?;
                recipes::save(tx, &recipe).await?;
                let action = if old.is_some() { EditAction::Edit } else { EditAction::Create };
                let states = [old, Some(recipe.clone())].map(|it| Some(in_use(it?, &categories)));
                tx.record_edit(
                    (EditedKind::Recipe, id),
                    action,
                    states.each_ref().map(Option::as_ref),
                )
                .await?;
            }
            Ok(in_use(recipe, &categories))
        };
        self.engine.write(context, Locks::Rules, write).await
    }

    pub async fn delete_recipe(
        &self,
        context: &WriteContext,
        id: &RecipeId,
    ) -> Result<RecipeInUse> {
        let write = async |tx: &mut Transaction| {
            let found = find(tx, id).await?;
            if let [first, others @ ..] = &found.categories[..] {
                let more = if others.is_empty() {
                    String::new()
                } else {
                    format!(" and {} more", others.len())
                };
                refuse!(RecipeInUse { categories: found.categories } =>
                    "recipe {id:?} is in use by category {first:?}{more}; take it off first");
            }
            if let Some(plan) = recipes::plan_using(tx, id).await? {
                refuse!(RecipeInUse { plan_name: plan } =>
                    "recipe {id:?} is in use by the plan {plan:?}");
            }
            recipes::delete(tx, id).await?;
            tx.record_edit((EditedKind::Recipe, id), EditAction::Delete, [Some(&found), None])
                .await?;
            Ok(found)
        };
        self.engine.write(context, Locks::Rules, write).await
    }
}

async fn find(db: &Db, id: &RecipeId) -> Result<RecipeInUse> {
    let Some(recipe) = recipes::get(db, id).await? else {
        refuse!(NotFound::Missing { kind: "recipe", id } => "there is no recipe {id:?}")
    };
    Ok(in_use(recipe, &rules::categories(db).await?))
}

fn in_use(recipe: Recipe, categories: &[Category]) -> RecipeInUse {
    let using =
        categories.iter().filter(|category| category.settings.recipe.as_ref() == Some(&recipe.id));
    RecipeInUse { categories: using.map(|category| category.id.clone()).collect(), recipe }
}

//! Validates recipes and membership rules: all that they refer to must exist, and they must form no cycle.

use std::collections::{BTreeSet, HashMap};

use super::Transaction;
use crate::{
    domain::{
        CategoryId, Recipe, RecipeId, Settings, Source, order::rules::Dependencies,
        permission::Edit,
    },
    error::Result,
    refusal::{Refusal, refusal, refuse},
    store::{
        Db,
        categories::{self, Category},
        locks, recipes,
        rules::{self, RuleKind},
    },
};

type Edges = HashMap<CategoryId, Vec<CategoryId>>;

impl Transaction {
    /// Validates the recipe and the membership rule in settings that are about to be recorded.
    pub(super) async fn check_rules(&self, id: &CategoryId, new: &Settings) -> Result<()> {
        let (db, old) = (self, &self.category_or_deleted(id)?.settings);
        let sets_recipe = new.recipe.as_ref().filter(|_| old.deleted || old.recipe != new.recipe);
        let sets_members =
            new.members.as_ref().filter(|_| old.deleted || old.members != new.members);
        if new.deleted || sets_recipe.is_none() && sets_members.is_none() {
            return Ok(());
        }
        locks::rules(self).await?;
        if let Some(recipe) = sets_recipe {
            self.rights
                .check_categories(find_recipe(db, recipe).await?.rank.dependencies().categories)?;
        }
        if let Some(condition) = sets_members {
            self.rights.check_catalog_condition(&condition.dependencies())?;
        }
        // Forgetting the last run makes a newly set rule run again.
        for (is_set, kind) in
            [(sets_recipe.is_some(), RuleKind::Recipe), (sets_members.is_some(), RuleKind::Members)]
        {
            if is_set {
                rules::delete_run(self, id, kind).await?;
            }
        }
        let mut all = rules::categories(db).await?;
        all.retain(|category| category.id != *id);
        all.push(Category { settings: new.clone(), ..Category::reserved(id) });
        check_cycles(&all, &recipes::all(db).await?)?;
        if let Some(condition) = sets_members {
            self.authorize(id, Source::Rule, Edit::Members)?;
            check_dependencies(db, &condition.dependencies()).await?;
        }
        Ok(())
    }
}

pub async fn find_recipe(db: &Db, id: &RecipeId) -> Result<Recipe> {
    let unknown = || {
        refusal!(InvalidInput::Missing { kind: "recipe", id, recipe: id } =>
            "there is no recipe {id:?}")
    };
    Ok(recipes::get(db, id).await?.ok_or_else(unknown)?)
}

pub async fn check_dependencies(db: &Db, needs: &Dependencies) -> Result<()> {
    let mut unknown = needs.categories.clone();
    for category in categories::get_many(db, &Vec::from_iter(unknown.clone())).await? {
        if !category.settings.deleted {
            unknown.remove(&category.id);
        }
    }
    let Some(id) = unknown.first() else { return Ok(()) };
    refuse!(InvalidInput::MissingDependency { id, category: id } =>
        "there is no category {id:?}, which a condition or a recipe names")
}

/// Checks order and membership dependencies separately, as they may point in opposite directions.
pub fn check_cycles(categories: &[Category], recipes: &[Recipe]) -> Result<(), Refusal> {
    let (mut orders, mut members) = (Edges::new(), Edges::new());
    for Category { id, settings, .. } in categories {
        let recipe = recipes.iter().find(|recipe| Some(&recipe.id) == settings.recipe.as_ref());
        orders.extend(recipe.map(|recipe| (id.clone(), recipe.rank.followed().cloned().collect())));
        let sources = settings.members.as_ref().map(|rule| rule.dependencies().categories);
        members.extend(sources.map(|sources| (id.clone(), sources.into_iter().collect())));
    }
    for (edges, what) in
        [(orders, "follow each other's order"), (members, "take their members from each other")]
    {
        if let Some(circle) = find_cycle(edges) {
            refuse!(Circle { categories: circle } =>
                "the categories {circle:?} would {what} in a circle");
        }
    }
    Ok(())
}

fn find_cycle(mut edges: Edges) -> Option<Vec<CategoryId>> {
    // A depth-first search that removes each edge as it follows it, so that none is visited twice.
    for start in edges.keys().cloned().collect::<BTreeSet<_>>() {
        let mut path = vec![start];
        while let Some(last) = path.last() {
            match edges.get_mut(last).and_then(Vec::pop) {
                Some(next) => match path.iter().position(|passed| *passed == next) {
                    Some(at) => return Some(path.split_off(at)),
                    None => path.push(next),
                },
                None => drop(path.pop()),
            }
        }
    }
    None
}

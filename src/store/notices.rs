//! Finds the causes of notices in the present state, and keeps the `dismissed_notices` table.

use std::collections::HashMap;

use chrono::NaiveDate;
use uuid::Uuid;

use super::{Db, Result, Writer, lanes, members::HAS_PLACE, names, reversals, row::from_row};
use crate::{
    domain::{
        CategoryId, Condition, Lane, MetricId, Position, ProductId, RecipeId, SoldOut, Time,
        catalog::history::Tally, notice::USUAL_DAYS, plan::PlanStatus,
    },
    refusal::Refusal,
};

pub struct TroubledPlan {
    pub id: Uuid,
    pub name: String,
    pub categories: Vec<CategoryId>,
    pub revision: i64,
    pub status: PlanStatus,
    pub since: Time,
    pub skipped_steps: usize,
    pub skipped_products: usize,
    /// Why it failed, or skipped its first step, or else the name of the first product that it skipped.
    pub detail: Option<String>,
    /// The refusal that `detail` comes from, with the names for its ids.
    pub problem: Option<Refusal>,
}

pub struct UndeliveredPin {
    pub category: CategoryId,
    pub category_name: String,
    pub product: ProductId,
    pub product_name: String,
    pub pin: Position,
    /// What keeps shoppers from it, in words that follow "it is".
    pub obstacle: String,
    pub since: Time,
}

pub struct MassWrite {
    pub id: Uuid,
    pub revision: i64,
    pub at: Time,
    pub actor: String,
    pub tally: Tally,
}

pub struct MassRemoval {
    pub id: Uuid,
    pub at: Time,
    pub category: CategoryId,
    pub category_name: String,
    pub taken: usize,
    pub size: usize,
}

/// A category that has a recipe, its own or a plan's, or a rule for members.
pub struct RuledCategory {
    pub id: CategoryId,
    pub name: String,
    pub recipe: Option<RecipeId>,
    pub rule: Option<Condition>,
    /// When its settings or its recipe were last edited.
    pub edited_at: Time,
}

from_row! { |row| TroubledPlan {
    id, name, categories, revision, status, since, skipped_steps, skipped_products, detail,
    problem = super::failures::problem(row),
} }
from_row! { UndeliveredPin { category, category_name, product, product_name, pin, obstacle, since } }
from_row! { MassWrite { id, revision, at, actor, tally: Tally } }
from_row! { MassRemoval { id, at, category, category_name, taken, size } }
from_row! { RuledCategory { id, name, recipe, rule: "member_rule", edited_at } }

/// Returns the plans that failed or were missed, and those that skipped something and run or started after a time.
pub async fn troubled_plans(db: &Db, after: Time) -> Result<Vec<TroubledPlan>> {
    let sql = "SELECT id, name, categories, revision, status, starts_at AS since,
                      jsonb_array_length(skipped_steps)::bigint AS skipped_steps, cardinality(skipped)::bigint AS skipped_products,
                      coalesce(error, skipped_steps #>> '{0,problem,detail}', (SELECT name FROM products WHERE id = skipped[1]), skipped[1]) AS detail,
                      coalesce(problem, skipped_steps #> '{0,problem}') AS problem
               FROM plans
               WHERE starts_at IS NOT NULL AND (status IN ('failed', 'missed')
                  OR (status = 'active' OR status = 'applied' AND starts_at > $1) AND (skipped_steps <> '[]' OR skipped <> '{}'))";
    let mut plans: Vec<TroubledPlan> = db.query_prepared(sql, &[&after]).await?.all()?;
    names::add(db, plans.iter_mut().flat_map(|plan| &mut plan.problem)).await;
    Ok(plans)
}

pub async fn undelivered_pins(db: &Db) -> Result<Vec<UndeliveredPin>> {
    let in_lane = |lane| {
        let cases = [SoldOut::Keep, SoldOut::Sink, SoldOut::Hide].map(|mode| {
            format!("WHEN '{}' THEN {}", mode.as_ref(), lanes::filter(Some(lane), mode))
        });
        format!("score IS NOT NULL AND CASE sold_out {} END", cases.join(" "))
    };
    let sql = format!(
        "SELECT category, category_name, product, (SELECT name FROM products WHERE id = product) AS product_name, pin, obstacle,
                (SELECT at FROM changes WHERE category = pins.category AND version = (
                     SELECT version FROM ranking_history WHERE (product, category) = (pins.product, pins.category)
                       AND (action || also) && '{{pin,add,remove,hide,sell_out,unpublish}}' ORDER BY version DESC LIMIT 1)) AS since
         FROM (SELECT m.*, c.name AS category_name, sold_out,
                      pin - count(*) FILTER (WHERE {}) OVER (PARTITION BY category ORDER BY pin) AS free_above
               FROM members m JOIN categories c ON c.id = category WHERE pin IS NOT NULL AND {HAS_PLACE} AND NOT deleted) pins,
         LATERAL (SELECT CASE
             WHEN score IS NULL THEN 'no longer in the category' WHEN NOT published THEN 'unpublished'
             WHEN hidden THEN 'hidden' WHEN NOT in_stock THEN 'sold out'
             WHEN free_above > (SELECT count(*) FROM (
                 SELECT FROM members WHERE category = pins.category AND {} LIMIT free_above) flowing)
             THEN 'pinned past the end of what shoppers see' END AS obstacle OFFSET 0) checked
         WHERE obstacle IS NOT NULL",
        in_lane(Lane::Pinned),
        in_lane(Lane::Flowing)
    );
    db.query_prepared(&sql, &[]).await?.all()
}

/// Returns the writes after a time that did one thing to over a fifth of the catalog, newest first. With them comes
/// the catalog's size, and how many of its products are unpublished and sold out now.
pub async fn mass_writes(db: &Db, after: Time) -> Result<(Vec<MassWrite>, [usize; 3])> {
    // The catalog is counted only as far as the largest write could be a fifth of it.
    let sql = "WITH writes AS (
                   SELECT *, greatest(unpublished, sold_out, repriced) AS most FROM catalog_changes
                   WHERE at > $1 AND undoes IS NULL AND greatest(unpublished, sold_out, repriced) > 1)
               SELECT id, revision, at, actor, unpublished, sold_out, repriced
               FROM writes WHERE most * 5 > (
                   SELECT count(*) FROM (SELECT FROM products WHERE NOT deleted LIMIT (SELECT max(most) * 5 FROM writes)) some_products)
               ORDER BY at DESC";
    let writes: Vec<MassWrite> = db.query_prepared(sql, &[&after]).await?.all()?;
    if writes.is_empty() {
        return Ok((writes, [0; 3]));
    }
    let sql = "SELECT count(*), count(*) FILTER (WHERE NOT published OR markets @? '$.*.published ? (@ == false)'),
                      count(*) FILTER (WHERE NOT in_stock OR markets @? '$.**.in_stock ? (@ == false)')
               FROM products WHERE NOT deleted";
    Ok((writes, db.query(sql, &[]).await?.one::<(_, _, _)>()?.into()))
}

/// Returns the rules' changes after a time that took over half of a category, if they stand and that much is still away.
pub async fn mass_removals(db: &Db, after: Time) -> Result<Vec<MassRemoval>> {
    let sql = format!(
        r#"SELECT c.id, at, category, categories.name AS category_name, (step ->> 'taken')::bigint AS taken, (step ->> 'of')::bigint AS size
           FROM (SELECT * FROM changes WHERE at > $1 AND source = 'rule' AND request ~ '"op":"mass_removal"' OFFSET 0) c
               JOIN categories ON categories.id = category, jsonb_path_query(request::jsonb, '$[*] ? (@.op == "mass_removal")') step
           WHERE {} AND (step ->> 'of')::bigint < 2 * (
               SELECT count(*) FROM ranking_history h JOIN members m USING (product, category)
               WHERE (category, h.version) = (c.category, c.version) AND action = 'remove' AND m.away_after IS NOT NULL)"#,
        reversals::stands(reversals::LATEST)
    );
    db.query_prepared(&sql, &[&after]).await?.all()
}

/// Returns the categories that a recipe ranks or a rule fills, in id order.
pub async fn ruled_categories(db: &Db) -> Result<Vec<RuledCategory>> {
    let sql = "SELECT * FROM (
                   SELECT id, name, coalesce(o.recipe, c.recipe) AS recipe, member_rule
                   FROM categories c LEFT JOIN ordering_plans o ON category = id WHERE NOT deleted) ruled,
               LATERAL (SELECT greatest(
                   (SELECT at FROM changes WHERE category = ruled.id AND name IS NOT NULL ORDER BY version DESC LIMIT 1),
                   (SELECT at FROM edit_history WHERE (kind, id) = ('recipe', ruled.recipe) ORDER BY number DESC LIMIT 1)) AS edited_at) edit
               WHERE recipe IS NOT NULL OR member_rule IS NOT NULL ORDER BY id";
    db.query_prepared(sql, &[]).await?.all()
}

/// Returns a metric's last days with signals, newest first. The query skips through the index from one to the next.
pub async fn days_with_signals(db: &Db, metric: &MetricId) -> Result<Vec<NaiveDate>> {
    let sql = format!(
        "WITH RECURSIVE days (day) AS (
             SELECT max(start) FROM totals WHERE (metric, period) = ($1, 'day') UNION ALL
             SELECT (SELECT max(start) FROM totals WHERE (metric, period) = ($1, 'day') AND start < day) FROM days WHERE day IS NOT NULL)
         SELECT day FROM days WHERE day IS NOT NULL LIMIT {USUAL_DAYS}"
    );
    db.query_prepared(&sql, &[metric]).await?.all()
}

/// Returns the `since` that each dismissed notice had.
pub async fn dismissed(db: &Db) -> Result<HashMap<String, Time>> {
    db.query_prepared("SELECT id, since FROM dismissed_notices", &[]).await?.collect()
}

/// Also forgets the dismissals of notices that are no longer `present`.
pub async fn dismiss(db: &Writer, id: &str, since: Time, present: &[&str]) -> Result<()> {
    let sql = "WITH forgotten AS (DELETE FROM dismissed_notices WHERE id <> ALL ($3))
               INSERT INTO dismissed_notices VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET since = $2";
    db.execute(sql, &[&id, &since, &present]).await
}

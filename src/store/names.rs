//! The names of what a refusal is about.

use tokio_postgres::types::Json;

use super::Db;
use crate::refusal::Refusal;

/// Adds `names` to the refusals that have ids, in one query. If that fails, they go without.
pub async fn add<'a>(db: &Db, refusals: impl IntoIterator<Item = &'a mut Refusal>) {
    let sql = "SELECT jsonb_strip_nulls(jsonb_build_object(
                   'product', (SELECT name FROM products WHERE id = facts ->> 'product'),
                   'category', (SELECT name FROM categories WHERE id = facts ->> 'category'),
                   'categories', (SELECT jsonb_object_agg(id, name) FROM categories
                                  JOIN jsonb_array_elements_text(facts -> 'categories') ON id = value),
                   'id', (SELECT name FROM categories WHERE id = facts ->> 'id' AND facts ->> 'kind' = 'category'),
                   'plan', (SELECT name FROM plans WHERE id = (facts ->> 'plan')::uuid)))
               FROM jsonb_array_elements($1) WITH ORDINALITY AS refusals (facts, n) ORDER BY n";
    let has_ids = |refusal: &&mut Refusal| refusal.has_ids() || refusal.facts.contains_key("id");
    let refusals = Vec::from_iter(refusals.into_iter().filter(has_ids));
    if !refusals.is_empty()
        && let Ok(names) = db.query(sql, &[&Json(&refusals)]).await.and_then(|rows| rows.all())
    {
        for (refusal, Json(names)) in refusals.into_iter().zip(names) {
            refusal.facts.insert("names".into(), names);
        }
    }
}

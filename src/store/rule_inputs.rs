//! Loads the product data that conditions and recipes need. They are evaluated in Rust, so none of
//! their values ever reaches SQL.

use std::collections::HashMap;

use chrono::DateTime;
use chrono_tz::Tz;
use futures_util::try_join;
use rust_decimal::Decimal;
use tokio_postgres::Row;

use super::{
    BATCH, Db, Result, column, imported, metrics,
    products::{self, Deleted},
};
use crate::domain::{
    Condition, Product, ProductId,
    leaders::{period::Period, span::Span},
    order::rules::{Dependencies, RecentTotal, RuleInputs},
};

/// Calls `each` for those of the products that are in the catalog, in the order given.
pub async fn for_each_product(
    db: &Db,
    ids: &[ProductId],
    needs: &Dependencies,
    now: DateTime<Tz>,
    mut each: impl FnMut(&Product, &RuleInputs),
) -> Result<()> {
    for ids in ids.chunks(BATCH) {
        let (found, inputs) =
            try_join!(products::find(db, ids, Deleted::Excluded), load(db, ids, needs, now))?;
        for products in ids.chunks(200) {
            products
                .iter()
                .filter_map(|id| found.get(id))
                .for_each(|product| each(product, &inputs));
            tokio::task::yield_now().await;
        }
    }
    Ok(())
}

/// Returns those of the products that match the condition, in the order given.
pub async fn matching(
    db: &Db,
    ids: &[ProductId],
    condition: &Condition,
    now: DateTime<Tz>,
) -> Result<Vec<ProductId>> {
    let mut matching = Vec::new();
    let test = |product: &Product, inputs: &RuleInputs| {
        matching.extend(condition.matches(product, inputs).then(|| product.card.id.clone()));
    };
    for_each_product(db, ids, &condition.dependencies(), now, test).await?;
    Ok(matching)
}

pub async fn load(
    db: &Db,
    ids: &[ProductId],
    needs: &Dependencies,
    now: DateTime<Tz>,
) -> Result<RuleInputs> {
    let first_import = if needs.newness { imported::first_import(db).await? } else { None };
    let mut inputs =
        RuleInputs { now, first_import, scores: HashMap::new(), totals: HashMap::new() };
    if !needs.categories.is_empty() {
        let sql = "SELECT category, product, score FROM members
                   WHERE product = ANY ($1) AND (category = ANY ($2)) IS TRUE AND score IS NOT NULL";
        let rows = db.query(sql, &[&ids, &Vec::from_iter(&needs.categories)]).await?;
        for (category, product, score) in rows.all()? {
            inputs.scores.entry(category).or_default().insert(product, score);
        }
    }
    for total in &needs.totals {
        inputs.totals.insert(total.clone(), totals(db, ids, total, now).await?);
    }
    Ok(inputs)
}

async fn totals(
    db: &Db,
    ids: &[ProductId],
    RecentTotal { metric, days }: &RecentTotal,
    now: DateTime<Tz>,
) -> Result<HashMap<ProductId, Decimal>> {
    let Some(found) = metrics::get(db, metric).await? else { return Ok(HashMap::new()) };
    let today = now.with_timezone(&found.stamp.zone).date_naive();
    let periods = Span::Rolling(*days).days(today).map_or(vec![], Period::covering);
    let sql = "SELECT product, sum(total)::text FROM unnest($2, $3) w (period, start), LATERAL (
                   SELECT product, total FROM totals t
                   WHERE (t.metric, t.period, t.start) = ($1, w.period, w.start) AND product = ANY ($4) OFFSET 0) t
               GROUP BY product";
    let (kinds, starts) =
        (column(&periods, |(period, _)| period.as_ref()), column(&periods, |(_, start)| start));
    let rows = db.query(sql, &[metric, &kinds, &starts, &ids]).await?;
    // Totals are read as text, because parsing rounds one that has too many digits for a `Decimal`.
    let parse = |row: &Row| (row.get(0), row.get::<_, &str>(1).parse().unwrap_or(Decimal::MAX));
    Ok(rows.iter().map(parse).collect())
}

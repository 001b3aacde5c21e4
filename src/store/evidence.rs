//! What conditions and recipes need to know of products. They are evaluated in Rust, so none of
//! their values ever reaches SQL.

use std::collections::HashMap;

use futures_util::try_join;
use rust_decimal::Decimal;

use super::{
    BATCH, Db, Result, column, metrics,
    products::{self, Among},
};
use crate::ranking::{
    Condition, Product, ProductId, Time,
    leaders::{period::Period, span::Span},
    order::rules::{Evidence, Needs, RecentTotal},
};

/// Shows `each` those of the products that are in the catalog, in this order.
pub async fn examine(
    db: &Db,
    ids: &[ProductId],
    needs: &Needs,
    now: Time,
    mut each: impl FnMut(&Product, &Evidence),
) -> Result<()> {
    for ids in ids.chunks(BATCH) {
        let (found, evidence) =
            try_join!(products::find(db, ids, Among::Current), gather(db, ids, needs, now))?;
        for products in ids.chunks(200) {
            products
                .iter()
                .filter_map(|id| found.get(id))
                .for_each(|product| each(product, &evidence));
            tokio::task::yield_now().await;
        }
    }
    Ok(())
}

/// Those of the products that match, in this order.
pub async fn matching(
    db: &Db,
    ids: &[ProductId],
    condition: &Condition,
    now: Time,
) -> Result<Vec<ProductId>> {
    let mut matching = Vec::new();
    let test = |product: &Product, evidence: &Evidence| {
        matching.extend(condition.matches(product, evidence).then(|| product.card.id.clone()));
    };
    examine(db, ids, &condition.needs(), now, test).await?;
    Ok(matching)
}

pub async fn gather(db: &Db, ids: &[ProductId], needs: &Needs, now: Time) -> Result<Evidence> {
    let mut evidence = Evidence { now, ..Evidence::default() };
    if !needs.categories.is_empty() {
        let sql = "SELECT category, product, score FROM members
                   WHERE product = ANY ($1) AND (category = ANY ($2)) IS TRUE AND score IS NOT NULL";
        for row in db.rows(sql, &[&ids, &Vec::from_iter(&needs.categories)]).await? {
            evidence.scores.entry(row.get(0)).or_default().insert(row.get(1), row.get(2));
        }
    }
    for total in &needs.totals {
        evidence.totals.insert(total.clone(), totals(db, ids, total, now).await?);
    }
    Ok(evidence)
}

async fn totals(
    db: &Db,
    ids: &[ProductId],
    RecentTotal { metric, days }: &RecentTotal,
    now: Time,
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
    let rows = db.rows(sql, &[metric, &kinds, &starts, &ids]).await?;
    // Read as text, which rounds what has more digits than a decimal holds.
    Ok(rows
        .iter()
        .map(|row| (row.get(0), row.get::<_, &str>(1).parse().unwrap_or(Decimal::MAX)))
        .collect())
}

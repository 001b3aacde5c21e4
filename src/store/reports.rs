//! Look-ups for the exposure, placement and diff reports, apart from the changes that they replay.

use std::{collections::HashMap, ops::Range};

use super::{BATCH, Db, Result, changes::CHANGE, column, row::from_row};
use crate::domain::{
    CategoryId, Change, ProductId, Time, Version, history::attribute::AttributeHistory,
};

/// Builds SQL for the revision of the last catalog write at or before a time, or -1 if there is none.
pub(super) fn revision_at(time: &str) -> String {
    format!(
        "coalesce((SELECT revision FROM catalog_changes WHERE at <= {time}
                   ORDER BY at DESC, revision DESC LIMIT 1), -1)"
    )
}

/// Returns the values that products had for an attribute during a span. Its name may be in another case.
pub async fn attribute(
    db: &Db,
    ids: &[ProductId],
    name: &str,
    span: &Range<Time>,
) -> Result<HashMap<ProductId, AttributeHistory>> {
    let sql = format!(
        "SELECT wanted.id, (SELECT at FROM catalog_changes WHERE revision = h.revision), value
         FROM unnest($1) wanted (id), LATERAL (
             SELECT coalesce(
                 (SELECT max(revision) FROM product_history WHERE product = wanted.id AND details IS NOT NULL AND revision <= {}),
                 (SELECT min(revision) FROM product_history WHERE product = wanted.id)) AS first OFFSET 0
         ) f, LATERAL (
             SELECT revision, line, value, lag(value) OVER (ORDER BY revision, line) AS before
             FROM (SELECT revision, line, (SELECT value FROM jsonb_each_text(details::jsonb -> 'attributes')
                                           WHERE lower(key) = lower($2) ORDER BY key <> $2, key LIMIT 1) AS value
                   FROM product_history
                   WHERE product = wanted.id AND details IS NOT NULL AND revision BETWEEN first AND greatest(first, {}) OFFSET 0) lines
         ) h
         WHERE revision = first OR value IS DISTINCT FROM before ORDER BY revision, line",
        revision_at("$3"),
        revision_at("$4"),
    );
    let mut found: HashMap<_, AttributeHistory> = HashMap::new();
    for ids in ids.chunks(BATCH) {
        let rows = db.query(&sql, &[&ids, &name, &span.start, &span.end]).await?;
        for (product, value) in rows.all()? {
            found.entry(product).or_default().0.push(value);
        }
    }
    Ok(found)
}

/// Returns the products whose details were written after one time and up to another.
pub async fn edited(db: &Db, after: Time, until: Time) -> Result<Vec<ProductId>> {
    let sql = format!(
        "SELECT DISTINCT product FROM product_history WHERE revision > {} AND revision <= {}",
        revision_at("$1"),
        revision_at("$2"),
    );
    db.query(&sql, &[&after, &until]).await?.all()
}

/// Returns every category that has had a pin since a time, and perhaps some others: such a pin is
/// either still there, or a change has ended it since. `product` limits them to those that it has
/// been in.
pub async fn with_pins_since(
    db: &Db,
    since: Time,
    product: Option<&ProductId>,
) -> Result<Vec<CategoryId>> {
    let sql = "SELECT category FROM (
                   SELECT category FROM members WHERE pin IS NOT NULL AND (score IS NOT NULL OR away_after IS NOT NULL)
                   UNION SELECT category FROM changes WHERE at >= $1 AND actions && '{unpin,remove}') found
               WHERE $2 IS NULL OR category IN (SELECT category FROM members WHERE product = $2)";
    db.query(sql, &[&since, &product]).await?.all()
}

/// A member that was pinned at a version. The product's name is looked up as of `time`.
pub struct PinnedMember<'a> {
    pub category: &'a CategoryId,
    pub product: &'a ProductId,
    pub version: Version,
    pub time: Time,
}

pub struct PinOrigin {
    /// The change that made the pin, without its entries.
    pub change: Change,
    pub category_name: String,
    pub product_name: String,
    /// The end of the plan that made the pin, unless someone ended that early.
    pub plan_end: Option<Time>,
}

from_row! { PinOrigin { change: Change, category_name, product_name, plan_end } }

/// Returns the origin of each pin, in the same order.
pub async fn origins(db: &Db, pins: &[PinnedMember<'_>]) -> Result<Vec<PinOrigin>> {
    let name = "SELECT details::jsonb ->> 'name' FROM product_history WHERE product = of_product AND details IS NOT NULL";
    let sql = format!(
        "SELECT c.*,
                (SELECT name FROM changes WHERE category = of_category AND version <= of_version AND name IS NOT NULL
                 ORDER BY version DESC LIMIT 1) AS category_name,
                coalesce(({name} AND revision <= {} ORDER BY revision DESC, line DESC LIMIT 1),
                         ({name} ORDER BY revision, line LIMIT 1)) AS product_name,
                (SELECT ends_at FROM plans WHERE id = c.plan AND (status <> 'ended' OR EXISTS (
                     SELECT FROM changes WHERE category = of_category AND version > c.version AND undoes = c.id
                       AND source = 'plan_end' AND strpos(coalesce(request, ''), '\"end_early\"') = 0))) AS plan_end
         FROM unnest($1, $2, $3, $4) WITH ORDINALITY pins (of_category, of_product, of_version, of_time, n), LATERAL (
             SELECT {CHANGE} FROM changes WHERE category = of_category AND version = (
                 SELECT version FROM ranking_history
                 WHERE (product, category) = (of_product, of_category) AND version <= of_version
                   AND ('pin' = ANY (action || also) OR action = 'add' AND added_in IS NULL)
                 ORDER BY version DESC LIMIT 1) OFFSET 0) c
         ORDER BY n",
        revision_at("of_time")
    );
    let (categories, products) =
        (column(pins, |pin| pin.category), column(pins, |pin| pin.product));
    let (versions, times) = (column(pins, |pin| pin.version), column(pins, |pin| pin.time));
    db.query(&sql, &[&categories, &products, &versions, &times]).await?.all()
}

/// Returns the last two changes up to a version and the first after it, oldest first and without
/// entries. Changes that only respace scores are skipped.
pub async fn around(db: &Db, category: &CategoryId, version: Version) -> Result<Vec<Change>> {
    let of = format!(
        "SELECT {CHANGE} FROM changes WHERE category = $1 AND NOT actions <@ '{{respace}}'"
    );
    let sql = format!(
        "({of} AND version <= $2 ORDER BY version DESC LIMIT 2)
         UNION ALL ({of} AND version > $2 ORDER BY version LIMIT 1) ORDER BY version"
    );
    db.query(&sql, &[category, &version]).await?.all()
}

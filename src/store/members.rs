//! The `members` table, which says which products are in each category now.

use std::collections::{HashMap, HashSet};

use futures_util::Stream;
use tokio_postgres::Row;

use super::{
    ANY_BY_INDEX, BATCH, Db, Result,
    categories::Category,
    connection::Params,
    jobs::DueQuery,
    origins,
    products::{CARD, SERVED},
    row::{FromRow, from_row, is_null},
};
use crate::domain::{
    Availability, CategoryId, Hide, Hold, Member, Pin, ProductId, Provenance, ServedCard, State,
    Time, Version,
};

/// The columns that `members` shares with `ranking_history`.
macro_rules! state_columns {
    () => {
        "in_stock, published, pin, pin_until, hidden, hidden_until, added_in, placed_in, pinned_in, hidden_in, \
         held, held_until, held_in, put_last, owed_position"
    };
}
pub(super) const STATE: &str = state_columns!();
pub(super) const MEMBER: &str = concat!("product, score, ", state_columns!());

/// When a row's first pin, hide or hold ends, as the index `members_expiry` has it.
macro_rules! expiry {
    () => {
        "least(pin_until, hidden_until, to_timestamp(held_until / 1e6))"
    };
}
/// Whether a row's product is a member or away.
macro_rules! has_place {
    () => {
        "(score IS NOT NULL OR away_after IS NOT NULL)"
    };
}
pub(super) const HAS_PLACE: &str = has_place!();

/// Selects the categories with a pin, a hide or a hold that expires, and when it does.
pub const EXPIRING: DueQuery = DueQuery(concat!(
    "SELECT category AS subject, ",
    expiry!(),
    " AS due_at FROM members WHERE ",
    expiry!(),
    " IS NOT NULL AND ",
    has_place!(),
    " ORDER BY 2",
));

from_row! { Member { product, score, state: State } }
from_row! { Availability { in_stock, published } }
from_row! { Pin { position: "pin", until: "pin_until" } }
from_row! { Hide { until: "hidden_until" } }
from_row! { |row| Hold {
    until = row.try_get::<_, Option<_>>("held_until")?.and_then(Time::from_timestamp_micros),
} }
from_row! { |row| State {
    availability: Availability, put_last: or_default, owed: "owed_position", provenance: Provenance,
    hold = row.try_get::<_, Option<bool>>("held")?.filter(|held| *held).map(|_| Hold::from_row(row)).transpose()?,
    pin = (!is_null(row, "pin")).then(|| Pin::from_row(row)).transpose()?,
    hide = row.try_get::<_, bool>("hidden")?.then(|| Hide::from_row(row)).transpose()?,
} }
from_row! { |row| Provenance {
    added = version_or_zero(row, "added_in")?, placed = version_or_zero(row, "placed_in")?,
    pinned = version_or_zero(row, "pinned_in")?, hidden = version_or_zero(row, "hidden_in")?,
    held = version_or_zero(row, "held_in")?,
} }

fn version_or_zero(row: &Row, column: &str) -> Result<Version> {
    Ok(row.try_get::<_, Option<_>>(column)?.unwrap_or_default())
}

/// Returns those of the products that are members. The category is tested in a form that no index
/// serves, or else a planner with stale statistics may scan a whole category for each product.
pub async fn find(db: &Db, category: &CategoryId, products: &[ProductId]) -> Result<Vec<Member>> {
    let sql = format!(
        "SELECT {MEMBER} FROM members
         WHERE product = {ANY_BY_INDEX} AND (category = $2) IS TRUE AND score IS NOT NULL"
    );
    let mut found = Vec::new();
    for products in products.chunks(BATCH) {
        found.extend(db.query_by_keys(products.len(), &sql, &[&products, category]).await?.all()?);
    }
    Ok(found)
}

/// Returns a category's members in curated order. It must run in a transaction.
pub async fn all(db: &Db, category: &CategoryId) -> Result<Vec<Member>> {
    let sql = &format!(
        "SELECT {MEMBER} FROM members WHERE category = $1 AND score IS NOT NULL ORDER BY score DESC"
    );
    read_all(db, sql, &[category]).await
}

pub(super) async fn read_all(db: &Db, sql: &str, params: Params<'_>) -> Result<Vec<Member>> {
    db.declare("all_members", sql, params).await?;
    let mut members = Vec::new();
    while let rows = db.fetch("all_members").await?
        && !rows.is_empty()
    {
        members.extend(rows.all()?);
    }
    Ok(members)
}

/// Returns every product that is or was a member, with the version that last wrote it.
pub async fn ever(db: &Db, category: &CategoryId) -> Result<Vec<(ProductId, Version)>> {
    db.query("SELECT product, version FROM members WHERE category = $1", &[category]).await?.all()
}

/// Finds a member whose stock or publication differs from the catalog's.
pub async fn first_catalog_mismatch(db: &Db, category: &CategoryId) -> Result<Option<ProductId>> {
    let sql = "SELECT product FROM members m LEFT JOIN products p ON p.id = m.product
               WHERE category = $1 AND score IS NOT NULL
                 AND (m.in_stock, m.published, false) IS DISTINCT FROM (p.in_stock, p.published, p.deleted)
               LIMIT 1";
    db.query(sql, &[category]).await?.optional()
}

/// Returns the members, and the products that someone removed by hand. It must run in a transaction.
pub async fn present_and_removed(
    db: &Db,
    category: &CategoryId,
) -> Result<(HashSet<ProductId>, HashSet<ProductId>)> {
    let sql = format!(
        "SELECT product, score IS NOT NULL FROM members m WHERE category = $1 AND (score IS NOT NULL OR {})",
        origins::removed_by_hand()
    );
    db.declare("ever", &sql, &[category]).await?;
    let (mut present, mut removed) = (HashSet::new(), HashSet::new());
    while let rows = db.fetch("ever").await?
        && !rows.is_empty()
    {
        for (product, is_member) in rows.all()? {
            if is_member { &mut present } else { &mut removed }.insert(product);
        }
    }
    Ok((present, removed))
}

/// Returns the pinned members and absentees of these categories, each with whether it is a member.
pub async fn pinned(
    db: &Db,
    categories: &[CategoryId],
) -> Result<Vec<(CategoryId, ProductId, bool, State)>> {
    let sql = format!(
        "SELECT category, product, score IS NOT NULL, {STATE} FROM members
         WHERE category = ANY ($1) AND pin IS NOT NULL AND {HAS_PLACE}"
    );
    db.query(&sql, &[&categories]).await?.all()
}

/// Returns the held members, and the products that were added or placed at these versions.
pub async fn fixed(db: &Db, category: &CategoryId, plans: &[Version]) -> Result<Vec<ProductId>> {
    // A plan's own history would not do: an undo can make it the placer of a product that it only held.
    let sql = "SELECT product FROM members WHERE category = $1 AND held AND score IS NOT NULL
               UNION SELECT product FROM members WHERE category = $1 AND version >= $3 AND ARRAY[placed_in, added_in] && $2";
    db.query(sql, &[category, &plans, &plans.iter().min()]).await?.all()
}

/// Returns the products that were removed at these versions and are still out, as they left.
pub async fn removed_at(
    db: &Db,
    category: &CategoryId,
    versions: &[Version],
) -> Result<HashMap<ProductId, State>> {
    let sql = format!(
        "SELECT product, {STATE} FROM members WHERE (category = $1) IS TRUE AND NOT {HAS_PLACE} AND product = ANY (ARRAY(
             SELECT product FROM ranking_history WHERE category = $1 AND version = ANY ($2) AND action = 'remove'))"
    );
    db.query(&sql, &[category, &versions]).await?.collect()
}

/// Returns the curated order of `source`, limited to the members of `category` and to `others`.
pub async fn order_in(
    db: &Db,
    source: &CategoryId,
    category: &CategoryId,
    others: &[ProductId],
) -> Result<Vec<ProductId>> {
    let sql = "SELECT product FROM members
               WHERE category = $1 AND score IS NOT NULL AND product IN (
                   SELECT product FROM members WHERE category = $2 AND score IS NOT NULL
                   UNION ALL SELECT unnest($3))
               ORDER BY score DESC";
    db.query(sql, &[source, category, &others]).await?.all()
}

/// Returns the categories that these products are in, with their availability there.
pub async fn memberships(
    db: &Db,
    products: &[ProductId],
) -> Result<Vec<(CategoryId, ProductId, Availability)>> {
    let sql = format!(
        "SELECT category, product, in_stock, published FROM members WHERE product = {ANY_BY_INDEX} AND score IS NOT NULL"
    );
    db.query_by_keys(products.len(), &sql, &[&products]).await?.all()
}

/// Returns the categories that these products are in, or away from.
pub async fn places(db: &Db, products: &[ProductId]) -> Result<Vec<(CategoryId, ProductId)>> {
    let sql = format!(
        "SELECT category, product FROM members WHERE product = {ANY_BY_INDEX} AND {HAS_PLACE}"
    );
    db.query_by_keys(products.len(), &sql, &[&products]).await?.all()
}

/// Returns the cards of these products, each with the categories that it is in.
pub async fn cards(db: &Db, products: &[ProductId]) -> Result<Vec<(Vec<CategoryId>, ServedCard)>> {
    let sql = format!(
        "SELECT ARRAY(SELECT category FROM members WHERE product = p.id AND score IS NOT NULL), {CARD}, {SERVED}, in_stock
         FROM products p WHERE id = {ANY_BY_INDEX}"
    );
    db.query_by_keys(products.len(), &sql, &[&products]).await?.all()
}

/// Returns the products whose pin, hide or hold has expired, grouped by category.
pub async fn expired(
    db: &Db,
    categories: &[CategoryId],
    now: Time,
) -> Result<Vec<(CategoryId, Vec<ProductId>)>> {
    let sql = concat!(
        "SELECT category, array_agg(product) FROM members WHERE ",
        expiry!(),
        " <= $1 AND ",
        has_place!(),
        " AND category = ANY ($2) GROUP BY category ORDER BY category"
    );
    db.query(sql, &[&now, &categories]).await?.all()
}

/// A product as Redis stores it for one category, with `None` if it has left the category.
pub type MemberCard = (ProductId, Option<(Member, ServedCard)>);

fn read_member_card(row: &Row) -> Result<MemberCard> {
    let member = (!is_null(row, "score")).then(|| FromRow::from_row(row)).transpose()?;
    Ok((row.try_get("product")?, member))
}

/// Returns up to `limit` products whose membership was written after `version`, or whose details
/// were written from `revision` on.
pub async fn written_since(
    db: &Db,
    category: &Category,
    version: Version,
    revision: Option<i64>,
    limit: usize,
) -> Result<Vec<MemberCard>> {
    let member = super::qualify("m", MEMBER);
    // It looks through the written products or the members, whichever are fewer, or else a large feed would cost each
    // small category a pass over all its lines.
    let sql = format!(
        "(SELECT {member}, {CARD}, {SERVED} FROM members m JOIN products p ON p.id = m.product
          WHERE m.category = $1 AND m.version > $2 LIMIT $4)
         UNION ALL
         (SELECT {member}, {CARD}, {SERVED}
          FROM members m, LATERAL (SELECT * FROM products WHERE id = m.product AND revision >= $3 OFFSET 0) p
          WHERE (m.category = $1 AND m.version <= $2) IS TRUE AND m.score IS NOT NULL AND m.product = ANY ((
              SELECT CASE WHEN count(*) < $5 THEN array_agg(product)
                          ELSE ARRAY(SELECT product FROM members WHERE category = $1 AND score IS NOT NULL) END
              FROM (SELECT product FROM product_history WHERE revision >= $3 ORDER BY revision LIMIT $5) lines)::text[])
          LIMIT $4)
         LIMIT $4"
    );
    let params: Params =
        &[&category.id, &version, &revision, &(limit as i64), &(category.size as i64)];
    db.query(&sql, params).await?.map(read_member_card)
}

/// Streams a category's members with their cards, in batches. It must run in a transaction.
pub async fn listings<'a>(
    db: &'a Db,
    category: &CategoryId,
) -> Result<impl Stream<Item = Result<Vec<MemberCard>>> + use<'a>> {
    let member = super::qualify("m", MEMBER);
    let sql = format!(
        "SELECT {member}, {CARD}, {SERVED} FROM members m JOIN products p ON p.id = m.product
         WHERE m.category = $1 AND m.score IS NOT NULL"
    );
    db.batches(&sql, &[category], read_member_card).await
}

/// Returns the ids of a category's members in curated order.
pub async fn in_order(db: &Db, category: &CategoryId) -> Result<Vec<ProductId>> {
    let sql =
        "SELECT product FROM members WHERE category = $1 AND score IS NOT NULL ORDER BY score DESC";
    db.query(sql, &[category]).await?.all()
}

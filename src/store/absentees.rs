//! The rows of `members` whose products are away. `domain/order/draft/away.rs` explains their chains.

use super::{BATCH, Db, Result, members::STATE, row::from_row};
use crate::domain::{Absentee, CategoryId, Predecessor, ProductId, State};

from_row! { Absentee { product, after: "away_after", state: State } }

fn select(condition: &str) -> String {
    format!("SELECT product, away_after, {STATE} FROM members WHERE {condition}")
}

pub async fn all(db: &Db, category: &CategoryId) -> Result<Vec<Absentee>> {
    db.query(&select("category = $1 AND away_after IS NOT NULL"), &[category]).await?.all()
}

/// Returns the absentees that are among these products, directly after one of them, or first at the top.
pub async fn near(db: &Db, category: &CategoryId, products: &[ProductId]) -> Result<Vec<Absentee>> {
    // The subquery hides the array's length, so one plan serves every call.
    let sql = format!(
        "{} UNION {}",
        select(
            "product = ANY ((SELECT $2)::text[]) AND (category = $1) IS TRUE AND away_after IS NOT NULL"
        ),
        select("category = $1 AND away_after = ANY ((SELECT $2 || '{\"\"}')::text[])"),
    );
    db.query_prepared(&sql, &[category, &products]).await?.all()
}

/// Returns what the chains of these absentees are behind.
pub async fn owners(
    db: &Db,
    category: &CategoryId,
    absentees: &[ProductId],
) -> Result<Vec<Predecessor>> {
    let sql = r#"WITH RECURSIVE up (product, after) AS (
                     SELECT NULL::text COLLATE "C", unnest($2) COLLATE "C"
                     UNION SELECT up.after, (SELECT away_after FROM members m WHERE (m.product, m.category) = (up.after, $1))
                     FROM up WHERE up.after IS NOT NULL)
                 SELECT product FROM up WHERE after IS NULL"#;
    db.query(sql, &[category, &absentees]).await?.all()
}

/// Returns the whole chains behind these members, or behind the top.
pub async fn chains(
    db: &Db,
    category: &CategoryId,
    owners: &[Predecessor],
) -> Result<Vec<Absentee>> {
    let sql = format!(
        "WITH RECURSIVE chain AS ({} UNION SELECT next.* FROM chain, LATERAL ({} OFFSET 0) next) TABLE chain",
        select("category = $1 AND away_after = ANY ($2)"),
        select("category = $1 AND away_after = chain.product"),
    );
    let mut found = Vec::new();
    for owners in owners.chunks(BATCH) {
        found.extend(db.query(&sql, &[category, &owners]).await?.all()?);
    }
    Ok(found)
}

/// Returns a page of absentees by id. Each has a pin, a hide or a hold.
pub async fn with_decisions(
    db: &Db,
    category: &CategoryId,
    after: Option<&ProductId>,
    limit: usize,
) -> Result<Vec<Absentee>> {
    let sql = select(
        "category = $1 AND away_after IS NOT NULL AND (pin IS NOT NULL OR hidden OR held)
         AND ($2 IS NULL OR product > $2) ORDER BY product LIMIT $3",
    );
    db.query(&sql, &[category, &after, &(limit as i64)]).await?.all()
}

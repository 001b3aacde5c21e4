//! Reads the history that an undo needs. An undo should cost little more than a move, so these
//! statements are prepared.

use std::{collections::HashMap, ops::Range};

use futures_util::try_join;
use uuid::Uuid;

use super::{
    BATCH, Db, Result,
    changes::{CHANGE, IS_CURATING, read_with_request},
    connection::Params,
    history::LINE,
    members::STATE,
};
use crate::domain::{Action, CategoryId, Change, Entry, ProductId, State, Version};

/// Returns the curating changes in a range of versions, with their requests and their curating entries.
pub async fn changes(
    db: &Db,
    category: &CategoryId,
    versions: Range<Version>,
) -> Result<Vec<Change>> {
    let (mut changes, entries) =
        try_join!(read_changes(db, category, &versions), read_entries(db, category, &versions))?;
    let mut entries = entries.into_iter().peekable();
    for change in &mut changes {
        while let Some((_, entry)) = entries.next_if(|(version, _)| *version <= change.version) {
            change.entries.push(entry);
        }
    }
    Ok(changes)
}

async fn read_changes(
    db: &Db,
    category: &CategoryId,
    versions: &Range<Version>,
) -> Result<Vec<Change>> {
    let sql = format!(
        "SELECT {CHANGE}, request FROM changes
         WHERE category = $2 AND version >= $3 AND version < $4 AND {IS_CURATING} ORDER BY version LIMIT {BATCH}"
    );
    let mut found: Vec<Change> = Vec::new();
    loop {
        let from = found.last().map_or(versions.start, |last| last.version.next());
        let params: Params = &[&&Action::CURATING[..], category, &from, &versions.end];
        let rows = db.query_prepared(&sql, params).await?;
        found.extend(rows.map(read_with_request)?);
        if rows.len() < BATCH {
            return Ok(found);
        }
    }
}

async fn read_entries(
    db: &Db,
    category: &CategoryId,
    versions: &Range<Version>,
) -> Result<Vec<(Version, Entry)>> {
    let sql = format!(
        "SELECT version, {LINE}, {STATE} FROM ranking_history
         WHERE category = $2 AND (version, line) > ($3, $4) AND version < $5 AND action = ANY ($1)
         ORDER BY version, line LIMIT {BATCH}"
    );
    let (mut found, mut after) = (Vec::new(), (versions.start, 0_i32));
    loop {
        let params: Params = &[&&Action::CURATING[..], category, &after.0, &after.1, &versions.end];
        let rows = db.query_prepared(&sql, params).await?;
        found.extend(rows.all()?);
        after = rows.optional()?.unwrap_or(after);
        if rows.len() < BATCH {
            return Ok(found);
        }
    }
}

/// Returns the earliest version that one of these changes has in a category.
pub async fn earliest(db: &Db, category: &CategoryId, ids: &[Uuid]) -> Result<Option<Version>> {
    let sql =
        "SELECT min(version + 0) FROM changes WHERE id = ANY ($2) AND (category = $1) IS TRUE";
    db.query(sql, &[category, &ids]).await?.one()
}

/// Returns the states of those of the products that were members at a version.
pub async fn states(
    db: &Db,
    category: &CategoryId,
    version: Version,
    products: &[ProductId],
) -> Result<HashMap<ProductId, State>> {
    // The subquery hides the array's length, so one plan serves every call.
    let sql = format!(
        "SELECT product, {STATE} FROM unnest((SELECT $3)::text[]) named (id), LATERAL (
             SELECT product, new_score, {STATE} FROM ranking_history
             WHERE (product, category) = (named.id, $1) AND version <= $2
             ORDER BY version DESC LIMIT 1) last
         WHERE new_score IS NOT NULL"
    );
    let mut found = HashMap::with_capacity(products.len());
    for products in products.chunks(BATCH) {
        found.extend(db.query_prepared(&sql, &[category, &version, &products]).await?.all()?);
    }
    Ok(found)
}

//! Reads the history that taking a change back needs. An undo should cost little more than a move, so
//! these statements are prepared. Subqueries hide their parameters, or Postgres would plan them anew at each call.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use futures_util::try_join;

use super::{
    BATCH, Db, Result,
    changes::{CHANGE, is_curating, read_with_request},
    connection::Params,
    history::LINE,
    members::STATE,
    origins::IS_SORT,
    reversals,
    reversals::LATEST,
    row::{from_row, is_null},
};
use crate::domain::{
    Action, CategoryId, Change, Entry, ProductId, State, Version, history::outline::Heading,
};

from_row! { |row| Heading {
    version, id, source, plan, actions, is_run, sorts, is_format_1, rows, undo = reversals::read_undo(row)?,
} }

/// Returns the headings of the curating changes in a range of versions. It stops soon after `limit`.
pub async fn headings(
    db: &Db,
    category: &CategoryId,
    versions: Range<Version>,
    limit: usize,
) -> Result<Vec<Heading>> {
    let sql = format!(
        "SELECT version, id, source, {}, plan, actions, is_run, format IS NULL AS is_format_1,
                CASE WHEN is_run THEN true ELSE ({IS_SORT}) IS TRUE END AS sorts,
                CASE WHEN is_run THEN 0 ELSE coalesce((
                    SELECT max(line) FROM ranking_history h WHERE (h.category, h.version) = (c.category, c.version)), 0)
                END::bigint AS rows
         FROM changes c, LATERAL (SELECT source = 'recipe' AND actor_kind = 'system' AS is_run) run
         WHERE category = (SELECT $1) AND version >= (SELECT $2) AND version < (SELECT $3) AND {}
         ORDER BY version LIMIT {BATCH}",
        reversals::undo_columns(), is_curating()
    );
    let (mut found, mut from) = (Vec::<Heading>::new(), versions.start);
    while from < versions.end && found.len() <= limit {
        let params: Params = &[category, &from, &versions.end];
        let rows = db.query_prepared(&sql, params).await?;
        found.extend(rows.all()?);
        from = found
            .last()
            .filter(|_| rows.len() == BATCH)
            .map_or(versions.end, |it| it.version.next());
    }
    Ok(found)
}

/// Returns the changes at these ascending versions, with their requests. Those that are among
/// `with_rows` come with their curating entries.
pub async fn changes(
    db: &Db,
    category: &CategoryId,
    versions: &[Version],
    with_rows: &[Version],
) -> Result<Vec<Change>> {
    let changes = format!(
        "SELECT c.* FROM unnest((SELECT $2)::bigint[]) wanted, LATERAL (
             SELECT {CHANGE}, request FROM changes WHERE (category, version) = ($1, wanted) OFFSET 0) c"
    );
    let read =
        async { db.query_prepared(&changes, &[category, &versions]).await?.map(read_with_request) };
    let (mut changes, entries) = try_join!(read, entries(db, category, with_rows))?;
    let mut entries = entries.into_iter().peekable();
    for change in &mut changes {
        while let Some((_, entry)) = entries.next_if(|(version, _)| *version == change.version) {
            change.entries.push(entry);
        }
    }
    Ok(changes)
}

async fn entries(
    db: &Db,
    category: &CategoryId,
    mut versions: &[Version],
) -> Result<Vec<(Version, Entry)>> {
    let sql = format!(
        "SELECT h.* FROM unnest((SELECT $3)::bigint[]) wanted, LATERAL (
             SELECT version, {LINE}, {STATE} FROM ranking_history
             WHERE (category, version) = ((SELECT $2), wanted) AND line > CASE WHEN wanted = $4 THEN $5 ELSE 0 END
               AND action = ANY ((SELECT $1)::text[])
             ORDER BY line OFFSET 0) h
         LIMIT {BATCH}"
    );
    let (mut found, mut after) = (Vec::new(), (Version(0), 0_i32));
    while !versions.is_empty() {
        let params: Params = &[&&Action::CURATING[..], category, &versions, &after.0, &after.1];
        let rows = db.query_prepared(&sql, params).await?;
        found.extend(rows.all()?);
        after = rows.optional()?.unwrap_or(after);
        let done = if rows.len() < BATCH {
            versions.len()
        } else {
            versions.partition_point(|it| *it < after.0)
        };
        versions = &versions[done..];
    }
    Ok(found)
}

/// Where a replay of a version has to start, since later changes take back earlier ones.
pub struct Reach {
    pub start: Version,
    /// How often it had to go further back.
    pub links: usize,
    /// The checkpoint just before `start`, if it came to one.
    pub checkpoint: Option<Version>,
}

from_row! { Reach { start, links, checkpoint } }

/// Goes back from some versions to the changes that they first undid, if any, and then for as long as a later
/// change takes back an earlier one. It stops at a checkpoint, unless `use_checkpoints` is off.
pub async fn reach(
    db: &Db,
    category: &CategoryId,
    versions: &[Version],
    use_checkpoints: bool,
) -> Result<Reach> {
    let undone = reversals::earliest_undone();
    let sql = format!(
        "WITH RECURSIVE originals (version) AS (
             SELECT unnest((SELECT $2)::bigint[]) UNION ALL
             SELECT {undone} FROM originals, LATERAL (
                 SELECT * FROM changes WHERE (category, version) = ((SELECT $1), originals.version) AND undoes IS NOT NULL OFFSET 0) c
         ), saved AS (
             SELECT max(version) AS version FROM checkpoints
             WHERE (SELECT $3) AND category = (SELECT $1) AND version < (SELECT min(version) FROM originals)
         ), ranges (since, until) AS (
             SELECT min(version), {LATEST} FROM originals UNION ALL
             SELECT (SELECT min({undone}) FROM changes c
                     WHERE category = (SELECT $1) AND undoes IS NOT NULL AND version >= since AND version < until), since
             FROM ranges, saved WHERE since < until AND (since <= saved.version) IS NOT TRUE)
         SELECT greatest(min(since), saved.version + 1) AS start, count(*) FILTER (WHERE since < until) - 1 AS links,
                CASE WHEN min(since) <= saved.version THEN saved.version END AS checkpoint
         FROM ranges, saved GROUP BY saved.version"
    );
    db.query_prepared(&sql, &[category, &versions, &use_checkpoints]).await?.one()
}

/// Returns the states of those of the products that were members at a version, or `None` if one was away.
pub async fn states(
    db: &Db,
    category: &CategoryId,
    version: Version,
    products: &[ProductId],
) -> Result<Option<HashMap<ProductId, State>>> {
    let sql = format!(
        "SELECT product, away_after, {STATE} FROM unnest((SELECT $3)::text[]) named (id), LATERAL (
             SELECT product, new_score, away_after, {STATE} FROM ranking_history
             WHERE (product, category) = (named.id, $1) AND version <= $2
             ORDER BY version DESC LIMIT 1) last
         WHERE new_score IS NOT NULL OR away_after IS NOT NULL"
    );
    let mut found = HashMap::with_capacity(products.len());
    for products in products.chunks(BATCH) {
        let rows = db.query_prepared(&sql, &[category, &version, &products]).await?;
        if rows.iter().any(|row| !is_null(row, "away_after")) {
            return Ok(None);
        }
        found.extend(rows.all()?);
    }
    Ok(Some(found))
}

/// Returns the products that are no members and were written after a version, and the members that a rule has
/// brought since. Each comes with whether it is a member.
pub async fn gone_or_brought(
    db: &Db,
    category: &CategoryId,
    after: Version,
) -> Result<Vec<(ProductId, bool)>> {
    let sql = "SELECT product, score IS NOT NULL FROM members m WHERE category = $1 AND version > $2 AND CASE
                   WHEN score IS NULL THEN true
                   WHEN added_in > $2 THEN (SELECT source = 'rule' FROM changes WHERE (category, version) = ($1, m.added_in)) END";
    db.query_prepared(sql, &[category, &after]).await?.all()
}

/// Returns those of these versions that started a plan, and have been taken back.
pub async fn ended_plans(
    db: &Db,
    category: &CategoryId,
    versions: &[Version],
) -> Result<HashSet<Version>> {
    let sql = format!(
        "SELECT version FROM changes c WHERE category = $1 AND version = ANY ($2) AND CASE WHEN source = 'plan_start' THEN NOT {} END",
        reversals::stands(LATEST)
    );
    db.query_by_keys(versions.len(), &sql, &[category, &versions]).await?.collect()
}

//! The `checkpoints` table, from which replays start.

use super::{Db, Result, Writer};
use crate::domain::{CategoryId, Version, history::replay::Checkpoint};

/// How many a category keeps for undos, beside those of its running plans.
const KEPT: i64 = 8;

/// Returns `None` if another release wrote it, in a form that this one cannot read.
pub async fn get(db: &Db, category: &CategoryId, version: Version) -> Result<Option<Checkpoint>> {
    let sql = "SELECT json FROM checkpoints WHERE (category, version) = ($1, $2)";
    let json: String = db.query(sql, &[category, &version]).await?.one()?;
    Ok(serde_json::from_str(&json).ok())
}

/// Deletes the checkpoints that included a version, which is now taken back or redone.
pub async fn invalidate(db: &Writer, category: &CategoryId, reversed: Version) -> Result<()> {
    db.defer(
        "DELETE FROM checkpoints WHERE category = $1 AND version >= $2",
        &[category, &reversed],
    )
    .await
}

pub async fn save(
    db: &Writer,
    category: &CategoryId,
    checkpoint: &Checkpoint,
    running: &[Version],
) -> Result<()> {
    let sql = "WITH pruned AS (
                   DELETE FROM checkpoints WHERE category = $1 AND version + 1 <> ALL ($4) AND version <= (
                       SELECT version FROM checkpoints WHERE category = $1 ORDER BY version DESC OFFSET $5 - 1 LIMIT 1))
               INSERT INTO checkpoints VALUES ($1, $2, $3)";
    let json = serde_json::to_string(checkpoint).expect("a checkpoint is JSON");
    db.execute(sql, &[category, &checkpoint.version, &json, &running, &KEPT]).await
}

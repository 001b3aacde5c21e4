//! Locks. Each lasts until its transaction ends, so all of them work through PgBouncer.
//!
//! A write takes its locks in this order: the schema, idempotency key, products by id, categories or
//! metrics by id, then the catalog's chain.

use uuid::Uuid;

use super::{Db, Result, Writer};
use crate::domain::MetricId;

/// The first half of each lock's key, chosen so as not to collide with other programs' locks.
const NAMED: i32 = 0x656e_6463;
const IDEMPOTENCY: i32 = NAMED + 1;
const PUBLISHING: i32 = NAMED + 2;
const JOBS: i32 = NAMED + 3;

#[derive(Clone, Copy)]
enum LockName {
    Migrations,
    Catalog,
    Credentials,
    Rules,
    Rebuilds,
}

/// Every transaction starts with this, and a restore drops this table first, so the two cannot deadlock. An advisory lock
/// would not do: its `SELECT` takes the snapshot before it waits, and the restored tables would then look empty.
pub(super) const SHARE_SCHEMA: &str = "LOCK TABLE refinery_schema_history IN ACCESS SHARE MODE";

const ACQUIRE: &str = "SELECT pg_advisory_xact_lock($1, $2)";

async fn acquire(db: &Writer, name: LockName) -> Result<()> {
    db.lock(ACQUIRE, &[&NAMED, &(name as i32)]).await
}

pub(super) async fn migrations(db: &Writer) -> Result<()> {
    acquire(db, LockName::Migrations).await
}

/// Locks the catalog's hash chain. It is pipelined with the last statement of a write to products.
pub(super) async fn catalog_chain(db: &Writer) -> Result<()> {
    db.defer(ACQUIRE, &[&NAMED, &(LockName::Catalog as i32)]).await
}

/// Serializes writes to recipes and categories' rules, so that two cannot form a cycle between
/// them. Take it after the categories' locks.
pub async fn rules(db: &Writer) -> Result<()> {
    acquire(db, LockName::Rules).await
}

/// Serializes writes to users and tokens, so that they are recorded in the order that they commit.
pub async fn credentials(db: &Writer) -> Result<()> {
    acquire(db, LockName::Credentials).await
}

/// Tries to lock one subject of a job. Returns false if another instance is working on it.
pub async fn try_job(db: &Writer, job: &str, subject: &str) -> Result<bool> {
    let sql = "SELECT pg_try_advisory_xact_lock($1, hashtext($2 || ':' || $3))";
    db.query_prepared(sql, &[&JOBS, &job, &subject]).await?.one()
}

/// Locks the writing of a metric to Redis, without blocking the counting of its signals. Outside a
/// transaction, it only waits for whoever has the lock.
pub async fn publishing(db: &Db, metric: &MetricId) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock($1, hashtext($2))";
    db.query_prepared(sql, &[&PUBLISHING, metric]).await.map(drop)
}

/// Takes a lock that all rebuilds share, only so that [`is_rebuilding`] can see them.
pub async fn rebuilding(db: &Db) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock_shared($1, $2)";
    db.query_prepared(sql, &[&NAMED, &(LockName::Rebuilds as i32)]).await.map(drop)
}

/// Returns whether any instance is rebuilding. Call it outside a transaction, so its lock is released at once.
pub async fn is_rebuilding(db: &Db) -> Result<bool> {
    let sql = "SELECT NOT pg_try_advisory_xact_lock($1, $2)";
    db.query_prepared(sql, &[&NAMED, &(LockName::Rebuilds as i32)]).await?.one()
}

pub async fn idempotency_key(db: &Writer, caller: Uuid, key: &str) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock($1, hashtext($2 || $3))";
    db.lock(sql, &[&IDEMPOTENCY, &caller.to_string(), &key]).await
}

//! Advisory locks. Each lasts until its transaction ends, so all pass PgBouncer.
//!
//! A write takes its locks in this order: idempotency key, products by id, categories or metrics by id,
//! then the catalog's chain.

use uuid::Uuid;

use super::{Db, Result, Writer};
use crate::domain::MetricId;

/// The first half of each lock's key, which keeps clear of other programs' locks.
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

const ACQUIRE: &str = "SELECT pg_advisory_xact_lock($1, $2)";

async fn acquire(db: &Writer, name: LockName) -> Result<()> {
    db.lock(ACQUIRE, &[&NAMED, &(name as i32)]).await
}

pub(super) async fn migrations(db: &Writer) -> Result<()> {
    acquire(db, LockName::Migrations).await
}

/// For the last statement of a write to products. It goes with that.
pub(super) async fn catalog_chain(db: &Writer) -> Result<()> {
    db.defer(ACQUIRE, &[&NAMED, &(LockName::Catalog as i32)]).await
}

/// For a write to recipes or to categories' rules, so that two cannot close a circle between them.
/// It comes after categories' locks.
pub async fn rules(db: &Writer) -> Result<()> {
    acquire(db, LockName::Rules).await
}

/// For a write to people or tokens, which are recorded in the order that they commit.
pub async fn credentials(db: &Writer) -> Result<()> {
    acquire(db, LockName::Credentials).await
}

/// False if another instance is at this very work.
pub async fn try_job(db: &Writer, job: &str, subject: &str) -> Result<bool> {
    let sql = "SELECT pg_try_advisory_xact_lock($1, hashtext($2 || ':' || $3))";
    db.query_prepared(sql, &[&JOBS, &job, &subject]).await?.one()
}

/// Taken to write a metric to Redis, while its signals go on being counted. Outside a transaction,
/// it only waits for whoever has the lock.
pub async fn publishing(db: &Db, metric: &MetricId) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock($1, hashtext($2))";
    db.query_prepared(sql, &[&PUBLISHING, metric]).await.map(drop)
}

/// Shared by all rebuilds, only so that [`is_rebuilding`] can see them.
pub async fn rebuilding(db: &Db) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock_shared($1, $2)";
    db.query_prepared(sql, &[&NAMED, &(LockName::Rebuilds as i32)]).await.map(drop)
}

/// Whether any instance is. Call it outside a transaction, where the lock is let go at once.
pub async fn is_rebuilding(db: &Db) -> Result<bool> {
    let sql = "SELECT NOT pg_try_advisory_xact_lock($1, $2)";
    db.query_prepared(sql, &[&NAMED, &(LockName::Rebuilds as i32)]).await?.one()
}

pub async fn idempotency_key(db: &Writer, caller: Uuid, key: &str) -> Result<()> {
    let sql = "SELECT pg_advisory_xact_lock($1, hashtext($2 || $3))";
    db.lock(sql, &[&IDEMPOTENCY, &caller.to_string(), &key]).await
}

//! The `outbox` and `deliveries` tables, which track what has been delivered to Shopify and the webhook.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};
use tokio_postgres::types::Json;
use utoipa::ToSchema;

use super::{Db, Result, Writer, failures, jobs::DueQuery, row::from_row};
use crate::domain::{CategoryId, Time, Version};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema, AsRefStr, EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DeliveryTarget {
    Shopify,
    Webhook,
}

impl DeliveryTarget {
    /// Returns the name under which failed deliveries are kept in `job_failures`. It differs from
    /// the job's own name, because the job's step succeeds even when its delivery fails.
    pub fn failure_job(self) -> String {
        format!("deliver_{}", self.as_ref())
    }
}

/// Selects the categories that a target wants and has not received at their latest version, and the
/// outbox rows that are in progress or no longer wanted. It reads every category, as the poll does
/// anyway.
macro_rules! due {
    ($target:literal, $is_wanted:literal) => {
        DueQuery(concat!(
            "SELECT coalesce(id, category) AS subject, coalesce(due_at, 'epoch') AS due_at
             FROM categories c FULL JOIN (SELECT * FROM outbox WHERE target = '",
            $target,
            "') o ON category = id
             WHERE CASE WHEN ",
            $is_wanted,
            " THEN due_at IS NOT NULL OR o.version IS DISTINCT FROM coalesce(c.version, 0)
                        ELSE category IS NOT NULL END
             ORDER BY 2"
        ))
    };
}

/// Selects the ids of this database and of the table. Restoring a dump gives it new ones.
const HOME: &str = "(SELECT oid || ':' || 'outbox'::regclass::oid FROM pg_database WHERE datname = current_database())";

pub const PUSHES: DueQuery = due!("shopify", "push AND collection IS NOT NULL");
pub const WEBHOOKS: DueQuery = due!("webhook", "NOT deleted OR category IS NOT NULL");

/// The state of one category's delivery to one target.
#[derive(Debug, Default)]
pub struct DeliveryState {
    pub delivered: Option<Version>,
    /// Whether a delivery is under way, or has been asked for again.
    pub is_open: bool,
    /// Whether the next step is not due yet.
    pub is_early: bool,
    pub progress: Option<DeliveryProgress>,
    /// How many attempts in a row have failed.
    pub failures: i32,
}

/// What a delivery keeps between its steps.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeliveryProgress {
    /// The version that is being delivered.
    pub version: Option<Version>,
    /// The id of Shopify's job, while that runs.
    pub job: Option<String>,
    /// When the wait for Shopify began.
    pub waiting_since: Option<Time>,
    /// When a restore of the database was noticed, if that is why it is delivered.
    pub restored_at: Option<Time>,
    pub moves: i32,
    pub corrected: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Delivery {
    #[serde(skip)]
    pub number: i64,
    pub to: DeliveryTarget,
    pub version: Version,
    /// When it had arrived, or when it last failed for this reason.
    #[schema(value_type = String, format = DateTime)]
    pub at: Time,
    #[schema(required)]
    pub error: Option<String>,
    /// How many moves Shopify was sent.
    #[schema(required)]
    pub moves: Option<i32>,
    /// Whether it put right an order that someone had changed in Shopify.
    pub corrected: bool,
}

/// A category that is linked to a collection, with its latest deliveries to Shopify.
pub struct PushedCategory {
    pub category: CategoryId,
    pub name: String,
    pub push: bool,
    pub is_current: bool,
    /// The last version that arrived, and when.
    pub live: Option<(Version, Time)>,
    pub error: Option<String>,
    pub corrected_at: Option<Time>,
}

from_row! { Delivery { number, to: "target", version, at, error, moves, corrected } }
from_row! { |row| DeliveryState {
    delivered: "version", is_open, is_early, failures,
    progress = row.try_get::<_, Option<Json<_>>>("progress")?.map(|json| json.0),
} }
from_row! { |row| PushedCategory {
    category: "id", name, push, is_current, error, corrected_at,
    live = Option::zip(row.try_get("version")?, row.try_get("live_at")?),
} }

pub async fn state(db: &Db, target: DeliveryTarget, id: &CategoryId) -> Result<DeliveryState> {
    let sql = "SELECT version, due_at IS NOT NULL AS is_open, (due_at > clock_timestamp()) IS TRUE AS is_early, progress,
                      coalesce((SELECT attempts FROM job_failures WHERE (job, subject) = ($3, category)), 0) AS failures
               FROM outbox WHERE (target, category) = ($1, $2)";
    Ok(db.query(sql, &[&target, id, &target.failure_job()]).await?.optional()?.unwrap_or_default())
}

/// Saves a delivery's progress. It resumes after the pause or, if it has just failed, after its backoff.
pub async fn postpone(
    db: &Writer,
    target: DeliveryTarget,
    id: &CategoryId,
    progress: Option<&DeliveryProgress>,
    pause: Duration,
) -> Result<()> {
    let sql = "INSERT INTO outbox (target, category, progress, due_at)
               VALUES ($1, $2, $3, greatest(clock_timestamp() + $4 * interval '1 millisecond',
                                            (SELECT retry_at FROM job_failures WHERE (job, subject) = ($5, $2))))
               ON CONFLICT (target, category) DO UPDATE SET progress = $3, due_at = excluded.due_at";
    let (progress, pause) = (progress.map(Json), pause.as_millis() as i64);
    db.execute(sql, &[&target, id, &progress, &pause, &target.failure_job()]).await
}

pub async fn close(
    db: &Writer,
    target: DeliveryTarget,
    id: &CategoryId,
    version: Version,
) -> Result<()> {
    let sql = &format!(
        "INSERT INTO outbox (target, category, version, home) VALUES ($1, $2, $3, {HOME})
         ON CONFLICT (target, category) DO UPDATE
         SET version = $3, due_at = NULL, progress = NULL, home = coalesce(outbox.home, excluded.home)"
    );
    failures::clear(db, &target.failure_job(), Some(id.as_ref())).await?;
    db.execute(sql, &[&target, id, &version]).await
}

pub async fn forget(db: &Writer, target: DeliveryTarget, id: &CategoryId) -> Result<()> {
    failures::clear(db, &target.failure_job(), Some(id.as_ref())).await?;
    db.execute("DELETE FROM outbox WHERE (target, category) = ($1, $2)", &[&target, id]).await
}

/// Schedules a version that was already delivered to be delivered again.
pub async fn reopen(db: &Writer, target: DeliveryTarget, id: &CategoryId) -> Result<()> {
    let sql =
        "UPDATE outbox SET due_at = 'epoch' WHERE (target, category) = ($1, $2) AND due_at IS NULL";
    db.execute(sql, &[&target, id]).await
}

/// Returns the categories whose webhook was last told from another database or table.
pub async fn from_dump(db: &Db) -> Result<Vec<CategoryId>> {
    let sql = format!("SELECT category FROM outbox WHERE target = 'webhook' AND home <> {HOME}");
    db.query(&sql, &[]).await?.all()
}

/// Schedules the webhook for these categories after a restore. The others count as told.
pub async fn repeat_webhooks(db: &Writer, ids: &[CategoryId]) -> Result<()> {
    let sql = "INSERT INTO outbox (target, category, due_at, progress)
               SELECT 'webhook', unnest($1), 'epoch', jsonb_build_object('restored_at', now())
               ON CONFLICT (target, category) DO UPDATE SET due_at = 'epoch', progress = excluded.progress";
    db.execute(sql, &[&ids]).await?;
    db.execute(&format!("UPDATE outbox SET home = {HOME} WHERE target = 'webhook'"), &[]).await
}

/// Ends the backoff of every failing delivery to a target.
pub async fn retry_now(db: &Writer, target: DeliveryTarget) -> Result<()> {
    let sql = "WITH cleared AS (DELETE FROM job_failures WHERE job = $2 RETURNING subject)
               UPDATE outbox SET due_at = 'epoch' WHERE target = $1 AND category IN (TABLE cleared)";
    db.execute(sql, &[&target, &target.failure_job()]).await
}

/// Logs a delivery, ignoring its `number` and `at`. A repeat of the last failure only updates that one's time.
pub async fn log(db: &Writer, id: &CategoryId, delivery: &Delivery) -> Result<()> {
    let sql = "WITH repeated AS (
                   UPDATE deliveries SET at = clock_timestamp()
                   WHERE (category, version, error) = ($1, $3, $4)
                     AND number = (SELECT max(number) FROM deliveries WHERE (category, target) = ($1, $2))
                   RETURNING number)
               INSERT INTO deliveries (category, target, version, at, error, moves, corrected)
               SELECT $1, $2, $3, clock_timestamp(), $4, $5, $6 WHERE NOT EXISTS (SELECT FROM repeated)";
    let Delivery { to, version, error, moves, corrected, .. } = delivery;
    db.execute(sql, &[id, to, version, error, moves, corrected]).await
}

/// Returns a page of a category's deliveries, newest first.
pub async fn deliveries(
    db: &Db,
    id: &CategoryId,
    before: Option<i64>,
    limit: usize,
) -> Result<Vec<Delivery>> {
    let sql = "SELECT number, target, version, at, error, moves, corrected FROM deliveries
               WHERE category = $1 AND ($2 IS NULL OR number < $2) ORDER BY number DESC LIMIT $3";
    db.query(sql, &[id, &before, &(limit as i64)]).await?.all()
}

pub async fn latest(db: &Db, target: DeliveryTarget, id: &CategoryId) -> Result<Option<Delivery>> {
    let sql = "SELECT number, target, version, at, error, moves, corrected FROM deliveries
               WHERE (category, target) = ($1, $2) ORDER BY number DESC LIMIT 1";
    db.query(sql, &[id, &target]).await?.optional()
}

/// Returns every category that is linked to a collection, or only this one, in name order.
pub async fn pushed(db: &Db, only: Option<&CategoryId>) -> Result<Vec<PushedCategory>> {
    let latest = |column: &str, test: &str| {
        format!(
            "(SELECT {column} FROM deliveries d WHERE (d.category, d.target) = (id, 'shopify') AND {test}
              ORDER BY number DESC LIMIT 1)"
        )
    };
    let sql = format!(
        "SELECT id, name, push, (o.version = c.version AND due_at IS NULL) IS TRUE AS is_current, o.version,
                {} AS live_at, {} AS error, {} AS corrected_at
         FROM categories c LEFT JOIN outbox o ON (target, category) = ('shopify', id)
         WHERE collection IS NOT NULL AND ($1 IS NULL OR id = $1) ORDER BY name, id",
        latest("at", "o.version IS NOT NULL AND error IS NULL"),
        latest("error", "due_at IS NOT NULL"),
        latest("at", "corrected"),
    );
    db.query(&sql, &[&only]).await?.all()
}

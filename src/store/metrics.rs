//! The `metrics` table.

use chrono_tz::Tz;
use serde::de::IgnoredAny;
use tokio_postgres::{Row, types::Json};

use super::{Db, Error, Result, Writer};
use crate::domain::{
    MetricId,
    leaders::{CatalogMark, Metric, MetricStamp},
};

/// Selects the catalog's version and every metric as one JSON value, so that the poll can include it.
pub(super) const ALL: &str = "jsonb_build_array(
    coalesce((SELECT jsonb_build_array(version, revision) FROM catalog_changes ORDER BY version DESC LIMIT 1),
             '[0, 0]'),
    ARRAY(SELECT jsonb_build_array(id, revision, timezone) FROM metrics ORDER BY id))";

/// Reads the catalog's version and revision from the column `metrics`.
pub(super) fn read_catalog(row: &Row) -> CatalogMark {
    row.get::<_, Json<(CatalogMark, IgnoredAny)>>("metrics").0.0
}

/// Reads the columns `metrics` and `now`. Today's date comes from Postgres, so all instances agree on it.
pub(super) fn read_all(row: &Row) -> Result<Vec<Metric>> {
    let Json((catalog, all)): Json<(CatalogMark, Vec<_>)> = row.get("metrics");
    let read = |(id, revision, zone): (MetricId, i64, String)| {
        let zone = zone.parse().map_err(|_| Error::TimeZone(zone))?;
        Ok(Metric { id, stamp: MetricStamp::new(revision, catalog, row.get("now"), zone) })
    };
    all.into_iter().map(read).collect()
}

pub async fn all(db: &Db) -> Result<Vec<Metric>> {
    read_all(&db.query_prepared(&format!("SELECT now(), {ALL} AS metrics"), &[]).await?[0])
}

pub async fn get(db: &Db, id: &MetricId) -> Result<Option<Metric>> {
    Ok(all(db).await?.into_iter().find(|metric| metric.id == *id))
}

/// Locks metrics in id order, and creates those that are new. Returns a revision later than theirs.
pub async fn lock(db: &Writer, ids: &[MetricId], zone: Tz) -> Result<i64> {
    let insert = "INSERT INTO metrics (id, timezone) SELECT id, $2 FROM unnest($1) id ORDER BY id
                ON CONFLICT DO NOTHING";
    let lock = format!(
        "SELECT greatest((extract(epoch FROM clock_timestamp()) * 1e6)::bigint, max(revision) + 1)
         FROM (SELECT revision FROM metrics WHERE id = ANY ($1) ORDER BY id {}) locked",
        db.locking("FOR UPDATE")
    );
    db.execute(insert, &[&ids, &zone.name()]).await?;
    db.query(&lock, &[&ids]).await?.one()
}

/// Sets these metrics' revision, and deletes any that [`lock`] created but that got no signal.
pub async fn revise(db: &Writer, ids: &[MetricId], revision: i64) -> Result<()> {
    db.execute("UPDATE metrics SET revision = $2 WHERE id = ANY ($1)", &[&ids, &revision]).await?;
    db.batch_execute("DELETE FROM metrics WHERE revision = 0").await
}

/// Locks one metric that is counted in another time zone, and moves it to this zone.
pub async fn claim_one_for_zone(db: &Writer, zone: Tz) -> Result<Option<MetricId>> {
    let sql = "UPDATE metrics SET timezone = $1
               WHERE id = (SELECT id FROM metrics WHERE timezone <> $1 ORDER BY id LIMIT 1 FOR UPDATE)
               RETURNING id";
    db.query(sql, &[&zone.name()]).await?.optional()
}

/// Returns whether the stamp names a current or earlier state of the metric, in its current time zone.
pub async fn is_ancestor(db: &Db, metric: &Metric, stamp: MetricStamp) -> Result<bool> {
    let sql = "SELECT (SELECT max(revision) FROM signals WHERE metric = $1 AND revision <= $2) = $2 IS TRUE
                      AND ($3 = 0 OR EXISTS (SELECT FROM catalog_changes WHERE (version, revision) = ($3, $4)))";
    let CatalogMark { version, revision } = stamp.catalog;
    let was_in_state =
        db.query(sql, &[&metric.id, &stamp.revision, &version, &revision]).await?.one()?;
    Ok(stamp.zone == metric.stamp.zone && was_in_state)
}

//! Brings the schema up to date.

use std::time::SystemTime;

use refinery::{AsyncMigrate, Migration, Target};
use refinery_core::traits::r#async::{AsyncQuery, AsyncTransaction};

use super::{Db, Error, Result, WritePool, poll, row::FromRow};

refinery::embed_migrations!("migrations");

pub(super) const HISTORY: &str = "refinery_schema_history";

/// Creates and alters tables. This cannot go through the engine, which needs the tables to exist.
pub struct Schema(pub(super) WritePool);

impl Schema {
    pub fn new(pool: &WritePool) -> Self {
        Self(pool.clone())
    }
    /// Drops every table, history included. Only the demo's own database is ever erased.
    pub async fn erase(&self) -> Result<()> {
        self.0.get().await?.batch_execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public").await
    }

    /// Returns whether an earlier release was the last to migrate this database.
    pub async fn is_outdated(&self) -> Result<bool> {
        let applied = applied(&*self.0.get().await?).await?;
        Ok((1..migrations::runner().get_migrations().len()).contains(&applied.len()))
    }

    /// Applies the missing migrations. Instances may call it at once, and it needs no privilege if
    /// none is missing.
    pub async fn migrate(&self) -> Result<()> {
        let db = self.0.get().await?;
        db.begin_migration().await?;
        migrate_to(&db, None).await?;
        db.commit().await
    }

    /// Returns the id that tells this shop from others on one Redis, or `None` if it has no tables yet.
    pub async fn identity(&self) -> Result<Option<String>> {
        let db = self.0.get().await?;
        let sql =
            "SELECT current_setting('server_encoding'), to_regclass('cursor_key') IS NOT NULL";
        let (encoding, has_tables): (String, bool) = db.query(sql, &[]).await?.one()?;
        match (encoding.as_str(), has_tables) {
            ("UTF8", true) => Ok(Some(poll::secrets(&db).await?.shop)),
            ("UTF8", false) => Ok(None),
            _ => Err(Error::Encoding(encoding)),
        }
    }
}

/// Applies the missing migrations up to a version, or else all, in the caller's transaction.
pub(super) async fn migrate_to(db: &Db, version: Option<i32>) -> Result<()> {
    let runner = migrations::runner().set_target(version.map_or(Target::Latest, Target::Version));
    let applied = applied(db).await?;
    if !runner.get_migrations().iter().all(|migration| applied.contains(migration)) {
        runner.run_async(&mut Migrator(db)).await?;
    }
    revoke_public_grants(db).await
}

/// Returns the migrations that this release has, in order.
pub(super) fn known() -> Vec<Migration> {
    let mut all = migrations::runner().get_migrations().clone();
    all.sort();
    all
}

/// Returns the name of each `TABLE`, `VIEW` or `FUNCTION` that the migrations create, in that order. A database may hold
/// others' too, and some of these have since been dropped.
pub(super) fn created(kind: &str) -> Vec<String> {
    let (all, start) = (known(), format!("CREATE {kind} "));
    let statements = all.iter().flat_map(|one| one.sql().unwrap_or_default().split(&start).skip(1));
    statements.filter_map(|rest| rest.split([' ', '(']).next()).map(String::from).collect()
}

pub(super) async fn applied(db: &Db) -> Result<Vec<Migration>> {
    if db.query("SELECT WHERE to_regclass($1) IS NOT NULL", &[&HISTORY]).await?.is_empty() {
        return Ok(vec![]);
    }
    Migrator(db).query(&format!("SELECT version, name, checksum FROM {HISTORY}")).await
}

/// A host that publishes its database over HTTP grants each new or restored table to its anonymous
/// role. This revokes what was granted to everyone, or to such a role.
async fn revoke_public_grants(db: &Db) -> Result<()> {
    let tables = [created("TABLE"), created("VIEW"), vec![HISTORY.into()]].concat();
    let sql = "
        WITH tables AS (SELECT to_regclass(name)::oid FROM unnest($1) name)
        SELECT DISTINCT format('REVOKE ALL ON %s FROM %s CASCADE', c.oid::regclass,
                               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
        FROM pg_class c, aclexplode(relacl)
        WHERE c.oid IN (TABLE tables UNION SELECT objid FROM pg_depend WHERE refobjid IN (TABLE tables))
          AND pg_has_role(relowner, 'USAGE') AND grantee <> relowner
          AND grantee IN (SELECT 0 UNION SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl)";
    for revoke in db.query(sql, &[&tables]).await?.all::<String>()? {
        db.batch_execute(&revoke).await?;
    }
    Ok(())
}

/// Runs the migrations in the transaction that took the lock. Refinery's own driver would commit
/// each, and leave named statements behind on a pooler's connections.
struct Migrator<'a>(&'a Db);

impl AsyncMigrate for Migrator<'_> {}

impl AsyncTransaction for Migrator<'_> {
    type Error = Error;

    async fn execute<'a, T>(&'a mut self, statements: T) -> Result<usize>
    where
        T: Iterator<Item = &'a str> + Send + 'a,
    {
        let statements: Vec<_> = statements.collect();
        self.0.batch_execute(&statements.join(";\n")).await.map(|()| statements.len())
    }
}

impl AsyncQuery<Vec<Migration>> for Migrator<'_> {
    async fn query<'a>(&'a mut self, sql: &'a str) -> Result<Vec<Migration>> {
        self.0.query(sql, &[]).await?.map(|row| {
            // Only the version, name and checksum are compared.
            let (version, name) = FromRow::from_row(row)?;
            let checksum = row.try_get::<_, &str>("checksum")?.parse().unwrap_or_default();
            Ok(Migration::applied(version, name, SystemTime::UNIX_EPOCH.into(), checksum))
        })
    }
}

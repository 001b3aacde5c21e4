//! Copies all of a shop's tables to a file, and back.
//!
//! It uses `COPY` and not `pg_dump`, which may be missing or older than the server. The file is gzip of a [`Header`] on one
//! line, and then each table's rows in `COPY`'s text format, ended by `\.`. It has no schema: a restore migrates to the
//! backup's version, loads the rows, and migrates on. So a later release reads it too.

use std::{
    collections::BTreeSet,
    io,
    io::{BufRead, BufReader, Read, Write},
    pin::pin,
    time::Duration,
};

use bytes::Bytes;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use futures_util::{SinkExt, TryStreamExt};
use serde::{Deserialize, Serialize};

use super::{
    Db, Error, Result, Schema, WriteConnection,
    migrate::{HISTORY, applied, created, known, migrate_to},
};

const END_OF_TABLE: &[u8] = b"\\.\n";
const CHUNK_BYTES: usize = 256 * 1024;
const MAX_HEADER_BYTES: u64 = 1 << 20;
/// A restore that waits for its locks holds up all others, on whom a running job may itself be waiting. So it waits this
/// long, and then steps aside for as long.
const LOCK_TURN: Duration = Duration::from_secs(1);
const LOCK_ATTEMPTS: usize = 150;
/// A server's own settings must not change how values are written.
const TEXT_FORMS: &str = "SET LOCAL datestyle = 'ISO'; SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0";

#[derive(Serialize, Deserialize)]
struct Header {
    /// The version and the checksum of each migration that the shop had.
    migrations: Vec<(i32, u64)>,
    tables: Vec<Table>,
}

/// Its name and its columns, both quoted by Postgres.
#[derive(PartialEq, Serialize, Deserialize)]
struct Table {
    name: String,
    columns: String,
}

/// Returns a backup's header and the rest of it, or `None` for any other file.
fn open(file: impl Read) -> Option<(Header, impl BufRead)> {
    let (mut file, mut line) =
        (BufReader::with_capacity(CHUNK_BYTES, GzDecoder::new(file)), Vec::new());
    file.by_ref().take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()?;
    Some((serde_json::from_slice(&line).ok()?, file))
}

impl Schema {
    pub fn is_backup(file: impl Read) -> bool {
        open(file).is_some()
    }

    /// Writes one committed state. `progress` gets the rows written, and an estimate of all.
    pub async fn back_up(&self, file: impl Write, progress: impl Fn(usize, usize)) -> Result<()> {
        let db = self.0.get().await?;
        if applied(&db).await?.is_empty() {
            return Err(Error::Backup("this database has no shop to back up".into()));
        }
        db.snapshot().await?;
        db.lift_timeout().batch_execute(TEXT_FORMS).await?;
        let mut migrations =
            Vec::from_iter(applied(&db).await?.iter().map(|it| (it.version(), it.checksum())));
        migrations.sort_unstable();
        if migrations.len() > known().len() {
            return Err(newer_release("this shop"));
        }
        let header = Header { migrations, tables: tables(&db).await? };
        let sql = "SELECT sum(greatest(reltuples, 0))::bigint FROM pg_class WHERE oid IN (SELECT to_regclass(unnest($1)))";
        let (mut done, total): (usize, usize) =
            (0, db.query(sql, &[&created("TABLE")]).await?.one()?);

        let mut file =
            io::BufWriter::with_capacity(CHUNK_BYTES, GzEncoder::new(file, Compression::fast()));
        writeln!(file, "{}", serde_json::json!(header)).map_err(unwritable)?;
        for Table { name, columns } in &header.tables {
            let mut rows = pin!(
                db.connection()
                    .client
                    .copy_out(&format!("COPY {name} ({columns}) TO STDOUT"))
                    .await?
            );
            while let Some(row) = rows.try_next().await? {
                file.write_all(&row).map_err(unwritable)?;
                done += 1;
                if done % 10_000 == 0 {
                    progress(done, total.max(done));
                }
            }
            file.write_all(END_OF_TABLE).map_err(unwritable)?;
        }
        file.into_inner()
            .map_err(io::Error::from)
            .and_then(GzEncoder::finish)
            .map_err(unwritable)?;
        db.rollback().await
    }

    /// Replaces the shop in one transaction, which commits only if the file's checksum is right.
    pub async fn restore(&self, file: impl Read) -> Result<()> {
        let Some((header, mut file)) = open(file) else {
            return Err(Error::Backup(
                "this is not a file from `endcap backup`; a file from pg_dump needs pg_restore"
                    .into(),
            ));
        };
        let known = Vec::from_iter(known().iter().map(|it| (it.version(), it.checksum())));
        let Some(&(version, _)) =
            header.migrations.last().filter(|_| known.starts_with(&header.migrations))
        else {
            return Err(newer_release("this backup"));
        };

        let db = self.0.get().await?;
        drop_shop(&db).await?;
        migrate_to(&db, Some(version)).await?;
        // The names in the header reach SQL only if they are the ones that Postgres gives.
        if header.tables != tables(&db).await? {
            return Err(damaged("its tables are not those of its version"));
        }
        let on_each = async |sql: fn(&str) -> String| {
            db.batch_execute(&String::from_iter(header.tables.iter().map(|it| sql(&it.name)))).await
        };
        // Migrations write a few rows of their own, and history's triggers would refuse to lose those.
        on_each(|name| format!("ALTER TABLE {name} DISABLE TRIGGER USER; DELETE FROM {name};"))
            .await?;
        for table in &header.tables {
            load(&db, table, &mut file).await?;
        }
        // The decoder checks the checksum when it reaches the end.
        if !file.fill_buf().map_err(damaged)?.is_empty() {
            return Err(damaged("it goes on after its last table"));
        }
        on_each(|name| format!("ALTER TABLE {name} ENABLE TRIGGER USER;")).await?;
        restart_sequences(&db).await?;
        migrate_to(&db, None).await?;
        db.batch_execute(&format!(
            "ANALYZE {}",
            Vec::from_iter(tables(&db).await?.into_iter().map(|it| it.name)).join(", ")
        ))
        .await?;
        db.commit().await
    }
}

/// Returns the shop's tables in the order of their creation, which puts a referenced one first.
async fn tables(db: &Db) -> Result<Vec<Table>> {
    let sql = "SELECT quote_ident(name), string_agg(quote_ident(attname), ', ' ORDER BY attname COLLATE \"C\")
               FROM unnest($1) WITH ORDINALITY created (name, n)
               JOIN pg_attribute ON attrelid = to_regclass(name) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
               GROUP BY name, n ORDER BY n";
    let found = db.query(sql, &[&created("TABLE")]).await?.all()?;
    Ok(found.into_iter().map(|(name, columns)| Table { name, columns }).collect())
}

/// Begins the transaction, and drops all that the migrations have made.
async fn drop_shop(db: &WriteConnection) -> Result<()> {
    let [tables, views, functions] =
        ["TABLE", "VIEW", "FUNCTION"].map(|kind| BTreeSet::from_iter(created(kind)));
    let list = |names: BTreeSet<String>| Vec::from_iter(names).join(", ");
    let sql = format!(
        "SET LOCAL lock_timeout = {}; DROP TABLE IF EXISTS {HISTORY};
         DROP VIEW IF EXISTS {}; DROP TABLE IF EXISTS {}; DROP FUNCTION IF EXISTS {};
         SET LOCAL lock_timeout = 0",
        LOCK_TURN.as_millis(),
        list(views),
        list(tables),
        list(functions)
    );
    for _ in 0..LOCK_ATTEMPTS {
        db.begin_migration().await?;
        db.batch_execute(TEXT_FORMS).await?;
        match db.batch_execute(&sql).await {
            Err(Error::Contention) => db.rollback().await?,
            dropped => return dropped,
        }
        tokio::time::sleep(LOCK_TURN).await;
    }
    Err(Error::Contention)
}

async fn load(db: &Db, Table { name, columns }: &Table, file: &mut impl BufRead) -> Result<()> {
    let mut rows =
        pin!(db.connection().client.copy_in(&format!("COPY {name} ({columns}) FROM STDIN")).await?);
    let mut chunk = Vec::new();
    loop {
        let start = chunk.len();
        if file.read_until(b'\n', &mut chunk).map_err(damaged)? == 0 {
            return Err(damaged("it is cut off"));
        }
        let is_last = chunk[start..] == *END_OF_TABLE;
        chunk.truncate(if is_last { start } else { chunk.len() });
        if is_last || chunk.len() >= CHUNK_BYTES {
            rows.send(Bytes::from(std::mem::take(&mut chunk))).await.map_err(damaged_row)?;
        }
        if is_last {
            return rows.finish().await.map(drop).map_err(damaged_row);
        }
    }
}

/// Moves each identity column's sequence past the rows that were loaded.
async fn restart_sequences(db: &Db) -> Result<()> {
    let sql = "SELECT format('SELECT setval(%L, greatest(max(%I), 0) + 1, false) FROM %I', pg_get_serial_sequence(name, attname), attname, name)
               FROM unnest($1) name JOIN pg_attribute ON attrelid = to_regclass(name) AND attidentity <> ''";
    let statements: Vec<String> = db.query(sql, &[&created("TABLE")]).await?.all()?;
    db.batch_execute(&statements.join(";")).await
}

fn unwritable(error: io::Error) -> Error {
    Error::Backup(format!("the backup could not be written: {error}"))
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Backup(format!("the backup is damaged: {cause}"))
}

fn damaged_row(error: tokio_postgres::Error) -> Error {
    let error = Error::from(error);
    if error.is_transient() { error } else { damaged(error) }
}

fn newer_release(what: &str) -> Error {
    Error::Backup(format!("{what} is from a later release of Endcap; use that one"))
}

//! The least that writing some rows can cost.

use std::time::{Duration, Instant};

use futures_util::{SinkExt, StreamExt};

use crate::app::Stores;

/// The time to load these rows from memory into an empty shop's tables, in one transaction.
/// Each of `rows` is a table's name, and perhaps a `WHERE` clause.
pub async fn bare_copy(stores: &Stores, rows: &[impl AsRef<str>]) -> Duration {
    let source = stores.sql().await;
    let mut dumps = Vec::new();
    for rows in rows.iter().map(AsRef::as_ref) {
        let table = rows.split(' ').next().unwrap();
        let mut rows = std::pin::pin!(
            source
                .copy_out(&format!("COPY (SELECT * FROM {rows}) TO STDOUT (FORMAT binary)"))
                .await
                .unwrap()
        );
        let mut dump = Vec::new();
        while let Some(row) = rows.next().await {
            dump.extend_from_slice(&row.unwrap());
        }
        dumps.push((table, bytes::Bytes::from(dump)));
    }
    let empty = Stores::start().await;
    empty.shop().await.maintenance.migrate().await.unwrap();
    checkpoint(&empty).await;
    let mut target = empty.sql().await;

    let started = Instant::now();
    let transaction = target.transaction().await.unwrap();
    for (table, dump) in dumps {
        let sql = format!("COPY {table} FROM STDIN (FORMAT binary)");
        let mut sink = std::pin::pin!(transaction.copy_in(&sql).await.unwrap());
        for chunk in dump.chunks(1 << 20) {
            sink.send(dump.slice_ref(chunk)).await.unwrap();
        }
        sink.finish().await.unwrap();
    }
    transaction.commit().await.unwrap();
    started.elapsed()
}

/// So that no run pays for writing out the one before it.
pub async fn checkpoint(stores: &Stores) {
    stores.sql().await.batch_execute("CHECKPOINT").await.unwrap();
}

//! Imports a generated Shopify export beside a running storefront, then copies the same rows bare.
//!
//! `cargo bench --bench import [-- PRODUCTS… | -- variants]`. Needs Linux, for the peak memory.

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/it"]
mod it {
    pub mod app;
}

use std::{
    io::{BufWriter, Write},
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use futures_util::{SinkExt, StreamExt};
use it::app::{self, Stores, TestApp};
use tokio::io::{AsyncBufReadExt, BufReader};

const TABLES: [&str; 5] = ["products", "skus", "product_history", "members", "ranking_history"];
const SIZES: [&str; 5] = ["XS", "S", "M", "L", "XL"];

#[derive(Clone, Copy)]
struct Export {
    products: usize,
    /// Whether each has a variant for each size, or none.
    has_sizes: bool,
    categories: usize,
}

struct Run {
    /// Until the command reports its commit.
    committed: Duration,
    /// Until it ends, with Redis filled.
    published: Duration,
    peak_megabytes: usize,
    /// The time that each storefront read took meanwhile, ascending. One that fails ends the run.
    reads: Vec<Duration>,
}

#[tokio::main]
async fn main() {
    let mut counts: Vec<usize> = std::env::args().filter_map(|arg| arg.parse().ok()).collect();
    let mut with_sizes = std::env::args().any(|arg| arg == "variants");
    if counts.is_empty() && !with_sizes {
        (counts, with_sizes) = (vec![100_000, 1_000_000], true);
    }
    println!(
        "| products | variants | categories | committed | in Redis | bare COPY | ratio | peak | again | reads | p99 | slowest |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|---|");
    for categories in [1, 500] {
        for &products in &counts {
            measure(Export { products, has_sizes: false, categories }).await;
        }
    }
    if with_sizes {
        measure(Export { products: 100_000, has_sizes: true, categories: 500 }).await;
    }
}

async fn measure(export @ Export { products, has_sizes, categories }: Export) {
    let variants = if has_sizes { products * SIZES.len() } else { 0 };
    let file = tempfile::NamedTempFile::new().unwrap();
    write_export(&file, export).unwrap();
    let app = TestApp::start().await;
    app.shelve("window", &app::numbered(100)).await;

    let first = import(&app, file.path()).await;
    assert_eq!(
        app.count("SELECT count(*) FROM members WHERE category <> 'window'").await,
        products as i64
    );
    assert_eq!(app.count("SELECT count(*) FROM skus").await, variants as i64);
    let writes = "SELECT (SELECT count(*) FROM catalog_changes) + (SELECT count(*) FROM changes)";
    let before = app.count(writes).await;
    let again = import(&app, file.path()).await;
    assert_eq!(app.count(writes).await, before, "an unchanged file writes nothing");
    let copy = bare_copy(&app.stores).await;
    println!(
        "| {products} | {variants} | {categories} | {:.1?} | {:.1?} | {copy:.1?} | {:.1} | {} MB | {:.1?} | {} | {:.1?} | {:.1?} |",
        first.committed,
        first.published,
        first.committed.div_duration_f64(copy),
        first.peak_megabytes.max(again.peak_megabytes),
        again.published,
        first.reads.len(),
        first.reads[first.reads.len() * 99 / 100],
        first.reads[first.reads.len() - 1],
    );
}

fn write_export(file: impl Write, export: Export) -> std::io::Result<()> {
    const HEADER: &str =
        "Handle,Title,Vendor,Type,Published,Variant Inventory Qty,Variant Price,Image Src";
    const FOR_SIZES: &str = ",Tags,Option1 Name,Option1 Value,Variant SKU,Variant Compare At Price";
    let mut file = BufWriter::new(file);
    writeln!(file, "{HEADER}{}", if export.has_sizes { FOR_SIZES } else { "" })?;
    for n in 0..export.products {
        // A real export is not in the order of its ids.
        let code = (n as u32).wrapping_mul(2_654_435_761);
        let (vendor, category, stock, price) =
            (n % 200, n % export.categories, n % 20, 5 + n % 300);
        write!(
            file,
            "wool-coat-{code:08x},Wool coat in style {n},Maker {vendor},Range {category},true,{stock},{price}.90,\
             https://cdn.shop.example/files/products/{code:08x}.jpg"
        )?;
        if !export.has_sizes {
            writeln!(file)?;
            continue;
        }
        let before = if n % 4 == 0 { format!("{}.00", price + 20) } else { String::new() };
        for (step, size) in SIZES.iter().enumerate() {
            match step {
                0 => write!(file, ",\"wool, winter\",Size")?,
                _ => write!(file, "wool-coat-{code:08x},,,,,{},{price}.90,,,", (n + step) % 7)?,
            }
            writeln!(file, ",{size},WC-{code:08X}-{size},{before}")?;
        }
    }
    file.flush()
}

async fn import(app: &TestApp, file: &Path) -> Run {
    checkpoint(&app.stores).await;
    let started = Instant::now();
    let mut child =
        app.stores.command().arg("import").arg(file).stdout(Stdio::piped()).spawn().unwrap();
    let status = format!("/proc/{}/status", child.id().unwrap());
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let (mut reads, mut peak_megabytes) = (Vec::new(), 0);
    let command = async {
        output.next_line().await.unwrap();
        let committed = started.elapsed();
        assert!(child.wait().await.unwrap().success());
        committed
    };
    let watch = async {
        loop {
            let asked = Instant::now();
            assert_eq!(app.storefront.get("/v1/categories/window/top").await.ok()["total"], 100);
            reads.push(asked.elapsed());
            peak_megabytes = peak_memory(&status).unwrap_or(peak_megabytes);
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    let committed = tokio::select! { committed = command => committed, never = watch => never };
    reads.sort_unstable();
    Run { committed, published: started.elapsed(), peak_megabytes, reads }
}

fn peak_memory(status: &str) -> Option<usize> {
    let status = std::fs::read_to_string(status).ok()?;
    let kilobytes: usize =
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes * 1024 / 1_000_000)
}

/// The time to load the imported rows from memory into an empty shop's tables, in one transaction.
async fn bare_copy(imported: &Stores) -> Duration {
    let source = imported.sql().await;
    let mut dumps = Vec::new();
    for table in TABLES {
        let mut rows = std::pin::pin!(
            source.copy_out(&format!("COPY {table} TO STDOUT (FORMAT binary)")).await.unwrap()
        );
        let mut dump = Vec::new();
        while let Some(row) = rows.next().await {
            dump.extend_from_slice(&row.unwrap());
        }
        dumps.push(bytes::Bytes::from(dump));
    }
    let empty = Stores::start().await;
    empty.shop().await.maintenance.migrate().await.unwrap();
    checkpoint(&empty).await;
    let mut target = empty.sql().await;

    let started = Instant::now();
    let transaction = target.transaction().await.unwrap();
    for (table, dump) in TABLES.into_iter().zip(dumps) {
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
async fn checkpoint(stores: &Stores) {
    stores.sql().await.batch_execute("CHECKPOINT").await.unwrap();
}

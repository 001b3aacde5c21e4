//! Imports a generated Shopify export beside a running storefront, then copies the same rows bare.
//!
//! `cargo bench --bench import [-- PRODUCTS… | -- variants | -- orders]`. Needs Linux, for the peak memory.

#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../tests/it"]
mod it {
    pub mod app;
}
#[path = "speed/copy.rs"]
mod copy;

use std::{
    io::{BufWriter, Write},
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use chrono::{TimeDelta, Utc};
use copy::{bare_copy, checkpoint};
use it::app::{self, TestApp};
use rand::{RngExt, SeedableRng, rngs::StdRng};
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
    let is_chosen = !counts.is_empty() || with_sizes;
    if std::env::args().any(|arg| arg == "orders") {
        return measure_orders().await;
    }
    if !is_chosen {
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
    if !is_chosen {
        measure_orders().await;
    }
}

/// A year of Shopify's orders, of two lines each, over 5,000 products. Every other product's lines have no SKU.
async fn measure_orders() {
    const LINES: usize = 500_000;
    let export = Export { products: 5_000, has_sizes: true, categories: 50 };
    let [catalog, orders] = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    write_export(&catalog, export).unwrap();
    write_orders(&orders, LINES, export.products).unwrap();
    let app = TestApp::start().await;
    app.shelve("window", &app::numbered(100)).await;
    import(&app, catalog.path()).await;

    let (first, again) = (import(&app, orders.path()).await, import(&app, orders.path()).await);
    let units = app.count("SELECT sum(value)::bigint FROM signals WHERE metric = 'sales'").await;
    assert_eq!(units, LINES as i64);
    let copy = bare_copy(&app.stores, &["signals"]).await;
    println!(
        "\n{LINES} lines of orders in {} MB: {:.1?} beside a bare COPY's {copy:.1?} = {:.1} x (at most 4); \
         peak {} MB (under 512); again {:.1?}",
        orders.as_file().metadata().unwrap().len() / 1_000_000,
        first.committed,
        first.committed.div_duration_f64(copy),
        first.peak_megabytes.max(again.peak_megabytes),
        again.published,
    );
}

fn write_orders(file: impl Write, lines: usize, products: usize) -> std::io::Result<()> {
    const HEADER: &str = "Name,Email,Financial Status,Currency,Subtotal,Shipping,Taxes,Total,Discount Amount,\
        Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem discount,Id,Cancelled at,\
        Refunded Amount,Billing Name,Billing Street,Billing City,Shipping Name,Shipping Street,Shipping City";
    const ADDRESS: &str = "Alexandra Example,\"128 Long Invented Street, second floor\",Sampleton";
    let (mut file, mut random, now) = (BufWriter::new(file), StdRng::seed_from_u64(1), Utc::now());
    writeln!(file, "{HEADER}")?;
    for line in 0..lines {
        let order = line / 2;
        let at = now - TimeDelta::seconds((order * 2 * 365 * 86_400 / lines) as i64);
        // A few products are hits.
        let n = (random.random::<f64>().powi(3) * products as f64) as usize;
        let code = (n as u32).wrapping_mul(2_654_435_761);
        let sku = if n.is_multiple_of(2) { format!("WC-{code:08X}-M") } else { String::new() };
        let (head, tail) = match line % 2 {
            0 => (
                "paid,EUR,72.00,4.90,12.28,76.90,8.00",
                format!("{},,0.00,{ADDRESS},{ADDRESS}", 5_000_000_000 + order),
            ),
            _ => (",,,,,,", ",,,,,,,,".into()),
        };
        let at = at.format("%F %T %z");
        writeln!(
            file,
            "#{order},shopper{order}@mail.example,{head},{at},1,Wool coat in style {n} - M,40.00,{sku},0.00,{tail}"
        )?;
    }
    file.flush()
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
    let copy = bare_copy(&app.stores, &TABLES).await;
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

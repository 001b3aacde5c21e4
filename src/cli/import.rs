use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anstream::println;
use anyhow::{Context, Result};

use super::progress;
use crate::{
    domain::MarketId,
    engine::WriteContext,
    features::{
        catalog::{
            delta::{ImportFlags, ImportOutcome, Sample},
            import::{ImportReport, ImportRequest},
        },
        leaders::orders::{SalesReport, UnknownItem},
    },
    files::{ImportError, MAX_FILE_BYTES, ReadOptions},
    jobs,
    services::Services,
};

const LINES_SHOWN: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// CSV, TSV, xlsx or XML: an export of Shopify, Matrixify, WooCommerce, Magento, PrestaShop, Wix,
    /// BigCommerce, Squarespace or Endcap, a Google Merchant feed, or a plain sheet. Shopify's orders, or a
    /// sheet of date, sku, quantity and revenue, count as sales
    file: PathBuf,
    /// Show what would be added, updated, moved and taken away, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Set this market's names, addresses, prices, stock and publication, and nothing else
    #[arg(long, value_name = "ID")]
    market: Option<MarketId>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: ImportFlags,
    #[command(flatten)]
    read: ReadOptions,
}

pub async fn run(
    services: &Services,
    Args { file, dry_run, json, market, flags, read }: Args,
) -> Result<()> {
    let bytes = read_file(&file).with_context(|| format!("cannot read {}", file.display()))?.into();
    let file_name = file.file_name().map(|name| name.to_string_lossy().into_owned());

    let bar = progress::bar("Reading");
    let progress = |done, steps| {
        bar.set_message(if dry_run { "Comparing" } else { "Importing" });
        progress::show(&bar, done, steps);
    };
    let context = WriteContext { dry_run, ..super::context() };
    let report = services
        .catalog
        .import(&context, ImportRequest { bytes, file_name, read, flags, market }, &progress)
        .await?;
    jobs::STATISTICS.run_due(services).await;
    drop(bar);

    if json {
        println!("{}", serde_json::to_string_pretty(&report)?)
    } else {
        print(&report)
    }
    Ok(())
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len() as usize;
    if size > MAX_FILE_BYTES {
        return Err(ImportError::file_too_large().into());
    }
    // A pipe reports no size, so read one byte past the limit, which is enough for the import to refuse it.
    let mut bytes = Vec::with_capacity(size);
    file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn print(report: &ImportReport) {
    let ImportReport { file, outcome, .. } = report;
    let ImportOutcome { added, updated, unchanged, placed, moved, categories, .. } = outcome;
    let columns: Vec<_> =
        file.columns.iter().map(|(field, header)| format!("{field}={header:?}")).collect();
    let kind = file.encoding.unwrap_or("xlsx");
    println!("Read as {} ({kind}): {}", file.format, columns.join(" "));
    if let Some(sales) = &report.sales {
        print_sales(sales);
        return print_ending(report);
    }
    let total = added.count + updated.count + unchanged;
    println!(
        "Products: {total}, of which {} added, {} updated, {unchanged} unchanged",
        added.count, updated.count
    );
    if report.dry_run {
        list(added, |product| {
            let price = product.price.map(|price| format!("  {price}")).unwrap_or_default();
            let stock = if product.in_stock { "" } else { "  sold out" };
            let publication = if product.published { "" } else { "  unpublished" };
            format!("add {:?}  {:?}{price}{stock}{publication}", product.id, product.name)
        });
        list(updated, |product| {
            let fields = product
                .fields
                .iter()
                .map(|change| format!("{} {} -> {}", change.field, change.from, change.to));
            format!("update {:?}  {}", product.id, fields.collect::<Vec<_>>().join(", "))
        });
    }
    println!(
        "Categories changed: {}, with {} placed and {} moved",
        categories.count, placed.count, moved.count
    );
    list(categories, |category| {
        let new = if category.new { " (new)" } else { "" };
        let removed = (category.removed > 0).then(|| format!(", {} removed", category.removed));
        let (id, removed) = (&category.id, removed.unwrap_or_default());
        format!("{id}{new}: {} placed, {} moved{removed}", category.placed, category.moved)
    });
    if report.dry_run {
        list(moved, |place| {
            let from = place.from.map_or(0, |from| from.0);
            format!("move {:?} in {} from {from} to {}", place.product, place.category, place.to)
        });
    }
    if outcome.left_out > 0 {
        println!(
            "Left out of a category, as it or they were removed: {}. --restore brings them back.",
            outcome.left_out
        );
    }
    print_gone(outcome);
    print_ending(report);
}

fn print_sales(sales: &SalesReport) {
    let SalesReport { counted, duplicates, cancelled, unknown, units, revenue, from, to, .. } =
        sales;
    println!("Orders from {} to {}", from.format("%F %R UTC"), to.format("%F %R UTC"));
    println!(
        "Lines: {counted} counted, {duplicates} counted before, {cancelled} cancelled or refunded"
    );
    println!("Added: {units} to sales, {revenue} to revenue");
    for (are_several, count, cause) in [
        (false, unknown - sales.ambiguous, "no product of the catalog"),
        (true, sales.ambiguous, "several products"),
    ] {
        if count > 0 {
            println!("Lines left out, as they name {cause}: {count}");
        }
        let items = sales.unknown_items.iter().filter(|it| it.candidates.is_empty() != are_several);
        for UnknownItem { sku, name, candidates, lines, line } in items.take(LINES_SHOWN) {
            let names =
                Vec::from_iter([sku, name].into_iter().flatten().map(|it| format!("{it:?}")));
            let fits = if are_several { format!("; fits {candidates:?}") } else { String::new() };
            println!("  {}: {lines}, the first in line {line}{fits}", names.join("  "));
        }
    }
}

fn print_ending(report: &ImportReport) {
    report.file.notes.iter().for_each(|note| println!("{note}"));
    match report.id {
        Some(id) => println!("Recorded as change {id}"),
        None if report.dry_run => println!("Dry run: nothing was written"),
        None => {}
    }
}

fn print_gone(
    ImportOutcome { unknown, absent, outdated, complete, needs_confirmation, .. }: &ImportOutcome,
) {
    if unknown.count > 0 {
        println!(
            "Left out, as they are not in the catalog and the file cannot make them: {}",
            unknown.count
        );
        list(unknown, |product| format!("line {}: {:?}", product.line, product.id));
    }
    if *complete {
        println!("Absent from the file, and unpublished: {}", absent.count);
        list(absent, |product| format!("{:?}  {:?}", product.id, product.name));
        println!("Taken out of a category: {}", outdated.count);
        list(outdated, |place| format!("{:?} from {}", place.product, place.category));
    } else if absent.count + outdated.count > 0 {
        println!(
            "Products that the file lacks: {}. Category members that it no longer lists there: {}. If \
             the file is the whole catalog, --complete takes these away.",
            absent.count, outdated.count
        );
    }
    if *needs_confirmation {
        println!("That is more than a fifth, so the import needs --confirm-removals.");
    }
}

fn list<T>(sample: &Sample<T>, line: impl Fn(&T) -> String) {
    // A single extra item is printed, since "and 1 more" would take the same line.
    let shown = if sample.count == LINES_SHOWN + 1 { sample.count } else { LINES_SHOWN };
    sample.items.iter().take(shown).for_each(|item| println!("  {}", line(item)));
    if sample.count > shown {
        println!("  and {} more", sample.count - shown);
    }
}

use anstream::println;
use anyhow::{Result, bail};

use crate::{
    domain::Platform,
    features::sync::{
        health::Stage,
        once::{MergeResult, Moved, Push, SyncReport},
        pull::Removals,
    },
    services::Services,
    workload::Workload,
};

const CATEGORIES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Report what would change, and write nothing, here or in the shop
    #[arg(long)]
    dry_run: bool,
    /// Go ahead although the shop lacks more than a fifth of the published products or of all memberships
    #[arg(long)]
    confirm_removals: bool,
    /// Forget the shop, and make its collections ordinary categories. Nothing is deleted
    #[arg(long, conflicts_with_all = ["dry_run", "confirm_removals"])]
    disconnect: bool,
}

pub async fn run(
    services: &Services,
    Args { dry_run, confirm_removals, disconnect }: Args,
) -> Result<()> {
    if disconnect {
        let released = services.sync.disconnect(&super::context()).await?;
        println!("Disconnected. Categories that were collections: {released}.");
        return Ok(());
    }
    let report = Workload::Sync.scope(services.sync.sync_once(dry_run, confirm_removals)).await?;
    if let Some(merged) = &report.merged {
        print(&report, merged, dry_run);
    }
    for warning in &report.warnings {
        println!("Warning: {warning}");
    }
    let faults = faults(&report);
    if !faults.is_empty() {
        bail!("not all is in step:\n  {}", faults.join("\n  "));
    }
    println!(
        "{}",
        if dry_run { "This was a dry run: nothing was written." } else { "All is in step." }
    );
    Ok(())
}

fn print(
    report: &SyncReport,
    MergeResult { outcome, removals, needs_confirmation, reopened, .. }: &MergeResult,
    dry_run: bool,
) {
    let removals = if *needs_confirmation { Removals::default() } else { *removals };
    if let Some(shop) = &report.catalog.shop {
        println!("Shop         {}", shop.name);
    }
    println!(
        "Products     {} new, {} updated, {} unchanged, {} deleted in the shop",
        outcome.added.count, outcome.updated.count, outcome.unchanged, removals.products
    );
    println!(
        "Collections  {} new or changed, {} deleted in the shop; members: {} added, {} moved, {} removed",
        outcome.categories.count,
        removals.collections,
        outcome.placed.count,
        outcome.moved.count,
        removals.memberships
    );
    for id in reopened {
        println!("  {id}: back, with its order and settings");
    }
    // Existing categories come first, since changes to them are where a merchant has most to lose.
    let mut categories: Vec<_> = outcome.categories.items.iter().collect();
    categories.sort_by_key(|category| category.new);
    for category in categories.iter().take(CATEGORIES_SHOWN) {
        let (id, placed, moved, removed) =
            (&category.id, category.placed, category.moved, category.removed);
        match category.new {
            true => println!("  {id}: new, with {placed}"),
            false => println!("  {id}: {placed} added, {moved} moved, {removed} removed"),
        }
    }
    if outcome.categories.count > CATEGORIES_SHOWN {
        println!("  and {} more", outcome.categories.count - CATEGORIES_SHOWN);
    }
    if report.orders.error.is_none() {
        println!("Orders       {} read", report.orders_read);
    }
    match report.pushes.len() {
        _ if report
            .catalog
            .shop
            .as_ref()
            .is_some_and(|shop| shop.platform != Platform::Shopify) => {}
        0 => println!("Push         on in no collection"),
        categories => println!("Push         on in {categories}"),
    }
    for Push { category, result } in &report.pushes {
        let Ok(Moved { moves, makes_manual, corrected }) = result else { continue };
        let manual = if *makes_manual { ", once it is made manual" } else { "" };
        let corrected = if *corrected { ", to put right a reorder made in Shopify" } else { "" };
        let done = if dry_run { "to move" } else { "moved" };
        println!("  {category}: {moves} {done}{manual}{corrected}");
    }
}

fn faults(SyncReport { catalog, merged, orders, pushes, .. }: &SyncReport) -> Vec<String> {
    if merged.is_none() {
        let errors =
            [Stage::Connection, Stage::Products].map(|stage| catalog.health.of(stage).error);
        return errors.into_iter().flatten().take(1).collect();
    }
    let parts = [("collections", &catalog.health.of(Stage::Collections)), ("orders", orders)];
    let pulls = parts
        .iter()
        .filter_map(|(part, health)| Some(format!("{part}: {}", health.error.as_ref()?)));
    let held = catalog.held.map(|Removals { products, collections, memberships }| {
        format!(
            "the shop lacks more than a fifth of what it had (products: {products}, collections: {collections}, \
             memberships: {memberships}), so nothing is removed; if that is right, run `endcap sync --confirm-removals`"
        )
    });
    let pushes = pushes.iter().filter_map(|Push { category, result }| {
        Some(format!("push of {category}: {}", result.as_ref().err()?))
    });
    pulls.chain(held).chain(pushes).collect()
}

//! One category's share of an import.

use std::collections::HashSet;

use super::{ImportReport, Permissions, categories::Target, products::Imported};
use crate::{
    compute::compute,
    engine::{CatalogEffect, Transaction},
    error::Result,
    files::Member,
    ranking::{CategoryId, Cause, ProductId, SettingsEdit, Version, order::draft::Draft},
    refusal::refuse,
    store::members,
};

const ADVICE: &str = "export the category again, or import with --overwrite";

pub(super) async fn import_category(
    tx: &mut Transaction<'_>,
    cause: &Cause,
    Target { id, listed }: Target,
    products: &[Imported],
    effect: &CatalogEffect,
    may: Permissions,
    report: &mut ImportReport,
) -> Result<()> {
    let before = tx.category_or_deleted(&id)?.clone();
    let is_new = before.settings.deleted;
    let name = Some(listed.name.clone()).filter(|name| is_new && !name.is_empty());
    let settings = before.settings.edited(&id, SettingsEdit { name, ..SettingsEdit::default() });

    // Only a position of its own, or the option, brings back a product that someone removed.
    let (present, removed) = match before.version {
        Version(0) => Default::default(),
        _ => members::present_and_removed(&tx.db, &id).await?,
    };
    let stays_out = |member: &&Member| {
        removed.contains(&products[member.product].id)
            && member.position.is_none()
            && !may.restore
            && !is_new
    };
    let members: Vec<_> = listed.members.iter().filter(|member| !stays_out(member)).collect();
    report.left_out += listed.members.len() - members.len();
    let newcomers = members
        .iter()
        .map(|member| &products[member.product])
        .filter(|new| !present.contains(&new.id));
    let newcomers: Vec<_> = newcomers.map(|new| (new.id.clone(), new.availability)).collect();
    let adds_any = !newcomers.is_empty();
    drop((present, removed));

    let sets_order = may.arrange || listed.has_positions();
    let mut draft = tx.draft_after(effect, &id, (!sets_order).then(Vec::new)).await?;
    if adds_any {
        compute(newcomers.len(), || draft.enrol(newcomers, settings.new_products))?;
    }
    if sets_order {
        let shifted = compute(draft.size(), || rearrange(&mut draft, &members, products, may))?;
        let is_same_category = listed.id.as_ref() == Some(&id) && before.version > Version(0);
        if let Some(base) = listed.version.filter(|_| is_same_category && !may.overwrite)
            && (adds_any || !shifted.is_empty())
        {
            let named = members.iter().map(|member| products[member.product].id.clone());
            check_sheet(tx, &id, base, &named.chain(shifted).collect::<Vec<_>>()).await?;
        }
    }
    if let Some(change) = tx.record(cause, &id, draft, Some(settings.clone())).await? {
        report.note_change(&change, settings.name, is_new);
    }
    Ok(())
}

/// Refuses a sheet that would overwrite what was done to these products after its export.
async fn check_sheet(
    tx: &Transaction<'_>,
    id: &CategoryId,
    base: Version,
    products: &[ProductId],
) -> Result<()> {
    let latest = tx.category_or_deleted(id)?.version;
    if base > latest {
        refuse!(
            Conflict,
            "the sheet is of version {base}, but {id:?} has versions up to {latest}; {ADVICE}"
        );
    }
    tx.check_conflicts(id, base, Some(products), ADVICE).await
}

/// Puts a draft that names every member into the file's order. Returns those whose position changes.
fn rearrange(
    draft: &mut Draft,
    listed: &[&Member],
    products: &[Imported],
    may: Permissions,
) -> Result<Vec<ProductId>> {
    let current = draft.order();
    let (placed, blank) =
        listed.split_at(listed.partition_point(|member| member.position.is_some()));
    let id = |member: &&Member| products[member.product].id.clone();
    // Numbers such as 10, 20, 30 beside rows without any only say which come first.
    let overshoots = placed.last().and_then(|last| last.position) > Some(current.len() as f64);
    let claims: Vec<_> = match (may.arrange, overshoots && !blank.is_empty()) {
        (true, _) => listed.iter().map(|member| (id(member), 0.0)).collect(),
        (false, true) => placed.iter().map(|member| (id(member), 0.0)).collect(),
        (false, false) => {
            placed.iter().map(|member| (id(member), member.position.unwrap_or_default())).collect()
        }
    };
    let wanted = interleave(&claims, &current);
    let shifted = current.into_iter().zip(&wanted).filter(|(now, then)| now != *then);
    let shifted: Vec<_> = shifted.map(|(product, _)| product).collect();
    if !shifted.is_empty() {
        draft.reorder(&wanted)?;
    }
    Ok(shifted)
}

/// Each claim, in ascending order, gets its position; the other members fill the gaps in their order.
fn interleave(claims: &[(ProductId, f64)], members: &[ProductId]) -> Vec<ProductId> {
    let claimed: HashSet<_> = claims.iter().map(|(product, _)| product).collect();
    let mut others = members.iter().filter(|member| !claimed.contains(member)).cloned();
    let mut order = Vec::with_capacity(members.len());
    for (product, position) in claims {
        let gap = (position.ceil() as usize).saturating_sub(order.len() + 1);
        order.extend(others.by_ref().take(gap));
        order.push(product.clone());
    }
    order.extend(others);
    order
}

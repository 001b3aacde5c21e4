//! Applies a delta to one category's members and order.

use std::collections::{HashMap, HashSet};

use super::{DeltaWriter, ImportFlags, categories::CategoryTarget, products::SourceProduct};
use crate::{
    compute::compute,
    domain::{
        Availability, CategoryId, Cause, ProductId, SettingsEdit, Source, Version,
        catalog::delta::{ListedCategory, ListedMember},
        order::draft::Draft,
    },
    engine::Transaction,
    error::Result,
    refusal::refuse,
    store::{self, Db, categories::Category, members},
};

const ADVICE: &str = "export the category again, or import with --overwrite";

/// The members that a source lists for a category, compared with the current ones.
struct MembershipDiff<'a> {
    members: Vec<&'a ListedMember>,
    newcomers: Vec<&'a SourceProduct>,
    /// The current members that the source omits, if it lists the whole category.
    unlisted: Vec<ProductId>,
}

impl DeltaWriter<'_> {
    /// Drops, without locking, each category that the source only adds to and that has all those members already.
    pub(super) async fn skip_unchanged(
        &mut self,
        reader: (&Db, Source),
        targets: Vec<CategoryTarget>,
        existing: &[Category],
        products: &[SourceProduct],
    ) -> Result<Vec<CategoryTarget>> {
        let living = existing.iter().filter(|known| !known.settings.deleted);
        let (living, mut differing) =
            (living.map(|known| (&known.id, known)).collect::<HashMap<_, _>>(), Vec::new());
        for target in targets {
            let listed = &target.listed;
            let only_adds =
                !(listed.is_whole || listed.has_positions() || self.options.flags.arrange);
            if let Some(known) = living.get(&target.id).filter(|_| only_adds) {
                let MembershipDiff { members, newcomers, .. } =
                    self.diff_membership(reader, known, listed, products).await?;
                if newcomers.is_empty() {
                    self.outcome.left_out += listed.members.len() - members.len();
                    self.advance(listed.members.len());
                    continue;
                }
            }
            differing.push(target);
        }
        Ok(differing)
    }

    async fn diff_membership<'a>(
        &self,
        (db, source): (&Db, Source),
        category: &Category,
        listed: &'a ListedCategory,
        products: &'a [SourceProduct],
    ) -> Result<MembershipDiff<'a>> {
        let (mut present, removed) = match category.version {
            Version(0) => Default::default(),
            _ => members::present_and_removed(db, &category.id, source).await?,
        };
        // A removed product returns only if it has a position, `restore` is set, or the category is replaced.
        let may_return = self.options.flags.restore || category.settings.deleted || listed.is_whole;
        let stays_out = |member: &&ListedMember| {
            removed.contains(&products[member.product].id)
                && member.position.is_none()
                && !may_return
        };
        let mut members: Vec<_> =
            listed.members.iter().filter(|member| !stays_out(member)).collect();
        if self.options.flags.arrange {
            members.sort_by_key(|member| member.line);
        }
        let all = members.iter().map(|member| &products[member.product]);
        let newcomers = all.filter(|product| !present.remove(&product.id)).collect();
        let unlisted = if listed.is_whole { Vec::from_iter(present) } else { vec![] };
        Ok(MembershipDiff { members, newcomers, unlisted })
    }

    /// Fails with contention if a newcomer was deleted after planning, so that the whole delta is retried.
    async fn with_availability(
        tx: &Transaction,
        newcomers: Vec<&SourceProduct>,
    ) -> Result<Vec<(ProductId, Availability)>> {
        let unlocked = newcomers.iter().filter(|new| new.state.is_none());
        let locked =
            tx.lock_availability(&Vec::from_iter(unlocked.map(|new| new.id.clone()))).await?;
        let available = |new: &SourceProduct| {
            new.state.as_ref().map(|(it, _)| it).or(locked.get(&new.id)).copied()
        };
        let found = newcomers.into_iter().map(|new| Some((new.id.clone(), available(new)?)));
        Ok(found.collect::<Option<_>>().ok_or(store::Error::Contention)?)
    }

    pub(super) async fn place(
        &mut self,
        tx: &mut Transaction,
        cause: &Cause,
        CategoryTarget { id, listed, is_fresh }: CategoryTarget,
        leaving: Vec<ProductId>,
        products: &[SourceProduct],
    ) -> Result<()> {
        let (flags, before) = (self.options.flags, tx.category_or_deleted(&id)?.clone());
        if is_fresh && before.version > Version(0) {
            return Err(store::Error::Contention.into());
        }
        let is_new = before.settings.deleted;
        let name = Some(listed.name.clone())
            .filter(|name| (is_new || listed.is_whole) && !name.is_empty());
        // A source that lists the whole category replaces its membership rule.
        let members = listed.is_whole.then_some(None);
        let settings =
            before.settings.edited(&id, SettingsEdit { name, members, ..SettingsEdit::default() });

        let MembershipDiff { members, newcomers, unlisted } =
            self.diff_membership((tx, cause.source), &before, &listed, products).await?;
        self.outcome.left_out += listed.members.len() - members.len();
        let newcomers = Self::with_availability(tx, newcomers).await?;
        let (adds_any, leaving) =
            (!newcomers.is_empty(), if listed.is_whole { unlisted } else { leaving });

        let sets_order = flags.arrange || listed.has_positions();
        let mut draft = Self::draft_without(tx, &id, leaving, sets_order).await?;
        if adds_any {
            compute(newcomers.len(), || draft.add_from_source(newcomers, settings.new_products))?;
        }
        if sets_order {
            let shifted =
                compute(draft.size(), || rearrange(&mut draft, &members, products, flags))?;
            let is_guarded = before.version > Version(0) && !flags.overwrite;
            if let Some(base) = listed.version.filter(|_| is_guarded)
                && (adds_any || !shifted.is_empty())
            {
                let named = members.iter().map(|member| products[member.product].id.clone());
                check_sheet(tx, &id, base, &named.chain(shifted).collect::<Vec<_>>()).await?;
            }
        }
        if let Some(change) = tx.record(cause, &id, draft, Some(settings.clone())).await? {
            self.outcome.add_change(&change, settings.name, is_new);
        }
        Ok(())
    }

    /// Removes members from a category that the source does not name.
    pub(super) async fn remove_members(
        &mut self,
        tx: &mut Transaction,
        cause: &Cause,
        id: &CategoryId,
        leaving: Vec<ProductId>,
    ) -> Result<()> {
        let draft = Self::draft_without(tx, id, leaving, false).await?;
        if let Some(change) = tx.record(cause, id, draft, None).await? {
            let name = tx.category_or_deleted(id)?.settings.name.clone();
            self.outcome.add_change(&change, name, false);
        }
        Ok(())
    }

    async fn draft_without(
        tx: &mut Transaction,
        id: &CategoryId,
        mut leaving: Vec<ProductId>,
        names_all: bool,
    ) -> Result<Draft> {
        let named = (!names_all).then(|| leaving.clone());
        let mut draft = tx.draft_with_availability(id, named).await?;
        // An editor may have removed one of them before the category was locked.
        leaving.retain(|product| draft.state(product).is_some());
        if !leaving.is_empty() {
            compute(leaving.len(), || draft.remove_from_source(&leaving))?;
        }
        Ok(draft)
    }
}

/// Refuses a sheet that would overwrite edits made to these products after it was exported.
async fn check_sheet(
    tx: &Transaction,
    id: &CategoryId,
    base: Version,
    products: &[ProductId],
) -> Result<()> {
    let latest = tx.category_or_deleted(id)?.version;
    if base > latest {
        refuse!(Conflict::NoSuchVersion { category: id, version: base, latest } =>
            "the sheet is of version {base}, but {id:?} has versions up to {latest}; {ADVICE}");
    }
    tx.check_conflicts(id, base, Some(products), ADVICE).await
}

/// Puts a draft of every member into the file's order. Returns the products whose position changes.
fn rearrange(
    draft: &mut Draft,
    listed: &[&ListedMember],
    products: &[SourceProduct],
    flags: ImportFlags,
) -> Result<Vec<ProductId>> {
    let current = draft.order();
    let (placed, blank) =
        listed.split_at(listed.partition_point(|member| member.position.is_some()));
    let id = |member: &&ListedMember| products[member.product].id.clone();
    // Numbers such as 10, 20, 30 that exceed the size, beside blank rows, mean only that these rows go first.
    let overshoots = placed.last().and_then(|last| last.position) > Some(current.len() as f64);
    let claims: Vec<_> = match (flags.arrange, overshoots && !blank.is_empty()) {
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

/// Gives each claim its position, and fills the gaps with the other members in order. Claims must ascend.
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

//! Applies a delta to one category's members and order.

use std::collections::{HashMap, HashSet};

use super::{
    DeltaWriter, ImportFlags,
    categories::CategoryTarget,
    ordering,
    ordering::{Claims, Export},
    products::SourceProduct,
};
use crate::{
    compute::compute,
    domain::{
        Availability, CategoryId, Cause, ProductId, SettingsEdit, Version,
        catalog::delta::{ListedCategory, ListedMember},
        order::draft::{Draft, Newcomer, OpInputs},
    },
    engine::{Scope, Transaction},
    error::Result,
    store,
    store::{Db, categories::Category, members},
};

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
        db: &Db,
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
                    self.diff_membership(db, known, listed, products).await?;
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
        db: &Db,
        category: &Category,
        listed: &'a ListedCategory,
        products: &'a [SourceProduct],
    ) -> Result<MembershipDiff<'a>> {
        let (mut present, removed) = match category.version {
            Version(0) => Default::default(),
            _ => members::present_and_removed(db, &category.id).await?,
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
            self.diff_membership(tx, &before, &listed, products).await?;
        self.outcome.left_out += listed.members.len() - members.len();
        let mut newcomers = Self::with_availability(tx, newcomers).await?;
        let leaving = if listed.is_whole { unlisted } else { leaving };

        let sets_order = flags.arrange || listed.has_positions();

        let mut draft = Self::draft_without(tx, &id, leaving, &newcomers, sets_order).await?;
        let export = match listed
            .version
            .filter(|_| sets_order && before.version > Version(0) && !flags.overwrite)
        {
            Some(version) => {
                Some(Export::read(tx, &id, version, listed.version_check.as_deref()).await?)
            }
            None => None,
        };
        let gone =
            export.iter().flat_map(|export| export.gone_away(&draft)).collect::<HashSet<_>>();
        self.outcome.left_out +=
            newcomers.extract_if(.., |(product, _)| gone.contains(product)).count();
        let adds_any = !newcomers.is_empty();
        compute(newcomers.len(), || draft.add_from_source(newcomers, settings.new_products))?;

        if sets_order {
            let (claims, current) = (claims(&members, products, flags), draft.order());
            let mut wanted = compute(current.len(), || claims.applied_to(&current));
            wanted.retain(|product| !gone.contains(product));
            let shifted = current.iter().zip(&wanted).filter(|(now, then)| now != then);
            let shifted = Vec::from_iter(shifted.map(|(product, _)| product.clone()));
            let inputs = OpInputs { holding: tx.holding(&id).await?, ..OpInputs::default() };
            match export {
                Some(export) if adds_any || !shifted.is_empty() => {
                    let named = members.iter().map(|member| products[member.product].id.clone());
                    export.check(tx, &id, &Vec::from_iter(named.chain(shifted))).await?;
                    ordering::apply_export(&mut draft, &export, &claims, &inputs)?
                }
                _ if shifted.is_empty() => {}
                _ if listed.is_by_hand => ordering::apply_sheet(&mut draft, &wanted, &inputs)?,
                _ => compute(wanted.len(), || draft.reorder(&wanted))?,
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
        let draft = Self::draft_without(tx, id, leaving, &[], false).await?;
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
        joining: &[Newcomer],
        sets_order: bool,
    ) -> Result<Draft> {
        let (scope, named) = tx.scope_of_source(id, &leaving, joining);
        let scope = if sets_order { Scope::Everything } else { scope };
        let mut draft = tx.draft_with_availability(id, scope, named).await?;
        // An editor may have removed one of them before the category was locked.
        leaving.retain(|product| draft.state(product).is_some());
        compute(leaving.len(), || draft.remove_from_source(&leaving))?;
        Ok(draft)
    }
}

fn claims(listed: &[&ListedMember], products: &[SourceProduct], flags: ImportFlags) -> Claims {
    let claim = |member: &&ListedMember| {
        let position = if flags.arrange { 0.0 } else { member.position? };
        Some((products[member.product].id.clone(), position))
    };
    let rows = Vec::from_iter(listed.iter().filter_map(claim));
    Claims { has_blanks: rows.len() < listed.len(), rows }
}

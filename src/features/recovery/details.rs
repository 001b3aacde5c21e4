//! Takes back writes to products.

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    pin::pin,
};

use futures_util::TryStreamExt;
use uuid::Uuid;

use crate::{
    domain::{
        Cause, Change, ProductId, Source, Version,
        catalog::{history::CatalogChange, replay::ProductReplay},
        history::reversals::{Flips, Reversals, Selection},
    },
    engine::{ProductWrite, Transaction, Undone},
    error::Result,
    refusal::refuse,
    store::{BATCH, Db, catalog_history, past, products, reversals},
};

/// An undo locks its products while it reads their later lines: at most this many, or so many for each.
const MAX_LINES: usize = 500_000;
const MAX_LINES_PER_PRODUCT: usize = 5;

/// The part of an undo that is in the catalog.
pub struct DetailsUndo<'a> {
    /// Newest first.
    writes: &'a [CatalogChange],
    products: Vec<ProductId>,
    /// The products of deletions that the first release made, which kept no history of the catalog.
    deleted_early: BTreeMap<ProductId, Uuid>,
}

impl<'a> DetailsUndo<'a> {
    pub async fn of(db: &Db, writes: &'a [CatalogChange], records: &[Change]) -> Result<Self> {
        let (mut products, mut deleted_early) = (Vec::new(), BTreeMap::new());
        if !writes.is_empty() {
            let reversals = reversals::of_catalog(db).await?;
            let originals =
                writes.iter().flat_map(|it| reversals.opposite(Version(it.revision)).into_keys());
            products = catalog_history::altered_by(db, &Vec::from_iter(originals)).await?;
        }
        for record in records
            .iter()
            .filter(|it| it.cause.source == Source::ProductDeletion && it.format.is_none())
        {
            let found =
                past::changes(db, &record.category, &[record.version], &[record.version]).await?;
            deleted_early.extend(
                found
                    .into_iter()
                    .flat_map(|it| it.entries)
                    .map(|entry| (entry.product, record.cause.id)),
            );
        }
        deleted_early.retain(|product, _| products.binary_search(product).is_err());
        Ok(Self { writes, products, deleted_early })
    }

    pub fn to_lock(&self) -> Vec<ProductId> {
        self.products.iter().chain(self.deleted_early.keys()).cloned().collect()
    }

    /// Saves the products as they would be without the writes. Products that those created stay.
    pub async fn save(
        &self,
        tx: &mut Transaction,
        cause: &Cause,
        undone: &mut Undone,
    ) -> Result<()> {
        let mut cause = cause.clone();
        if !self.writes.is_empty() {
            let (reversals, mut selection) =
                (reversals::of_catalog(tx).await?, Selection::default());
            for write in self.writes {
                let flips = reversals.flips_to_undo(Version(write.revision), &selection.flips);
                undone.changes.extend((!flips.is_empty()).then_some(write.cause.id));
                selection.add(Version(write.revision), &flips);
            }
            if let Some(first) = selection.first() {
                cause.undoes =
                    self.writes.iter().find(|it| it.revision == first.0).map(|it| it.cause.id);
                tx.note_catalog_step(reversals.step(first, &selection.flips));
                self.replay(tx, &cause, &reversals, &selection.flips).await?;
            }
        }
        for (product, deletion) in &self.deleted_early {
            cause.undoes.get_or_insert(*deletion);
            tx.set_deleted(&cause, product, false).await?;
        }
        Ok(())
    }

    async fn replay(
        &self,
        tx: &mut Transaction,
        cause: &Cause,
        reversals: &Reversals,
        flips: &Flips,
    ) -> Result<()> {
        let start = reversals.reach(*flips.keys().next().expect("something is taken back"));
        let limit = MAX_LINES.max(MAX_LINES_PER_PRODUCT * self.products.len());
        if catalog_history::count_lines(tx, &self.products, start, limit + 1).await? > limit {
            refuse!(LimitExceeded::TooOld { limit } =>
                "an undo reaches back over at most {limit} later writes of its products, and this change is older; send the details that you want instead");
        }
        let mut unaltered = None;
        for ids in self.products.chunks(BATCH) {
            let mut replays = replay_lines(tx, ids, start, reversals, flips).await?;
            let mut stored = products::stored(tx, ids).await?;
            let write = |id| {
                Some(ProductWrite { old: stored.remove(id), new: replays.remove(id)?.finish() })
            };
            let mut writes = Vec::from_iter(ids.iter().filter_map(write));
            let is_same =
                |it: &mut ProductWrite| it.old.as_ref().is_some_and(|old| old.entry == it.new);
            unaltered = writes.extract_if(.., is_same).last().or(unaltered);
            tx.save_products(cause, &writes).await?;
        }
        // The writes no longer stand even where later ones have overridden them all, and a record needs a line.
        let unaltered = unaltered.filter(|_| tx.receipt().products == 0);
        tx.save_products(cause, unaltered.as_slice()).await
    }
}

async fn replay_lines(
    db: &Db,
    ids: &[ProductId],
    start: Version,
    reversals: &Reversals,
    flips: &Flips,
) -> Result<HashMap<ProductId, ProductReplay>> {
    let (mut batches, mut replays) =
        (pin!(catalog_history::lines_from(db, ids, start).await?), HashMap::new());
    while let Some(lines) = batches.try_next().await? {
        for (revision, line) in lines.into_iter().filter_map(|(at, line)| Some((at, line?))) {
            match replays.entry(line.product.card.id.clone()) {
                Entry::Vacant(first) => drop(first.insert(ProductReplay::new(line))),
                Entry::Occupied(replay) => {
                    replay.into_mut().apply(revision, line, reversals, flips)
                }
            }
        }
    }
    Ok(replays)
}

//! Puts a category into the order that a source gives.
//!
//! A platform's order goes around the fixed members. A sheet's is a person's: the rows that were moved in it
//! count as moves by hand, so they shift what is held, outlast a running plan, and are held by a recipe.

use std::collections::HashSet;

use crate::{
    compute::compute,
    domain::{
        CategoryId, ProductId, Version,
        order::{
            draft::{Draft, Holding, OpInputs},
            sheet::{SheetEdit, interleave},
        },
    },
    engine::Transaction,
    error::Result,
    refusal::refuse,
    store::{changes, past_orders},
};

const ADVICE: &str = "export the category again, or import with --overwrite";

/// The rows that claim a position, by position, and whether others leave theirs blank.
pub struct Claims {
    pub rows: Vec<(ProductId, f64)>,
    pub has_blanks: bool,
}

/// A sheet that Endcap exported, and the order that it had then.
pub struct Export {
    version: Version,
    /// Whether that version was another one: before a restore from a backup, or in another shop.
    is_of_other_history: bool,
    order: Vec<ProductId>,
}

impl Export {
    pub async fn read(
        tx: &Transaction,
        id: &CategoryId,
        version: Version,
        check: Option<&str>,
    ) -> Result<Self> {
        let own = changes::head_at(tx, id, version).await?.version_check();
        Ok(Self {
            version,
            is_of_other_history: check.is_some_and(|check| check != own),
            order: past_orders::snapshot(tx, id, version).await?.arrangement.members,
        })
    }

    /// The products that have gone away since. Their rows are no request to bring them back.
    pub fn gone_away(&self, draft: &Draft) -> HashSet<ProductId> {
        self.order.iter().filter(|product| draft.is_away(product)).cloned().collect()
    }

    /// The order that the sheet has now. Where rows were deleted, one that keeps its number makes way for those
    /// that were given a position, as the deleted ones do. A fraction needs its neighbours, though.
    fn edited(&self, Claims { rows, has_blanks }: &Claims) -> Vec<ProductId> {
        let mut rows = rows.clone();
        if rows.len() < self.order.len() && rows.iter().all(|(_, position)| position.fract() == 0.0)
        {
            rows.retain(|(product, position)| {
                self.order.get((*position as usize).wrapping_sub(1)) != Some(product)
            });
        }
        Claims { rows, has_blanks: *has_blanks }.applied_to(&self.order)
    }

    /// Refuses a sheet that would overwrite edits made to these products after it was exported.
    pub async fn check(
        &self,
        tx: &Transaction,
        id: &CategoryId,
        products: &[ProductId],
    ) -> Result<()> {
        let (base, latest) = (self.version, tx.category_or_deleted(id)?.version);
        if base > latest {
            refuse!(
                Conflict::NoSuchVersion { category: id, version: base, latest } =>
                "the sheet is of version {base}, but {id:?} has versions up to {latest}; {ADVICE}"
            );
        }
        if self.is_of_other_history {
            refuse!(
                Conflict::NoSuchVersion { category: id, version: base, latest } =>
                "the sheet is not of the version {base} that {id:?} has, but from another shop or from before a restore; {ADVICE}"
            );
        }
        tx.check_conflicts(id, (base, &[]), Some(products), ADVICE).await
    }
}

impl Claims {
    /// The order that these claims make of another.
    pub fn applied_to(&self, order: &[ProductId]) -> Vec<ProductId> {
        // Numbers such as 10, 20, 30 that exceed the size, beside blank rows, mean only that these rows go first.
        if self.has_blanks && self.rows.last().is_some_and(|(_, last)| *last > order.len() as f64) {
            return interleave(
                &Vec::from_iter(self.rows.iter().map(|(it, _)| (it.clone(), 0.0))),
                order,
            );
        }
        interleave(&self.rows, order)
    }
}

/// Applies a sheet that was not exported. Its whole order stands, as a sort's does.
pub fn apply_sheet(draft: &mut Draft, wanted: &[ProductId], inputs: &OpInputs) -> Result<()> {
    compute(wanted.len(), || {
        if inputs.holding != Holding::No || draft.has_fixed() {
            let ops = SheetEdit::between(&draft.order(), wanted)
                .ops(wanted, |it| draft.is_placed_by_plan(it));
            ops.iter().try_for_each(|op| draft.apply(op, inputs))?;
        }
        Ok(draft.reorder(wanted)?)
    })
}

/// Applies what was moved in an exported sheet, and leaves the other rows where they are by now.
pub fn apply_export(
    draft: &mut Draft,
    export: &Export,
    claims: &Claims,
    inputs: &OpInputs,
) -> Result<()> {
    compute(draft.size(), || {
        let members = |order: &[ProductId]| {
            Vec::from_iter(order.iter().filter(|it| draft.state(it).is_some()).cloned())
        };
        let (sheet, current) = (export.edited(claims), draft.order());
        let (original, edited) = (members(&export.order), members(&sheet));
        let (edit, by_plan) =
            (SheetEdit::between(&original, &edited), |it: &_| draft.is_placed_by_plan(it));
        let ops = match inputs.holding != Holding::No && current != original {
            false => edit.ops(&edited, by_plan),
            // Runs have reordered its neighbours meanwhile, so a moved row keeps to its position, or to the end.
            true => {
                let last =
                    sheet.len() - sheet.iter().rev().take_while(|it| edit.has_moved(it)).count();
                let position = |rank| if rank >= last { f64::MAX } else { rank as f64 + 1.0 };
                let rows = sheet.iter().enumerate().filter(|(_, product)| edit.has_moved(product));
                let moved =
                    Vec::from_iter(rows.map(|(rank, product)| (product.clone(), position(rank))));
                edit.moves(&interleave(&moved, &current), by_plan)
            }
        };
        Ok(ops.iter().try_for_each(|op| draft.apply(op, inputs))?)
    })
}

use std::collections::{HashMap, HashSet};

use super::{Draft, DraftKind, placing::KeepInPlace};
use crate::{
    domain::{
        Availability, CategoryId, Hide, NewProducts, Op, Pin, Place, ProductId, Recipe, Step, Time,
        order::{rules::Ranking, sort::SortKeys},
    },
    refusal::{Refusal, refusal, refuse},
};

/// What operations need to know beyond the order itself.
#[derive(Default)]
pub struct OpInputs {
    pub now: Time,
    pub new_products: NewProducts,
    /// Whether placing a product by hand holds it.
    pub has_recipe: bool,
    /// The availability of the products being added, for those that are in the catalog.
    pub catalog: HashMap<ProductId, Availability>,
    pub sort_keys: SortKeys,
    /// The curated orders being copied.
    pub orders: HashMap<CategoryId, Vec<ProductId>>,
    /// For each operation with a condition, its matches, by id.
    pub matches: Vec<(Op, Vec<ProductId>)>,
    pub runs: Vec<RecipeRun>,
}

/// What a `rank` operation ranks by.
pub struct RecipeRun {
    pub op: Op,
    pub recipe: Option<Recipe>,
    pub ranking: Ranking,
}

impl Draft {
    pub fn apply(&mut self, op: &Op, inputs: &OpInputs) -> Result<(), Refusal> {
        let until = op.until();
        if let Some(until) = until.filter(|until| *until <= inputs.now) {
            refuse!(InvalidInput::TimePassed { field: "until", passed: until } =>
                "`until` is {until:?}, which has passed; give a later time");
        }
        let mut op = op.clone();
        let matches = self.matches(&op, inputs);
        let products = op.block_mut().map(std::mem::take);
        let products = match matches {
            Some(matches) if matches.is_empty() => return Ok(()),
            matches => matches.or(products).unwrap_or_default(),
        };
        let is_by_hand = !matches!(op, Op::Add { to: None, .. } | Op::Remove { .. })
            && self.kind == DraftKind::Plain;
        let step = match op.clone() {
            Op::Add { to, .. } => {
                let newcomers = products.iter().map(|product| inputs.newcomer(product));
                let to = to.unwrap_or(inputs.new_products.into());
                let landed = self.add(newcomers.collect::<Result<_, _>>()?, &to)?;
                Step::Add { products, to, landed }
            }
            // Moving a product next to itself changes nothing.
            Op::Move { to, .. } if to.anchor().is_some_and(|it| products.contains(it)) => {
                return self.members(&products).map(drop);
            }
            Op::Move { to, .. } => Step::Move { landed: self.place(&products, &to)?, products, to },
            Op::Rank { .. } => {
                let run =
                    inputs.runs.iter().find(|run| run.op == op).expect("each run is prepared");
                self.sort_into(&run.ranking.sort(self.order()), KeepInPlace::Holds)?;
                Step::Rank { recipe: run.recipe.as_ref().map(|it| it.id.clone()), places: vec![] }
            }
            Op::Hold { .. } => self.set_held(&products, true).map(|()| Step::Hold { products })?,
            Op::Release { .. } => {
                self.set_held(&products, false).map(|()| Step::Release { products })?
            }
            Op::Swap { a, b } => Step::Swap { landed: self.swap(&a, &b)?, a, b },
            Op::Remove { .. } => self.remove(&products).map(|()| Step::Remove { products })?,
            Op::Arrange { .. } => {
                self.rearranged = true;
                self.place(&products, &Place::Top)?;
                Step::Arrange { products }
            }
            Op::Sort { by, order } => {
                self.sort_into(
                    &inputs.sort_keys.sort(self.order(), &by, order)?,
                    KeepInPlace::Campaigns,
                )?;
                Step::Sort { by, order, places: vec![] }
            }
            Op::Copy { from } => {
                let members = inputs.orders[&from].iter().filter(|id| self.state(id).is_some());
                self.sort_into(&members.cloned().collect::<Vec<_>>(), KeepInPlace::Campaigns)?;
                Step::Copy { from, places: vec![] }
            }
            Op::Pin { product, position, .. } => {
                self.pin(&product, Pin { position, until })?;
                let at = self.positions(std::slice::from_ref(&product))?[0];
                Step::Pin { product, position, until, at }
            }
            Op::Unpin { product } => {
                self.set_pin(&product, None).map(|()| Step::Unpin { product })?
            }
            Op::Hide { .. } => {
                self.set_hide(&products, Some(Hide { until }))?;
                Step::Hide { at: self.positions(&products)?, products, until }
            }
            Op::Show { .. } => self.set_hide(&products, None).map(|()| Step::Show { products })?,
        };
        let placed = (inputs.has_recipe && is_by_hand).then(|| step.placed().into_iter().cloned());
        let products: Vec<_> = placed.into_iter().flatten().collect();
        self.steps.push(step);
        if !products.is_empty() {
            self.set_held(&products, true)?;
            self.steps.push(Step::Hold { products });
        }
        Ok(())
    }

    /// The products that the operation's condition matches now, if it has a condition.
    fn matches(&self, op: &Op, inputs: &OpInputs) -> Option<Vec<ProductId>> {
        let (_, matches) = inputs.matches.iter().find(|(other, _)| other == op)?;
        let matches = matches.iter().filter(|product| op.anchor() != Some(product));
        if let Op::Add { .. } = op {
            return Some(matches.filter(|product| self.can_add(product)).cloned().collect());
        }
        let matches: HashSet<_> = matches.collect();
        Some(self.order().into_iter().filter(|product| matches.contains(product)).collect())
    }

    /// Adds the products that a source, such as a file, lists. Call it at most once in a change.
    pub fn add_from_source(
        &mut self,
        products: Vec<(ProductId, Availability)>,
        to: NewProducts,
    ) -> Result<(), Refusal> {
        self.steps.extend((!products.is_empty()).then_some(Step::Enrol { to }));
        self.add(products, &to.into()).map(drop)
    }

    pub fn remove_deleted(&mut self, product: &ProductId) -> Result<(), Refusal> {
        self.steps.push(Step::Remove { products: vec![product.clone()] });
        self.remove(std::slice::from_ref(product))
    }

    /// Removes what a source no longer lists.
    pub fn remove_from_source(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        self.steps.extend((!products.is_empty()).then_some(Step::Dismiss));
        self.remove(products)
    }

    /// Puts these members first, in the order that a source gives.
    pub fn reorder(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        self.steps.push(Step::Reorder);
        self.rearrange(products)
    }

    /// Removes every member. All must have been named.
    pub fn clear(&mut self) -> Result<(), Refusal> {
        self.steps.push(Step::Clear);
        self.remove(&self.order())
    }

    /// Applies the part of a planned operation that is still possible, and returns the products
    /// that it had to skip.
    pub fn apply_remainder(
        &mut self,
        op: &Op,
        inputs: &OpInputs,
    ) -> Result<Vec<ProductId>, Refusal> {
        let is_member = |product: &ProductId| self.state(product).is_some();
        let is_void = op.anchor().is_some_and(|anchor| !is_member(anchor))
            || op.until().is_some_and(|until| until <= inputs.now);
        let usable = |product: &ProductId| match op {
            _ if is_void => false,
            Op::Add { .. } => inputs.catalog.contains_key(product) && self.can_add(product),
            _ => is_member(product),
        };
        let mut skipped: Vec<_> =
            op.subjects().into_iter().filter(|id| !usable(id)).cloned().collect();
        skipped.extend(op.anchor().filter(|anchor| !is_member(anchor)).cloned());

        if is_void {
            return Ok(skipped);
        }
        if skipped.is_empty() {
            return self.apply(op, inputs).map(|()| skipped);
        }
        let mut remainder = op.clone();
        if let Some(block) = remainder.block_mut() {
            block.retain(usable);
            if !block.is_empty() {
                self.apply(&remainder, inputs)?;
            }
        }
        Ok(skipped)
    }
}

impl OpInputs {
    fn newcomer(&self, product: &ProductId) -> Result<(ProductId, Availability), Refusal> {
        let availability = self.catalog.get(product).ok_or_else(|| {
            refusal!(UnknownProduct { product } =>
                "product {product:?} is not in the catalog; create it first")
        })?;
        Ok((product.clone(), *availability))
    }
}

use std::collections::{HashMap, HashSet};

use super::{Draft, DraftKind, placing::Newcomer};
use crate::{
    domain::{
        Availability, CategoryId, Hide, Hold, NewProducts, Op, Pin, Place, ProductId, Recipe, Step,
        Time,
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
    /// The operations whose inputs could not be had, such as a copy of a deleted category.
    pub refused: Vec<(Op, Refusal)>,
}

/// What a `rank` operation ranks by.
pub struct RecipeRun {
    pub op: Op,
    pub recipe: Option<Recipe>,
    pub ranking: Ranking,
}

impl Draft {
    /// Applies one operation. If it is refused, the draft is as it was.
    pub fn apply(&mut self, op: &Op, inputs: &OpInputs) -> Result<(), Refusal> {
        if let Some((_, refusal)) = inputs.refused.iter().find(|(other, _)| other == op) {
            return Err(refusal.clone());
        }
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
        let step = match op.clone() {
            Op::Add { to, .. } => self.add(products, to, inputs)?,
            // Moving a product next to itself changes nothing.
            Op::Move { to, .. } if to.anchor().is_some_and(|it| products.contains(it)) => {
                return self.members(&products).map(drop);
            }
            Op::Move { to, .. } => Step::Move { landed: self.place(&products, &to)?, products, to },
            Op::Rank { .. } => {
                let run =
                    inputs.runs.iter().find(|run| run.op == op).expect("each run is prepared");
                self.sort_into(&run.ranking.sort(self.order()))?;
                Step::Rank { recipe: run.recipe.as_ref().map(|it| it.id.clone()), places: vec![] }
            }
            Op::Hold { .. } => {
                self.members(&products)?;
                self.set_hold(&products, Some(Hold { until }))?;
                Step::Hold { products, until }
            }
            Op::Release { .. } => {
                self.set_hold(&products, None).map(|()| Step::Release { products })?
            }
            Op::Swap { a, b } => Step::Swap { landed: self.swap(&a, &b)?, a, b },
            Op::Remove { .. } => self.remove(&products).map(|()| Step::Remove { products })?,
            Op::Arrange { .. } => self.arrange(&products).map(|()| Step::Arrange { products })?,
            Op::Sort { by, order } => {
                self.sort_into(&inputs.sort_keys.sort(self.order(), &by, order)?)?;
                Step::Sort { by, order, places: vec![] }
            }
            Op::Copy { from } => {
                let members = inputs.orders[&from].iter().filter(|id| self.state(id).is_some());
                self.sort_into(&members.cloned().collect::<Vec<_>>())?;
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
                let at = self.positions(&products)?;
                self.set_hide(&products, Some(Hide { until }))?;
                Step::Hide { at, products, until }
            }
            Op::Show { .. } => self.set_hide(&products, None).map(|()| Step::Show { products })?,
        };
        let holds = inputs.has_recipe && self.kind == DraftKind::Plain;
        let placed = Vec::from_iter(step.positioned().into_iter().filter(|_| holds).cloned());
        self.steps.push(step);
        self.hold_placed(placed)
    }

    fn add(
        &mut self,
        products: Vec<ProductId>,
        to: Option<Place>,
        inputs: &OpInputs,
    ) -> Result<Step, Refusal> {
        let newcomers = products.iter().map(|product| inputs.newcomer(product));
        let newcomers = newcomers.collect::<Result<Vec<_>, _>>()?;
        self.check_newcomers(&newcomers)?;
        let Some(to) = to else {
            self.join(&newcomers, inputs.new_products);
            return Ok(Step::Append { products, to: inputs.new_products });
        };
        to.anchor().map(|anchor| self.member(anchor)).transpose()?;
        newcomers.iter().for_each(|newcomer| self.add_member(newcomer));
        Ok(Step::Add { landed: self.place(&products, &to)?, products, to })
    }

    /// The products that the operation's condition matches now, if it has a condition.
    fn matches(&self, op: &Op, inputs: &OpInputs) -> Option<Vec<ProductId>> {
        let (_, matches) = inputs.matches.iter().rfind(|(other, _)| other == op)?;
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
        newcomers: Vec<Newcomer>,
        to: NewProducts,
    ) -> Result<(), Refusal> {
        if !newcomers.is_empty() {
            self.check_newcomers(&newcomers)?;
            self.steps.push(Step::Join { to });
            self.join(&newcomers, to);
        }
        Ok(())
    }

    pub fn remove_deleted(&mut self, products: Vec<ProductId>) -> Result<(), Refusal> {
        if !products.is_empty() {
            self.around_fixed(|draft| draft.remove(&products))?;
            self.steps.push(Step::Delete { products });
        }
        Ok(())
    }

    /// Takes away what a source no longer lists.
    pub fn remove_from_source(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        if products.is_empty() {
            return Ok(());
        }
        self.steps.push(Step::Leave);
        self.leave(products)
    }

    /// Puts these members first, in the order that a source gives.
    pub fn reorder(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        self.sort_into(products)?;
        self.steps.push(Step::Reorder { places: vec![] });
        Ok(())
    }

    /// Removes every member and absentee. All must have been named.
    pub fn clear(&mut self) {
        self.steps.push(Step::Clear);
        self.remove_all();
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
            _ if op.ends_decisions() => self.decisions(product).is_some(),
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
    fn newcomer(&self, product: &ProductId) -> Result<Newcomer, Refusal> {
        let availability = self.catalog.get(product).ok_or_else(|| {
            refusal!(UnknownProduct { product } =>
                "product {product:?} is not in the catalog; create it first")
        })?;
        Ok((product.clone(), *availability))
    }
}

use std::collections::{HashMap, HashSet};

use uuid::Uuid;

use super::{Draft, DraftKind, HandDecisions, PastCategory, placing::Newcomer};
use crate::{
    domain::{
        Availability, CategoryId, Hide, Hold, NewProducts, Op, Pin, Place, ProductId, Recipe,
        State, Step, Time,
        order::{rules::Ranking, sort::SortKeys},
    },
    refusal::{Refusal, refusal, refuse},
};

/// What operations need to know beyond the order itself.
#[derive(Default)]
pub struct OpInputs {
    pub now: Time,
    pub new_products: NewProducts,
    pub holding: Holding,
    /// The availability of the products being added, for those that are in the catalog.
    pub catalog: HashMap<ProductId, Availability>,
    pub sort_keys: SortKeys,
    /// The curated orders being copied.
    pub orders: HashMap<CategoryId, Vec<ProductId>>,
    /// For each operation with a condition, its matches, by id.
    pub matches: Vec<(Op, Vec<ProductId>)>,
    pub runs: Vec<RecipeRun>,
    /// The category at the time that it is restored to.
    pub past: Option<PastCategory>,
    /// The operations whose inputs could not be had, such as a copy of a deleted category.
    pub refused: Vec<(Op, Refusal)>,
    /// The products that a running plan has removed, as they left. They may be removed again.
    pub removed_by_plans: HashMap<ProductId, State>,
    /// What a test's operations must leave alone.
    pub by_hand: HandDecisions,
}

/// Whether placing a product by hand holds it, as it does wherever a recipe ranks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Holding {
    #[default]
    No,
    Yes,
    /// Only this plan's recipe ranks the category, so the hold ends with the plan.
    During(Uuid),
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
        if let Some(until) = op.until().filter(|until| *until <= inputs.now) {
            refuse!(InvalidInput::TimePassed { field: "until", passed: until } =>
                "`until` is {until:?}, which has passed; give a later time");
        }
        let products = match self.matches(op, inputs)? {
            Some(matches) if matches.is_empty() => return Ok(()),
            matches => matches.unwrap_or_else(|| op.subjects().into_iter().cloned().collect()),
        };
        if let Op::Pin { .. } | Op::Hide { .. } = op {
            self.members(&products)?;
        }
        self.apply_to(op, products, inputs)
    }

    /// Applies an operation with these products in place of its own list or condition.
    pub(super) fn apply_to(
        &mut self,
        op: &Op,
        mut products: Vec<ProductId>,
        inputs: &OpInputs,
    ) -> Result<(), Refusal> {
        let until = op.until();
        let step = match op.clone() {
            Op::Add { to, .. } => self.add(products, to, inputs)?,
            // Moving a product next to itself changes nothing.
            Op::Move { to, .. } if to.anchor().is_some_and(|it| products.contains(it)) => {
                return self.members(&products).map(drop);
            }
            Op::Move { to, .. } => Step::Move { landed: self.place(&products, &to)?, products, to },
            Op::Rank { .. } => {
                let run =
                    inputs.runs.iter().find(|run| run.op == *op).expect("each run is prepared");
                self.rank_into(run.ranking.sort(self.order()))?;
                Step::Rank { recipe: run.recipe.as_ref().map(|it| it.id.clone()), places: vec![] }
            }
            Op::Hold { .. } => {
                let mut at =
                    Vec::from_iter(products.iter().cloned().zip(self.positions(&products)?));
                at.retain(|(product, _)| {
                    self.state(product).is_some_and(|it| it.unexpired(self.now).hold.is_none())
                });
                self.set_hold(&products, Some(Hold { until }))?;
                Step::Hold { products, until, at, plan: None }
            }
            Op::Restore { .. } => {
                return self.restore(inputs.past.as_ref().expect("a restore is prepared"), inputs);
            }
            Op::Release { .. } => {
                self.set_hold(&products, None).map(|()| Step::Release { products })?
            }
            Op::Swap { a, b } => Step::Swap { landed: self.swap(&a, &b)?, a, b },
            Op::Remove { .. } => self.remove_by_hand(products, inputs)?,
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
                let at = self.positions(&products).ok().map(|at| at[0]);
                Step::Pin { product, position, until, at, plan: None }
            }
            Op::Unpin { product } => {
                self.set_pin(&product, None).map(|()| Step::Unpin { product })?
            }
            Op::Hide { .. } => {
                products.sort_by_key(|product| self.is_away(product));
                let at =
                    self.positions(&products[..products.partition_point(|it| !self.is_away(it))])?;
                self.set_hide(&products, Some(Hide { until }))?;
                Step::Hide { at, products, until, plan: None }
            }
            Op::Show { .. } => self.set_hide(&products, None).map(|()| Step::Show { products })?,
        };
        let placed = Vec::from_iter(step.positioned().into_iter().cloned());
        self.steps.push(step);
        match (inputs.holding, self.kind) {
            (Holding::Yes, DraftKind::Plain) => self.hold_placed(placed, None)?,
            (Holding::During(plan), DraftKind::Plain) => self.hold_placed(placed, Some(plan))?,
            (Holding::Yes, _) if !placed.is_empty() => {
                self.steps.push(Step::HoldIfRedone { products: placed })
            }
            _ => {}
        }
        Ok(())
    }

    /// Removing again what a running plan has removed alters nothing yet, but it outlasts that plan.
    fn remove_by_hand(
        &mut self,
        products: Vec<ProductId>,
        inputs: &OpInputs,
    ) -> Result<Step, Refusal> {
        let is_out = |it: &ProductId| {
            self.decisions(it).is_none() && inputs.removed_by_plans.contains_key(it)
        };
        let (again, known): (Vec<_>, Vec<_>) = products.iter().cloned().partition(is_out);
        self.remove(&known)?;
        self.removed_again
            .extend(again.into_iter().map(|it| (it.clone(), inputs.removed_by_plans[&it])));
        Ok(Step::Remove { products })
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

    /// The products that the operation's condition matches now, if it has a condition. Refuses an operation
    /// whose inputs could not be had.
    pub(super) fn matches(
        &self,
        op: &Op,
        inputs: &OpInputs,
    ) -> Result<Option<Vec<ProductId>>, Refusal> {
        if let Some((_, refusal)) = inputs.refused.iter().find(|(other, _)| other == op) {
            return Err(refusal.clone());
        }
        let Some((_, matches)) = inputs.matches.iter().rfind(|(other, _)| other == op) else {
            return Ok(None);
        };
        let matches = matches.iter().filter(|product| op.anchor() != Some(product));
        if let Op::Add { .. } = op {
            return Ok(Some(matches.filter(|product| self.can_add(product)).cloned().collect()));
        }
        let wanted: HashSet<_> = matches.clone().collect();
        let members = self.order().into_iter().filter(|product| wanted.contains(product));
        let is_out =
            |it: &&ProductId| self.state(it).is_none() && inputs.removed_by_plans.contains_key(*it);
        let out = matches.filter(|it| matches!(op, Op::Remove { .. }) && is_out(it));
        Ok(Some(members.chain(out.cloned()).collect()))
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
        self.steps.push(Step::Reorder { places: vec![], restored: None });
        Ok(())
    }

    /// Removes every member and absentee. All must have been named.
    pub fn clear(&mut self) {
        self.steps.push(Step::Clear);
        self.remove_all();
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

//! Operations, applied to a draft.

use std::collections::HashMap;

use super::Draft;
use crate::{
    ranking::{
        Availability, CategoryId, Hide, NewProducts, Op, Pin, Place, ProductId, Step, Time,
        order::sort::SortKeys,
    },
    refusal::{Code, Refusal, refuse},
};

/// What operations need to know beyond the order itself.
pub struct Facts {
    pub now: Time,
    pub new_products: NewProducts,
    /// The products being added, as far as the catalog has them.
    pub catalog: HashMap<ProductId, Availability>,
    pub sort_keys: SortKeys,
    /// The curated orders being copied.
    pub orders: HashMap<CategoryId, Vec<ProductId>>,
}

impl Draft {
    pub fn apply(&mut self, op: &Op, facts: &Facts) -> Result<(), Refusal> {
        let until = op.until();
        if let Some(until) = until.filter(|until| *until <= facts.now) {
            refuse!(InvalidInput, "`until` is {until:?}, which has passed; give a later time");
        }
        let step = match op.clone() {
            Op::Add { products, to } => {
                let newcomers = products.iter().map(|product| facts.newcomer(product));
                let to = to.unwrap_or(facts.new_products.into());
                let landed = self.add(newcomers.collect::<Result<_, _>>()?, &to)?;
                Step::Add { products, to, landed }
            }
            // A product that is sent beside itself stays.
            Op::Move { products, to } if to.anchor().is_some_and(|it| products.contains(it)) => {
                return self.members(&products).map(drop);
            }
            Op::Move { products, to } => {
                Step::Move { landed: self.place(&products, &to)?, products, to }
            }
            Op::Swap { a, b } => Step::Swap { landed: self.swap(&a, &b)?, a, b },
            Op::Remove { products } => {
                self.remove(&products).map(|()| Step::Remove { products })?
            }
            Op::Arrange { products } => {
                self.rearranged = true;
                self.place(&products, &Place::Top)?;
                Step::Arrange { products }
            }
            Op::Sort { by, order } => {
                self.sort_into(&facts.sort_keys.sort(self.order(), &by, order)?)?;
                Step::Sort { by, order, places: vec![] }
            }
            Op::Copy { from } => {
                let members = facts.orders[&from].iter().filter(|id| self.state(id).is_some());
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
            Op::Hide { products, .. } => {
                self.set_hide(&products, Some(Hide { until }))?;
                Step::Hide { at: self.positions(&products)?, products, until }
            }
            Op::Show { products } => {
                self.set_hide(&products, None).map(|()| Step::Show { products })?
            }
        };
        self.steps.push(step);
        Ok(())
    }

    /// Adds what a source, such as a file, lists. At most once in a change.
    pub fn enrol(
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
    pub fn dismiss(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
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

    /// Applies what is left of an operation that was written some time ago, and returns the
    /// products that it had to skip.
    pub fn apply_remainder(&mut self, op: &Op, facts: &Facts) -> Result<Vec<ProductId>, Refusal> {
        let is_member = |product: &ProductId| self.state(product).is_some();
        let void = op.anchor().is_some_and(|anchor| !is_member(anchor))
            || op.until().is_some_and(|until| until <= facts.now);
        let usable = |product: &ProductId| match op {
            _ if void => false,
            Op::Add { .. } => facts.catalog.contains_key(product) && self.can_add(product),
            _ => is_member(product),
        };
        let mut skipped: Vec<_> =
            op.subjects().into_iter().filter(|id| !usable(id)).cloned().collect();
        skipped.extend(op.anchor().filter(|anchor| !is_member(anchor)).cloned());

        let mut remainder = op.clone();
        match &mut remainder {
            _ if void => return Ok(skipped),
            Op::Add { products, .. }
            | Op::Move { products, .. }
            | Op::Remove { products }
            | Op::Arrange { products }
            | Op::Hide { products, .. }
            | Op::Show { products } => products.retain(usable),
            _ if !skipped.is_empty() => return Ok(skipped),
            _ => {}
        }
        if skipped.is_empty() || !remainder.subjects().is_empty() {
            self.apply(&remainder, facts)?;
        }
        Ok(skipped)
    }
}

impl Facts {
    fn newcomer(&self, product: &ProductId) -> Result<(ProductId, Availability), Refusal> {
        let availability = self.catalog.get(product).ok_or_else(|| {
            let detail = format!("product {product:?} is not in the catalog; create it first");
            Code::UnknownProduct.because(detail).with("product", product)
        })?;
        Ok((product.clone(), *availability))
    }
}

//! Operations, applied to a draft.

use std::collections::HashMap;

use super::Draft;
use crate::{
    ranking::{
        Availability, CategoryId, Hide, NewProducts, Op, Pin, ProductId, State, Time,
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
        match op {
            Op::Add { products, to } => {
                let products = products.iter().map(|product| facts.newcomer(product));
                let to = to.clone().unwrap_or(facts.new_products.into());
                self.add(products.collect::<Result<_, _>>()?, &to)
            }
            Op::Move { products, to } => self.place(products, to),
            Op::Swap { a, b } => self.swap(a, b),
            Op::Remove { products } => self.remove(products),
            Op::Arrange { products } => self.arrange(products),
            Op::Sort { by, order } => {
                self.arrange(&facts.sort_keys.sort(self.order(), by, *order)?)
            }
            Op::Copy { from } => {
                let members = facts.orders[from].iter().filter(|id| self.state(id).is_some());
                self.arrange(&members.cloned().collect::<Vec<_>>())
            }
            Op::Pin { product, position, .. } => {
                self.pin(product, Pin { position: *position, until })
            }
            Op::Unpin { product } => self.alter(product, |state| state.pin = None),
            Op::Hide { products, .. } => self.hide(products, Some(Hide { until })),
            Op::Show { products } => self.hide(products, None),
        }
    }

    /// Applies what is left of an operation that was written some time ago, and returns the
    /// products that it had to skip.
    pub fn apply_remainder(&mut self, op: &Op, facts: &Facts) -> Result<Vec<ProductId>, Refusal> {
        let is_member = |product: &ProductId| self.state(product).is_some();
        let void = op.anchor().is_some_and(|anchor| !is_member(anchor))
            || op.until().is_some_and(|until| until <= facts.now);
        let usable = |product: &ProductId| match op {
            _ if void => false,
            Op::Add { .. } => facts.catalog.contains_key(product) && !is_member(product),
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
        self.apply(&remainder, facts).map(|()| skipped)
    }

    fn hide(&mut self, products: &[ProductId], hide: Option<Hide>) -> Result<(), Refusal> {
        products.iter().try_for_each(|product| self.alter(product, |state| state.hide = hide))
    }
}

impl Facts {
    fn newcomer(&self, product: &ProductId) -> Result<(ProductId, State), Refusal> {
        let availability = self.catalog.get(product).ok_or_else(|| {
            let detail = format!("product {product:?} is not in the catalog; create it first");
            Code::UnknownProduct.because(detail).with("product", product)
        })?;
        Ok((product.clone(), State::new(*availability)))
    }
}

//! A change being planned.
//!
//! A draft knows only the members that the change names. The others lie between them in *runs*,
//! known by rank alone, so planning costs the same in a category of any size. Once the operations
//! are applied, [`Draft::settle`] asks for the few neighbours it needs and yields the history rows.

mod apply;
mod layout;
mod list;
mod settle;

use std::collections::HashMap;

use self::list::{Handle, List};
use super::scores::Room;
use crate::{
    ranking::{
        Action, MAX_CATEGORY_SIZE, MAX_PINS, Member, Pin, Place, ProductId, Score, Slot, State,
    },
    refusal::{Code, Refusal, refuse},
};

pub use apply::Facts;
pub use settle::{Need, Settled};

pub struct Draft {
    list: List,
    named: Vec<Named>,
    handles: HashMap<ProductId, Handle>,
    /// What is known of the order before the change, by rank.
    slots: HashMap<usize, Slot>,
    /// The states of unnamed members that turned out to need a new score.
    bystanders: HashMap<ProductId, State>,
    /// Whether unnamed members may move too, where that writes fewer scores.
    rearranged: bool,
    widen: Option<(Vec<Handle>, Room)>,
}

struct Named {
    product: ProductId,
    /// Rank, score and state before the change.
    old: Option<(usize, Score, State)>,
    /// `None` while it is not a member.
    state: Option<State>,
    /// The former rank whose score it holds. A swap exchanges these.
    seat: Option<usize>,
    /// Whether it was lifted off that seat, and so may need a new score.
    loose: bool,
    placed_by: Action,
}

impl Draft {
    /// Starts from a category of `size` members, of which these are named, each with its rank.
    pub fn new(size: usize, mut members: Vec<(usize, Member)>) -> Self {
        members.sort_unstable_by_key(|(rank, _)| *rank);
        let mut draft = Self {
            list: List::new(size, members.iter().map(|(rank, _)| *rank)),
            named: Vec::with_capacity(members.len()),
            handles: HashMap::with_capacity(members.len()),
            slots: HashMap::with_capacity(members.len()),
            bystanders: HashMap::new(),
            rearranged: false,
            widen: None,
        };
        for (rank, Member { product, score, state }) in members {
            draft.slots.insert(rank, (product.clone(), score));
            draft.name(product, Some((rank, score, state)));
        }
        draft
    }

    /// How many members the category has with the draft applied.
    pub fn size(&self) -> usize {
        self.list.len()
    }

    /// How many products it names.
    pub fn named(&self) -> usize {
        self.named.len()
    }

    /// The state of a named product, if it is a member.
    pub fn state(&self, product: &ProductId) -> Option<State> {
        self.named[*self.handles.get(product)?].state
    }

    pub fn add(&mut self, products: Vec<(ProductId, State)>, to: &Place) -> Result<(), Refusal> {
        if self.list.len() + products.len() > MAX_CATEGORY_SIZE {
            refuse!(LimitExceeded, "a category holds at most {MAX_CATEGORY_SIZE} products");
        }
        let mut block = Vec::with_capacity(products.len());
        for (product, state) in products {
            if self.state(&product).is_some() {
                let detail = format!("product {product:?} is in this category already; move it");
                return Err(Code::AlreadyMember.because(detail).with("product", product));
            }
            let known = self.handles.get(&product).copied();
            let handle = known.unwrap_or_else(|| self.name(product, None));
            self.named[handle].state = Some(state);
            block.push(handle);
        }
        self.place_block(&block, to)
    }

    pub fn place(&mut self, products: &[ProductId], to: &Place) -> Result<(), Refusal> {
        let block = self.members(products)?;
        match to.anchor() {
            Some(anchor) if products.contains(anchor) => Ok(()),
            _ => self.place_block(&block, to),
        }
    }

    /// Puts each block after its anchor, or at the top if it has none, in one pass.
    pub fn place_all(
        &mut self,
        blocks: &[(Option<ProductId>, Vec<ProductId>)],
    ) -> Result<(), Refusal> {
        let mut by_anchor = HashMap::new();
        for (anchor, products) in blocks {
            let block = self.members(products)?;
            self.loosen(&block);
            by_anchor.insert(anchor.as_ref().map(|anchor| self.member(anchor)).transpose()?, block);
        }
        self.list.place_after(by_anchor);
        Ok(())
    }

    pub fn swap(&mut self, a: &ProductId, b: &ProductId) -> Result<(), Refusal> {
        let handles = [self.member(a)?, self.member(b)?];
        if let Ok([a, b]) = self.named.get_disjoint_mut(handles) {
            std::mem::swap(&mut a.seat, &mut b.seat);
            std::mem::swap(&mut a.loose, &mut b.loose);
            (a.placed_by, b.placed_by) = (Action::Swap, Action::Swap);
            self.list.swap(handles);
        }
        Ok(())
    }

    pub fn remove(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let block = self.members(products)?;
        self.list.lift(&block);
        block.into_iter().for_each(|handle| self.named[handle].state = None);
        Ok(())
    }

    pub fn arrange(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        self.rearranged = true;
        self.place(products, &Place::Top)
    }

    /// The named members, in their order so far.
    pub fn order(&self) -> Vec<ProductId> {
        self.list.handles().map(|handle| self.named[handle].product.clone()).collect()
    }

    /// Alters a member's state. New pins go through [`Self::pin`].
    pub fn alter(
        &mut self,
        product: &ProductId,
        edit: impl FnOnce(&mut State),
    ) -> Result<(), Refusal> {
        let handle = self.member(product)?;
        self.named[handle].state.as_mut().map(edit);
        Ok(())
    }

    /// Every pinned member must have been named, so that a taken position shows.
    pub fn pin(&mut self, product: &ProductId, pin: Pin) -> Result<(), Refusal> {
        let others = self.named.iter().filter(|other| other.product != *product);
        let pins: Vec<_> =
            others.filter_map(|other| Some((&other.product, other.state?.pin?))).collect();
        if let Some((holder, _)) = pins.iter().find(|(_, other)| other.position == pin.position) {
            let position = pin.position;
            let detail = format!("position {position} is pinned for {holder:?}; unpin that first");
            return Err(Code::PinTaken.because(detail).with("product", holder));
        }
        if pins.len() >= MAX_PINS {
            refuse!(LimitExceeded, "a category holds at most {MAX_PINS} pins");
        }
        self.alter(product, |state| state.pin = Some(pin))
    }

    /// Makes room around those of these members that have too little.
    pub fn widen(&mut self, products: &[ProductId], room: Room) -> Result<(), Refusal> {
        self.widen = Some((self.members(products)?, room));
        Ok(())
    }

    fn name(&mut self, product: ProductId, old: Option<(usize, Score, State)>) -> Handle {
        let handle = self.named.len();
        self.handles.insert(product.clone(), handle);
        self.named.push(Named {
            product,
            old,
            state: old.map(|(.., state)| state),
            seat: old.map(|(rank, ..)| rank),
            loose: false,
            placed_by: Action::Move,
        });
        handle
    }

    fn member(&self, product: &ProductId) -> Result<Handle, Refusal> {
        let handle =
            self.handles.get(product).filter(|&&handle| self.named[handle].state.is_some());
        handle.copied().ok_or_else(|| {
            let detail = format!("product {product:?} is not in this category");
            Code::UnknownProduct.because(detail).with("product", product)
        })
    }

    fn members(&self, products: &[ProductId]) -> Result<Vec<Handle>, Refusal> {
        products.iter().map(|product| self.member(product)).collect()
    }

    fn loosen(&mut self, block: &[Handle]) {
        for &handle in block {
            self.named[handle].loose = true;
            self.named[handle].placed_by = Action::Move;
        }
    }

    fn place_block(&mut self, block: &[Handle], to: &Place) -> Result<(), Refusal> {
        let topmost = self.list.lift(block) as i64;
        let index = match to {
            Place::Top => 0,
            Place::Bottom => i64::MAX,
            Place::Position(position) => position.saturating_sub(1),
            Place::By(distance) => topmost.saturating_add(*distance),
            Place::Before(anchor) => self.list.index_of(self.member(anchor)?) as i64,
            Place::After(anchor) => self.list.index_of(self.member(anchor)?) as i64 + 1,
        };
        self.list.insert(index.clamp(0, self.list.len() as i64) as usize, block);
        self.loosen(block);
        Ok(())
    }
}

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
use super::{scores::Room, step::Landing};
use crate::{
    ranking::{
        Action, Availability, Hide, MAX_CATEGORY_SIZE, MAX_PINS, Member, Pin, Place, Position,
        ProductId, Provenance, Score, Slot, State, Step, Version,
    },
    refusal::{Code, Refusal, refuse},
};

pub use apply::Facts;
pub use settle::{Need, Settled};

pub struct Draft {
    /// The version that it is to become.
    version: Version,
    steps: Vec<Step>,
    list: List,
    named: Vec<Named>,
    handles: HashMap<ProductId, Handle>,
    /// What is known of the order before the change, by rank.
    slots: HashMap<usize, Slot>,
    /// The states of unnamed members that turned out to need a new score.
    bystanders: HashMap<ProductId, State>,
    /// Whether unnamed members may move too, where that writes fewer scores.
    rearranged: bool,
    respace: Option<(Vec<Handle>, Room)>,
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
    /// What history calls its move, if it has moved.
    action: Action,
}

impl Draft {
    /// Starts from a category of `size` members, of which these are named, each with its rank.
    pub fn new(version: Version, size: usize, mut members: Vec<(usize, Member)>) -> Self {
        members.sort_unstable_by_key(|(rank, _)| *rank);
        let mut draft = Self {
            version,
            steps: Vec::new(),
            list: List::new(size, members.iter().map(|(rank, _)| *rank)),
            named: Vec::with_capacity(members.len()),
            handles: HashMap::with_capacity(members.len()),
            slots: HashMap::with_capacity(members.len()),
            bystanders: HashMap::new(),
            rearranged: false,
            respace: None,
        };
        for (rank, Member { product, score, state }) in members {
            draft.slots.insert(rank, (product.clone(), score));
            draft.name(product, Some((rank, score, state)));
        }
        draft
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// What was asked of it, for history.
    pub fn request(&self) -> Option<String> {
        let json = || serde_json::to_string(&self.steps).expect("steps are JSON");
        (!self.steps.is_empty()).then(json)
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

    pub(in crate::ranking) fn add(
        &mut self,
        products: Vec<(ProductId, Availability)>,
        to: &Place,
    ) -> Result<Landing, Refusal> {
        if self.list.len() + products.len() > MAX_CATEGORY_SIZE {
            refuse!(LimitExceeded, "a category holds at most {MAX_CATEGORY_SIZE} products");
        }
        let mut block = Vec::with_capacity(products.len());
        for (product, availability) in products {
            if self.state(&product).is_some() {
                let detail = format!("product {product:?} is in this category already; move it");
                return Err(Code::AlreadyMember.because(detail).with("product", product));
            }
            let known = self.handles.get(&product).copied();
            let handle = known.unwrap_or_else(|| self.name(product, None));
            let provenance = Provenance { added: self.version, ..Provenance::default() };
            self.named[handle].state = Some(State { provenance, ..State::new(availability) });
            block.push(handle);
        }
        self.note_placed(&block);
        self.place_block(&block, to)
    }

    fn place(&mut self, products: &[ProductId], to: &Place) -> Result<Landing, Refusal> {
        let block = self.members(products)?;
        self.note_placed(&block);
        self.place_block(&block, to)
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

    fn swap(&mut self, a: &ProductId, b: &ProductId) -> Result<[Position; 2], Refusal> {
        let handles = [self.member(a)?, self.member(b)?];
        if let Ok([a, b]) = self.named.get_disjoint_mut(handles) {
            std::mem::swap(&mut a.seat, &mut b.seat);
            std::mem::swap(&mut a.loose, &mut b.loose);
            (a.action, b.action) = (Action::Swap, Action::Swap);
            self.list.swap(handles);
        }
        self.note_placed(&handles);
        Ok(handles.map(|handle| Position::of_rank(self.list.index_of(handle))))
    }

    pub(in crate::ranking) fn remove(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        let block = self.members(products)?;
        self.list.lift(&block);
        block.into_iter().for_each(|handle| self.named[handle].state = None);
        Ok(())
    }

    /// Puts these members first, and writes as few scores as can be.
    fn rearrange(&mut self, products: &[ProductId]) -> Result<(), Refusal> {
        self.rearranged = true;
        self.place_block(&self.members(products)?, &Place::Top).map(drop)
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
    pub(in crate::ranking) fn pin(&mut self, product: &ProductId, pin: Pin) -> Result<(), Refusal> {
        let others = self.named.iter().filter(|other| other.product != *product);
        let pins: Vec<_> =
            others.filter_map(|other| Some((&other.product, other.state?.pin?))).collect();
        if let Some((holder, _)) = pins.iter().find(|(_, other)| other.position == pin.position) {
            let position = pin.position;
            let detail = format!("position {position} is pinned for {holder:?}; unpin that first");
            return Err(Code::PinTaken
                .because(detail)
                .with("product", holder)
                .with("position", position));
        }
        if pins.len() >= MAX_PINS {
            refuse!(LimitExceeded, "a category holds at most {MAX_PINS} pins");
        }
        self.set_pin(product, Some(pin))
    }

    fn set_pin(&mut self, product: &ProductId, pin: Option<Pin>) -> Result<(), Refusal> {
        let version = self.version;
        self.alter(product, |state| (state.pin, state.provenance.pinned) = (pin, version))
    }

    fn set_hide(&mut self, products: &[ProductId], hide: Option<Hide>) -> Result<(), Refusal> {
        let version = self.version;
        products.iter().try_for_each(|product| {
            self.alter(product, |state| (state.hide, state.provenance.hidden) = (hide, version))
        })
    }

    /// Makes room around those of these members that have too little.
    pub fn respace(&mut self, products: &[ProductId], room: Room) -> Result<(), Refusal> {
        self.respace = Some((self.members(products)?, room));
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
            action: Action::Move,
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
            self.named[handle].action = Action::Move;
        }
    }

    fn note_placed(&mut self, block: &[Handle]) {
        for &handle in block {
            if let Some(state) = &mut self.named[handle].state {
                state.provenance.placed = self.version;
            }
        }
    }

    fn place_block(&mut self, block: &[Handle], to: &Place) -> Result<Landing, Refusal> {
        let topmost = self.list.lift(block) as i64;
        let index = match to {
            Place::Top => 0,
            Place::Bottom => i64::MAX,
            Place::Position(position) => position.saturating_sub(1),
            Place::By(distance) => topmost.saturating_add(*distance),
            Place::Before(anchor) => self.list.index_of(self.member(anchor)?) as i64,
            Place::After(anchor) => self.list.index_of(self.member(anchor)?) as i64 + 1,
        };
        let others = self.list.len();
        let index = index.clamp(0, others as i64) as usize;
        self.list.insert(index, block);
        self.loosen(block);
        Ok(Landing { position: Position::of_rank(index), last: index == others })
    }
}

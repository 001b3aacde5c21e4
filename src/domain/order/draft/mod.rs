//! A change being planned.
//!
//! A draft knows only the members that the change names. The others lie between them in *runs*,
//! known by rank alone (`list`), so planning costs the same in a category of any size. `apply` and
//! `placing` carry out the operations, and `rewind` serves replays. Then `layout` assigns scores,
//! and [`Draft::resolve`] asks for the few neighbours it needs and yields the history rows.

mod apply;
mod layout;
mod list;
mod placing;
mod resolve;
mod rewind;

use std::collections::HashMap;

pub use apply::{OpInputs, RecipeRun};
pub use resolve::{MissingData, ResolvedDraft};
pub use rewind::SavedOrder;

use self::list::{Handle, SparseList};
use super::scores::RespacePolicy;
use crate::{
    domain::{
        Action, Hide, MAX_PINS, Member, Pin, Position, ProductId, Score, Slot, State, Step, Version,
    },
    refusal::{Refusal, refusal, refuse},
};

pub struct Draft {
    /// The version that the change will have.
    version: Version,
    steps: Vec<Step>,
    /// The last sort: its step's index, the order that it gave, and the members that it skipped.
    sorted: Option<(usize, SparseList, Vec<Handle>)>,
    kind: DraftKind,
    /// The versions that started the campaigns which are running.
    running: Vec<Version>,
    list: SparseList,
    named: Vec<NamedMember>,
    handles: HashMap<ProductId, Handle>,
    /// What is known of the order before the change, by rank.
    slots: HashMap<usize, Slot>,
    /// The states of unnamed members that turned out to need a new score.
    neighbour_states: HashMap<ProductId, State>,
    /// Whether unnamed members may move too, where that writes fewer scores.
    rearranged: bool,
    respace: Option<(Vec<Handle>, RespacePolicy)>,
}

/// How a draft relates to other changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DraftKind {
    Plain,
    /// It starts a campaign, which will be taken back.
    Temporary,
    /// It takes this version back, or puts it back in force.
    Reverses(Version),
}

struct NamedMember {
    product: ProductId,
    /// Rank, score and state before the change.
    old: Option<(usize, Score, State)>,
    /// `None` while it is not a member.
    state: Option<State>,
    /// The old rank whose score this member has. A swap exchanges these.
    score_rank: Option<usize>,
    /// Whether it was moved away from that rank, and so may need a new score.
    moved: bool,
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
            sorted: None,
            kind: DraftKind::Plain,
            running: Vec::new(),
            list: SparseList::new(size, members.iter().map(|(rank, _)| *rank)),
            named: Vec::with_capacity(members.len()),
            handles: HashMap::with_capacity(members.len()),
            slots: HashMap::with_capacity(members.len()),
            neighbour_states: HashMap::new(),
            rearranged: false,
            respace: None,
        };
        for (rank, Member { product, score, state }) in members {
            draft.slots.insert(rank, (product.clone(), score));
            draft.add_named(product, Some((rank, score, state)));
        }
        draft
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn kind(&self) -> DraftKind {
        self.kind
    }

    /// Makes it the start of a campaign that will end.
    pub fn make_temporary(&mut self) {
        self.kind = DraftKind::Temporary;
        self.running.push(self.version);
    }

    pub fn with_running_plans(self, running: Vec<Version>) -> Self {
        Self { running, ..self }
    }

    /// Whether history needs it even if it writes no member, since a later replay does.
    pub fn must_be_recorded(&self) -> bool {
        match self.kind {
            DraftKind::Plain => false,
            DraftKind::Temporary => !self.steps.is_empty(),
            DraftKind::Reverses(_) => true,
        }
    }

    /// The draft's steps as JSON, for history.
    pub fn request(&mut self) -> Option<String> {
        self.store_sorted_places();
        let json = || serde_json::to_string(&self.steps).expect("steps are JSON");
        (!self.steps.is_empty()).then(json)
    }

    /// The product that is pinned at this position. Every pinned member must have been named.
    pub fn pinned_at(&self, position: Position) -> Option<&ProductId> {
        self.pins().find(|(_, pin)| pin.position == position).map(|(product, _)| product)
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

    /// The named members, in their order so far.
    pub fn order(&self) -> Vec<ProductId> {
        self.list.handles().map(|handle| self.named[handle].product.clone()).collect()
    }

    /// Alters a member's state without recording a step, as for stock, publication and expiry.
    pub fn alter(
        &mut self,
        product: &ProductId,
        edit: impl FnOnce(&mut State),
    ) -> Result<(), Refusal> {
        let handle = self.member(product)?;
        self.named[handle].state.as_mut().map(edit);
        Ok(())
    }

    fn pins(&self) -> impl Iterator<Item = (&ProductId, Pin)> {
        self.named.iter().filter_map(|named| Some((&named.product, named.state?.pin?)))
    }

    fn pin(&mut self, product: &ProductId, pin: Pin) -> Result<(), Refusal> {
        let position = pin.position;
        if let Some(owner) = self.pinned_at(position).filter(|owner| *owner != product) {
            refuse!(PinTaken { product: owner, position } =>
                "position {position} is pinned for {owner:?}; unpin that first");
        }
        if self.pins().filter(|(other, _)| *other != product).count() >= MAX_PINS {
            refuse!(LimitExceeded::TooMany { of: "pins", limit: MAX_PINS } =>
                "a category holds at most {MAX_PINS} pins");
        }
        self.set_pin(product, Some(pin))
    }

    pub(in crate::domain) fn set_pin(
        &mut self,
        product: &ProductId,
        pin: Option<Pin>,
    ) -> Result<(), Refusal> {
        let version = self.version;
        self.alter(product, |state| (state.pin, state.provenance.pinned) = (pin, version))
    }

    pub(in crate::domain) fn set_hide(
        &mut self,
        products: &[ProductId],
        hide: Option<Hide>,
    ) -> Result<(), Refusal> {
        let version = self.version;
        products.iter().try_for_each(|product| {
            self.alter(product, |state| (state.hide, state.provenance.hidden) = (hide, version))
        })
    }

    pub(in crate::domain) fn set_held(
        &mut self,
        products: &[ProductId],
        held: bool,
    ) -> Result<(), Refusal> {
        products.iter().try_for_each(|product| self.alter(product, |state| state.held = held))
    }

    /// Widens the score gaps around these members, where they are too tight.
    pub fn respace(&mut self, products: &[ProductId], room: RespacePolicy) -> Result<(), Refusal> {
        self.respace = Some((self.members(products)?, room));
        Ok(())
    }

    fn add_named(&mut self, product: ProductId, old: Option<(usize, Score, State)>) -> Handle {
        let handle = self.named.len();
        self.handles.insert(product.clone(), handle);
        self.named.push(NamedMember {
            product,
            old,
            state: old.map(|(.., state)| state),
            score_rank: old.map(|(rank, ..)| rank),
            moved: false,
            action: Action::Move,
        });
        handle
    }

    /// Returns the product's handle, adding it to the named products if need be.
    fn handle(&mut self, product: &ProductId) -> Handle {
        let known = self.handles.get(product).copied();
        known.unwrap_or_else(|| self.add_named(product.clone(), None))
    }

    fn member(&self, product: &ProductId) -> Result<Handle, Refusal> {
        let handle =
            self.handles.get(product).filter(|&&handle| self.named[handle].state.is_some());
        handle.copied().ok_or_else(|| {
            refusal!(UnknownProduct::NotInCategory { product } =>
                "product {product:?} is not in this category")
        })
    }

    fn members(&self, products: &[ProductId]) -> Result<Vec<Handle>, Refusal> {
        products.iter().map(|product| self.member(product)).collect()
    }
}

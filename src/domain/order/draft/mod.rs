//! A change being planned.
//!
//! A draft knows only the members that the change names. The others lie between them in *runs*,
//! known by rank alone (`list`), so planning costs the same in a category of any size. `apply` carries
//! out operations, through `placing` and `decisions`. Automatic ones go around the `fixed` members,
//! and keep a place for those that they take `away`. `restore` goes back to a past time, and `rewind`
//! serves replays. Then `layout` assigns scores, and [`Draft::resolve`] asks for the few neighbours it needs and yields the history rows.

mod apply;
mod away;
mod by_hand;
mod decisions;
mod fixed;
mod layout;
mod list;
mod masked;
mod placing;
mod planned;
mod resolve;
mod restore;
mod rewind;

use std::collections::{BTreeMap, HashMap};

pub use apply::{Holding, OpInputs, RecipeRun};
pub use by_hand::HandDecisions;
pub use placing::Newcomer;
pub use resolve::{MissingData, ResolvedDraft};
pub use restore::{MemberSource, PastCategory};

use self::{
    away::{AwayLinks, Link},
    list::{Handle, SparseList},
};
use super::scores::RespacePolicy;
use crate::{
    domain::{Action, Member, ProductId, Score, Slot, State, Step, Time, Version},
    refusal::{Refusal, refusal},
};

pub struct Draft {
    /// The version that the change will have.
    version: Version,
    steps: Vec<Step>,
    /// The last sort: its step's index, the order that it gave, and the members that it skipped.
    sorted: Option<(usize, SparseList, Vec<Handle>)>,
    kind: DraftKind,
    /// The versions that it takes back or puts back in force, ascending.
    reversed: Vec<Version>,
    /// The versions that started the campaigns which are running.
    running: Vec<Version>,
    /// A hold counts until this time reaches its end.
    now: Time,
    list: SparseList,
    away: AwayLinks,
    /// Products that a running plan has removed, and that this change removes too.
    removed_again: BTreeMap<ProductId, State>,
    named: Vec<NamedMember>,
    handles: HashMap<ProductId, Handle>,
    /// What is known of the order before the change, by rank.
    slots: HashMap<usize, Slot>,
    /// The states of unnamed members that turned out to need a new score.
    neighbour_states: HashMap<ProductId, State>,
    /// Whether unnamed members may move too, where that writes fewer scores.
    rearranged: bool,
    /// After a recipe's run, the number of the tie that each member is in, if it is in a large one.
    ties: Option<HashMap<Handle, usize>>,
    respace: Option<(Vec<Handle>, RespacePolicy)>,
}

/// How a draft relates to other changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DraftKind {
    Plain,
    /// It starts a campaign, which will be taken back.
    Temporary,
    /// It takes other changes back, or puts them back in force.
    Reversal,
}

struct NamedMember {
    product: ProductId,
    /// Rank, score and state before the change.
    old: Option<(usize, Score, State)>,
    /// Its place and state before the change, if it was away.
    old_absence: Option<Box<(Link, State)>>,
    /// `None` while it is neither a member nor away.
    state: Option<State>,
    /// The old rank whose score this member has. A swap exchanges these.
    score_rank: Option<usize>,
    /// Whether it was moved away from that rank, and so may need a new score.
    moved: bool,
    /// What history calls its move, if it has moved.
    action: Action,
}

impl NamedMember {
    fn old_state(&self) -> Option<State> {
        self.old.map(|(.., state)| state).or(self.old_absence.as_ref().map(|old| old.1))
    }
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
            reversed: Vec::new(),
            running: Vec::new(),
            now: Time::MIN_UTC,
            away: AwayLinks::default(),
            removed_again: BTreeMap::new(),
            list: SparseList::new(size, members.iter().map(|(rank, _)| *rank)),
            named: Vec::with_capacity(members.len()),
            handles: HashMap::with_capacity(members.len()),
            slots: HashMap::with_capacity(members.len()),
            neighbour_states: HashMap::new(),
            rearranged: false,
            ties: None,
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

    pub fn reversed(&self) -> &[Version] {
        &self.reversed
    }

    /// Makes it the start of a campaign that will end.
    pub fn make_temporary(&mut self) {
        self.kind = DraftKind::Temporary;
        self.running.push(self.version);
    }

    pub fn at(self, now: Time, running: Vec<Version>) -> Self {
        Self { now, running, ..self }
    }

    /// Adds a step that alters no member.
    pub fn note(&mut self, step: Step) {
        self.steps.push(step);
    }

    /// Whether history needs it even if it writes no member, since a later replay does.
    pub fn must_be_recorded(&self) -> bool {
        match self.kind {
            DraftKind::Plain => self.steps.iter().any(Step::awaits_a_plans_end),
            DraftKind::Temporary => !self.steps.is_empty(),
            DraftKind::Reversal => true,
        }
    }

    /// The draft's steps as JSON, for history.
    pub fn request(&mut self) -> Option<String> {
        self.store_sorted_places();
        let plans = Vec::from_iter(self.running.iter().copied().filter(|it| *it < self.version));
        let needs_plans = |step: &Step| match step.places() {
            // Without the step, a sort that left products alone would pass for one of the second release.
            Some(places) => !plans.is_empty() || !places.is_empty(),
            None => !plans.is_empty() && (step.goes_around() || matches!(step, Step::Hold { .. })),
        };
        if self.steps.iter().any(needs_plans) {
            self.steps.insert(0, Step::During { plans });
        }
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

    /// How many steps it has taken.
    pub fn steps(&self) -> usize {
        self.steps.len()
    }

    /// The state of a named product, if it is a member.
    pub fn state(&self, product: &ProductId) -> Option<State> {
        let handle = self.handles.get(product).filter(|handle| !self.away.contains(**handle))?;
        self.named[*handle].state
    }

    /// The state of a named product, if it is a member or away.
    pub fn decisions(&self, product: &ProductId) -> Option<State> {
        self.named[*self.handles.get(product)?].state
    }

    /// The named members, in their order so far.
    pub fn order(&self) -> Vec<ProductId> {
        self.list.handles().map(|handle| self.named[handle].product.clone()).collect()
    }

    /// Alters the state of a member or an absentee without recording a step, as for stock and expiry.
    pub fn alter(
        &mut self,
        product: &ProductId,
        edit: impl FnOnce(&mut State),
    ) -> Result<(), Refusal> {
        let handle = self.member_or_absentee(product)?;
        edit(self.state_mut(handle));
        Ok(())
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
            old_absence: None,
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

    fn state_mut(&mut self, handle: Handle) -> &mut State {
        self.named[handle].state.as_mut().expect("it is a member or away")
    }

    fn member(&self, product: &ProductId) -> Result<Handle, Refusal> {
        self.state(product).map(|_| self.handles[product]).ok_or_else(|| not_a_member(product))
    }

    fn member_or_absentee(&self, product: &ProductId) -> Result<Handle, Refusal> {
        self.decisions(product).map(|_| self.handles[product]).ok_or_else(|| not_a_member(product))
    }

    fn members(&self, products: &[ProductId]) -> Result<Vec<Handle>, Refusal> {
        products.iter().map(|product| self.member(product)).collect()
    }
}

fn not_a_member(product: &ProductId) -> Refusal {
    refusal!(UnknownProduct::NotInCategory { product } => "product {product:?} is not in this category")
}

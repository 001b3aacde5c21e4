//! What a change was asked to do, as history keeps it: enough to do it again, and no more.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::sort::{Direction, SortBy};
use crate::domain::{
    Action, CategoryId, Hide, Hold, NewProducts, Pin, Place, Position, ProductId, RecipeId, Time,
    Version,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Step {
    Add {
        products: Vec<ProductId>,
        to: Place,
        landed: Landing,
    },
    /// An add that gave no place.
    Append {
        products: Vec<ProductId>,
        to: NewProducts,
    },
    Move {
        products: Vec<ProductId>,
        to: Place,
        landed: Landing,
    },
    Swap {
        a: ProductId,
        b: ProductId,
        landed: [Position; 2],
    },
    Remove {
        products: Vec<ProductId>,
    },
    /// Removes products that are deleted from the catalog.
    Delete {
        products: Vec<ProductId>,
    },
    Arrange {
        products: Vec<ProductId>,
    },
    Sort {
        by: SortBy,
        order: Option<Direction>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        places: Places,
    },
    Copy {
        from: CategoryId,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        places: Places,
    },
    Rank {
        /// `None` if its keys were given directly.
        recipe: Option<RecipeId>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        places: Places,
    },
    Hold {
        products: Vec<ProductId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        until: Option<Time>,
        /// The positions of those that it was asked to hold where they were.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        at: Places,
        /// The plan that it ends with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plan: Option<Uuid>,
    },
    /// What a plan's start would have held if it had had no end. Undoing its end applies it for good.
    HoldIfRedone {
        products: Vec<ProductId>,
    },
    Release {
        products: Vec<ProductId>,
    },
    Pin {
        product: ProductId,
        position: Position,
        until: Option<Time>,
        /// Its curated position, unless it was away.
        at: Option<Position>,
        /// The plan that it ends with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plan: Option<Uuid>,
    },
    Unpin {
        product: ProductId,
    },
    Hide {
        products: Vec<ProductId>,
        until: Option<Time>,
        /// The curated positions of the first products. The rest were away.
        at: Vec<Position>,
        /// The plan that it ends with.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plan: Option<Uuid>,
    },
    Show {
        products: Vec<ProductId>,
    },
    // These steps come from a source such as a file. Their products are in the change's rows.
    Join {
        to: NewProducts,
    },
    Leave,
    /// Sets the whole order, as a source has it or as it once was.
    Reorder {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        places: Places,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        restored: Option<Box<Restored>>,
    },
    /// The second release's `Join`, which shifted held products.
    Enrol {
        to: NewProducts,
    },
    /// The second release's `Leave`, which ended a product's pin, hide and hold.
    Dismiss,
    /// Removes every member.
    Clear,
    /// Counts members as added by hand, since someone undid their removal by a rule.
    Keep {
        products: Vec<ProductId>,
    },
    /// The versions that started the plans whose products the other steps went around.
    During {
        plans: Vec<Version>,
    },
    /// Someone ended a plan ahead of this end, or one that had none.
    EndEarly {
        until: Option<Time>,
    },
    /// The versions that an undo of several changes takes back or puts back, each with whether it then stands.
    Reverse {
        stands: Vec<(Version, bool)>,
    },
    /// A rule took away over half of the category's members.
    MassRemoval {
        taken: usize,
        of: usize,
    },
}

/// What a restore did that the order after it does not show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    pub at: Time,
    /// The members that it brought back, each with the version that had added it.
    pub added: Vec<(ProductId, Version)>,
    pub held: Vec<HeldPlace>,
    /// The plans that were running, and the moves to the order that it would have given without them.
    pub plans: Vec<Uuid>,
    pub without_plans: Places,
    pub masked: Masked,
}

/// The members and decisions that a restore would have given, had no running plan acted on them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Masked {
    /// Each with the version that had added it.
    pub members: Vec<(ProductId, Version)>,
    pub gone: Vec<ProductId>,
    pub pins: MaskedDecisions<Pin>,
    pub hides: MaskedDecisions<Hide>,
    pub holds: MaskedDecisions<Hold>,
}

pub type MaskedDecisions<T> = Vec<(ProductId, Option<T>)>;

/// A held product, with its `put_last` and the position that it had or was owed.
pub type HeldPlace = (ProductId, bool, Option<Position>);

/// Where a sort would have put the members that it had to leave alone, or that a later step of its
/// change moved. The others' order can be read from history.
pub type Places = Vec<(ProductId, Position)>;

/// Where a block ended up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    /// The position of the block's first product.
    pub position: Position,
    /// Whether nothing came after it.
    pub last: bool,
}

impl Step {
    /// Whether it is a restore that will show more once a running plan has ended.
    pub fn awaits_a_plans_end(&self) -> bool {
        matches!(self, Self::Reorder { restored: Some(it), .. } if !it.without_plans.is_empty() || it.masked != Masked::default())
    }

    /// The products that it names, anchors aside, and what it does to them.
    pub fn subjects(&self) -> Option<(Action, Vec<&ProductId>)> {
        Some(match self {
            Self::Add { products, .. } | Self::Append { products, .. } => {
                (Action::Add, products.iter().collect())
            }

            Self::Move { products, .. } | Self::Arrange { products } => {
                (Action::Move, products.iter().collect())
            }
            Self::Swap { a, b, .. } => (Action::Swap, vec![a, b]),
            Self::Remove { products } | Self::Delete { products } => {
                (Action::Remove, products.iter().collect())
            }
            Self::Pin { product, .. } => (Action::Pin, vec![product]),
            Self::Unpin { product } => (Action::Unpin, vec![product]),
            Self::Hide { products, .. } => (Action::Hide, products.iter().collect()),
            Self::Show { products } => (Action::Show, products.iter().collect()),
            Self::Hold { products, .. } => (Action::Hold, products.iter().collect()),
            Self::Release { products } => (Action::Release, products.iter().collect()),
            _ => return None,
        })
    }

    /// The products that it adds, moves or removes by name.
    pub fn placed(&self) -> Vec<&ProductId> {
        self.subjects()
            .filter(|(action, _)| action.places())
            .map_or(vec![], |(_, products)| products)
    }

    /// The products that it gives a place of someone's choosing.
    pub fn positioned(&self) -> Vec<&ProductId> {
        match self {
            Self::Append { .. } | Self::Remove { .. } | Self::Delete { .. } => vec![],
            _ => self.placed(),
        }
    }

    pub fn anchor(&self) -> Option<&ProductId> {
        match self {
            Self::Add { to, .. } | Self::Move { to, .. } => to.anchor(),
            _ => None,
        }
    }

    /// The products whose places decide where it puts its own.
    pub fn landmarks(&self) -> Vec<&ProductId> {
        match self {
            Self::Swap { a, b, .. } => vec![a, b],
            Self::Hold { at, .. } => at.iter().map(|(product, _)| product).collect(),
            _ => Vec::from_iter(self.anchor()),
        }
    }

    /// The step's [`Places`], or `None` unless it orders every member.
    pub fn places(&self) -> Option<&[(ProductId, Position)]> {
        match self {
            Self::Sort { places, .. }
            | Self::Copy { places, .. }
            | Self::Rank { places, .. }
            | Self::Reorder { places, .. } => Some(places),
            _ => None,
        }
    }

    /// Whether it leaves fixed products in their positions.
    pub fn goes_around(&self) -> bool {
        self.places().is_some()
            || matches!(
                self,
                Self::Append { .. } | Self::Delete { .. } | Self::Join { .. } | Self::Leave
            )
    }
}

//! What a merchandiser can ask of an order.

use std::collections::HashSet;

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::sort::{Direction, SortBy};
use crate::{
    ranking::{CategoryId, MAX_CATEGORY_SIZE, Position, ProductId},
    refusal::{Code, Refusal, refuse},
};

const MAX_OPS: usize = 1_000;
/// Each of these reads a whole category.
const MAX_SORTS_AND_COPIES: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Op {
    /// `to` defaults to the category's `new_products`.
    Add {
        products: Vec<ProductId>,
        to: Option<Place>,
    },
    /// The products land as one block, in this order.
    Move {
        products: Vec<ProductId>,
        to: Place,
    },
    Swap {
        a: ProductId,
        b: ProductId,
    },
    Remove {
        products: Vec<ProductId>,
    },
    /// These members come first, in this order; the others follow in theirs.
    Arrange {
        products: Vec<ProductId>,
    },
    /// Stable, with missing values last.
    Sort {
        by: SortBy,
        order: Option<Direction>,
    },
    /// Arranges by another category's curated order.
    Copy {
        from: CategoryId,
    },
    Pin {
        product: ProductId,
        position: Position,
        until: Option<DateTime<Utc>>,
    },
    Unpin {
        product: ProductId,
    },
    Hide {
        products: Vec<ProductId>,
        until: Option<DateTime<Utc>>,
    },
    Show {
        products: Vec<ProductId>,
    },
}

/// A place past either end means that end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Top,
    Bottom,
    /// Where the block's first product ends up.
    Position(i64),
    Before(ProductId),
    After(ProductId),
    /// From the block's topmost product; negative is toward the top.
    By(i64),
}

/// Operations that apply one after another, all or none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Ops(pub Vec<Op>);

impl Op {
    /// The products it names, its anchor aside.
    pub fn subjects(&self) -> Vec<&ProductId> {
        match self {
            Self::Add { products, .. }
            | Self::Move { products, .. }
            | Self::Remove { products }
            | Self::Arrange { products }
            | Self::Hide { products, .. }
            | Self::Show { products } => products.iter().collect(),
            Self::Swap { a, b } => vec![a, b],
            Self::Pin { product, .. } | Self::Unpin { product } => vec![product],
            Self::Sort { .. } | Self::Copy { .. } => vec![],
        }
    }

    pub fn anchor(&self) -> Option<&ProductId> {
        match self {
            Self::Add { to: Some(to), .. } | Self::Move { to, .. } => to.anchor(),
            _ => None,
        }
    }

    /// To the microsecond, as Postgres keeps it.
    pub fn until(&self) -> Option<DateTime<Utc>> {
        match self {
            Self::Pin { until, .. } | Self::Hide { until, .. } => {
                until.map(|until| until.trunc_subsecs(6))
            }
            _ => None,
        }
    }

    fn acts_on_all(&self) -> bool {
        matches!(self, Self::Sort { .. } | Self::Copy { .. })
    }

    fn check(&self) -> Result<(), Refusal> {
        let subjects = self.subjects();
        let mut seen = HashSet::new();
        if let Some(twice) = subjects.iter().find(|product| !seen.insert(**product)) {
            let detail = format!("product {twice:?} is named twice in one operation; name it once");
            return Err(Code::DuplicateProduct.because(detail).with("product", twice));
        }
        let lone_move = matches!(self, Self::Move { .. }) && subjects.len() == 1;
        if let Some(anchor) = self.anchor().filter(|anchor| seen.contains(anchor) && !lone_move) {
            let detail = format!("the anchor {anchor:?} is in the block; choose one outside it");
            return Err(Code::InvalidAnchor.because(detail).with("product", anchor));
        }
        match self {
            Self::Add { to: Some(Place::By(_)), .. } => {
                refuse!(InvalidInput, "an added product has no place for `by` to count from")
            }
            Self::Pin { position, .. } if !(1..=MAX_CATEGORY_SIZE as i32).contains(&position.0) => {
                refuse!(
                    InvalidInput,
                    "a pin's position is 1 to {MAX_CATEGORY_SIZE}, not {position}"
                )
            }
            _ => Ok(()),
        }
    }
}

impl Place {
    pub fn anchor(&self) -> Option<&ProductId> {
        match self {
            Self::Before(anchor) | Self::After(anchor) => Some(anchor),
            _ => None,
        }
    }
}

impl Ops {
    pub fn check(&self) -> Result<(), Refusal> {
        if self.0.len() > MAX_OPS {
            refuse!(LimitExceeded, "a change takes at most {MAX_OPS} ops, not {}", self.0.len());
        }
        if self.0.iter().filter(|op| op.acts_on_all()).count() > MAX_SORTS_AND_COPIES {
            refuse!(
                LimitExceeded,
                "a change takes at most {MAX_SORTS_AND_COPIES} sorts and copies"
            );
        }
        self.0.iter().try_for_each(Op::check)
    }

    /// The products these operations act on; `None` means every member.
    pub fn acted_on(&self) -> Option<Vec<ProductId>> {
        let subjects = || self.0.iter().flat_map(Op::subjects).cloned().collect();
        (!self.0.iter().any(Op::acts_on_all)).then(subjects)
    }

    /// Every product they name, anchors too.
    pub fn named(&self) -> Vec<ProductId> {
        self.0.iter().flat_map(|op| op.subjects().into_iter().chain(op.anchor())).cloned().collect()
    }

    pub fn added(&self) -> Vec<ProductId> {
        let adds = self.0.iter().filter(|op| matches!(op, Op::Add { .. }));
        adds.flat_map(Op::subjects).cloned().collect()
    }
}

use std::collections::HashSet;

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    rules::RankKeys,
    sort::{Direction, SortBy},
};
use crate::{
    domain::{CategoryId, Condition, MAX_CATEGORY_SIZE, Position, ProductId, RecipeId},
    refusal::{Refusal, refuse},
};

pub(super) const MAX_OPS: usize = 1_000;
/// Sorts and conditions are limited because each reads a whole category.
const MAX_SORTS: usize = 10;
const MAX_CONDITIONS: usize = 20;

/// Where there is a `where`, it stands in place of `products`. Its matches keep their present order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Op {
    /// `to` defaults to the category's `new_products`.
    Add {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        products: Option<Vec<ProductId>>,
        #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        condition: Option<Condition>,
        to: Option<Place>,
    },
    /// The products land as one block, in this order.
    Move {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        products: Option<Vec<ProductId>>,
        #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        condition: Option<Condition>,
        to: Place,
    },
    Swap {
        a: ProductId,
        b: ProductId,
    },
    Remove {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        products: Option<Vec<ProductId>>,
        #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        condition: Option<Condition>,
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
    /// Runs the category's recipe now, or else the one named, or these keys.
    Rank {
        #[serde(skip_serializing_if = "Option::is_none")]
        recipe: Option<RecipeId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        rank: Option<RankKeys>,
    },
    /// Brings back the curated order, members, pins, hides and holds of that time. Running plans, and the say of
    /// a rule or a shop over members, stay as they are now.
    Restore {
        at: DateTime<Utc>,
    },
    /// These keep their curated positions through sorts and automatic changes.
    Hold {
        products: Vec<ProductId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        until: Option<DateTime<Utc>>,
    },
    Release {
        products: Vec<ProductId>,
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
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        products: Option<Vec<ProductId>>,
        #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        condition: Option<Condition>,
        until: Option<DateTime<Utc>>,
    },
    Show {
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        products: Option<Vec<ProductId>>,
        #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        condition: Option<Condition>,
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
    /// The products that the operation names, apart from its anchor.
    pub fn subjects(&self) -> Vec<&ProductId> {
        match self {
            Self::Add { products, .. }
            | Self::Move { products, .. }
            | Self::Remove { products, .. }
            | Self::Hide { products, .. }
            | Self::Show { products, .. } => products.iter().flatten().collect(),
            Self::Arrange { products }
            | Self::Hold { products, .. }
            | Self::Release { products } => products.iter().collect(),
            Self::Swap { a, b } => vec![a, b],
            Self::Pin { product, .. } | Self::Unpin { product } => vec![product],
            Self::Sort { .. } | Self::Copy { .. } | Self::Rank { .. } | Self::Restore { .. } => {
                vec![]
            }
        }
    }

    /// Its list of products, to be narrowed or filled in.
    pub fn block_mut(&mut self) -> Option<&mut Vec<ProductId>> {
        match self {
            Self::Add { products, .. }
            | Self::Move { products, .. }
            | Self::Remove { products, .. }
            | Self::Hide { products, .. }
            | Self::Show { products, .. } => Some(products.get_or_insert_default()),
            Self::Arrange { products }
            | Self::Hold { products, .. }
            | Self::Release { products } => Some(products),
            _ => None,
        }
    }

    pub fn condition(&self) -> Option<&Condition> {
        self.selection()?.1
    }

    /// For an operation that takes `products` or `where`: whether it has products, and its `where`.
    fn selection(&self) -> Option<(bool, Option<&Condition>)> {
        match self {
            Self::Add { products, condition, .. }
            | Self::Move { products, condition, .. }
            | Self::Remove { products, condition }
            | Self::Hide { products, condition, .. }
            | Self::Show { products, condition } => Some((products.is_some(), condition.as_ref())),
            _ => None,
        }
    }

    fn place(&self) -> Option<&Place> {
        match self {
            Self::Add { to: Some(to), .. } | Self::Move { to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn anchor(&self) -> Option<&ProductId> {
        self.place()?.anchor()
    }

    /// The expiry time, truncated to microseconds as Postgres stores it.
    pub fn until(&self) -> Option<DateTime<Utc>> {
        match self {
            Self::Pin { until, .. } | Self::Hide { until, .. } | Self::Hold { until, .. } => {
                until.map(|until| until.trunc_subsecs(6))
            }
            _ => None,
        }
    }

    /// Whether it leaves fixed members in their positions.
    pub fn goes_around(&self) -> bool {
        self.orders_all() || matches!(self, Self::Add { to: None, .. })
    }

    pub fn orders_all(&self) -> bool {
        matches!(
            self,
            Self::Sort { .. } | Self::Copy { .. } | Self::Rank { .. } | Self::Restore { .. }
        )
    }

    fn check(&self) -> Result<(), Refusal> {
        if self
            .selection()
            .is_some_and(|(has_products, condition)| has_products == condition.is_some())
        {
            refuse!(InvalidInput, "an operation takes either `products` or `where`");
        }
        let subjects = self.subjects();
        let mut seen = HashSet::new();
        if let Some(twice) = subjects.iter().find(|product| !seen.insert(**product)) {
            refuse!(DuplicateProduct { product: twice } =>
                "product {twice:?} is named twice in one operation; name it once");
        }
        let lone_move = matches!(self, Self::Move { .. }) && subjects.len() == 1;
        if let Some(anchor) = self.anchor().filter(|anchor| seen.contains(anchor) && !lone_move) {
            refuse!(InvalidAnchor { product: anchor } =>
                "the anchor {anchor:?} is in the block; choose one outside it");
        }
        match self {
            Self::Rank { recipe: Some(_), rank: Some(_) } => {
                refuse!(InvalidInput, "give `recipe` or `rank`, not both")
            }
            Self::Add { to: Some(Place::By(_)), .. } => {
                refuse!(InvalidInput, "an added product has no place for `by` to count from")
            }
            Self::Pin { position, .. } if !(1..=MAX_CATEGORY_SIZE as i32).contains(&position.0) => {
                let (field, max) = ("position", MAX_CATEGORY_SIZE);
                refuse!(InvalidInput::OutOfRange { field, min: 1, max } =>
                    "a pin's position is 1 to {max}, not {position}")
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
            refuse!(LimitExceeded::TooMany { of: "steps", limit: MAX_OPS } =>
                "a change takes at most {MAX_OPS} ops, not {}", self.0.len());
        }
        if self.0.iter().filter(|op| op.orders_all()).count() > MAX_SORTS {
            refuse!(LimitExceeded::TooMany { of: "sorts", limit: MAX_SORTS } =>
                "a change takes at most {MAX_SORTS} sorts and copies, recipe runs among them");
        }
        if self.0.iter().filter_map(Op::condition).count() > MAX_CONDITIONS {
            refuse!(LimitExceeded::TooMany { of: "conditions", limit: MAX_CONDITIONS } =>
                "a change takes at most {MAX_CONDITIONS} ops with `where`");
        }
        let from_restore = self.0.iter().skip_while(|op| !matches!(op, Op::Restore { .. }));
        if from_restore.skip(1).any(Op::orders_all) {
            refuse!(InvalidInput::OrdersAfterRestore =>
        "a `restore` sets the whole order, so no sort, copy, rank or other restore may follow it in one change");
        }
        self.0.iter().try_for_each(Op::check)
    }

    /// The products to check for conflicts with other people's changes, including those `matched`
    /// by conditions. `None` means every member. A recipe run skips held products, so it has none.
    pub fn acted_on<'a>(
        &'a self,
        matched: impl Iterator<Item = &'a ProductId>,
    ) -> Option<Vec<ProductId>> {
        let sorts = self
            .0
            .iter()
            .any(|op| matches!(op, Op::Sort { .. } | Op::Copy { .. } | Op::Restore { .. }));
        (!sorts).then(|| self.0.iter().flat_map(Op::subjects).chain(matched).cloned().collect())
    }

    /// Whether they run a recipe, and place nothing else.
    pub fn is_recipe_run(&self) -> bool {
        let is_run = |op: &Op| matches!(op, Op::Rank { .. });
        self.0.iter().any(is_run)
            && self
                .0
                .iter()
                .all(|op| is_run(op) || matches!(op, Op::Hold { .. } | Op::Release { .. }))
    }

    /// Every product they name, anchors too.
    pub fn named(&self) -> Vec<ProductId> {
        self.0.iter().flat_map(|op| op.subjects().into_iter().chain(op.anchor())).cloned().collect()
    }

    /// The ranks that the operations move products to, which may lie past the end.
    pub fn destinations(&self) -> Vec<usize> {
        let rank = |op: &Op| match op.place()? {
            Place::Top => Some(0),
            Place::Bottom => Some(MAX_CATEGORY_SIZE),
            Place::Position(n) => Some((*n).clamp(1, MAX_CATEGORY_SIZE as i64) as usize - 1),
            Place::Before(_) | Place::After(_) | Place::By(_) => None,
        };
        self.0.iter().filter_map(rank).collect()
    }

    pub fn added(&self) -> Vec<ProductId> {
        let adds = self.0.iter().filter(|op| matches!(op, Op::Add { .. }));
        adds.flat_map(Op::subjects).cloned().collect()
    }
}

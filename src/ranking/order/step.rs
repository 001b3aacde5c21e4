//! What a change was asked to do, as history keeps it: enough to do it again, and no more.

use serde::{Deserialize, Serialize};

use super::sort::{Direction, SortBy};
use crate::ranking::{CategoryId, NewProducts, Place, Position, ProductId, Time};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Step {
    Add {
        products: Vec<ProductId>,
        to: Place,
        landed: Landing,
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
    Arrange {
        products: Vec<ProductId>,
    },
    Sort {
        by: SortBy,
        order: Option<Direction>,
    },
    Copy {
        from: CategoryId,
    },
    Pin {
        product: ProductId,
        position: Position,
        until: Option<Time>,
    },
    Unpin {
        product: ProductId,
    },
    Hide {
        products: Vec<ProductId>,
        until: Option<Time>,
    },
    Show {
        products: Vec<ProductId>,
    },
    // A source such as a file names no products here. They are those of the change's rows.
    Enrol {
        to: NewProducts,
    },
    Dismiss,
    Reorder,
    /// Removes every member.
    Clear,
}

/// Where a block ended up.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Landing {
    /// Of its first product.
    pub position: Position,
    /// Whether nothing came after it.
    pub last: bool,
}

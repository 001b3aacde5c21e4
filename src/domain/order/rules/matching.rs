use std::collections::BTreeSet;

/// Which of a product's variants meet a condition. Only a test of an option tells them apart, so
/// "size M and red" finds no product that has just a blue M and a red L.
#[derive(PartialEq)]
pub enum Matching {
    Nothing,
    /// The indexes of at least one variant.
    Variants(BTreeSet<usize>),
    Product,
}

impl Matching {
    pub fn of(matches: bool) -> Self {
        if matches { Self::Product } else { Self::Nothing }
    }

    pub fn of_variants(indexes: BTreeSet<usize>) -> Self {
        if indexes.is_empty() { Self::Nothing } else { Self::Variants(indexes) }
    }

    pub fn and(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Nothing => self,
            Self::Product => other(),
            Self::Variants(these) => match other() {
                Self::Nothing => Self::Nothing,
                Self::Product => Self::Variants(these),
                Self::Variants(those) => Self::of_variants(&these & &those),
            },
        }
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Nothing => other(),
            Self::Product => self,
            Self::Variants(these) => match other() {
                Self::Nothing => Self::Variants(these),
                Self::Product => Self::Product,
                Self::Variants(those) => Self::Variants(&these | &those),
            },
        }
    }
}

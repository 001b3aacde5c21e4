//! The orders that a file lists, and how their signals are told from each other and from a pull's.
//!
//! An order's signals share its [`OrderKey`], and add up to what it comes to now. So a later file counts only
//! differences. A file has none of the ids that a pull goes by, so those two meet by product and [`SaleTime`].

use chrono::{DurationRound, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use rust_decimal::Decimal;

use crate::domain::{Hash, SignalId, Time};

/// The time of day of a sale that has only a date.
pub const NOON: NaiveTime = NaiveTime::from_hms_opt(12, 0, 0).expect("it is a time");
/// `migrations/` has an index for the signals of each.
pub const FROM_FILE: &str = "file:";
pub const FROM_PULL: &str = "gid://shopify/LineItem/";
const WHOLE_DAY: &str = "file:day-";

pub struct OrderFile {
    pub items: Vec<Item>,
    /// Oldest first.
    pub orders: Vec<Order>,
    /// Whether amounts are net of refunds so far. A higher one is then from an older file.
    pub only_falls: bool,
}

/// What a line calls its product.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub sku: Option<String>,
    pub name: Option<String>,
}

pub struct Order {
    pub key: OrderKey,
    pub at: Time,
    /// Whether it was cancelled or wholly refunded.
    pub is_void: bool,
    pub lines: Vec<OrderLine>,
}

pub struct OrderLine {
    /// Its index in [`OrderFile::items`].
    pub item: usize,
    /// Where it is in the file.
    pub line: u32,
    /// Units and revenue, as far as the file gives them.
    pub amounts: [Option<Decimal>; 2],
}

/// What the ids of an order's signals start with. It is a hash, so nothing of the order is kept.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OrderKey(pub String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SaleTime {
    /// A spreadsheet that saves a file again drops the seconds.
    Minute(Time),
    /// By its noon.
    Day(Time),
}

impl Item {
    /// The titles that its name may stand for, longest first. A line's name is the title, " - " and the variant.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        let whole = self.name.as_deref().into_iter();
        whole.flat_map(|name| {
            [name].into_iter().chain(name.rmatch_indices(" - ").map(|(end, _)| &name[..end]))
        })
    }
}

impl OrderKey {
    pub fn new(name: &str, has_time: bool) -> Self {
        let prefix = if has_time { FROM_FILE } else { WHOLE_DAY };
        Self(format!("{prefix}{}", hex::encode(&Hash::of(name).0[..10])))
    }

    /// An id that is new, as each write has a revision of its own.
    pub fn signal_id(&self, revision: i64, nth: usize) -> SignalId {
        format!("{}/{revision:x}.{nth:x}", self.0).parse().expect("it is short and printable")
    }

    pub fn sale_time(&self, at: Time) -> SaleTime {
        if self.0.starts_with(WHOLE_DAY) { SaleTime::Day(at) } else { SaleTime::minute(at) }
    }
}

impl SaleTime {
    /// The times that a file may give a sale which a pull has at `at`.
    pub fn of_pulled(at: Time, zone: Tz) -> [Self; 2] {
        let noon = at.with_timezone(&zone).with_time(NOON).earliest();
        [Self::minute(at), Self::Day(noon.map_or(at, |noon| noon.to_utc()))]
    }

    pub fn start(self) -> Time {
        let (Self::Minute(time) | Self::Day(time)) = self;
        time
    }

    fn minute(at: Time) -> Self {
        Self::Minute(at.duration_trunc(TimeDelta::minutes(1)).unwrap_or(at))
    }
}

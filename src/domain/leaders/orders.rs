//! The orders that a file lists, and how their signals are told from each other and from a pull's.
//!
//! An order's signals share its [`OrderKey`], and add up to what it comes to now. So a later file counts only
//! differences. Pulls, and sheets that name no orders, share no key with other files, and meet them by product and
//! [`SaleTime`].

use std::collections::{BTreeSet, HashMap, HashSet};

use chrono::{DurationRound, NaiveTime, TimeDelta};
use chrono_tz::Tz;
use rust_decimal::Decimal;

use crate::domain::{Hash, ProductId, SignalId, Time};

/// The time of day of a sale that has only a date.
pub const NOON: NaiveTime = NaiveTime::from_hms_opt(12, 0, 0).expect("it is a time");
/// `migrations/` has an index for the signals of files, and one for those of pulls.
pub const FROM_FILE: &str = "file:";
/// What the ids of order lines start with in Shopify, Vendure and Medusa.
pub const FROM_PULLS: [&str; 3] = ["gid://shopify/LineItem/", "vendure/", "ordli_"];
/// What the key starts with of rows that have only their time in common.
pub const UNNAMED: &str = "file:at-";
/// Parts of a signal's id.
pub const RETURN: &str = ".return";
pub const WHOLE_DAY: &str = ".day";

pub struct OrderFile {
    pub items: Vec<Item>,
    /// Oldest first.
    pub orders: Vec<Order>,
    pub currencies: Vec<String>,
}

/// What a line calls its product.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub sku: Option<String>,
    pub name: Option<String>,
}

pub struct Order {
    pub key: OrderKey,
    pub at: SaleTime,
    /// Whether it was cancelled or wholly refunded.
    pub is_void: bool,
    /// Whether these are all its lines, so that a product which it lacks was taken out of it.
    pub is_whole: bool,
    /// What has been refunded so far, if the file is of a kind whose amounts are net of that.
    pub refunded: Option<Decimal>,
    pub lines: Vec<OrderLine>,
}

pub struct OrderLine {
    /// Its index in [`OrderFile::items`].
    pub item: usize,
    /// Where it is in the file.
    pub line: u32,
    /// Units and revenue, as far as the file gives them.
    pub amounts: [Option<Decimal>; 2],
    /// Its index in [`OrderFile::currencies`].
    pub currency: Option<u16>,
    /// A return counts beside its sale, at a time of its own.
    pub returned: Option<SaleTime>,
    pub is_void: bool,
}

/// What the ids of an order's signals start with. It is a hash, so nothing of the order is kept.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct OrderKey(pub String);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SaleTime {
    At(Time),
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

    /// Whether its name ends in the variant that has these values of options, in any sequence.
    pub fn names_variant(&self, values: &[String]) -> bool {
        let parts = |variant: &str| {
            BTreeSet::from_iter(variant.split(" / ").map(|it| it.trim().to_lowercase()))
        };
        let (name, values) = (self.name.as_deref().unwrap_or_default(), parts(&values.join(" / ")));
        name.match_indices(" - ").any(|(at, dash)| parts(&name[at + dash.len()..]) == values)
    }
}

impl Order {
    /// Its own time, and those of its returns.
    pub fn times(&self) -> impl Iterator<Item = Time> + Clone {
        self.lines.iter().filter_map(|line| line.returned).chain([self.at]).map(SaleTime::time)
    }
}

impl OrderKey {
    pub fn named(name: &str) -> Self {
        Self::new(FROM_FILE, name)
    }

    pub fn unnamed(at: SaleTime) -> Self {
        let day = if at.is_day() { WHOLE_DAY } else { "" };
        Self::new(UNNAMED, &format!("{}{day}", at.time().timestamp_micros()))
    }

    fn new(prefix: &str, name: &str) -> Self {
        Self(format!("{prefix}{}", hex::encode(&Hash::of(name).0[..10])))
    }

    pub fn is_named(&self) -> bool {
        !self.0.starts_with(UNNAMED)
    }

    /// An id that is new, as each write has a revision of its own.
    pub fn signal_id(&self, revision: i64, nth: usize, at: SaleTime, is_return: bool) -> SignalId {
        let day = if at.is_day() { WHOLE_DAY } else { "" };
        let kind = if is_return { RETURN } else { "" };
        let id = format!("{}/{revision:x}.{nth:x}{day}{kind}", self.0);
        id.parse().expect("it is short and printable")
    }
}

impl SaleTime {
    pub fn new(at: Time, is_day: bool) -> Self {
        if is_day { Self::Day(at) } else { Self::At(at) }
    }

    pub fn time(self) -> Time {
        let (Self::At(time) | Self::Day(time)) = self;
        time
    }

    pub fn is_day(self) -> bool {
        matches!(self, Self::Day(_))
    }

    pub fn noon(self, zone: Tz) -> Time {
        let noon = self.time().with_timezone(&zone).with_time(NOON).earliest();
        noon.map_or(self.time(), |noon| noon.to_utc())
    }

    /// `None` for a whole day. A spreadsheet that saves a file again drops the seconds.
    pub fn minute(self) -> Option<Time> {
        let Self::At(at) = self else { return None };
        Some(at.duration_trunc(TimeDelta::minutes(1)).unwrap_or(at))
    }
}

/// When products were sold, to tell whether another source may have the same sale.
pub struct SaleTimes {
    zone: Tz,
    /// The minutes of each product and day.
    days: HashMap<ProductId, HashMap<Time, HashSet<Option<Time>>>>,
}

impl SaleTimes {
    pub fn new(sales: impl IntoIterator<Item = (ProductId, SaleTime)>, zone: Tz) -> Self {
        let mut days: HashMap<_, HashMap<_, HashSet<_>>> = HashMap::new();
        for (product, at) in sales {
            days.entry(product).or_default().entry(at.noon(zone)).or_default().insert(at.minute());
        }
        Self { zone, days }
    }

    /// Whether it has one in that minute, or on that day if either has only a date.
    pub fn has(&self, product: &ProductId, at: SaleTime) -> bool {
        let minutes = self.days.get(product).and_then(|days| days.get(&at.noon(self.zone)));
        minutes.is_some_and(|it| at.is_day() || it.contains(&None) || it.contains(&at.minute()))
    }
}

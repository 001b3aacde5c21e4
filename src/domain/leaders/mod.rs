//! Rankings of products by a metric, such as sales.
//!
//! A `signal` adds a value to a product's metric. Totals are kept for each calendar `period`, a
//! `span` says which days a ranking sums, and `trend` picks the days to compare them with. A
//! [`MetricStamp`] tells whether Redis's copy of the rankings is fresh. `orders` has the sales that a file lists.

pub mod orders;
pub mod period;
pub mod signal;
pub mod span;
pub mod trend;

use std::{fmt, ops::Range};

use chrono::NaiveDate;
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use strum::AsRefStr;
use utoipa::ToSchema;

use self::period::Period;
use crate::domain::{Card, MetricId, ProductId, Time};

/// A day, a week from Monday, a month, or all time.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, AsRefStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Interval {
    Day,
    #[default]
    Week,
    Month,
    All,
}

/// What to rank by. A product that lacks the figure is left out.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema, AsRefStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Figure {
    #[default]
    Total,
    Previous,
    Gain,
}

/// One way to rank products.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub metric: MetricId,
    pub period: Interval,
    #[serde(default)]
    pub by: Figure,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum RankingSlice {
    Page { offset: usize, limit: usize },
    Around { product: ProductId, neighbours: usize },
}

/// A product's figures for one period, in the order of [`Figure`]. They stay as Postgres printed
/// them, so no sum is ever rounded or too large.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Figures(pub [Option<String>; 3]);

/// A product with its figures for each current period, in the order of [`Interval::ALL`].
#[derive(Serialize, Deserialize)]
pub struct Tally {
    pub card: Card,
    /// Whether storefronts omit the product, because it is unpublished or deleted.
    pub withheld: bool,
    pub periods: [Figures; 4],
}

pub struct Ranked {
    pub rank: usize,
    pub card: Card,
    pub figures: Figures,
}

#[derive(Debug, Clone)]
pub struct Metric {
    pub id: MetricId,
    pub stamp: MetricStamp,
}

/// Names one committed state of a metric's current rankings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MetricStamp {
    /// The revision of the metric's last batch of signals.
    pub revision: i64,
    /// The last write to products, whose details and publication the rankings show.
    pub catalog: CatalogMark,
    pub today: NaiveDate,
    pub zone: Tz,
}

/// Names a write to products. A version alone would repeat after a database restore.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
pub struct CatalogMark {
    pub version: i64,
    pub revision: i64,
}

impl Interval {
    pub const ALL: [Self; 4] = [Self::Day, Self::Week, Self::Month, Self::All];

    /// The days of the period that holds `date`; `None` for all time.
    pub fn days(self, date: NaiveDate) -> Option<Range<NaiveDate>> {
        match self {
            Self::Day => Some(Period::Day.days(date)),
            Self::Week => Some(Period::Week.days(date)),
            Self::Month => Some(Period::Month.days(date)),
            Self::All => None,
        }
    }

    /// The first days of the period that holds `date`, and of the one before.
    pub fn starts(self, date: NaiveDate) -> (NaiveDate, Option<NaiveDate>) {
        let start = |date| self.days(date).map(|days| days.start);
        (start(date).unwrap_or_default(), start(date).and_then(|first| start(first.pred_opt()?)))
    }
}

impl Figure {
    pub const ALL: [Self; 3] = [Self::Total, Self::Previous, Self::Gain];
}

impl Figures {
    pub fn get(&self, figure: Figure) -> Option<&str> {
        self.0[figure as usize].as_deref()
    }

    /// Whether these figures have few enough digits to be ordered exactly as float64 scores.
    pub fn fit_scores(&self) -> bool {
        self.0.iter().flatten().all(|figure| {
            let significant = figure.trim_matches(['-', '0', '.']);
            significant.bytes().filter(u8::is_ascii_digit).count() <= f64::DIGITS as usize
        })
    }
}

impl MetricStamp {
    pub fn new(revision: i64, catalog: CatalogMark, now: Time, zone: Tz) -> Self {
        Self { revision, catalog, today: now.with_timezone(&zone).date_naive(), zone }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let [revision, version, catalog_revision, today, zone] =
            text.split(':').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Self {
            revision: revision.parse().ok()?,
            catalog: CatalogMark {
                version: version.parse().ok()?,
                revision: catalog_revision.parse().ok()?,
            },
            today: today.parse().ok()?,
            zone: zone.parse().ok()?,
        })
    }

    /// The earliest state that includes both. Both must come from the same database history.
    pub fn join(self, other: Self) -> Self {
        Self {
            revision: self.revision.max(other.revision),
            catalog: self.catalog.max(other.catalog),
            today: self.today.max(other.today),
            zone: other.zone,
        }
    }
}

impl fmt::Display for MetricStamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { revision, catalog, today, zone } = self;
        write!(f, "{revision}:{}:{}:{today}:{zone}", catalog.version, catalog.revision)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fifteen_significant_digits_fit_a_score() {
        let fits = |text: &str| Figures([Some(text.into()), None, None]).fit_scores();
        for good in ["0", "-1234567890123.45", "0.000333333333333333", "10000000000000000.00"] {
            assert!(fits(good), "{good}");
        }
        for bad in ["9007199254740993", "-10000000000000.01"] {
            assert!(!fits(bad), "{bad}");
        }
    }
}

//! Resolves which version of a category a read refers to.

use chrono::TimeDelta;
use serde::Deserialize;

use crate::{
    domain::{CategoryId, MarketId, Settings, SoldOut, Time, Version},
    error::Result,
    refusal::{Refusal, refusal, refuse},
    store::{Db, categories, categories::Category, changes, order},
};

/// How far ahead of the database's clock a caller's "now" may be.
const CLOCK_SKEW: TimeDelta = TimeDelta::minutes(1);

/// A point in a category's past.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub enum Point {
    Version(Version),
    Time(Time),
}

impl TryFrom<String> for Point {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let version = text.parse().map(|version| Self::Version(Version(version)));
        version
            .or_else(|_| text.parse().map(Self::Time))
            .map_err(|_| format!("{text:?} is neither a version nor an RFC 3339 time"))
    }
}

pub struct View {
    /// The category's current row, even in a view of a past version.
    pub category: Category,
    pub version: Version,
    /// These two are the settings that it had at that version.
    pub name: String,
    pub sold_out: SoldOut,
    /// The time as of which products' details are shown; `None` for the current ones.
    pub moment: Option<Time>,
}

impl View {
    pub fn current(category: Category) -> Self {
        Self {
            version: category.version,
            name: category.settings.name.clone(),
            sold_out: category.settings.sold_out,
            moment: None,
            category,
        }
    }

    pub fn in_postgres<'a>(&'a self, db: &'a Db) -> order::SqlOrder<'a> {
        order::SqlOrder {
            db,
            category: &self.category.id,
            version: self.version,
            sold_out: self.sold_out,
        }
    }

    /// The view at `point`, or else the current one. A deleted category can be read only with a `point`.
    pub async fn of(db: &Db, id: &CategoryId, point: Option<Point>) -> Result<Self> {
        let category = categories::get(db, id).await?;
        let category = category.filter(|category| point.is_some() || !category.settings.deleted);
        let category = category.ok_or_else(|| no_category(id))?;
        match point {
            None => Ok(Self::current(category)),
            Some(point) => {
                let view = Self::past(db, category, point).await?;
                let moment = match point {
                    Point::Time(time) => Some(time),
                    Point::Version(version) => {
                        changes::hash_at(db, id, version).await?.map(|(_, at)| at)
                    }
                };
                Ok(Self { moment, ..view })
            }
        }
    }

    pub async fn past(db: &Db, category: Category, point: Point) -> Result<Self> {
        let id = &category.id;
        let version = match point {
            Point::Version(Version(..0)) => refuse!(InvalidInput, "a `version` cannot be negative"),
            Point::Version(version) if version > category.version => {
                let latest = category.version;
                refuse!(NotFound::NoSuchVersion { category: id, version, latest } =>
                    "{id:?} has no version {version}; its latest is {latest}")
            }
            Point::Version(version) => version,
            Point::Time(time) if time > categories::now(db).await? + CLOCK_SKEW => {
                refuse!(InvalidInput::TimeInFuture { at: time } =>
                    "the time {time:?} is in the future; give one that has passed")
            }
            Point::Time(time) => changes::version_at(db, id, time).await?.min(category.version),
        };
        let settings = changes::settings_at(db, id, version).await?;
        let Settings { name, sold_out, .. } = settings.unwrap_or_else(|| category.settings.clone());
        Ok(Self { category, name, version, sold_out, moment: None })
    }
}

pub fn no_category(id: &CategoryId) -> Refusal {
    refusal!(NotFound::Missing { kind: "category", id } => "there is no category {id:?}")
}

pub fn check_range(from: Option<Time>, to: Option<Time>) -> Result<(), Refusal> {
    match from.zip(to) {
        Some((from, to)) if from > to => {
            refuse!(InvalidInput::EndsBeforeStart => "`from` ({from:?}) is after `to` ({to:?})")
        }
        _ => Ok(()),
    }
}

pub fn no_market(id: &MarketId) -> Refusal {
    refusal!(NotFound::Missing { kind: "market", id } => "there is no market {id:?}")
}

//! The time span that a report covers, and the replay of a category's changes during it.

use std::ops::Range;

use chrono::NaiveDate;

use super::Audit;
use crate::{
    domain::{
        CategoryId, Change, Time, Version, leaders::period::Period, order::served::InMemoryOrder,
    },
    error::Result,
    mirror::view::{Point, View, check_range},
    store::{Db, categories::Category, changes, history::Chain},
};

#[derive(Clone, Copy)]
pub enum ReportSpan {
    /// The period that contains the date, or without a date the current period.
    Period(Period, Option<NaiveDate>),
    /// The start defaults to the beginning of history, and the end to now.
    Between(Option<Time>, Option<Time>),
}

pub(super) struct ChangeRange {
    pub category: CategoryId,
    /// The versions in force at the span's start and end.
    pub first: Version,
    pub last: Version,
}

impl Audit {
    pub(super) fn times(&self, span: ReportSpan, now: Time) -> Result<Range<Time>> {
        Ok(match span {
            ReportSpan::Period(period, date) => {
                let today = now.with_timezone(&self.timezone).date_naive();
                period.span(date.unwrap_or(today), self.timezone)
            }
            ReportSpan::Between(from, to) => {
                check_range(from, to)?;
                from.unwrap_or(Time::UNIX_EPOCH)..to.unwrap_or(now)
            }
        })
    }

    /// Returns the order at the span's start, and the changes to replay onto it. Must run in a snapshot.
    pub(super) async fn replay(
        &self,
        db: &Db,
        category: Category,
        span: &Range<Time>,
    ) -> Result<(InMemoryOrder, ChangeRange)> {
        let last = changes::version_at(db, &category.id, span.end).await?;
        let view = View::past(db, category, Point::Time(span.start)).await?;
        let order = self.mirror.order(db, &view).load_in_memory().await?;
        Ok((order, ChangeRange { category: view.category.id, first: view.version, last }))
    }
}

impl ChangeRange {
    pub async fn run(&self, db: &Db, mut apply: impl FnMut(&Change)) -> Result<()> {
        let mut chain = Chain::open(db, &self.category, self.first.next()..=self.last).await?;
        while let Some((change, _)) = chain.next().await? {
            apply(&change);
        }
        Ok(chain.close().await.map(drop)?)
    }
}

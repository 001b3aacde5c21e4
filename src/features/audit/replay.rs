//! The time span that a report covers, and the replay of a category's changes during it.

use std::{ops::Range, pin::pin};

use chrono::NaiveDate;
use futures_util::TryStreamExt;

use super::Audit;
use crate::{
    domain::{
        Actor, CategoryId, Cause, Change, MarketId, Source, Time, Version,
        history::in_market::MarketOverlay, leaders::period::Period, order::served::InMemoryOrder,
    },
    error::Result,
    mirror::view::{Point, View, check_range},
    store::{Db, categories::Category, changes, history::Chain, markets},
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
    end: Time,
    overlay: MarketOverlay,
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
        market: Option<&MarketId>,
    ) -> Result<(InMemoryOrder, ChangeRange)> {
        let last = changes::version_at(db, &category.id, span.end).await?;
        let view = View::past(db, category, Point::Time(span.start)).await?;
        let (mut order, mut overlay) =
            (self.mirror.order(db, &view).load_in_memory().await?, MarketOverlay::default());
        if market.is_some() {
            let mut batches = pin!(markets::lines_during(db, &view.category.id, span).await?);
            while let Some(lines) = batches.try_next().await? {
                for (at, product) in lines
                    .into_iter()
                    .filter_map(|(at, line)| Some((at, line?.product.in_market(market))))
                {
                    overlay.note(&order, at, product.card.id.clone(), product.availability());
                }
            }
            while let Some((_, entries)) = overlay.next_write(span.start) {
                order.apply(&entries, None);
            }
        }
        Ok((
            order,
            ChangeRange {
                category: view.category.id,
                first: view.version,
                last,
                end: span.end,
                overlay,
            },
        ))
    }
}

impl ChangeRange {
    pub async fn run(&mut self, db: &Db, mut apply: impl FnMut(&Change)) -> Result<()> {
        let (mut chain, mut version) =
            (Chain::open(db, &self.category, self.first.next()..=self.last).await?, self.first);
        loop {
            let next = chain.next().await?.map(|(change, _)| change);
            // A market's writes make no version, so they are passed on as changes of the version that they met.
            while let Some((at, entries)) =
                self.overlay.next_write(next.as_ref().map_or(self.end, |it| it.at))
            {
                let (category, cause) =
                    (self.category.clone(), Cause::new(&Actor::system("market"), Source::Catalog));
                apply(&Change {
                    category,
                    version,
                    at,
                    format: None,
                    cause,
                    request: None,
                    settings: None,
                    entries,
                });
            }
            let Some(mut change) = next else { return Ok(chain.close().await.map(drop)?) };
            self.overlay.lay_over(&mut change.entries);
            apply(&change);
            version = change.version;
        }
    }
}

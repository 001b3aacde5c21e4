//! The time span that a report covers, and the replay of a category's changes during it.

use std::{ops::Range, pin::pin};

use chrono::NaiveDate;
use futures_util::TryStreamExt;

use super::Audit;
use crate::{
    domain::{
        MarketId, Time, Version,
        history::{effect::Effect, in_market::MarketOverlay},
        leaders::period::Period,
    },
    error::Result,
    mirror::view::{Point, View, check_range},
    store::{
        Db,
        categories::Category,
        effects::{self, Moves},
        markets,
    },
};

#[derive(Clone, Copy)]
pub enum ReportSpan {
    /// The period that contains the date, or without a date the current period.
    Period(Period, Option<NaiveDate>),
    /// The start defaults to the beginning of history, and the end to now.
    Between(Option<Time>, Option<Time>),
}

/// A category's changes during a span.
pub(super) struct ChangeRange<'a> {
    db: &'a Db,
    /// The category at the span's start.
    pub start: View,
    span: &'a Range<Time>,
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
}

impl<'a> ChangeRange<'a> {
    /// `db` must be a snapshot.
    pub async fn of(db: &'a Db, category: Category, span: &'a Range<Time>) -> Result<Self> {
        Ok(Self { db, start: View::past(db, category, Point::Time(span.start)).await?, span })
    }

    /// Passes on the whole category as it was at the start, and then each change. Returns the version at the end.
    pub async fn replay(
        &self,
        market: Option<&MarketId>,
        moves: Moves,
        mut apply: impl FnMut(&Effect),
    ) -> Result<Version> {
        let Self { db, start: View { category, version: first, sold_out, .. }, span } = self;
        let mut overlay = self.overlay(market).await?;
        let mut rows = effects::rows_in_force(db, &category.id, *first).await?;
        while overlay.next_write(span.start).is_some() {}
        overlay.lay_over(&mut rows);
        apply(&Effect { version: *first, at: span.start, sold_out: Some(*sold_out), rows });

        let mut version = *first;
        let mut pass_on = |until, next: Option<&mut Effect>| {
            // A market's writes make no version, so they are passed on as effects of the version that they met.
            while let Some((at, rows)) = overlay.next_write(until) {
                apply(&Effect { version, at, sold_out: None, rows });
            }
            if let Some(effect) = next {
                overlay.lay_over(&mut effect.rows);
                apply(effect);
                version = effect.version;
            }
        };
        let each = |effect: &mut Effect| pass_on(effect.at, Some(effect));
        let last = effects::during(db, &category.id, (*first, span), moves, each).await?;
        pass_on(span.end, None);
        Ok(last)
    }

    async fn overlay(&self, market: Option<&MarketId>) -> Result<MarketOverlay> {
        let mut overlay = MarketOverlay::default();
        if market.is_some() {
            let mut batches =
                pin!(markets::lines_during(self.db, &self.start.category.id, self.span).await?);
            while let Some(lines) = batches.try_next().await? {
                for (at, product) in lines
                    .into_iter()
                    .filter_map(|(at, line)| Some((at, line?.product.in_market(market))))
                {
                    overlay.note(at, product.card.id.clone(), product.availability());
                }
            }
        }
        Ok(overlay)
    }
}

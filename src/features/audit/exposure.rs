//! How long products were in the served top N, computed from history when asked.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::Audit;
use crate::{
    error::Result,
    features::paging::Paging,
    mirror::view::{Point, View, check_range, no_category},
    ranking::{CategoryId, Time, history::exposure::Stays, leaders::period::Period},
    store::{categories, changes, history::Chain, products},
};

pub enum Span {
    /// Without a date, the current one.
    Period(Period, Option<NaiveDate>),
    /// Without a start, from the beginning; without an end, up to now.
    Between(Option<Time>, Option<Time>),
}

pub struct ExposureQuery {
    /// `None` for the whole shop.
    pub category: Option<CategoryId>,
    pub top: usize,
    pub span: Span,
    /// An attribute to sum by.
    pub group: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Exposure {
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// Longest first.
    pub items: Vec<ExposureItem>,
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ExposureItem {
    /// A product; with `group`, a value of that attribute, or null for products without one.
    pub id: Option<String>,
    /// The product's name; null with `group`.
    pub name: Option<String>,
    pub seconds: f64,
    /// Whether it is in the top right now, so that `seconds` is still growing.
    pub running: bool,
}

impl Audit {
    pub async fn exposure(&self, query: &ExposureQuery, paging: &Paging) -> Result<Exposure> {
        let db = self.reads.snapshot().await?;
        let now = categories::now(&db).await?;
        let Range { start, end } = match query.span {
            Span::Period(period, date) => period.span(
                date.unwrap_or(now.with_timezone(&self.timezone).date_naive()),
                self.timezone,
            ),
            Span::Between(from, to) => {
                check_range(from, to)?;
                from.unwrap_or(Time::UNIX_EPOCH)..to.unwrap_or(now)
            }
        };
        let categories = match &query.category {
            Some(id) => vec![categories::get(&db, id).await?.ok_or_else(|| no_category(id))?],
            None => categories::all(&db).await?,
        };

        let (mut stays, mut running) = (Stays::default(), HashSet::new());
        for category in categories.into_iter().filter(|_| start < end.min(now)) {
            let last = changes::version_at(&db, &category.id, end.min(now)).await?;
            let view = View::past(&db, category, Point::Time(start)).await?;
            let mut tracker =
                stays.track(self.mirror.order(&db, &view).shelf().await?, query.top, start);
            let mut chain = Chain::open(&db, &view.category.id, view.version.next()..=last).await?;
            while let Some((change, _)) = chain.next().await? {
                tracker.apply(&change);
            }
            chain.close().await?;
            running.extend(tracker.finish(end.min(now)).into_iter().filter(|_| end >= now));
        }

        let totals: Vec<_> = stays.totals().collect();
        let ids: Vec<_> = totals.iter().map(|(product, _)| product.clone()).collect();
        let mut labels = products::labels(&db, &ids, query.group.as_deref()).await?;
        let mut sums: HashMap<_, (TimeDelta, bool)> = HashMap::new();
        for (product, time) in totals {
            let label = labels.remove(&product);
            let key = if query.group.is_some() {
                (label, None)
            } else {
                (Some(product.to_string()), label)
            };
            let sum = sums.entry(key).or_default();
            *sum = (sum.0 + time, sum.1 || running.contains(&product));
        }
        let item = |((id, name), (time, running)): (_, (TimeDelta, _))| ExposureItem {
            id,
            name,
            seconds: time.as_seconds_f64(),
            running,
        };
        let mut items: Vec<_> = sums.into_iter().map(item).collect();
        items
            .sort_unstable_by(|a, b| b.seconds.total_cmp(&a.seconds).then_with(|| a.id.cmp(&b.id)));
        let page = paging.slice(items)?;
        Ok(Exposure { from: start, to: end, items: page.items, next: page.next })
    }
}

//! How long products were in the served top N, computed from history when asked.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Audit, replay::ReportSpan};
use crate::{
    domain::{CategoryId, MarketId, ProductId, Time, history::exposure::Stays},
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::no_category,
    store::{BATCH, Db, catalog_history, categories, reports},
};

pub struct ExposureQuery {
    /// `None` covers the whole shop.
    pub category: Option<CategoryId>,
    pub top: usize,
    pub span: ReportSpan,
    /// A product attribute to sum by, instead of by product.
    pub group: Option<String>,
    pub market: Option<MarketId>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Exposure {
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// What there is to `group` by: the attributes that these products had at the end.
    pub attributes: Vec<String>,
    /// Longest first.
    pub items: Vec<ExposureItem>,
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ExposureItem {
    /// A product; with `group`, a value of that attribute, or null for the time without one.
    pub id: Option<String>,
    /// The product's name at the end; null with `group`.
    pub name: Option<String>,
    pub seconds: f64,
    /// Whether it is in the top right now, so that `seconds` is still growing.
    pub running: bool,
}

impl Audit {
    pub async fn exposure(&self, query: &ExposureQuery, paging: &Paging) -> Result<Exposure> {
        let db = self.reads.snapshot().await?;
        let now = categories::now(&db).await?;
        let Range { start, end } = self.times(query.span, now)?;
        let passed = start..end.min(now);
        let categories = match &query.category {
            Some(id) => vec![categories::get(&db, id).await?.ok_or_else(|| no_category(id))?],
            None => categories::all(&db).await?,
        };

        let (mut stays, mut running) = (Stays::default(), HashSet::new());
        for category in categories.into_iter().filter(|_| !passed.is_empty()) {
            let (order, mut replay) =
                self.replay(&db, category, &passed, query.market.as_ref()).await?;
            let mut tracker = stays.track(order, query.top, start);
            replay.run(&db, |change| tracker.apply(change)).await?;
            running.extend(tracker.finish(passed.end).into_iter().filter(|_| end >= now));
        }

        let ids: Vec<_> = stays.products().cloned().collect();
        let (mut names, attributes) = describe(&db, &ids, passed.end).await?;
        let mut sums: HashMap<_, (TimeDelta, bool)> = HashMap::new();
        let values = match &query.group {
            Some(attribute) => reports::attribute(&db, &ids, attribute, &passed).await?,
            None => HashMap::new(),
        };
        for (product, stays) in stays.merged() {
            let (values, name) = (values.get(&product), names.remove(&product));
            let parts = |stay: Range<Time>| match values {
                Some(values) => (values.split(stay))
                    .map(|(part, value)| (part, (value.map(String::from), None)))
                    .collect(),
                None => vec![(stay, (Some(product.to_string()), name.clone()))],
            };
            for (part, key) in stays.into_iter().flat_map(parts) {
                let (time, is_running) = sums.entry(key).or_default();
                *time += part.end - part.start;
                *is_running |= part.end == now && running.contains(&product);
            }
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
        let Page { items, next } = paging.slice(items)?;
        Ok(Exposure { from: start, to: end, attributes, items, next })
    }
}

/// Returns the products' names at `time`, and the names of all their attributes.
async fn describe(
    db: &Db,
    ids: &[ProductId],
    time: Time,
) -> Result<(HashMap<ProductId, String>, Vec<String>)> {
    let (mut names, mut attributes) = (HashMap::new(), BTreeSet::new());
    for ids in ids.chunks(BATCH) {
        for (id, product) in catalog_history::at(db, ids, time).await? {
            attributes.extend(product.attributes.into_iter().map(|(name, _)| name));
            names.insert(id, product.card.name);
        }
    }
    Ok((names, attributes.into_iter().collect()))
}

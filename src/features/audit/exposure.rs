//! How long products were in the served top N, computed from history when asked.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    ops::Range,
};

use chrono::{DateTime, TimeDelta, Utc};
use rust_decimal::Decimal;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Audit,
    replay::{ChangeRange, ReportSpan},
};
use crate::{
    domain::{
        CategoryId, MarketId, MetricId, ProductId, Time,
        history::{attribute::folded, exposure::Stays},
    },
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::no_category,
    store::{BATCH, Db, catalog_history, categories, effects::Moves, reports, signals},
};

pub struct ExposureQuery {
    /// `None` covers the whole shop.
    pub category: Option<CategoryId>,
    pub top: usize,
    pub span: ReportSpan,
    /// A product attribute to sum by, instead of by product.
    pub group: Option<String>,
    pub market: Option<MarketId>,
    pub metric: Option<MetricId>,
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

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct ExposureItem {
    /// A product; with `group`, a value of that attribute, or null for the time without one.
    pub id: Option<String>,
    /// The product's name at the end; null with `group`.
    pub name: Option<String>,
    /// The SKUs of the product's variants at the end.
    pub skus: Vec<String>,
    pub seconds: f64,
    /// Whether it is in the top right now, so that `seconds` is still growing.
    pub running: bool,
    /// With `metric`: its total for the whole period, as an exact decimal. A group has that of its products that
    /// were in the top, while they had its value.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub total: Option<Decimal>,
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
            let (changes, mut tracker) =
                (ChangeRange::of(&db, category, &passed).await?, stays.track(query.top));
            changes.replay(query.market.as_ref(), Moves::Included, |it| tracker.apply(it)).await?;
            running.extend(tracker.finish(passed.end).into_iter().filter(|_| end >= now));
        }

        let ids: Vec<_> = stays.products().cloned().collect();
        let (mut described, attributes) = describe(&db, &ids, passed.end).await?;
        let values = match &query.group {
            Some(attribute) => reports::attribute(&db, &ids, attribute, &passed).await?,
            None => HashMap::new(),
        };
        // Cuts a product's span into parts, each with its item's key and id.
        let parts = |product: &ProductId, span: Range<Time>| -> Vec<_> {
            let Some(values) = values.get(product) else {
                return vec![(span, Some(product.to_string()), Some(product.to_string()))];
            };
            let part = |(part, value): (_, Option<&str>)| {
                (part, value.map(folded), value.map(|it| it.trim().into()))
            };
            values.split(span).map(part).collect()
        };
        let mut sums: HashMap<_, (TimeDelta, ExposureItem)> = HashMap::new();
        for (product, stays) in stays.merged() {
            let own = described.remove(&product).filter(|_| query.group.is_none());
            for (part, key, id) in stays.into_iter().flat_map(|stay| parts(&product, stay)) {
                let (time, item) = sums.entry(key).or_insert_with(|| {
                    let (name, skus) = own.clone().unzip();
                    let (skus, total) =
                        (skus.unwrap_or_default(), query.metric.as_ref().map(|_| Decimal::ZERO));
                    (
                        TimeDelta::zero(),
                        ExposureItem { id: id.clone(), name, skus, total, ..Default::default() },
                    )
                });
                // Of "Acme" and "ACME", the same one is shown each time.
                item.id = item.id.take().max(id);
                *time += part.end - part.start;
                item.running |= part.end == now && running.contains(&product);
            }
        }
        if let Some(metric) = &query.metric {
            let whole = ids.iter().flat_map(|id| {
                parts(id, start..end).into_iter().map(move |(part, key, _)| ((id, part), key))
            });
            let (spans, keys): (Vec<_>, Vec<_>) = whole.unzip();
            for (nth, sum) in signals::sums(&db, metric, &spans).await? {
                if let Some(total) =
                    sums.get_mut(&keys[nth]).and_then(|(_, item)| item.total.as_mut())
                {
                    *total = total.saturating_add(sum);
                }
            }
        }
        let item =
            |(time, item): (TimeDelta, _)| ExposureItem { seconds: time.as_seconds_f64(), ..item };
        let mut items: Vec<_> = sums.into_values().map(item).collect();
        items
            .sort_unstable_by(|a, b| b.seconds.total_cmp(&a.seconds).then_with(|| a.id.cmp(&b.id)));
        let Page { items, next } = paging.slice(items)?;
        Ok(Exposure { from: start, to: end, attributes, items, next })
    }
}

/// Returns the products' names and SKUs at `time`, and the names of all their attributes.
async fn describe(
    db: &Db,
    ids: &[ProductId],
    time: Time,
) -> Result<(HashMap<ProductId, (String, Vec<String>)>, Vec<String>)> {
    let (mut names, mut attributes) = (HashMap::new(), BTreeSet::new());
    for ids in ids.chunks(BATCH) {
        for (id, product) in catalog_history::at(db, ids, time).await? {
            let skus = product.skus().map(String::from).collect();
            attributes.extend(product.attributes.into_iter().map(|(name, _)| name));
            names.insert(id, (product.card.name, skus));
        }
    }
    Ok((names, attributes.into_iter().collect()))
}

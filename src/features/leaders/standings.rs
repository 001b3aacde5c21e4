use chrono::NaiveDate;
use serde::Serialize;
use utoipa::ToSchema;

use super::rankings::LeadersKey;
use crate::{
    domain::{
        Card, MetricId, ProductId,
        leaders::{Figures, Interval, Ranked, RankingSlice, span::Span},
    },
    features::paging,
    refusal::{Refusal, refuse},
};

#[derive(Serialize, ToSchema)]
pub struct Leader {
    /// Equal figures share a rank: 1, 2, 2, 4.
    rank: usize,
    #[serde(flatten)]
    card: Card,
    /// An exact decimal. The storefront role gets none of the three figures.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "149.50")]
    total: Option<String>,
    /// The total of the period before.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "119.60")]
    previous: Option<String>,
    /// (total − previous) / previous, to 15 digits; null unless `previous` is positive.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, example = "0.25")]
    gain: Option<Option<String>>,
}

#[derive(Serialize, ToSchema)]
pub struct LeadersPage {
    metric: MetricId,
    /// Null if `days` was asked for.
    #[schema(required)]
    period: Option<Interval>,
    /// The period's first day; null for all time.
    #[schema(required)]
    from: Option<NaiveDate>,
    /// Its last day.
    #[schema(required)]
    to: Option<NaiveDate>,
    items: Vec<Leader>,
    /// The `cursor` of the next page.
    #[schema(required)]
    next: Option<String>,
}

/// A product, and its neighbours from the best down.
#[derive(Serialize, ToSchema)]
pub struct LeaderRank {
    #[serde(flatten)]
    leader: Leader,
    above: Vec<Leader>,
    below: Vec<Leader>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Presented {
    Page(LeadersPage),
    Rank(Box<LeaderRank>),
}

/// In the order asked for.
#[derive(Serialize, ToSchema)]
pub struct Totals {
    pub items: Vec<Total>,
}

/// A product without signals has totals of 0.
#[derive(Serialize, ToSchema)]
pub struct Total {
    id: ProductId,
    total: String,
    previous: String,
    #[schema(required)]
    gain: Option<String>,
}

impl From<(ProductId, Figures)> for Total {
    fn from((id, Figures([total, previous, gain])): (ProductId, Figures)) -> Self {
        let [total, previous] = [total, previous].map(|sum| sum.unwrap_or_else(|| "0".into()));
        Self { id, total, previous, gain }
    }
}

impl Leader {
    pub(super) fn new(Ranked { rank, card, figures }: Ranked, public: bool) -> Self {
        let Total { total, previous, gain, .. } = (card.id.clone(), figures).into();
        let (total, previous, gain) = match public {
            true => (None, None, None),
            false => (Some(total), Some(previous), Some(gain)),
        };
        Self { rank, card, total, previous, gain }
    }
}

/// Builds the response. For a page, `ranked` has one extra item if there is a next page.
pub fn present(
    key: &LeadersKey,
    date: NaiveDate,
    ranked: Vec<Ranked>,
) -> Result<Presented, Refusal> {
    let (metric, by) = (key.metric.clone(), key.by);
    let period = match key.span {
        Span::Calendar(period) => Some(period),
        Span::Rolling(_) => None,
    };
    let mut items: Vec<_> = ranked.into_iter().map(|one| Leader::new(one, key.public)).collect();
    match &key.slice {
        &RankingSlice::Page { offset, limit } => {
            let next = (items.len() > limit).then(|| paging::cursor(offset + limit));
            items.truncate(limit);
            let (from, to) =
                key.span.days(date).map(|days| (days.start, days.end.pred_opt())).unzip();
            Ok(Presented::Page(LeadersPage { metric, period, from, to: to.flatten(), items, next }))
        }
        RankingSlice::Around { product, .. } => {
            let Some(place) = items.iter().position(|item| item.card.id == *product) else {
                let by = by.as_ref();
                refuse!(NotFound { product } =>
                    "{product:?} has no rank by {by} of {metric:?} here in this period")
            };
            let (below, leader) = (items.split_off(place + 1), items.remove(place));
            Ok(Presented::Rank(Box::new(LeaderRank { leader, above: items, below })))
        }
    }
}

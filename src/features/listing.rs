//! Joins members with their product details, as pages of the curated or the served order.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    domain::{
        Member, Pin, Position, Product, Score, ServedCard, State, Time, Version,
        browse::FacetCounts,
    },
    error::Result,
    features::paging,
    mirror::{order::OrderReader, view::View},
    store::{Db, catalog_history, products, products::Deleted},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct CuratedPage {
    pub version: Version,
    /// With `q`, how many match.
    pub total: usize,
    pub items: Vec<CuratedItem>,
    #[schema(required)]
    pub next: Option<String>,
}

/// In a past order, the product is as it was then.
#[derive(Debug, Serialize, ToSchema)]
pub struct CuratedItem {
    pub position: Position,
    #[serde(flatten)]
    pub product: Product,
    pub score: Score,
    #[serde(flatten)]
    pub decisions: Decisions,
}

/// What people have decided about a product in a category.
#[derive(Debug, Serialize, ToSchema)]
pub struct Decisions {
    pub pin: Option<Pin>,
    /// Whether it keeps its position through sorts and automatic changes.
    pub held: bool,
    pub held_until: Option<DateTime<Utc>>,
    /// Whether it was put last, and so stays at the end however many join.
    pub held_last: bool,
    pub hidden: bool,
    pub hidden_until: Option<DateTime<Utc>>,
}

impl From<State> for Decisions {
    fn from(State { pin, hide, hold, put_last, .. }: State) -> Self {
        Self {
            pin,
            held: hold.is_some(),
            held_until: hold.and_then(|hold| hold.until),
            held_last: hold.is_some() && put_last,
            hidden: hide.is_some(),
            hidden_until: hide.and_then(|hide| hide.until),
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TopPage {
    pub version: Version,
    /// The category's.
    pub name: String,
    /// How many products shoppers get in all, of those that match.
    pub total: usize,
    pub items: Vec<ServedItem>,
    #[schema(required)]
    pub next: Option<String>,
    /// Only if `facets` were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub facets: Option<BTreeMap<String, FacetCounts>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ServedItem {
    pub position: Position,
    #[serde(flatten)]
    pub card: ServedCard,
}

pub async fn curated_page(
    db: &Db,
    (version, moment): (Version, Option<Time>),
    total: usize,
    offset: usize,
    ranked: Vec<(usize, Member)>,
) -> Result<CuratedPage> {
    let end = offset + ranked.len();
    Ok(CuratedPage {
        version,
        total,
        items: curated_items(db, ranked, moment).await?,
        next: (end < total).then(|| paging::cursor(end)),
    })
}

/// Adds each product's details as of `moment`, or else the current ones.
pub async fn curated_items(
    db: &Db,
    ranked: Vec<(usize, Member)>,
    moment: Option<Time>,
) -> Result<Vec<CuratedItem>> {
    let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
    let mut details = match moment {
        Some(time) => catalog_history::at(db, &ids, time).await?,
        None => products::find(db, &ids, Deleted::Included).await?,
    };
    let item = |(rank, Member { product, score, state })| {
        let product = details.remove(&product)?.with_availability(state.availability);
        Some(CuratedItem {
            position: Position::of_rank(rank),
            product,
            score,
            decisions: state.into(),
        })
    };
    Ok(ranked.into_iter().filter_map(item).collect())
}

/// The page's `next` is an unsigned cursor, so it must not be given to a storefront.
pub async fn served_page(
    db: &Db,
    order: &OrderReader<'_>,
    view: &View,
    offset: usize,
    limit: usize,
) -> Result<TopPage> {
    let (sizes, end) = (order.lane_sizes().await?, offset + limit);
    Ok(TopPage {
        version: view.version,
        name: view.name.clone(),
        facets: None,
        total: sizes.total(),
        items: served_items(db, order.served(&sizes, offset..end).await?, view.moment).await?,
        next: (end < sizes.total()).then(|| paging::cursor(end)),
    })
}

pub async fn served_items(
    db: &Db,
    ranked: Vec<(usize, Member)>,
    moment: Option<Time>,
) -> Result<Vec<ServedItem>> {
    let items = curated_items(db, ranked, moment).await?.into_iter();
    Ok(items
        .map(|item| ServedItem { position: item.position, card: ServedCard::of(&item.product) })
        .collect())
}

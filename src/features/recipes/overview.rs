use chrono::{DateTime, TimeDelta, Utc};
use futures_util::try_join;
use serde::Serialize;
use utoipa::ToSchema;

use super::Recipes;
use crate::{
    auth::Rights,
    domain::{ActorKind, CategoryId, Settings, leaders::span::Span},
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::View,
    store::{categories, categories::Category, leaders, overview, overview::Activity, rules},
};

/// How many served positions count as the first screen.
const FIRST_SCREEN: usize = 20;
/// How long after joining a member counts as a new arrival.
const ARRIVING: TimeDelta = TimeDelta::days(30);

/// How long a product on the first screen may go without a sale.
const SELLING: Span = Span::Rolling(30);

#[derive(Debug, Serialize, ToSchema)]
pub struct Checkup {
    pub id: CategoryId,
    #[serde(flatten)]
    pub settings: Settings,
    pub size: usize,
    /// When someone last changed its order or settings.
    #[schema(required)]
    pub last_edit: Option<DateTime<Utc>>,
    #[schema(required)]
    pub last_editor: Option<String>,
    pub last_editor_kind: Option<ActorKind>,
    /// When a recipe last ran, whether or not it moved anything.
    #[schema(required)]
    pub last_run: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub failure: rules::RuleFailure,
    /// Among the first 20 that shoppers get.
    pub sold_out_on_first_screen: usize,
    /// How many of those 20 have not sold in the last 30 days. Null if no sales at all are known for that time.
    #[schema(required)]
    pub unsold_on_first_screen: Option<usize>,
    /// Members that have joined in the last 30 days, and that nobody and no sort has placed.
    pub unplaced_arrivals: usize,
}

impl Recipes {
    pub async fn overview(&self, rights: &Rights, paging: &Paging) -> Result<Page<Checkup>> {
        let (after, db) = (paging.decode_cursor()?, self.reads.get().await?);
        let found =
            categories::search(&db, rights.within(), "", false, after.as_ref(), paging.fetch())
                .await?;
        let Page { items: categories, next } = paging.page(found, |category| category.id.clone());
        let ids: Vec<_> = categories.iter().map(|category| category.id.clone()).collect();
        let since = self.clock.read(categories::now(&db).await?) - ARRIVING;
        let (mut activity, mut failures) =
            try_join!(overview::activity(&db, &ids, since), rules::failures(&db))?;

        let (mut items, mut first_screens) = (Vec::with_capacity(categories.len()), Vec::new());
        for category in categories {
            let view = View::current(category);
            let order = self.mirror.order(&db, &view);
            let first_screen = order.served(&order.lane_sizes().await?, 0..FIRST_SCREEN).await?;
            let Category { id, settings, size, .. } = view.category;
            let Activity { last_edit, last_editor, last_editor_kind, last_run, unplaced } =
                activity.remove(&id).expect("each has a row");

            items.push(Checkup {
                failure: failures.remove(&id).unwrap_or_default(),
                sold_out_on_first_screen: first_screen
                    .iter()
                    .filter(|(_, it)| !it.state.availability.in_stock)
                    .count(),
                unsold_on_first_screen: None,
                unplaced_arrivals: unplaced,
                id,
                settings,
                size,
                last_edit,
                last_editor,
                last_editor_kind,
                last_run,
            });
            first_screens.push(Vec::from_iter(first_screen.into_iter().map(|(_, it)| it.product)));
        }
        let (today, shown) =
            (self.clock.local(since + ARRIVING).date_naive(), first_screens.concat());
        if let Some(unsold) = leaders::unsold(&db, SELLING, today, &shown).await? {
            for (item, products) in items.iter_mut().zip(first_screens) {
                item.unsold_on_first_screen =
                    Some(products.iter().filter(|it| unsold.contains(it)).count());
            }
        }
        Ok(Page { items, next })
    }
}

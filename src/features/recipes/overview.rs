use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::{StreamExt, TryFutureExt, TryStreamExt, stream, try_join};
use serde::Serialize;
use utoipa::ToSchema;

use super::Recipes;
use crate::{
    auth::Rights,
    domain::{ActorKind, CategoryId, ProductId, Settings, leaders::span::Span},
    error::Result,
    features::paging::{Page, Paging},
    mirror::view::View,
    store::{
        Db, categories,
        categories::Category,
        leaders, overview,
        overview::Activity,
        products::{self, Deleted},
        rules,
    },
};

/// How many served positions count as the first screen.
const FIRST_SCREEN: usize = 20;
/// How many categories' first screens are read at once.
const AT_ONCE: usize = 16;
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
        let (after, db) = (paging.decode_cursor()?, self.reads.snapshot().await?);
        let found =
            categories::search(&db, rights.within(), "", false, after.as_ref(), paging.fetch())
                .await?;
        let Page { items: categories, next } = paging.page(found, |category| category.id.clone());
        let ids: Vec<_> = categories.iter().map(|category| category.id.clone()).collect();
        let since = self.clock.read(categories::now(&db).await?) - ARRIVING;
        let first_screens = stream::iter(categories.clone())
            .map(|category| self.first_screen(&db, category))
            .buffered(AT_ONCE)
            .try_collect::<Vec<_>>();
        let (mut activity, mut failures, first_screens) = try_join!(
            overview::activity(&db, &ids, since).err_into(),
            rules::failures(&db).err_into(),
            first_screens
        )?;
        let today = self.clock.local(since + ARRIVING).date_naive();
        let shown = Vec::from_iter(BTreeSet::from_iter(first_screens.concat()));
        let (stock, sold) = try_join!(
            products::availability(&db, &shown, Deleted::Included),
            leaders::sold(&db, SELLING, today, &shown)
        )?;

        let checkup = |(Category { id, settings, size, .. }, shown): (_, Vec<ProductId>)| {
            let Activity { last_edit, last_editor, last_editor_kind, last_run, unplaced } =
                activity.remove(&id).expect("each has a row");
            Checkup {
                failure: failures.remove(&id).unwrap_or_default(),
                sold_out_on_first_screen: shown.iter().filter(|it| !stock[*it].in_stock).count(),
                unsold_on_first_screen: sold
                    .as_ref()
                    .map(|sold| shown.iter().filter(|it| !sold.contains(it)).count()),
                unplaced_arrivals: unplaced,
                id,
                settings,
                size,
                last_edit,
                last_editor,
                last_editor_kind,
                last_run,
            }
        };
        Ok(Page { items: categories.into_iter().zip(first_screens).map(checkup).collect(), next })
    }

    async fn first_screen(&self, db: &Db, category: Category) -> Result<Vec<ProductId>> {
        let view = View::current(category);
        let order = self.mirror.order(db, &view);
        let slots = order.served_slots(&order.lane_sizes().await?, 0..FIRST_SCREEN).await?;
        Ok(slots.into_iter().map(|(_, (product, _))| product).collect())
    }
}

use std::collections::{HashMap, HashSet};

use chrono::DateTime;
use chrono_tz::Tz;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Arranging,
    why::{Why, why},
};
use crate::{
    compute::compute,
    domain::{
        CategoryId, Condition, Lane, MAX_CATEGORY_SIZE, Member, Position, ProductId, SoldOut,
        Version,
    },
    engine::rules::check_dependencies,
    error::Result,
    features::{
        listing,
        listing::{CuratedItem, CuratedPage},
        paging::Window,
    },
    mirror::{
        indexes::{IndexKey, MAX_WHOLE},
        view::{Point, View},
    },
    refusal::refuse,
    store::{Db, categories, rule_inputs},
};

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Standing)]
pub struct MemberDetails {
    pub version: Version,
    #[serde(flatten)]
    pub item: CuratedItem,
    /// Null if shoppers do not see it.
    #[schema(required)]
    pub served_position: Option<Position>,
    /// Why its served position is not its curated one.
    pub reasons: Vec<Reason>,
    /// The reasons in words; null if there are none.
    pub explanation: Option<String>,
    /// What put it where it is.
    pub why: Why,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Unpublished,
    Hidden,
    SoldOut,
    Sunk,
    Pinned,
    /// Other products are pinned, sunk or left out.
    Displaced,
}

impl Arranging {
    pub async fn curated(
        &self,
        id: &CategoryId,
        point: Option<Point>,
        text: Option<&str>,
        condition: Option<&Condition>,
        window: &Window,
    ) -> Result<CuratedPage> {
        let (offset, limit) = (window.offset()?, window.paging.limit);
        if let (None, None, Some(condition)) = (point, text, condition)
            && let Some(page) = self.filtered(id, condition, offset, limit).await?
        {
            return Ok(page);
        }
        let db = self.reads.get().await?;
        let view = View::of(&db, id, point).await?;
        let order = self.mirror.order(&db, &view);
        let (total, ranked) = match (text, condition) {
            (_, Some(_)) if point.is_some() => refuse!(
                InvalidInput,
                "`where` tests products as they are today; leave out `at` and `version`"
            ),
            (_, Some(condition)) => {
                let (_, found) =
                    order.sql.search(text.unwrap_or_default(), 0, MAX_CATEGORY_SIZE).await?;
                let now = self.clock.local(categories::now(&db).await?);
                let found = only_matching(&db, found, condition, now).await?;
                (found.len(), found.into_iter().skip(offset).take(limit).collect())
            }
            (Some(text), None) => order.sql.search(text, offset, limit).await?,
            (None, None) => {
                let total = order.size().await?;
                let ranks: Vec<_> = (offset..total.min(offset + limit)).collect();
                let slots = order.at(Lane::Curated, &ranks).await?;
                (total, order.members((offset..).zip(slots).collect()).await?)
            }
        };
        listing::curated_page(&db, (view.version, view.moment), total, offset, ranked).await
    }

    /// Lists those of these products that are members.
    pub async fn curated_among(
        &self,
        id: &CategoryId,
        point: Option<Point>,
        ids: &[ProductId],
        window: &Window,
    ) -> Result<CuratedPage> {
        let (offset, db) = (window.offset()?, self.reads.get().await?);
        let view = View::of(&db, id, point).await?;
        let order = self.mirror.order(&db, &view);
        let mut found = order.locate(order.sql.find(ids).await?).await?;
        found.sort_unstable_by_key(|(rank, _)| *rank);
        let total = found.len();
        let page = found.into_iter().skip(offset).take(window.paging.limit).collect();
        listing::curated_page(&db, (view.version, view.moment), total, offset, page).await
    }

    /// Tests the members in the category's index, unless the category is too large for that to have them whole.
    async fn filtered(
        &self,
        id: &CategoryId,
        condition: &Condition,
        offset: usize,
        limit: usize,
    ) -> Result<Option<CuratedPage>> {
        let View { category, .. } = View::of(&self.reads.get().await?, id, None).await?;
        if category.size > MAX_WHOLE {
            return Ok(None);
        }
        let key = IndexKey { category: id.clone(), market: None, is_for_staff: true };
        let shared = self.indexes.current(&key, &category).await.map_err(|(error, _)| error)?;
        let (db, needs) = (self.reads.get().await?, condition.dependencies());
        check_dependencies(&db, &needs).await?;
        let ids = Vec::from_iter(shared.read().index.members().cloned());
        let inputs =
            rule_inputs::load(&db, &ids, &needs, self.clock.local(categories::now(&db).await?))
                .await?;
        let (version, total, ranks) = {
            let indexed = shared.read();
            let Some(products) = indexed.index.products() else { return Ok(None) };
            let found =
                products.enumerate().filter(|(_, product)| condition.matches(product, &inputs));
            let found = compute(ids.len(), || Vec::from_iter(found));
            let page = found
                .iter()
                .skip(offset)
                .take(limit)
                .map(|(rank, product)| (product.card.id.clone(), *rank));
            (indexed.stamp.version, found.len(), HashMap::<_, _>::from_iter(page))
        };
        let view = View { version, ..View::current(category) };
        let members = view.in_postgres(&db).find(&Vec::from_iter(ranks.keys().cloned())).await?;
        let mut ranked =
            Vec::from_iter(members.into_iter().map(|member| (ranks[&member.product], member)));
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        listing::curated_page(&db, (version, None), total, offset, ranked).await.map(Some)
    }

    pub async fn member_details(
        &self,
        id: &CategoryId,
        product: &ProductId,
        point: Option<Point>,
    ) -> Result<MemberDetails> {
        let db = self.reads.get().await?;
        let view = View::of(&db, id, point).await?;
        let order = self.mirror.order(&db, &view);
        let members = order.sql.find(std::slice::from_ref(product)).await?;
        let Some((rank, member)) = order.locate(members).await?.pop() else {
            refuse!(NotFound::NotInCategory { product } =>
                "product {product:?} is not in category {id:?}");
        };
        let mut served = None;
        if let Some((lane, score)) = member.served(view.sold_out) {
            let in_lane = order.above(lane, &[score]).await?[0];
            served = Some((in_lane, order.lane_sizes().await?.rank(lane, in_lane)));
        }
        let (reasons, sentences): (Vec<_>, Vec<_>) =
            explain(&member, view.sold_out, rank, served).into_iter().unzip();
        Ok(MemberDetails {
            version: view.version,
            why: why(&db, &view, &member).await?,
            item: listing::curated_items(&db, vec![(rank, member)], view.moment).await?.remove(0),
            served_position: served.map(|(_, rank)| Position::of_rank(rank)),
            explanation: (!reasons.is_empty()).then(|| sentences.join(" ")),
            reasons,
        })
    }
}

pub async fn only_matching(
    db: &Db,
    mut ranked: Vec<(usize, Member)>,
    condition: &Condition,
    now: DateTime<Tz>,
) -> Result<Vec<(usize, Member)>> {
    check_dependencies(db, &condition.dependencies()).await?;
    let ids: Vec<_> = ranked.iter().map(|(_, member)| member.product.clone()).collect();
    let matching = rule_inputs::matching(db, &ids, condition, now).await?;
    let matching: HashSet<_> = matching.into_iter().collect();
    ranked.retain(|(_, member)| matching.contains(&member.product));
    Ok(ranked)
}

/// Explains why a member is not served at its curated `rank`. `served` is (rank in its lane, served rank).
fn explain(
    member: &Member,
    sold_out: SoldOut,
    rank: usize,
    served: Option<(usize, usize)>,
) -> Vec<(Reason, String)> {
    let state = member.state;
    let Some((in_lane, served)) = served else {
        let left_out = [
            (!state.availability.published, Reason::Unpublished, "It is unpublished."),
            (state.hide.is_some(), Reason::Hidden, "It is hidden in this category."),
            (
                !state.availability.in_stock && sold_out == SoldOut::Hide,
                Reason::SoldOut,
                "It is sold out, and this category hides sold-out products.",
            ),
        ];
        return left_out
            .into_iter()
            .filter(|case| case.0)
            .map(|(_, reason, text)| (reason, text.into()))
            .collect();
    };
    vec![match (state.lane(sold_out), state.pin) {
        _ if served == rank => return vec![],
        (Some(Lane::Sunk), _) => {
            (Reason::Sunk, "It is sold out, and this category puts sold-out products last.".into())
        }
        (_, Some(pin)) => (Reason::Pinned, format!("It is pinned at position {}.", pin.position)),
        _ => {
            let (away, pins) = (rank - in_lane, served - in_lane);
            let away = (away > 0).then(|| format!("{away} above it left out, sunk or pinned"));
            let pins = (pins > 0).then(|| format!("{pins} pinned ahead of it"));
            let causes: Vec<_> = away.into_iter().chain(pins).collect();
            (Reason::Displaced, format!("Other products shift it: {}.", causes.join("; ")))
        }
    }]
}

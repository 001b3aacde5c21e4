use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Audit;
use crate::{
    compute::compute,
    domain::{
        Card, CategoryId, Lane, Member, Position, ProductId, Time, Version,
        history::diff::{self, MovedRun, PartialOrder},
        order::served::{FullOrder, LaneSizes},
    },
    error::Result,
    mirror::{
        order::{MAX_REWIND, OrderReader},
        view::{Point, View},
    },
    refusal::refuse,
    store::{BATCH, Db, catalog_history, categories, reports},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Compared {
    #[default]
    Curated,
    Served,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Diff {
    pub from: Version,
    pub to: Version,
    pub added: Vec<DiffItem>,
    pub removed: Vec<DiffItem>,
    /// The fewest moves that explain the rest.
    pub moved: Vec<DiffItem>,
    /// Only of the served order: products at both points whose stock, name, price or the like differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub altered: Option<Vec<Altered>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DiffItem {
    pub id: ProductId,
    /// At the later point; if it was removed, at the earlier.
    pub name: String,
    /// Positions in the order compared.
    pub from: Option<Position>,
    pub to: Option<Position>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Altered {
    pub id: ProductId,
    pub from: Position,
    pub to: Position,
    pub before: Card,
    pub after: Card,
}

/// The order at one of the two points that are compared.
struct Side<'a> {
    order: OrderReader<'a>,
    /// The served order's lane sizes; `None` if the curated order is compared or every member was loaded.
    sizes: Option<LaneSizes>,
    partial: PartialOrder,
    sold_out: HashSet<ProductId>,
    time: Time,
}

impl Audit {
    /// Compares the order at `from` with the order at `to`, which defaults to now.
    pub async fn diff(
        &self,
        id: &CategoryId,
        (from, to): (Point, Option<Point>),
        order: Compared,
    ) -> Result<Diff> {
        let db = self.reads.snapshot().await?;
        let old = View::of(&db, id, Some(from)).await?;
        let new = match to {
            Some(_) => View::of(&db, id, to).await?,
            None => View::current(old.category.clone()),
        };
        let times_reversed =
            matches!((from, to), (Point::Time(from), Some(Point::Time(to))) if from > to);
        if old.version > new.version || times_reversed {
            refuse!(InvalidInput::EndsBeforeStart =>
                "`from` is after `to`; give the earlier point first");
        }
        let now = categories::now(&db).await?;
        let times = [&old, &new].map(|view| view.moment.unwrap_or(now));
        let edited = match order {
            Compared::Served => reports::edited(&db, times[0], times[1]).await?,
            Compared::Curated => vec![],
        };
        // Members that did not change keep their relative order, so they need not be read.
        let changed = old.in_postgres(&db).changed_between(new.version, MAX_REWIND).await?;
        let named =
            changed.filter(|_| edited.len() <= MAX_REWIND).map(|ids| [&ids[..], &edited].concat());
        let side =
            |view, time| Side::read(self.mirror.order(&db, view), order, named.as_deref(), time);
        let (before, after) = (side(&old, times[0]).await?, side(&new, times[1]).await?);
        let size = before.partial.named.len() + after.partial.named.len();
        let (mut differences, passed) =
            compute(size, || diff::between(&before.partial, &after.partial));
        for run in passed {
            differences.extend(after.moves(run).await?);
        }
        differences.sort_by_key(|difference| difference.to);

        let (removed, placed): (Vec<_>, Vec<_>) =
            differences.into_iter().partition(|difference| difference.to.is_none());
        let (added, moved) =
            after.name(&db, placed).await?.into_iter().partition(|item| item.from.is_none());
        Ok(Diff {
            from: old.version,
            to: new.version,
            added,
            removed: before.name(&db, removed).await?,
            moved,
            altered: match order {
                Compared::Served => Some(altered(&db, &before, &after, edited).await?),
                Compared::Curated => None,
            },
        })
    }
}

impl<'a> Side<'a> {
    /// Loads the `named` members, or every member for `None`.
    async fn read(
        order: OrderReader<'a>,
        compared: Compared,
        named: Option<&[ProductId]>,
        time: Time,
    ) -> Result<Self> {
        let members = match named {
            Some(named) => order.sql.find(named).await?,
            None => order.sql.members().await?,
        };
        let sold_out = members.iter().filter(|member| !member.state.availability.in_stock);
        let sold_out = sold_out.map(|member| member.product.clone()).collect();
        let ids = |ranked: Vec<(usize, Member)>| {
            Vec::from_iter(ranked.into_iter().map(|(rank, one)| (rank, one.product)))
        };
        let (sizes, size, mut ranked) = match (compared, named) {
            (Compared::Curated, None) => (
                None,
                members.len(),
                members.into_iter().map(|one| one.product).enumerate().collect(),
            ),
            (Compared::Curated, Some(_)) => {
                (None, order.size().await?, ids(order.locate(members).await?))
            }
            (Compared::Served, None) => {
                let served =
                    compute(members.len(), || FullOrder::of(members, order.sql.sold_out).served);
                (None, served.len(), served.into_iter().enumerate().collect())
            }
            (Compared::Served, Some(_)) => {
                let sizes = order.lane_sizes().await?;
                let (size, ranked) = (sizes.total(), order.locate_served(&sizes, &members).await?);
                (Some(sizes), size, ids(ranked))
            }
        };
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(Self { order, sizes, partial: PartialOrder { size, named: ranked }, sold_out, time })
    }

    async fn moves(&self, MovedRun { from, to }: MovedRun) -> Result<Vec<diff::Difference>> {
        let slots = match &self.sizes {
            Some(sizes) => self
                .order
                .served_slots(sizes, to.clone())
                .await?
                .into_iter()
                .map(|(_, slot)| slot)
                .collect(),
            None => self.order.at(Lane::Curated, &Vec::from_iter(to.clone())).await?,
        };
        let moves = slots.into_iter().zip((from..).zip(to)).map(|((product, _), (from, to))| {
            diff::Difference {
                product,
                from: Some(Position::of_rank(from)),
                to: Some(Position::of_rank(to)),
            }
        });
        Ok(moves.collect())
    }

    async fn cards(&self, db: &Db, ids: &[ProductId]) -> Result<HashMap<ProductId, Card>> {
        let found = catalog_history::at(db, ids, self.time).await?.into_values();
        let cards =
            found.map(|it| Card { in_stock: !self.sold_out.contains(&it.card.id), ..it.card });
        Ok(cards.map(|card| (card.id.clone(), card)).collect())
    }

    async fn name(&self, db: &Db, differences: Vec<diff::Difference>) -> Result<Vec<DiffItem>> {
        let mut items = Vec::with_capacity(differences.len());
        for batch in differences.chunks(BATCH) {
            let ids: Vec<_> = batch.iter().map(|difference| difference.product.clone()).collect();
            let mut cards = self.cards(db, &ids).await?;
            items.extend(batch.iter().map(|diff::Difference { product, from, to }| DiffItem {
                id: product.clone(),
                name: cards.remove(product).map(|card| card.name).unwrap_or_default(),
                from: *from,
                to: *to,
            }));
        }
        Ok(items)
    }
}

async fn altered(
    db: &Db,
    before: &Side<'_>,
    after: &Side<'_>,
    edited: Vec<ProductId>,
) -> Result<Vec<Altered>> {
    let mut suspects = &before.sold_out ^ &after.sold_out;
    suspects.extend(edited);
    let placed = |side: &Side| -> Vec<_> {
        let ranked = side.partial.named.iter().filter(|(_, id)| suspects.contains(id));
        ranked.map(|(rank, id)| (id.clone(), Position::of_rank(*rank))).collect()
    };
    let earlier: HashMap<_, _> = placed(before).into_iter().collect();

    let mut altered = Vec::new();
    for batch in placed(after).chunks(BATCH) {
        let ids: Vec<_> = batch.iter().map(|(id, _)| id.clone()).collect();
        let (mut old, mut new) = (before.cards(db, &ids).await?, after.cards(db, &ids).await?);
        altered.extend(batch.iter().filter_map(|(id, to)| {
            let (from, before, after) = (*earlier.get(id)?, old.remove(id)?, new.remove(id)?);
            (before != after).then(|| Altered { id: id.clone(), from, to: *to, before, after })
        }));
    }
    Ok(altered)
}

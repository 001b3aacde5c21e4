//! What differs between two points in a category's past.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Audit;
use crate::{
    compute::compute,
    error::Result,
    mirror::view::{Point, View},
    ranking::{Card, CategoryId, Position, ProductId, Time, Version, history::diff},
    refusal::refuse,
    store::{BATCH, Db, categories, details, reports},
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

/// The order at one point.
struct Side {
    products: Vec<ProductId>,
    sold_out: HashSet<ProductId>,
    time: Time,
}

impl Audit {
    /// Without `to`, up to now.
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
            refuse!(InvalidInput, "`from` is after `to`; give the earlier point first");
        }
        let (before, after) =
            (self.side(&db, &old, order).await?, self.side(&db, &new, order).await?);
        let size = before.products.len() + after.products.len();
        let differences = compute(size, || diff::between(&before.products, &after.products));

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
                Compared::Served => Some(altered(&db, &before, &after).await?),
                Compared::Curated => None,
            },
        })
    }

    async fn side(&self, db: &Db, view: &View, order: Compared) -> Result<Side> {
        let time = view.moment.unwrap_or(categories::now(db).await?);
        if order == Compared::Curated {
            let members = view.in_postgres(db).members().await?;
            let products = members.into_iter().map(|member| member.product).collect();
            return Ok(Side { products, sold_out: HashSet::new(), time });
        }
        let shelf = self.mirror.order(db, view).shelf().await?;
        let total = shelf.shape().total();
        Ok(compute(total, || {
            let sold_out = shelf.members().filter(|member| !member.state.availability.in_stock);
            let sold_out = sold_out.map(|member| member.product.clone()).collect();
            Side { products: shelf.top(total).into_iter().cloned().collect(), sold_out, time }
        }))
    }
}

impl Side {
    async fn cards(&self, db: &Db, ids: &[ProductId]) -> Result<HashMap<ProductId, Card>> {
        let found = details::at(db, ids, self.time).await?.into_values();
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

async fn altered(db: &Db, before: &Side, after: &Side) -> Result<Vec<Altered>> {
    let mut suspects = &before.sold_out ^ &after.sold_out;
    suspects.extend(reports::edited(db, before.time, after.time).await?);
    let placed = |side: &Side| -> Vec<_> {
        let ranked = side.products.iter().zip(0..).filter(|(id, _)| suspects.contains(id));
        ranked.map(|(id, rank)| (id.clone(), Position::of_rank(rank))).collect()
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

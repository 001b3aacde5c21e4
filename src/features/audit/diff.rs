//! What differs between two points in a category's past.

use serde::Serialize;
use utoipa::ToSchema;

use super::Audit;
use crate::{
    compute::compute,
    error::Result,
    mirror::view::{Point, View},
    ranking::{CategoryId, Position, ProductId, Version, history::diff},
    refusal::refuse,
    store::{Db, products},
};

#[derive(Debug, Serialize, ToSchema)]
pub struct Diff {
    pub from: Version,
    pub to: Version,
    pub added: Vec<DiffItem>,
    pub removed: Vec<DiffItem>,
    /// The fewest moves that explain the rest.
    pub moved: Vec<DiffItem>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct DiffItem {
    pub id: ProductId,
    pub name: String,
    /// Curated positions.
    pub from: Option<Position>,
    pub to: Option<Position>,
}

impl Audit {
    /// Without `to`, up to now.
    pub async fn diff(&self, id: &CategoryId, from: Point, to: Option<Point>) -> Result<Diff> {
        let db = self.reads.snapshot().await?;
        let old = View::of(&db, id, Some(from)).await?;
        let new = View::of(&db, id, to.or(Some(Point::Version(old.category.version)))).await?;
        let times_reversed =
            matches!((from, to), (Point::Time(from), Some(Point::Time(to))) if from > to);
        if old.version > new.version || times_reversed {
            refuse!(InvalidInput, "`from` is after `to`; give the earlier point first");
        }
        let (before, after) = (order(&db, &old).await?, order(&db, &new).await?);
        let differences = compute(before.len() + after.len(), || diff::between(&before, &after));

        let ids: Vec<_> = differences.iter().map(|difference| difference.product.clone()).collect();
        let mut names = products::labels(&db, &ids, None).await?;
        let mut diff = Diff {
            from: old.version,
            to: new.version,
            added: vec![],
            removed: vec![],
            moved: vec![],
        };
        for diff::Difference { product, from, to } in differences {
            let list = match (from, to) {
                (None, _) => &mut diff.added,
                (_, None) => &mut diff.removed,
                _ => &mut diff.moved,
            };
            list.push(DiffItem {
                name: names.remove(&product).unwrap_or_default(),
                id: product,
                from,
                to,
            });
        }
        Ok(diff)
    }
}

async fn order(db: &Db, view: &View) -> Result<Vec<ProductId>> {
    Ok(view.in_postgres(db).members().await?.into_iter().map(|member| member.product).collect())
}

//! Reads whole categories as they were at past versions, with their absentees. All must run in a transaction.

use std::{
    cmp::Reverse,
    collections::{HashMap, VecDeque},
    pin::pin,
};

use futures_util::TryStreamExt;

use super::{
    Db, Result,
    members::{HAS_PLACE, STATE},
    row::FromRow,
};
use crate::domain::{
    Arrangement, CategoryId, Predecessor, ProductId, Score, Snapshot, State, Version,
};

/// Looking up a member's past row costs about as much as reading this many rows in sequence.
const ROWS_PER_LOOKUP: usize = 5;

/// Selects these columns of what `$1` had at version `$2`, of the rows that meet a condition.
pub(super) fn rows_at(columns: &str, condition: &str) -> String {
    format!(
        "SELECT {columns} FROM (
             SELECT product, away_after, score, {STATE} FROM members WHERE category = $1 AND version <= $2 AND {condition}
             UNION ALL SELECT m.product, h.* FROM members m, LATERAL (
                 SELECT away_after, new_score, {STATE} FROM ranking_history
                 WHERE (product, category) = (m.product, $1) AND version <= $2 ORDER BY version DESC LIMIT 1) h
             WHERE m.category = $1 AND m.version > $2) rows
         WHERE {condition}"
    )
}

pub async fn snapshot(db: &Db, category: &CategoryId, version: Version) -> Result<Snapshot> {
    let sql = rows_at("*", HAS_PLACE) + " ORDER BY score DESC NULLS LAST";
    let read = <(ProductId, Option<Predecessor>, State)>::from_row;
    let (mut batches, mut snapshot) =
        (pin!(db.batches(&sql, &[category, &version], read).await?), Snapshot::default());
    while let Some(batch) = batches.try_next().await? {
        for (product, after, state) in batch {
            snapshot.states.push(state);
            match after {
                Some(after) => snapshot.arrangement.absentees.push((product, after)),
                None => snapshot.arrangement.members.push(product),
            }
        }
    }
    Ok(snapshot)
}

/// A category's arrangements at ascending versions. Each is read from the last one and the rows in between,
/// unless looking up every member is cheaper.
pub struct PastOrders {
    category: CategoryId,
    /// Each version, with the one before it if it is read from that.
    versions: VecDeque<(Version, Option<Version>)>,
    places: HashMap<ProductId, (Option<Score>, Option<Predecessor>)>,
    /// About how many rows it takes to read them all.
    pub cost: usize,
}

impl PastOrders {
    /// `size` counts members and absentees.
    pub async fn at(
        db: &Db,
        category: &CategoryId,
        size: usize,
        versions: &[Version],
    ) -> Result<Self> {
        let sql = "SELECT CASE WHEN until - since > $4 THEN $4 ELSE (
                       SELECT coalesce(sum((SELECT max(line) FROM ranking_history WHERE (category, version) = ($1, n))), 0)
                       FROM generate_series(since + 1, until) n)::bigint END
                   FROM unnest($2, $3) gaps (since, until)";
        let (lookups, mut gaps) = (size * ROWS_PER_LOOKUP, Vec::<usize>::new());
        if let [since @ .., _] = versions
            && !since.is_empty()
        {
            gaps = db
                .query(sql, &[category, &since, &&versions[1..], &(lookups as i64)])
                .await?
                .all()?;
        }
        let mut orders = Self {
            category: category.clone(),
            versions: VecDeque::new(),
            places: HashMap::new(),
            cost: 0,
        };
        for (&version, rows) in versions.iter().zip([lookups].into_iter().chain(gaps)) {
            let since = orders.versions.back().map(|(last, _)| *last).filter(|_| rows < lookups);
            orders.versions.push_back((version, since));
            orders.cost += rows.min(lookups) + size;
        }
        Ok(orders)
    }

    /// Returns the arrangement at a version, if that is the next one.
    pub async fn next_if(&mut self, db: &Db, version: Version) -> Result<Option<Arrangement>> {
        let Some((_, since)) = self.versions.pop_front_if(|(next, _)| *next == version) else {
            return Ok(None);
        };
        let read = <(ProductId, Option<Score>, Option<Predecessor>)>::from_row;
        let batches = match since {
            Some(since) => {
                let sql = "SELECT product, new_score, away_after FROM ranking_history
                           WHERE category = $1 AND version > $3 AND version <= $2 ORDER BY version";
                db.batches(sql, &[&self.category, &version, &since], read).await?
            }
            None => {
                self.places.clear();
                db.batches(
                    &rows_at("product, score, away_after", HAS_PLACE),
                    &[&self.category, &version],
                    read,
                )
                .await?
            }
        };
        let mut batches = pin!(batches);
        while let Some(batch) = batches.try_next().await? {
            self.places
                .extend(batch.into_iter().map(|(product, score, after)| (product, (score, after))));
        }

        let mut members = Vec::from_iter(
            self.places.iter().filter_map(|(product, place)| Some((place.0?, product))),
        );
        members.sort_unstable_by_key(|(score, _)| Reverse(*score));
        let absentees = self
            .places
            .iter()
            .filter_map(|(product, place)| Some((product.clone(), place.1.clone()?)));
        let members = members.into_iter().map(|(_, product)| product.clone()).collect();
        Ok(Some(Arrangement { members, absentees: absentees.collect() }))
    }
}

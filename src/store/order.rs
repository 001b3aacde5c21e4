//! Reads a category's order at any version from Postgres alone. A read costs more than one from
//! Redis does, and may scan the whole category.

use super::{
    Db, Result,
    connection::Params,
    lanes,
    members::{self, MEMBER},
    row::Column,
    text_search,
};
use crate::domain::{
    CategoryId, Lane, Member, ProductId, Score, Slot, SoldOut, Version, order::served::LaneSizes,
};

/// Reads the order of one category at one version.
#[derive(Clone, Copy)]
pub struct SqlOrder<'a> {
    pub db: &'a Db,
    pub category: &'a CategoryId,
    pub version: Version,
    pub sold_out: SoldOut,
}

impl SqlOrder<'_> {
    /// Returns the members in curated order. It must run in a transaction.
    pub async fn members(self) -> Result<Vec<Member>> {
        let sql = &format!("SELECT {MEMBER} FROM members_at($1, $2) ORDER BY score DESC");
        members::read_all(self.db, sql, &[self.category, &self.version]).await
    }

    pub async fn find(self, products: &[ProductId]) -> Result<Vec<Member>> {
        // A function's columns lose their collation, and without it Postgres cannot use the index.
        let sql = &format!(
            r#"SELECT {MEMBER} FROM members_at($1, $2) WHERE product COLLATE "C" = ANY ($3)"#
        );
        self.db.query(sql, &[self.category, &self.version, &products]).await?.all()
    }

    /// Counts the members of a lane that are above each of these scores.
    pub async fn above(self, lane: Lane, scores: &[Score]) -> Result<Vec<usize>> {
        let mut bounds: Vec<_> = scores.iter().map(|score| score.0 + 1).collect();
        bounds.sort_unstable();
        let sql = format!(
            "SELECT width_bucket(score, $3), count(*) FROM ({}) lane WHERE score >= $4 GROUP BY 1",
            self.lane_query(lane)
        );
        let mut from_bound = vec![0; bounds.len() + 1];
        let rows =
            self.db.query(&sql, &[self.category, &self.version, &bounds, &bounds.first()]).await?;
        for (bucket, count) in rows.all::<(i32, usize)>()? {
            from_bound[bucket as usize - 1] = count;
        }
        for n in (0..bounds.len()).rev() {
            from_bound[n] += from_bound[n + 1];
        }
        Ok(scores
            .iter()
            .map(|score| from_bound[bounds.partition_point(|bound| *bound <= score.0)])
            .collect())
    }

    /// Returns the products written after this version, or `None` if there are more than `max_rows`.
    pub async fn written_since(self, max_rows: usize) -> Result<Option<Vec<ProductId>>> {
        let sql = "SELECT product FROM members WHERE category = $1 AND version > $2 ORDER BY version LIMIT $3";
        let rows =
            self.db.query(sql, &[self.category, &self.version, &(max_rows as i64 + 1)]).await?;
        (rows.len() <= max_rows).then(|| rows.all()).transpose()
    }

    /// Returns the products that were pinned at this version or written from there to `end`. It
    /// returns `None` if that takes more than `max_rows` rows, or if the `sold_out` setting changed
    /// meanwhile.
    pub async fn changed_between(
        self,
        end: Version,
        max_rows: usize,
    ) -> Result<Option<Vec<ProductId>>> {
        let sql = "SELECT ARRAY(SELECT product FROM ranking_history
                                WHERE category = $1 AND version > $2 AND version <= $3 ORDER BY version LIMIT $4)
                       || ARRAY(SELECT product FROM members_at($1, $2) WHERE pin IS NOT NULL),
                          EXISTS (SELECT FROM changes WHERE category = $1 AND version > $2 AND version <= $3
                                    AND name IS NOT NULL AND sold_out <> $5)";
        let params: Params =
            &[self.category, &self.version, &end, &(max_rows as i64 + 1), &self.sold_out];
        let (found, has_other_sold_out): (Vec<_>, bool) =
            self.db.query(sql, params).await?.one()?;
        Ok((found.len() <= max_rows && !has_other_sold_out).then_some(found))
    }

    /// Returns the members at these ranks of a lane. The ranks must be ascending.
    pub async fn at(self, lane: Lane, ranks: &[usize]) -> Result<Vec<Slot>> {
        let Some(&last) = ranks.last() else { return Ok(vec![]) };
        let sql = format!(
            "SELECT product, score FROM (
                 SELECT product, score, row_number() OVER (ORDER BY score DESC) - 1 AS rank
                 FROM ({} ORDER BY score DESC LIMIT $4) lane
             ) ranked WHERE rank = ANY ($3) ORDER BY rank",
            self.lane_query(lane)
        );
        let ranks: Vec<_> = ranks.iter().map(|&rank| rank as i64).collect();
        let limit = last as i64 + 1;
        self.db.query(&sql, &[self.category, &self.version, &ranks, &limit]).await?.all()
    }

    pub async fn size(self) -> Result<usize> {
        let sql = "SELECT count(*) FROM members_at($1, $2)";
        self.db.query(sql, &[self.category, &self.version]).await?.one()
    }

    pub async fn lane_sizes(self) -> Result<LaneSizes> {
        let [flowing, pinned, sunk] = Lane::SERVED.map(|lane| self.lane_filter(lane));
        let sql = format!(
            "SELECT coalesce(array_agg(pin ORDER BY pin) FILTER (WHERE {pinned}), '{{}}'),
                    count(*) FILTER (WHERE {flowing}), count(*) FILTER (WHERE {sunk})
             FROM members_at($1, $2)"
        );
        let (pins, flowing, sunk) =
            self.db.query(&sql, &[self.category, &self.version]).await?.one()?;
        Ok(LaneSizes { pins, flowing, sunk })
    }

    /// Returns how many members match every word of this text, and a page of them with their ranks.
    pub async fn search(
        self,
        text: &str,
        offset: usize,
        limit: usize,
    ) -> Result<(usize, Vec<(usize, Member)>)> {
        let sql = format!(
            "WITH found AS (
                 SELECT ranked.*, {} AS distance FROM (
                     SELECT {MEMBER}, row_number() OVER (ORDER BY score DESC) - 1 AS rank
                     FROM members_at($1, $2)
                 ) ranked JOIN products ON id = product WHERE {})
             SELECT rank, total, {MEMBER} FROM (SELECT count(*) AS total FROM found) total
             LEFT JOIN (SELECT * FROM found ORDER BY distance, rank OFFSET $4 LIMIT $5) page ON true
             ORDER BY distance, rank",
            text_search::PRODUCTS.distance("$6"),
            text_search::PRODUCTS.has_all_words(text, "$3")
        );
        let (patterns, offset, limit) = (text_search::patterns(text), offset as i64, limit as i64);
        let params: Params = &[self.category, &self.version, &patterns, &offset, &limit, &text];
        let rows = self.db.query(&sql, params).await?;
        Ok((usize::get(&rows[0], "total")?, rows.having("rank").all()?))
    }

    fn lane_query(self, lane: Lane) -> String {
        let score = if lane == Lane::Pinned { "-pin::bigint" } else { "score" };
        format!(
            "SELECT product, {score} AS score FROM members_at($1, $2) WHERE {}",
            self.lane_filter(lane)
        )
    }

    fn lane_filter(self, lane: Lane) -> String {
        if lane == Lane::Curated { "true".into() } else { lanes::filter(Some(lane), self.sold_out) }
    }
}

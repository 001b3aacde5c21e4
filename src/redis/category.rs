use super::{Edits, KeyGroup, Redis, Result, group::FIRST_SET, script};
use crate::domain::{
    Action, CategoryId, Entry, Lane, Member, ProductId, Score, ServedCard, Slot, SoldOut, Stamp,
    order::served::{LaneSizes, pin_position},
};

/// A page of the served order, from one version.
pub struct RedisPage {
    pub stamp: Stamp,
    pub sizes: LaneSizes,
    /// Each product's [`ServedCard`], as JSON.
    pub cards: Vec<String>,
}

/// A few members with their curated ranks, from one version.
pub struct Neighbours {
    pub stamp: Stamp,
    pub slots: Vec<(usize, Slot)>,
}

impl Edits {
    /// Puts a member in its lanes and takes it out of the others; `None` takes it out of all.
    pub fn member(&mut self, product: &ProductId, member: Option<&Member>, sold_out: SoldOut) {
        for lane in [Lane::Curated].into_iter().chain(Lane::SERVED) {
            let score = member.and_then(|member| member.score_in(lane, sold_out));
            self.score(lane as usize, product.as_ref(), score);
        }
    }

    pub fn card(&mut self, product: &ProductId, card: Option<&ServedCard>) {
        self.field(
            product.as_ref(),
            card.map(|card| serde_json::to_string(card).expect("a card is JSON")),
        );
    }
}

pub struct CategoryGroup<'a>(pub KeyGroup<'a>);

impl Redis {
    pub fn category(&self, id: &CategoryId) -> CategoryGroup<'_> {
        // The suffixes are in the order of `Lane`'s variants.
        let lanes = ["", ":flowing", ":pinned", ":sunk"];
        CategoryGroup(self.group(&format!("ranking:category:{{{id}}}"), &lanes))
    }
}

impl CategoryGroup<'_> {
    /// Publishes a change, with the cards of new and edited members. Returns false, and
    /// writes nothing, unless Redis is at the stamp `from`.
    pub async fn publish(
        &self,
        (from, to): (Stamp, Stamp),
        entries: &[Entry],
        cards: &[ServedCard],
        sold_out: SoldOut,
    ) -> Result<bool> {
        let KeyGroup { redis, namespace, keys, .. } = &self.0;
        let is_swap = |entry: &Entry| entry.actions().eq([Action::Swap]);
        if entries.len() == 2 && entries.iter().all(is_swap) && cards.is_empty() {
            let scores = entries
                .iter()
                .filter_map(|entry| Some((entry.new_score?.0, entry.product.as_ref())));
            let args = (namespace.qualify(from), namespace.qualify(to), scores.collect::<Vec<_>>());
            return redis.run(&script::SWAP, keys, args).await;
        }
        let mut edits = Edits::default();
        for entry in entries {
            edits.member(&entry.product, entry.member().as_ref(), sold_out);
            if entry.action == Action::Remove {
                edits.card(&entry.product, None);
            }
        }
        cards.iter().for_each(|card| edits.card(&card.card.id, Some(card)));
        self.0.apply(&from.to_string(), &to.to_string(), &edits).await
    }

    /// How many members of a lane are above each score. Returns `None` unless Redis is at the stamp.
    pub async fn above(
        &self,
        stamp: Stamp,
        lane: Lane,
        scores: &[Score],
    ) -> Result<Option<Vec<usize>>> {
        if scores.is_empty() {
            return Ok(Some(vec![]));
        }
        let scores: Vec<_> = scores.iter().map(|score| score.0).collect();
        let args = (self.0.namespace.qualify(stamp), FIRST_SET + lane as usize, scores);
        self.0.redis.run(&script::ABOVE, &self.0.keys, args).await
    }

    /// The members at ascending ranks of a lane. Returns `None` unless Redis is at the stamp.
    pub async fn at(&self, stamp: Stamp, lane: Lane, ranks: &[usize]) -> Result<Option<Vec<Slot>>> {
        let runs = ranks.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1]));
        let found = self.ranges(lane, runs.collect(), &[]).await?;
        Ok(found.filter(|found| found.stamp == stamp).map(|Neighbours { mut slots, .. }| {
            slots.dedup_by_key(|(rank, _)| *rank);
            slots.retain(|(rank, _)| ranks.binary_search(rank).is_ok());
            slots.into_iter().map(|(_, slot)| slot).collect()
        }))
    }

    /// The members at and beside these products and curated ranks, at whatever stamp Redis has.
    pub async fn neighbours(
        &self,
        named: &[ProductId],
        ranks: &[usize],
    ) -> Result<Option<Neighbours>> {
        let ranges = ranks.iter().map(|rank| (rank.saturating_sub(1), rank + 1));
        self.ranges(Lane::Curated, ranges.collect(), named).await
    }

    async fn ranges(
        &self,
        lane: Lane,
        bounds: Vec<(usize, usize)>,
        around: &[ProductId],
    ) -> Result<Option<Neighbours>> {
        type Reply = (String, Vec<(usize, Vec<(String, f64)>)>);

        let around: Vec<&str> = around.iter().map(AsRef::as_ref).collect();
        let args = (FIRST_SET + lane as usize, bounds.len(), bounds, around);
        let found: Option<Reply> = self.0.redis.run(&script::RANGES, &self.0.keys, args).await?;
        Ok(found.and_then(|(qualified, ranges)| {
            let members = ranges.iter().flat_map(|(first, members)| (*first..).zip(members));
            let slots = members
                .map(|(rank, (id, score))| Some((rank, (id.parse().ok()?, Score(*score as i64)))));
            Some(Neighbours {
                stamp: self.stamp(&qualified)?,
                slots: slots.collect::<Option<_>>()?,
            })
        }))
    }

    /// Reads a page at whatever stamp Redis has. Returns `None` if the group is incomplete.
    pub async fn top(&self, offset: usize, limit: usize) -> Result<Option<RedisPage>> {
        /// A lane's size, the first rank fetched, and the cards from there on, one to a line.
        type LaneSlice = (usize, usize, String);
        type TopReply = (String, Vec<(String, f64)>, LaneSlice, LaneSlice, LaneSlice);

        let found: Option<TopReply> =
            self.0.redis.run(&script::TOP, &self.0.keys, (offset, limit)).await?;
        Ok(found.and_then(|(qualified, pins, flowing, pinned, sunk)| {
            let pins = pins.iter().map(|(_, score)| pin_position(Score(*score as i64))).collect();
            let sizes = LaneSizes { pins, flowing: flowing.0, sunk: sunk.0 };
            let lanes = [&flowing, &pinned, &sunk]
                .map(|(_, first, cards)| (*first, Vec::from_iter(cards.lines())));
            let card = |(lane, rank): (Lane, usize)| {
                let (first, cards) =
                    &lanes[Lane::SERVED.iter().position(|other| *other == lane)?];
                let card = cards.get(rank.checked_sub(*first)?)?;
                card.starts_with('{').then(|| (*card).to_owned())
            };
            let cards =
                sizes.page(offset..offset + limit).into_iter().map(card).collect::<Option<_>>()?;
            Some(RedisPage { stamp: self.stamp(&qualified)?, sizes, cards })
        }))
    }

    fn stamp(&self, qualified: &str) -> Option<Stamp> {
        Stamp::parse(self.0.namespace.unqualify(qualified)?)
    }
}

//! A metric's shop-wide rankings of the current periods, in Redis.

use std::sync::LazyLock;

use super::{Edits, KeyGroup, Redis, Result, group::FIRST_SET, script};
use crate::domain::{
    MetricId,
    leaders::{Board, Figure, Interval, MetricStamp, Ranked, RankingSlice, Tally},
};

/// Each ranking is followed by the set of its withheld members.
static SETS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let rankings = Interval::ALL.iter().flat_map(|period| {
        Figure::ALL.iter().map(|by| format!(":{}:{}", period.as_ref(), by.as_ref()))
    });
    let pairs = rankings.flat_map(|name| [name.clone(), name + ":withheld"]);
    [":inexact".into()].into_iter().chain(pairs).collect()
});
/// The set of products whose figures a float would round. Postgres ranks unless it is empty.
const INEXACT: usize = 0;

fn ranking(period: Interval, by: Figure) -> usize {
    1 + 2 * (period as usize * Figure::ALL.len() + by as usize)
}

/// Part of a ranking, from one state.
pub struct LeadersSlice {
    pub stamp: MetricStamp,
    /// `None` if the scores cannot be trusted to order the figures.
    pub ranked: Option<Vec<Ranked>>,
}

impl Edits {
    /// Scores are negated, since Redis lists equal scores by id only from the lowest up.
    pub fn tally(&mut self, tally: &Tally) {
        let id = tally.card.id.as_ref();
        for (period, figures) in Interval::ALL.into_iter().zip(&tally.periods) {
            // Signals are never taken back, so with no figure a product has never been ranked.
            for by in Figure::ALL.into_iter().filter(|_| figures.0.iter().any(Option::is_some)) {
                let score = figures.get(by).and_then(|text| Some(0.0 - text.parse::<f64>().ok()?));
                self.score(ranking(period, by), id, score);
                self.score(ranking(period, by) + 1, id, score.filter(|_| tally.withheld));
            }
        }
        let exact = tally.periods.iter().all(|figures| figures.fit_scores());
        self.score(INEXACT, id, (!exact).then_some(0));
        self.field(id, Some(serde_json::to_string(tally).expect("a tally is JSON")));
    }
}

impl Redis {
    pub fn metric(&self, id: &MetricId) -> KeyGroup<'_> {
        self.group(&format!("ranking:metric:{{{id}}}"), &SETS)
    }

    /// Reads a ranking at whatever stamp Redis has. Returns `None` if the group is incomplete.
    pub async fn leaders(
        &self,
        board: &Board,
        public: bool,
        slice: &RankingSlice,
    ) -> Result<Option<LeadersSlice>> {
        let set = FIRST_SET + ranking(board.period, board.by);
        let slice = match slice {
            RankingSlice::Page { offset, limit } => (*offset, *limit, None),
            RankingSlice::Around { product, neighbours } => {
                (*neighbours, 0, Some(product.as_ref()))
            }
        };
        let args = (set, if public { set + 1 } else { 0 }, slice);
        type LeadersReply = (String, usize, usize, usize, Vec<(String, String)>);
        let group = self.metric(&board.metric);
        let found: Option<LeadersReply> = self.run(&script::LEADERS, &group.keys, args).await?;

        Ok(found.and_then(|(stamp, inexact, before, better, items)| {
            let mut rank = better + 1;
            let read = |(n, (score, tally)): (usize, &(String, String))| {
                if n > 0 && *score != items[n - 1].0 {
                    rank = before + n + 1;
                }
                let Tally { card, periods, .. } = serde_json::from_str(tally).ok()?;
                Some(Ranked { rank, card, figures: periods[board.period as usize].clone() })
            };
            let ranked: Option<_> = items.iter().enumerate().map(read).collect();
            Some(LeadersSlice {
                stamp: MetricStamp::parse(group.namespace.unqualify(&stamp)?)?,
                ranked: ranked.filter(|_| inexact == 0),
            })
        }))
    }
}

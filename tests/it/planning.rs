//! The pure planner, with a list in memory standing in for both stores.

use std::collections::{BTreeSet, HashMap, VecDeque};

use endcap::domain::{
    Action, Availability, Entry, Member, NewProducts, Op, Ops, Position, ProductEdit, ProductId,
    Score, State, Time, Version,
    order::{
        draft::{Draft, MissingData, OpInputs, RecipeRun, ResolvedDraft},
        rules::{Ranking, RuleInputs},
        scores::{CEILING, GAP, RespacePolicy},
    },
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::numbered,
    model::{Drops, Model},
};

const AVAILABLE: Availability = Availability { in_stock: true, published: true };

struct List {
    order: Vec<ProductId>,
    scores: HashMap<ProductId, Score>,
}

impl List {
    fn new(scores: impl ExactSizeIterator<Item = i64>) -> Self {
        let order: Vec<ProductId> =
            numbered(scores.len()).iter().map(|id| id.parse().unwrap()).collect();
        Self { scores: order.iter().cloned().zip(scores.map(Score)).collect(), order }
    }

    fn member(&self, product: &ProductId) -> Member {
        Member {
            product: product.clone(),
            score: self.scores[product],
            state: State::new(AVAILABLE),
        }
    }

    fn draft(&self, mut named: Vec<ProductId>) -> Draft {
        named.sort();
        named.dedup();
        let members =
            named.iter().filter(|id| self.scores.contains_key(id)).map(|id| self.member(id));
        let rank =
            |member: &Member| self.order.partition_point(|id| self.scores[id] > member.score);
        Draft::new(
            Version(1),
            self.order.len(),
            members.map(|member| (rank(&member), member)).collect(),
        )
    }

    fn resolve(&self, mut draft: Draft) -> Vec<Entry> {
        loop {
            match draft.resolve() {
                Ok(settled) => return settled.entries,
                Err(MissingData::States(products)) => {
                    draft.learn_states(products.iter().map(|id| self.member(id)).collect())
                }
                Err(MissingData::Ranks(ranks)) => {
                    let slot = |rank: usize| {
                        (rank, (self.order[rank].clone(), self.scores[&self.order[rank]]))
                    };
                    draft.learn_ranks(ranks.into_iter().map(slot));
                }
            }
        }
    }

    fn plan(&self, ops: Value) -> Vec<Entry> {
        let ops: Ops = serde_json::from_value(ops).unwrap();
        let inputs = OpInputs {
            now: Time::UNIX_EPOCH,
            new_products: NewProducts::Bottom,
            catalog: ops.added().into_iter().map(|id| (id, AVAILABLE)).collect(),
            sort_keys: Default::default(),
            orders: HashMap::new(),
            ..OpInputs::default()
        };
        let mut draft = self.draft(ops.named());
        ops.0.iter().for_each(|op| draft.apply(op, &inputs).unwrap());
        self.resolve(draft)
    }

    fn write_scores(&mut self, entries: &[Entry]) {
        for entry in entries {
            assert_eq!(self.scores.remove(&entry.product), entry.old_score);
            self.scores.extend(entry.new_score.map(|score| (entry.product.clone(), score)));
        }
    }

    /// Orders by score alone, and checks the rows' positions against that.
    fn write(&mut self, entries: &[Entry]) {
        self.write_scores(entries);
        let before = std::mem::replace(&mut self.order, self.scores.keys().cloned().collect());
        self.order.sort_by_key(|id| -self.scores[id].0);
        self.assert_scores_descend();
        for entry in entries {
            let position = |order: &[ProductId]| {
                order.iter().position(|id| *id == entry.product).map(Position::of_rank)
            };
            assert_eq!((entry.from, entry.to), (position(&before), position(&self.order)));
        }
    }

    fn assert_scores_descend(&self) {
        let scores = self.order.iter().map(|id| self.scores[id].0);
        assert!([CEILING].into_iter().chain(scores).chain([-CEILING]).is_sorted_by(|a, b| a > b));
    }

    fn ids(&self) -> Vec<String> {
        self.order.iter().map(ToString::to_string).collect()
    }
}

/// Roomy or crowded scores, in the middle of the range or against either end.
fn random_list(random: &mut StdRng, size: usize) -> List {
    let gap = [1, 2, 5, GAP][random.random_range(0..4)];
    let top = [CEILING - 1, 0, size as i64 * gap - CEILING][random.random_range(0..3)];
    List::new((0..size).map(|n| top - n as i64 * gap))
}

#[test]
fn random_operations_agree_with_a_plain_list() {
    for seed in 0..300 {
        let random = &mut StdRng::seed_from_u64(seed);
        let (mut list, mut model) = (random_list(random, 14), Model::new(20, 14));
        for _ in 0..20 {
            let before = model.order.clone();
            let ops = json!(model.random_ops(random, false));
            let entries = list.plan(ops.clone());
            list.write(&entries);
            assert_eq!(list.ids(), model.order, "seed {seed}: {ops}");
            assert_eq!(entries.is_empty(), before == model.order, "seed {seed}: {ops}");
        }
    }
}

#[test]
fn arranging_writes_all_but_a_longest_increasing_subsequence() {
    for seed in 0..200 {
        let random = &mut StdRng::seed_from_u64(seed);
        let (list, mut model) =
            (List::new((0..12).map(|n: i32| i64::from(-n) * GAP)), Model::new(12, 12));
        let count = random.random_range(1..=12);
        let chosen: Vec<_> =
            rand::seq::IndexedRandom::sample(&model.order[..], random, count).collect();
        let op = json!({"op": "arrange", "products": chosen});
        model.apply(&op);

        let ranks: Vec<usize> = model.order.iter().map(|id| id[1..].parse().unwrap()).collect();
        let mut longest = [1; 12];
        for n in 0..12 {
            longest[n] +=
                (0..n).filter(|&m| ranks[m] < ranks[n]).map(|m| longest[m]).max().unwrap_or(0);
        }
        assert_eq!(list.plan(json!([op])).len(), 12 - longest.iter().max().unwrap(), "seed {seed}");
    }
}

#[test]
fn widening_makes_room_and_keeps_the_order() {
    for seed in 0..100 {
        let random = &mut StdRng::seed_from_u64(seed);
        let mut list = random_list(random, 40);
        let before = list.ids();
        let mut draft = list.draft(list.order.clone());
        draft.respace(&list.order, RespacePolicy::ROUTINE).unwrap();
        let entries = list.resolve(draft);
        list.write(&entries);

        assert_eq!(list.ids(), before);
        assert!(entries.iter().all(|entry| entry.action == Action::Respace));
        let gap = |pair: &[ProductId]| list.scores[&pair[0]].0 - list.scores[&pair[1]].0;
        assert!(
            list.order.windows(2).all(|pair| gap(pair) >= RespacePolicy::ROUTINE.too_tight),
            "seed {seed}"
        );
    }
}

#[test]
fn ten_thousand_drops_into_one_gap_write_under_ten_rows_each() {
    for drops in Drops::ALL {
        let mut list = List::new((0..100_000).map(|n: i32| i64::from(50_000 - n) * GAP));
        let mut rows = 0;
        for n in 0..10_000 {
            let (last, index) = (list.order[99_999].clone(), 80_000 + drops.above(n));
            let entries = list.plan(
                json!([{"op": "move", "products": [last], "to": {"after": list.order[index - 1]}}]),
            );
            rows += entries.len();
            list.write_scores(&entries);
            list.order[index..].rotate_right(1);
        }
        list.assert_scores_descend();
        println!("{drops:?}: {rows} rows");
        assert!(rows < 100_000, "{drops:?} wrote {rows} rows");
    }
}

/// Runs a recipe each hour among 5,000 members that sell 1,000 units a day. Returns the moves and the respacings.
fn hourly_runs(rank: Value, hours: usize) -> [usize; 2] {
    const SIZE: usize = 5_000;
    const COUNTED_HOURS: usize = 30 * 24;
    let random = &mut StdRng::seed_from_u64(1);
    let mut list = List::new((0..SIZE as i32).map(|n| i64::from(-n) * GAP));
    let (ids, mut sold, mut sales) = (list.order.clone(), [0; SIZE], VecDeque::new());
    let op: Op = serde_json::from_value(json!({"op": "rank", "rank": rank})).unwrap();
    let ranking = Ranking::new(serde_json::from_value(rank).unwrap());
    let run = RecipeRun { op: op.clone(), recipe: None, ranking };
    let mut inputs = OpInputs { runs: vec![run], ..OpInputs::default() };
    let now = Time::UNIX_EPOCH.with_timezone(&chrono_tz::UTC);
    let nothing =
        RuleInputs { now, first_import: None, scores: HashMap::new(), totals: HashMap::new() };

    let (mut stale, mut rows) = (Vec::from_iter(0..SIZE), [0; 2]);
    for hour in 0..=COUNTED_HOURS + hours {
        // A few products are hits, and a whole day's sales stop counting at once.
        let new =
            [(); 42].map(|()| (random.random::<f64>().powi(3) * SIZE as f64) as usize * 7 % SIZE);
        let old = if hour > COUNTED_HOURS && hour % 24 == 0 { 24 * new.len() } else { 0 };
        sales.extend(new);
        for (n, units) in sales.drain(..old).map(|n| (n, -1)).chain(new.map(|n| (n, 1))) {
            sold[n] += units;
            stale.push(n);
        }
        if hour < COUNTED_HOURS {
            continue;
        }
        for n in std::mem::take(&mut stale).into_iter().collect::<BTreeSet<_>>() {
            let edit = json!({"name": "A", "price": n * 31 % 200, "attributes": {"sold": sold[n]}});
            let edit: ProductEdit = serde_json::from_value(edit).unwrap();
            inputs.runs[0]
                .ranking
                .measure(&edit.apply(&ids[n], None, Time::UNIX_EPOCH).unwrap(), &nothing);
        }
        let members = list.order.iter().map(|id| list.member(id)).enumerate().collect();
        let mut draft = Draft::new(Version(1), SIZE, members);
        draft.apply(&op, &inputs).unwrap();
        let ResolvedDraft { entries, crowded, .. } = draft.resolve().unwrap();
        assert!(crowded.is_empty(), "hour {hour} left work to the job");
        list.write_scores(&entries);
        list.order = draft.order();
        list.assert_scores_descend();
        for entry in entries.iter().filter(|_| hour > COUNTED_HOURS) {
            rows[usize::from(entry.action == Action::Respace)] += 1;
        }
    }
    rows
}

#[test]
fn under_a_tenth_of_the_rows_of_hourly_runs_are_respacings() {
    let sales = json!({"by": "attributes.sold", "order": "desc"});
    let blend = json!({"blend": [sales, {"by": "price", "weight": 0.3}]});
    for (key, hours) in [(sales, 100), (blend, 30)] {
        let [moves, respacings] = hourly_runs(json!([key]), hours);
        println!("{key}: {moves} moves and {respacings} respacings");
        assert!(respacings * 10 < moves + respacings, "{key}: {respacings} beside {moves} moves");
    }
}

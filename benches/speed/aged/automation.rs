//! What a shop's feeds and recipes do, worked out in memory by the product's own rules.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use chrono::{TimeDelta, Timelike};
use endcap::{
    domain::{
        Actor, ActorKind, Cause, Change, Hash, Member, Op, Product, ProductId, Recipe, Source,
        Time,
        catalog::history::CatalogEntry,
        history::chain,
        order::{
            draft::{Draft, OpInputs, RecipeRun},
            rules::{Ranking, RuleInputs},
            scores::RespacePolicy,
        },
    },
    store::categories::Category,
};
use rand::{RngExt, SeedableRng, distr::weighted::WeightedIndex, rngs::StdRng};
use rust_decimal::Decimal;

const SALES_A_DAY: u32 = 1_000;
/// Each stock feed sells one variant out, and brings back the one that has waited longest.
const SOLD_OUT_VARIANTS: usize = 500;
const RUN: Op = Op::Rank { recipe: None, rank: None };

pub struct Shelf {
    pub category: Category,
    /// In curated order.
    pub members: Vec<Member>,
}

pub struct Sale {
    pub at: Time,
    pub product: ProductId,
    pub revenue: Decimal,
}

/// What is still to be written to Postgres.
#[derive(Default)]
pub struct Unwritten {
    pub changes: Vec<(Change, Hash)>,
    /// Each write to products, with each product before and after.
    pub feeds: Vec<(Time, Cause, Vec<[CatalogEntry; 2]>)>,
    pub sales: Vec<Sale>,
}

pub struct Automation {
    pub products: Vec<CatalogEntry>,
    pub shelves: Vec<Shelf>,
    pub unwritten: Unwritten,
    /// By product, the indexes of its shelves.
    shelves_of: Vec<Vec<usize>>,
    random: StdRng,
    appeal: WeightedIndex<f64>,
    sold_out: VecDeque<(usize, usize)>,
    recent_sales: VecDeque<(Time, usize)>,
    /// The products whose sales or prices differ from the last run's.
    unmeasured: BTreeSet<usize>,
    rule_inputs: RuleInputs,
    op_inputs: OpInputs,
}

impl Automation {
    pub fn new(products: Vec<CatalogEntry>, shelves: Vec<Shelf>, recipe: Recipe) -> Self {
        let mut random = StdRng::seed_from_u64(1);
        let appeal = products.iter().map(|_| random.random_range(0.005..1.0_f64).powf(-0.85));
        let mut shelves_of = HashMap::<_, Vec<_>>::new();
        for (index, shelf) in shelves.iter().enumerate() {
            shelf
                .members
                .iter()
                .for_each(|it| shelves_of.entry(&it.product).or_default().push(index));
        }
        let totals = recipe.rank.dependencies().totals.into_iter().map(|it| (it, HashMap::new()));
        let run =
            RecipeRun { op: RUN, ranking: Ranking::new(recipe.rank.clone()), recipe: Some(recipe) };
        Self {
            appeal: WeightedIndex::new(appeal).unwrap(),
            shelves_of: products.iter().map(|it| shelves_of[&it.product.card.id].clone()).collect(),
            unmeasured: (0..products.len()).collect(),
            rule_inputs: RuleInputs {
                now: chrono::Utc::now().with_timezone(&chrono_tz::UTC),
                first_import: None,
                scores: HashMap::new(),
                totals: totals.collect(),
            },
            op_inputs: OpInputs { runs: vec![run], ..OpInputs::default() },
            unwritten: Unwritten::default(),
            sold_out: VecDeque::new(),
            recent_sales: VecDeque::new(),
            products,
            shelves,
            random,
        }
    }

    pub fn pass_hour(&mut self, start: Time) {
        self.sell(start);
        if start.hour() == 4 {
            self.reprice(start + TimeDelta::minutes(1));
        }
        for feed in 0..12 {
            self.feed_stock(start + TimeDelta::minutes(2 + 5 * feed));
        }
        self.run_recipes(start + TimeDelta::seconds(3_590));
    }

    pub fn sell(&mut self, hour: Time) {
        let by = |hour: u32| SALES_A_DAY * hour / 24;
        let count = by(hour.hour() + 1) - by(hour.hour());
        for n in 0..count {
            let at = hour + TimeDelta::seconds((n * 3_500 / count).into());
            let index = self.random.sample(&self.appeal);
            let card = &self.products[index].product.card;
            self.unwritten.sales.push(Sale {
                at,
                product: card.id.clone(),
                revenue: card.price.unwrap(),
            });
            self.recent_sales.push_back((at, index));
            self.count(index, Decimal::ONE);
        }
        let first_day = hour.date_naive() - TimeDelta::days(29);
        while let Some((_, index)) =
            self.recent_sales.pop_front_if(|it| it.0.date_naive() < first_day)
        {
            self.count(index, -Decimal::ONE);
        }
    }

    fn count(&mut self, index: usize, sales: Decimal) {
        for totals in self.rule_inputs.totals.values_mut() {
            *totals.entry(self.products[index].product.card.id.clone()).or_default() += sales;
        }
        self.unmeasured.insert(index);
    }

    /// Every variant gets a new price, within a tenth of its usual one.
    fn reprice(&mut self, at: Time) {
        let edits = Vec::from_iter((0..self.products.len()).map(|index| {
            let usual = 1_000 + 100 * (index as i64 % 90);
            let price = Some(Decimal::new(usual + self.random.random_range(0..usual / 10), 2));
            self.edit(index, |product| {
                product.card.price = price;
                product.variants.iter_mut().for_each(|variant| variant.price = price);
            })
        }));
        self.unmeasured.extend(0..self.products.len());
        self.unwritten.feeds.push((at, feed_cause("prices"), edits));
    }

    fn feed_stock(&mut self, at: Time) {
        let gone = self.random.random_range(0..self.products.len());
        let variant = self.random.random_range(0..self.products[gone].product.variants.len());
        self.sold_out.push_back((gone, variant));
        let is_full = self.sold_out.len() > SOLD_OUT_VARIANTS;
        let back = self.sold_out.pop_front_if(|(index, _)| is_full && *index != gone);
        let (cause, mut edits, mut flips) =
            (feed_cause("stock"), vec![], BTreeMap::<_, Vec<_>>::new());
        for ((index, variant), in_stock) in
            [((gone, variant), false)].into_iter().chain(back.zip(Some(true)))
        {
            let [old, new] = self.edit(index, |product| {
                product.variants[variant].in_stock = in_stock;
                product.card.in_stock = product.variants.iter().any(|it| it.in_stock);
                product.variants_in_stock =
                    Product::share_in_stock(&product.variants, product.card.in_stock);
            });
            for &shelf in self.shelves_of[index]
                .iter()
                .filter(|_| old.product.card.in_stock != new.product.card.in_stock)
            {
                flips
                    .entry(shelf)
                    .or_default()
                    .push((new.product.card.id.clone(), new.product.availability()));
            }
            edits.extend((old != new).then_some([old, new]));
        }
        for (shelf, flips) in flips {
            let mut draft =
                self.shelves[shelf].draft(at, |it| flips.iter().any(|(id, _)| *id == it.product));
            for (id, availability) in flips {
                draft.alter(&id, |state| state.availability = availability).unwrap();
            }
            self.record(shelf, at, &cause, draft);
        }
        self.unwritten.feeds.extend((!edits.is_empty()).then_some((at, cause, edits)));
    }

    fn edit(&mut self, index: usize, edit: impl FnOnce(&mut Product)) -> [CatalogEntry; 2] {
        let old = self.products[index].clone();
        edit(&mut self.products[index].product);
        [old, self.products[index].clone()]
    }

    /// A run with no new figures moves nothing and has no record, so it is left out.
    fn run_recipes(&mut self, start: Time) {
        let mut due = BTreeSet::<usize>::new();
        for index in std::mem::take(&mut self.unmeasured) {
            self.op_inputs.runs[0]
                .ranking
                .measure(&self.products[index].product, &self.rule_inputs);
            due.extend(&self.shelves_of[index]);
        }
        for shelf in due {
            let at = start + TimeDelta::milliseconds(10 * shelf as i64);
            let mut draft = self.shelves[shelf].draft(at, |_| true);
            draft.apply(&RUN, &self.op_inputs).unwrap();
            let reason = Some("Recipe “Best sellers”".into());
            let cause = Cause { reason, ..Cause::new(&Actor::system("recipe"), Source::Recipe) };
            let crowded = self.record(shelf, at, &cause, draft);
            if !crowded.is_empty() {
                let mut draft = self.shelves[shelf].draft(at, |it| crowded.contains(&it.product));
                draft.respace(&crowded, RespacePolicy::ROUTINE).unwrap();
                let cause = Cause::new(&Actor::system("renormalization"), Source::Renormalization);
                self.record(shelf, at, &cause, draft);
            }
        }
    }

    /// Returns the members that are left crowded.
    fn record(
        &mut self,
        shelf: usize,
        at: Time,
        cause: &Cause,
        mut draft: Draft,
    ) -> Vec<ProductId> {
        let Shelf { category, members } = &mut self.shelves[shelf];
        let request = draft.request();
        let resolved = loop {
            use endcap::domain::order::draft::MissingData::{Ranks, States};
            match draft.resolve() {
                Ok(resolved) => break resolved,
                Err(Ranks(ranks)) => draft.learn_ranks(
                    ranks
                        .into_iter()
                        .map(|rank| (rank, (members[rank].product.clone(), members[rank].score))),
                ),
                Err(States(_)) => draft.learn_states(members.clone()),
            }
        };
        if resolved.entries.is_empty() {
            return vec![];
        }
        for entry in &resolved.entries {
            members[entry.from.unwrap().rank()] = entry.member().unwrap();
        }
        members.sort_by_key(|member| std::cmp::Reverse(member.score));
        let change = Change {
            category: category.id.clone(),
            version: draft.version(),
            at: at.max(category.next_moment()),
            format: Some(chain::FORMAT),
            cause: cause.clone(),
            request,
            settings: None,
            entries: resolved.entries,
        };
        (category.version, category.head) = (change.version, change.hash(category.head));
        category.mark_written(at);
        self.unwritten.changes.push((change, category.head));
        resolved.crowded.into_iter().collect()
    }
}

impl Shelf {
    fn draft(&self, now: Time, is_named: impl Fn(&Member) -> bool) -> Draft {
        let named = self.members.iter().enumerate().filter(|(_, it)| is_named(it));
        let named = named.map(|(rank, member)| (rank, member.clone())).collect();
        Draft::new(self.category.version.next(), self.members.len(), named)
            .at(now, self.category.running.clone())
    }
}

fn feed_cause(token: &str) -> Cause {
    let actor =
        Actor { kind: Some(ActorKind::Token), id: Some(uuid::Uuid::max()), name: token.into() };
    Cause::new(&actor, Source::Catalog)
}

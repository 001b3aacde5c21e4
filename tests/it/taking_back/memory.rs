//! The pure modules, with vectors standing in for both stores.

use std::{cmp::Reverse, collections::HashMap};

use endcap::domain::{
    Actor, Availability, Cause, Change, Member, NewProducts, Ops, ProductId, Score, Source, State,
    Time, Version,
    history::past::RecentHistory,
    order::{
        draft::{Draft, MissingData, OpInputs},
        scores::RespacePolicy,
        sort::{SortBy, SortKeys},
    },
};
use serde_json::{Value, json};

use super::{Subject, reference::SOURCE};
use crate::model::Model;

const AVAILABLE: Availability = Availability { in_stock: true, published: true };

pub struct Memory {
    prices: HashMap<ProductId, u32>,
    /// The members at each version, in order.
    versions: Vec<Vec<Member>>,
    changes: Vec<Change>,
    running: Vec<Version>,
}

impl Memory {
    pub fn new(first: &Model) -> Self {
        // Tight scores, so that moves have to respace.
        let member = |(id, n): (&String, i64)| Member {
            product: id.parse().unwrap(),
            score: Score(-2 * n),
            state: State::new(AVAILABLE),
        };
        let prices = first.prices.iter().map(|(id, price)| (id.parse().unwrap(), *price)).collect();
        let members = first.order.iter().zip(0..).map(member).collect();
        Self { prices, versions: vec![members], changes: vec![], running: vec![] }
    }

    fn members(&self) -> &[Member] {
        self.versions.last().unwrap()
    }

    /// `None` names every member.
    fn draft(&self, named: Option<&[ProductId]>) -> Draft {
        let members = self.members().iter().cloned().enumerate();
        let members =
            members.filter(|(_, it)| named.is_none_or(|named| named.contains(&it.product)));
        let version = Version(self.versions.len() as i64);
        Draft::new(version, self.members().len(), members.collect())
            .with_running_plans(self.running.clone())
    }

    fn record(&mut self, mut draft: Draft, undoes: Option<&Value>) -> Option<Value> {
        let (request, mut members) = (draft.request(), self.members().to_vec());
        let entries = loop {
            match draft.resolve() {
                Ok(settled) => break settled.entries,
                Err(MissingData::States(_)) => draft.learn_states(members.clone()),
                Err(MissingData::Ranks(ranks)) => draft.learn_ranks(
                    ranks
                        .into_iter()
                        .map(|rank| (rank, (members[rank].product.clone(), members[rank].score))),
                ),
            }
        };
        if entries.is_empty() && !draft.must_be_recorded() {
            return None;
        }
        members.retain(|member| entries.iter().all(|entry| entry.product != member.product));
        members.extend(entries.iter().filter_map(|entry| entry.member()));
        members.sort_by_key(|member| Reverse(member.score));
        self.versions.push(members);

        let undoes = undoes.map(|id| serde_json::from_value(id.clone()).unwrap());
        let cause = Cause { undoes, ..Cause::new(&Actor::system("test"), Source::Edit) };
        let (id, category, version) = (json!(cause.id), "c".parse().unwrap(), draft.version());
        let (at, format) = (Time::UNIX_EPOCH, Some(2));
        self.changes.push(Change {
            category,
            version,
            at,
            format,
            cause,
            request,
            settings: None,
            entries,
        });
        Some(id)
    }

    fn take_back(&mut self, id: &Value, may_conflict: bool) -> Option<Value> {
        let mut start = self.changes.iter().position(|it| json!(it.cause.id) == *id).unwrap();
        let target = self.changes[start].cause.id;
        while !RecentHistory::missing(&self.changes[start..]).is_empty() {
            start -= 1;
        }
        let past = RecentHistory::new(self.changes[start..].to_vec(), target).unwrap();
        if may_conflict && past.conflict().is_some() {
            return None;
        }
        let (products, former) = (past.products(), &self.versions[past.start().0 as usize]);
        let former = former.iter().filter(|member| products.contains(&member.product));
        let former = former.map(|member| (member.product.clone(), member.state)).collect();
        let mut draft = self.draft(Some(&products));
        past.replay(&mut draft, &former, Time::UNIX_EPOCH).unwrap();
        self.running.retain(|start| *start != past.root().version);
        self.record(draft, Some(id))
    }
}

impl Subject for Memory {
    async fn change(&mut self, ops: Value, as_campaign: bool) -> Option<Value> {
        let ops: Ops = serde_json::from_value(ops).unwrap();
        let by = SortBy::Field("price".into());
        let keys =
            self.prices.iter().map(|(id, price)| (id.clone(), by.key(&json!(price)).unwrap()));
        let facts = OpInputs {
            now: Time::UNIX_EPOCH,
            new_products: NewProducts::Bottom,
            catalog: ops.added().into_iter().map(|id| (id, AVAILABLE)).collect(),
            sort_keys: SortKeys([(by.clone(), keys.collect())].into()),
            orders: [("source".parse().unwrap(), SOURCE.map(|id| id.parse().unwrap()).into())]
                .into(),
            ..OpInputs::default()
        };
        let mut draft = self.draft(None);
        if as_campaign {
            draft.make_temporary();
            self.running.push(draft.version());
        }
        ops.0.iter().for_each(|op| draft.apply(op, &facts).unwrap());
        self.record(draft, None)
    }

    async fn undo(&mut self, id: &Value) -> Option<Value> {
        self.take_back(id, true)
    }

    async fn end(&mut self, id: &Value) {
        self.take_back(id, false);
    }

    async fn disturb(&mut self, n: usize) {
        let product = self.members().get(n).map(|member| member.product.clone());
        let mut draft = self.draft(None);
        if let Some(product) = product {
            draft.alter(&product, |state| state.availability.in_stock ^= true).unwrap();
            draft.respace(&[product], RespacePolicy::URGENT).unwrap();
        }
        self.record(draft, None);
    }

    async fn items(&self) -> Vec<Value> {
        let item = |Member { product, state, .. }: &Member| {
            json!([product, state.pin.map(|pin| pin.position), state.hide.is_some()])
        };
        self.members().iter().map(item).collect()
    }
}

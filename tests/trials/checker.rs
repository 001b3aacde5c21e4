//! Judges what clients saw against history.
//!
//! A write's time is taken after its answer and a read's before its request. So a process that is
//! short of CPU can hide a fault from these checks, but cannot make one up.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::Hash,
    time::{Duration, Instant},
};

use crate::{
    ledger::Ledger,
    traffic::{Board, Kind, ON_SALE, Page, Read, SALE_SIZE, Seen, Url, Write, number},
};

const FRESHNESS: Duration = Duration::from_secs(1);

/// Each rule that was broken, with the cases.
#[derive(Default)]
pub struct Verdict(BTreeMap<&'static str, Vec<String>>);

impl Verdict {
    pub fn require(&mut self, holds: bool, broken: &'static str, case: impl FnOnce() -> String) {
        if !holds {
            self.0.entry(broken).or_default().push(case());
        }
    }

    pub fn assert_clean(&self) {
        let broken = Vec::from_iter(self.0.iter().map(|(rule, cases)| {
            format!("BROKEN: {rule}, {} times, as in {:.1500}", cases.len(), cases[0])
        }));
        assert!(broken.is_empty(), "{}", broken.join("\n"));
    }
}

/// For each key, the highest value that had been acknowledged by any moment.
struct Floors<K>(HashMap<K, Vec<(Instant, i64)>>);

impl<K: Eq + Hash> Floors<K> {
    fn new(acks: impl Iterator<Item = (K, (Instant, i64))>) -> Self {
        let mut floors = group(acks);
        for steps in floors.values_mut() {
            steps.sort_unstable();
            steps.dedup_by(|later, earlier| later.1 <= earlier.1);
        }
        Self(floors)
    }

    fn at(&self, key: &K, moment: Instant) -> i64 {
        let steps = self.0.get(key).map_or(&[][..], Vec::as_slice);
        steps[..steps.partition_point(|(at, _)| *at < moment)].last().map_or(0, |step| step.1)
    }
}

fn group<K: Eq + Hash, V>(pairs: impl Iterator<Item = (K, V)>) -> HashMap<K, Vec<V>> {
    let mut groups: HashMap<K, Vec<V>> = HashMap::new();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// The id of the change that a write was told it made.
fn change_of(write: &Write) -> Option<&str> {
    let body = &write.ack.as_ref()?.body;
    match write.kind {
        Kind::Change(_) | Kind::Undo(_) | Kind::Catalog => body["id"].as_str(),
        Kind::Availability => body["change"].as_str(),
        _ => None,
    }
}

/// Deleting a product that is in no category, say, writes to no category's history.
fn is_of_products_alone(write: &Write) -> bool {
    write.ack.as_ref().is_some_and(|ack| ack.body["changed"] == 0 && ack.body["products"] != 0)
}

/// `killed` are the instances whose connections had every right to break.
pub fn check(verdict: &mut Verdict, seen: &Seen, ledger: &Ledger, killed: &[Url]) {
    check_writes(verdict, &seen.writes, ledger);
    check_plans(verdict, ledger);
    check_taking_back(verdict, &seen.writes, ledger);
    check_reads(verdict, seen, ledger);
    check_signals(verdict, seen, ledger);
    for failure in &seen.failures {
        let is_excused = failure.status.map_or(killed.contains(&failure.url), |s| s == 503);
        verdict.require(is_excused, "a request failed for no reason", || {
            format!("{}: {}", failure.url, failure.what)
        });
    }
}

fn check_writes(verdict: &mut Verdict, writes: &[Write], ledger: &Ledger) {
    let records = || ledger.all().map(|(.., record)| record);
    let by_id = group(records().map(|record| (record.id.as_str(), ())));
    let by_reason = group(records().filter_map(|r| Some((r.reason.as_ref()?, r.id.as_str()))));
    let undos = records().filter(|record| record.source == "undo");
    let by_undone = group(undos.filter_map(|r| Some((r.undoes.as_ref()?, r.id.as_str()))));
    let by_name = group(ledger.plans.iter().map(|plan| (&plan.name, plan.id.as_str())));

    for write in writes {
        let case = || format!("{write:?}");
        let is_kept = change_of(write).is_none_or(|id| match write.kind {
            Kind::Availability => ledger.catalog.contains(id),
            Kind::Catalog if is_of_products_alone(write) => ledger.catalog.contains(id),
            _ => by_id.contains_key(id),
        });
        verdict.require(is_kept, "an acknowledged change is not in history", case);
        let traces = match &write.kind {
            Kind::Change(_) => by_reason.get(&write.key),
            Kind::Undo(of) => by_undone.get(of),
            Kind::Plan => by_name.get(&write.key),
            _ => continue,
        };
        let traces = traces.map_or(&[][..], Vec::as_slice);
        verdict.require(traces.len() <= 1, "a write applied twice", case);
        let Some(ack) = &write.ack else {
            verdict.require(write.in_doubt || traces.is_empty(), "a refused write applied", case);
            continue;
        };
        let is_told = traces.last().copied() == ack.body["id"].as_str();
        verdict.require(is_told, "an answer does not name what was written", case);
        for line in ack.body["items"].as_array().into_iter().flatten() {
            let (category, version) = (line["category"].as_str(), ack.body["version"].as_i64());
            let record = ledger.at(category.unwrap(), version.unwrap());
            let product = number(line["product"].as_str().unwrap());
            let rank = record.and_then(|r| r.curated.iter().position(|found| *found == product));
            let is_there = rank.map(|rank| rank as u64 + 1) == line["to"].as_u64();
            verdict.require(is_there, "a product is not where its receipt says", case);
        }
    }
}

fn check_plans(verdict: &mut Verdict, ledger: &Ledger) {
    let steps = ledger.all().filter_map(|(.., r)| Some(((r.plan.as_ref()?, &*r.source), &r.id)));
    let steps = group(steps);
    for plan in &ledger.plans {
        // A step over several categories has a record in each, under one id.
        let taken = |step| {
            steps.get(&(&plan.id, step)).into_iter().flatten().copied().collect::<BTreeSet<_>>()
        };
        let is_once =
            taken("plan_start").into_iter().eq(&plan.change) && taken("plan_end").len() <= 1;
        verdict.require(is_once, "a plan did not apply exactly once", || plan.id.clone());
    }
}

/// Each version must be what the requests that stood then give, done one after another.
fn check_taking_back(verdict: &mut Verdict, writes: &[Write], ledger: &Ledger) {
    let bodies: HashMap<_, _> = writes.iter().map(|write| (&write.key, &write.body)).collect();
    let names: HashMap<_, _> = ledger.plans.iter().map(|plan| (&plan.id, &plan.name)).collect();
    for category in ON_SALE {
        // Each change with what it asked, and whether it stands; and the change that each acts on.
        let (mut asked, mut roots) = (Vec::<(usize, usize, bool)>::new(), HashMap::new());
        for record in &ledger.records[category] {
            let key = record.plan.as_ref().map(|plan| names[plan]).or(record.reason.as_ref());
            if let Some(undone) = &record.undoes {
                let root: usize = roots[undone];
                asked[root].2 ^= true;
                roots.insert(&record.id, root);
            } else if let Some(body) = key.and_then(|key| bodies.get(key)) {
                let op = &serde_json::from_str::<serde_json::Value>(body).unwrap()["ops"][0];
                let (product, position) =
                    (op["products"][0].as_str(), op["to"]["position"].as_u64());
                roots.insert(&record.id, asked.len());
                asked.push((number(product.unwrap()), position.unwrap() as usize - 1, true));
            } else {
                continue;
            }
            let mut order: Vec<_> = (0..SALE_SIZE).collect();
            for &(product, rank, _) in asked.iter().filter(|(.., stands)| *stands) {
                order.retain(|other| *other != product);
                order.insert(rank, product);
            }
            let case =
                || format!("{category}, change {}: {:?} for {order:?}", record.id, record.curated);
            verdict.require(
                record.curated == order,
                "an order is not what stands of its changes",
                case,
            );
        }
    }
}

fn prices(writes: &[Write]) -> Floors<usize> {
    Floors::new(writes.iter().filter_map(|write| match write.kind {
        Kind::Price(product, price) => Some((product, (write.ack.as_ref()?.at, price as i64))),
        _ => None,
    }))
}

fn check_reads(verdict: &mut Verdict, Seen { writes, reads, .. }: &Seen, ledger: &Ledger) {
    let versions = group(ledger.all().map(|(category, v, record)| (&*record.id, (category, v))));
    let acks = || {
        let acks = writes.iter().filter_map(|w| w.ack.as_ref().zip(versions.get(change_of(w)?)));
        acks.flat_map(|(ack, versions)| versions.iter().map(move |version| (ack, *version)))
    };
    let anywhere = Floors::new(acks().map(|(ack, (category, v))| (category, (ack.at, v))));
    let here = Floors::new(acks().map(|(ack, (category, v))| ((&ack.url, category), (ack.at, v))));
    let prices = prices(writes);
    let page_of =
        |read: &Read| (read.url.clone(), read.category, read.lens, read.offset, read.limit);
    let served = reads.iter().filter(|read| read.page.as_ref().is_ok_and(|page| !page.stale));
    let served = Floors::new(served.map(|read| (page_of(read), (read.answered, 1))));

    for read in reads {
        let case = || format!("{read:?}");
        let Page { version, total, stale, items } = match &read.page {
            Ok(page) => page,
            Err(status) => {
                let is_new =
                    read.min_version.is_some() || served.at(&page_of(read), read.sent) == 0;
                verdict.require(*status == 503 && is_new, "a storefront got an error", case);
                continue;
            }
        };
        let is_committed = ledger.at(read.category, *version).is_some_and(|record| {
            let served = record.through(read.lens);
            let expected = served.iter().skip(read.offset).take(read.limit);
            served.len() == *total && expected.eq(items.iter().map(|(product, _)| product))
        });
        verdict.require(is_committed, "a read is of no committed version", case);
        verdict.require(Some(*version) >= read.min_version, "a read is below min_version", case);
        if *stale {
            continue;
        }
        let bound = read.sent - FRESHNESS;
        let is_fresh = *version >= anywhere.at(&read.category, bound)
            && items.iter().all(|(product, price)| *price as i64 >= prices.at(product, bound));
        verdict.require(is_fresh, "a stale read is not marked", case);
        let has_own = *version >= here.at(&(&read.url, read.category), read.sent);
        verdict.require(has_own, "an instance did not serve its own write", case);
    }
}

fn check_signals(verdict: &mut Verdict, Seen { writes, boards, .. }: &Seen, ledger: &Ledger) {
    let mut acks = Vec::new();
    for write in writes {
        let Kind::Signals(count) = write.kind else { continue };
        let case = || format!("{write:?}");
        let sums: Vec<_> =
            (0..count).map(|n| ledger.signals.get(&format!("{}/{n}", write.key))).collect();
        verdict.require(sums.iter().all(|sum| *sum == sums[0]), "a batch was split", case);
        let Some(ack) = &write.ack else { continue };
        verdict.require(sums[0].is_some(), "an acknowledged signal is lost", case);
        verdict.require(ack.body["counted"] == count, "a receipt miscounts signals", case);
        acks.extend(sums[0].map(|sum| (ack, *sum as i64)));
    }
    let anywhere = Floors::new(acks.iter().map(|(ack, sum)| ((), (ack.at, *sum))));
    let here = Floors::new(acks.iter().map(|(ack, sum)| (&ack.url, (ack.at, *sum))));
    let prices = prices(writes);

    for board @ Board { url, sent, items } in boards {
        let case = || format!("{board:?}");
        let totals: Vec<_> = items.iter().map(|(product, total, _)| (*product, *total)).collect();
        let sum = totals.iter().map(|(_, total)| total).sum();
        let is_committed = ledger.rankings.get(&sum) == Some(&totals);
        verdict.require(is_committed, "a ranking is of no committed state", case);
        let bound = *sent - FRESHNESS;
        let is_fresh = sum as i64 >= anywhere.at(&(), bound).max(here.at(&url, *sent))
            && items.iter().all(|(product, _, price)| *price as i64 >= prices.at(product, bound));
        verdict.require(is_fresh, "a ranking is stale", case);
    }
}

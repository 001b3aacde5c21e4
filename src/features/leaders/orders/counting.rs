//! Works out the signals that bring an order from what was counted to what a file has.

use std::collections::{BTreeMap, BTreeSet};

use chrono_tz::Tz;
use rust_decimal::Decimal;

use super::{MatchedOrders, SalesReport, known::Known};
use crate::{
    domain::{
        MetricId, ProductId, Time,
        leaders::{
            orders::{Order, OrderLine, SaleTime},
            signal::Signal,
        },
    },
    store::sales::Counted,
};

pub struct Counter<'a> {
    matched: &'a MatchedOrders,
    /// That of `revenue`.
    currency: Option<&'a str>,
    zone: Tz,
    revision: i64,
    report: SalesReport,
    added: BTreeMap<MetricId, Decimal>,
    notes: BTreeMap<&'static str, usize>,
}

/// One product's sale in an order, or its returns of one day.
#[derive(Default)]
struct Part<'a> {
    lines: Vec<&'a OrderLine>,
    earlier: Vec<&'a Counted>,
}

const RESTATED: &str =
    "Lines that differ from an earlier file's, and now count as this one has them";
const OLDER: &str =
    "Lines left out, as an export with more of their order refunded was counted before";
const OVERLAP: &str = "Lines left out, as another file has their product in that minute or on that day, and \
                       without order numbers in both they may be the same sales";
const PULLED_RETURN: &str =
    "Returns left out, as their product's sales are pulled from the shop, with their returns";
const AMBIGUOUS: &str = "Lines that fit several products, which need SKUs or names of their own";

impl<'a> Counter<'a> {
    pub fn new(
        matched: &'a MatchedOrders,
        currency: Option<&'a str>,
        zone: Tz,
        revision: i64,
    ) -> Self {
        let report = SalesReport::new(matched);
        let notes = BTreeMap::from([(AMBIGUOUS, report.ambiguous)]);
        Self { matched, currency, zone, revision, report, added: BTreeMap::new(), notes }
    }

    pub fn differences(&mut self, order: &Order, known: &Known) -> Vec<Signal> {
        let is_void = order.is_void || known.voided.contains(&order.key.0);
        let refunds = order.refunded.zip(known.refunded.get(&order.key.0));
        let is_older = refunds.is_some_and(|(own, most)| own < *most);
        // A line that fits no product now may have been counted when it did.
        let is_whole =
            order.is_whole && order.lines.iter().all(|it| self.matched.product(it).is_some());

        let (mut signals, mut standing) = (Vec::new(), BTreeSet::new());
        // A product's sale comes before its returns.
        for ((product, day), part) in parts(self.matched, order, known, self.zone) {
            let is_return = day.is_some();
            let given = part.lines.first().map(|line| line.returned.unwrap_or(order.at));
            let at = part.earlier.first().map(|it| it.at).or(given).unwrap_or(order.at);
            let is_pulled = match day {
                None => known.pulled.has(product, given.unwrap_or(at)),
                Some(_) => {
                    !standing.contains(product)
                        && known.first_pulled.get(product).is_some_and(|first| *first <= at.time())
                }
            };
            let filed = &known.filed[usize::from(order.key.is_named())][usize::from(is_return)];
            let overlaps = part.earlier.is_empty() && filed.has(product, at);
            let (totals, note) = match () {
                () if is_void => (part.nothing(), None),
                () if is_pulled => (part.nothing(), is_return.then_some(PULLED_RETURN)),
                () if is_older => (BTreeMap::new(), Some(OLDER)),
                () if overlaps => (BTreeMap::new(), Some(OVERLAP)),
                () if is_whole && !is_return && part.lines.is_empty() => (part.nothing(), None),
                () => (self.totals(&part), None),
            };
            let is_sold =
                !part.lines.is_empty() || part.earlier.iter().any(|it| !it.total.is_zero());
            if !is_return && !is_pulled && is_sold {
                standing.insert(product);
            }

            let signals_before = signals.len();
            for (metric, total) in totals {
                let before = part.earlier.iter().filter(|it| it.metric == metric);
                let value = total - before.map(|it| it.total).sum::<Decimal>();
                if !value.is_zero() {
                    *self.added.entry(metric.clone()).or_default() += value;
                    let id = order.key.signal_id(self.revision, signals.len(), at, is_return);
                    signals.push(Signal {
                        id,
                        product: product.clone(),
                        metric,
                        value,
                        at: Some(at.time()),
                    });
                }
            }
            let has_changed = signals.len() > signals_before;
            if let Some(note) =
                note.or((has_changed && !part.earlier.is_empty()).then_some(RESTATED))
            {
                // A line that was taken out of an order is a change too.
                *self.notes.entry(note).or_default() += part.lines.len().max(has_changed.into());
            }
            for line in &part.lines {
                *match () {
                    () if has_changed && !(line.is_void && part.earlier.is_empty()) => {
                        &mut self.report.counted
                    }
                    () if is_void || line.is_void => &mut self.report.cancelled,
                    () => &mut self.report.duplicates,
                } += 1;
            }
        }
        signals
    }

    /// What a part comes to in the file. A metric that the file says nothing of is left out.
    fn totals(&self, part: &Part) -> BTreeMap<MetricId, Decimal> {
        let mut totals = BTreeMap::new();
        let revenues = part.earlier.iter().filter(|it| it.metric != MetricId::sales());
        for line in &part.lines {
            let [units, revenue] =
                line.amounts.map(|it| it.map(|it| if line.is_void { Decimal::ZERO } else { it }));
            if let Some(units) = units {
                *totals.entry(MetricId::sales()).or_default() += units;
            }
            let Some(revenue) = revenue else { continue };
            let metric =
                match line.currency.map(|it| &*self.matched.file.currencies[usize::from(it)]) {
                    Some(other) if Some(other) != self.currency => MetricId::revenue_in(other),
                    Some(_) => MetricId::revenue(),
                    None => revenues
                        .clone()
                        .max_by_key(|it| it.total.abs())
                        .map_or_else(MetricId::revenue, |it| it.metric.clone()),
                };
            *totals.entry(metric).or_default() += revenue;
            for earlier in revenues.clone() {
                totals.entry(earlier.metric.clone()).or_default();
            }
        }
        totals
    }

    /// Also returns what was left out or decided, as sentences.
    pub fn finish(mut self) -> (SalesReport, Vec<String>) {
        let [units, revenue] = [MetricId::sales(), MetricId::revenue()]
            .map(|it| self.added.remove(&it).unwrap_or_default());
        let notes = self.notes.iter().filter(|(_, lines)| **lines > 0);
        let main = self.currency.unwrap_or("another currency");
        let foreign = self.added.iter().map(|(metric, sum)| {
            format!("The metric revenue is in {main}, so {sum} counts as {metric}.")
        });
        let notes = notes.map(|(note, lines)| format!("{note}: {lines}.")).chain(foreign).collect();
        (SalesReport { units, revenue, ..self.report }, notes)
    }
}

/// Groups an order's lines, and what was counted of it, by product and by the day of a return.
fn parts<'a>(
    matched: &'a MatchedOrders,
    order: &'a Order,
    known: &'a Known,
    zone: Tz,
) -> BTreeMap<(&'a ProductId, Option<Time>), Part<'a>> {
    let (mut parts, noon) = (BTreeMap::<_, Part>::new(), |at: SaleTime| at.noon(zone));
    for line in &order.lines {
        if let Some(product) = matched.product(line) {
            parts.entry((product, line.returned.map(noon))).or_default().lines.push(line);
        }
    }
    for counted in known.counted.get(&order.key.0).into_iter().flatten() {
        let day = counted.is_return.then_some(counted.at).map(noon);
        parts.entry((&counted.product, day)).or_default().earlier.push(counted);
    }
    parts
}

impl Part<'_> {
    fn nothing(&self) -> BTreeMap<MetricId, Decimal> {
        self.earlier.iter().map(|it| (it.metric.clone(), Decimal::ZERO)).collect()
    }
}

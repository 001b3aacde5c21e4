//! Counts a file of orders as `sales` and `revenue`. An order counts once, whichever files and pulls have it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use rust_decimal::Decimal;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Leaders, signals::add_to_totals};
use crate::{
    domain::{
        MetricId, ProductId,
        leaders::{
            orders::{FROM_PULL, Item, Order, OrderFile, SaleTime},
            signal::Signal,
        },
    },
    error::Result,
    store::{
        Db, Writer, metrics, products,
        sales::{self, Counted},
        signals, skus,
    },
};

/// About how many lines are compared and written at once. Each batch writes its weeks' and months' totals again.
const BATCH_LINES: usize = 25_000;
const MAX_NAMED: usize = 100;

/// Each line is in one of `counted`, `duplicates`, `cancelled` and `unknown`.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct SalesReport {
    /// Lines that are new, or that restate what was counted, such as after a refund.
    pub counted: usize,
    /// Lines that another file or a pull has counted.
    pub duplicates: usize,
    /// Lines of orders that were cancelled or wholly refunded, and had not been counted.
    pub cancelled: usize,
    /// Lines that name no product of the catalog, or several.
    pub unknown: usize,
    /// The 100 that have most of those lines.
    pub unknown_items: Vec<UnknownItem>,
    /// What it adds to the metric `sales`.
    pub units: Decimal,
    pub revenue: Decimal,
    /// The times of its first and last order.
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct UnknownItem {
    #[schema(required)]
    pub sku: Option<String>,
    #[schema(required)]
    pub name: Option<String>,
    pub lines: usize,
    /// The first of them.
    pub line: u32,
}

/// A file with the product of each of its items.
pub struct MatchedOrders {
    file: OrderFile,
    products: Vec<Option<ProductId>>,
}

/// What is known of some orders from other files and from pulls.
struct Known {
    counted: HashMap<String, Vec<Counted>>,
    voided: HashSet<String>,
    pulled: HashSet<(ProductId, SaleTime)>,
}

impl MatchedOrders {
    /// An item is found by its SKU, else by its name. Either may also be a product's id.
    pub async fn new(db: &Db, file: OrderFile) -> Result<Self> {
        let codes = |item: &Item| [item.sku.clone(), item.name.clone()].into_iter().flatten();
        let all = BTreeSet::from_iter(file.items.iter().flat_map(codes));
        let ids = Vec::from_iter(all.iter().filter_map(|code| code.parse::<ProductId>().ok()));
        let unknown = products::unknown(db, &Vec::from_iter(&ids)).await?;
        let mut by_code = skus::owners(db, &Vec::from_iter(all.iter().map(String::as_str))).await?;
        by_code.extend(
            ids.into_iter().filter(|id| !unknown.contains(id)).map(|id| (id.to_string(), vec![id])),
        );
        let only = |found: &Vec<ProductId>| found.first().filter(|_| found.len() == 1).cloned();
        let by_code = |item| codes(item).find_map(|code| only(by_code.get(&code)?));

        let rest = file.items.iter().filter(|item| by_code(item).is_none());
        let titles = Vec::from_iter(rest.flat_map(Item::titles).collect::<BTreeSet<_>>());
        let by_title = sales::named(db, &titles).await?;
        let by_title = |item: &Item| only(item.titles().find_map(|title| by_title.get(title))?);
        let products =
            file.items.iter().map(|item| by_code(item).or_else(|| by_title(item))).collect();
        Ok(Self { file, products })
    }

    /// Returns the signals that bring an order from what was counted to what the file has.
    fn differences(
        &self,
        order: &Order,
        known: &Known,
        revision: i64,
        report: &mut SalesReport,
    ) -> Vec<Signal> {
        let before = known.counted.get(&order.key.0).map_or(&[][..], Vec::as_slice);
        let is_void = order.is_void || known.voided.contains(&order.key.0);
        let mut sums: BTreeMap<&ProductId, (usize, [Option<Decimal>; 2])> = BTreeMap::new();
        for line in &order.lines {
            let Some(product) = &self.products[line.item] else { continue };
            let (lines, sums) = sums.entry(product).or_default();
            *lines += 1;
            for (sum, amount) in sums.iter_mut().zip(line.amounts) {
                *sum = amount.map(|amount| amount + sum.unwrap_or_default()).or(*sum);
            }
        }
        let mut earlier: HashMap<_, Vec<_>> = HashMap::new();
        for counted in before {
            earlier.entry(&counted.product).or_default().push(counted);
            sums.entry(&counted.product).or_default();
        }

        let (mut signals, time) = (Vec::new(), order.key.sale_time(order.at));
        for (product, (lines, sums)) in sums {
            let earlier = earlier.remove(product).unwrap_or_default();
            let counts_nothing = is_void || known.pulled.contains(&(product.clone(), time));
            let signals_before = signals.len();
            for ((metric, sum), added) in
                metrics().into_iter().zip(sums).zip([&mut report.units, &mut report.revenue])
            {
                let before = earlier.iter().find(|it| it.metric == metric);
                let Some(sum) = counts_nothing.then_some(Decimal::ZERO).or(sum) else { continue };
                let value = sum - before.map_or(Decimal::ZERO, |it| it.total);
                if value.is_zero()
                    || self.file.only_falls && before.is_some() && value > Decimal::ZERO
                {
                    continue;
                }
                *added += value;
                let (id, at) = (
                    order.key.signal_id(revision, signals.len()),
                    earlier.first().map_or(order.at, |it| it.at),
                );
                signals.push(Signal { id, product: product.clone(), metric, value, at: Some(at) });
            }
            *match () {
                () if signals.len() > signals_before => &mut report.counted,
                () if is_void => &mut report.cancelled,
                () => &mut report.duplicates,
            } += lines;
        }
        signals
    }

    fn report(&self) -> SalesReport {
        let (OrderFile { items, orders, .. }, mut unknown) = (&self.file, BTreeMap::new());
        for line in orders
            .iter()
            .flat_map(|order| &order.lines)
            .filter(|it| self.products[it.item].is_none())
        {
            let (lines, first) = unknown.entry(line.item).or_insert((0, line.line));
            (*lines, *first) = (*lines + 1, line.line.min(*first));
        }
        let mut unknown = Vec::from_iter(unknown);
        unknown.sort_by_key(|(_, (lines, _))| std::cmp::Reverse(*lines));
        let named = |&(item, (lines, line)): &(usize, _)| {
            let Item { sku, name } = items[item].clone();
            UnknownItem { sku, name, lines, line }
        };
        SalesReport {
            unknown: unknown.iter().map(|(_, (lines, _))| lines).sum(),
            unknown_items: unknown.iter().take(MAX_NAMED).map(named).collect(),
            from: orders.first().map(|order| order.at).unwrap_or_default(),
            to: orders.last().map(|order| order.at).unwrap_or_default(),
            ..SalesReport::default()
        }
    }
}

impl Known {
    async fn about(db: &Db, orders: &[Order], zone: Tz) -> Result<Self> {
        let keys = Vec::from_iter(orders.iter().map(|order| order.key.0.as_str()));
        let mut counted: HashMap<_, Vec<_>> = HashMap::new();
        for one in sales::counted(db, &keys).await? {
            counted.entry(one.key.0.clone()).or_default().push(one);
        }
        let day = TimeDelta::days(1);
        let pulled =
            sales::pulled(db, orders[0].at - day..orders[orders.len() - 1].at + day).await?;
        let times = |(product, at): (ProductId, _)| {
            SaleTime::of_pulled(at, zone).map(|time| (product.clone(), time))
        };
        let voided = HashSet::from_iter(sales::voided(db, &keys).await?);
        Ok(Self { counted, voided, pulled: pulled.into_iter().flat_map(times).collect() })
    }
}

impl Leaders {
    /// Call [`Self::publish_sales`] once this has committed.
    pub async fn count_orders(
        &self,
        db: &Writer,
        matched: &MatchedOrders,
        is_dry_run: bool,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<SalesReport> {
        let (revision, all) = self.lock_metrics(db, &metrics()).await?;
        let (mut report, mut revised) = (matched.report(), BTreeSet::new());
        let (mut rest, count) = (&matched.file.orders[..], matched.file.orders.len());
        while !rest.is_empty() {
            let mut lines = 0;
            let is_full = |order: &Order| {
                lines += order.lines.len();
                lines >= BATCH_LINES
            };
            let orders;
            (orders, rest) =
                rest.split_at(rest.iter().position(is_full).map_or(rest.len(), |last| last + 1));
            let known = Known::about(db, orders, self.timezone).await?;
            let differences = |order| matched.differences(order, &known, revision, &mut report);
            let new = Vec::from_iter(orders.iter().flat_map(differences));
            if !is_dry_run {
                let void =
                    orders.iter().filter(|order| order.is_void).map(|order| order.key.0.as_str());
                sales::void(db, &Vec::from_iter(void)).await?;
                signals::append(db, &new, revision).await?;
                add_to_totals(db, &new, &all).await?;
                revised.extend(new.into_iter().map(|signal| signal.metric));
            }
            progress(count - rest.len(), count);
        }
        if !is_dry_run {
            metrics::revise(db, &Vec::from_iter(revised), revision).await?;
        }
        Ok(report)
    }

    /// The write has committed, so this cannot fail it: the poll would find the new sales anyway.
    pub async fn publish_sales(&self) {
        let read = async { metrics::all(&self.reads.get().await?).await };
        let mut published = read.await.unwrap_or_default();
        published.retain(|metric| metrics().contains(&metric.id));
        self.publish(published).await;
    }
}

/// Returns signals that take back what files had counted for the sales that a pull brings.
pub(super) async fn superseded(
    db: &Db,
    new: &[Signal],
    zone: Tz,
    revision: i64,
) -> Result<Vec<Signal>> {
    let mut pulled = HashSet::new();
    for signal in new.iter().filter(|signal| signal.id.as_ref().starts_with(FROM_PULL)) {
        let times = signal.at.into_iter().flat_map(|at| SaleTime::of_pulled(at, zone));
        pulled.extend(times.map(|time| (signal.product.clone(), signal.metric.clone(), time)));
    }
    let minutes = BTreeSet::from_iter(pulled.iter().map(|(.., time)| time.start()));
    let mut counted = sales::counted_in(db, &Vec::from_iter(minutes)).await?;
    counted.retain(|it| {
        pulled.contains(&(it.product.clone(), it.metric.clone(), it.key.sale_time(it.at)))
    });
    let reversal = |(nth, Counted { key, product, metric, at, total })| Signal {
        id: key.signal_id(revision, nth),
        product,
        metric,
        value: -total,
        at: Some(at),
    };
    Ok(counted.into_iter().enumerate().map(reversal).collect())
}

/// In the order of a line's amounts.
fn metrics() -> [MetricId; 2] {
    [MetricId::sales(), MetricId::revenue()]
}

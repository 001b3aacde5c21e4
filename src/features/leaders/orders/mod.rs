//! Counts a file of orders as `sales` and `revenue`. An order counts once, whichever files and pulls have it.

mod counting;
mod known;
mod matching;
mod report;

use std::collections::BTreeSet;

pub(super) use self::known::superseded;
use self::{counting::Counter, known::Known};
pub use self::{
    matching::MatchedOrders,
    report::{SalesReport, UnknownItem},
};
use super::{Leaders, signals::add_to_totals};
use crate::{
    domain::{
        MetricId,
        leaders::orders::{Order, OrderFile},
    },
    error::Result,
    store::{Writer, metrics, sales, signals},
};

/// About how many lines are compared and written at once. Each batch writes its weeks' and months' totals again.
const BATCH_LINES: usize = 25_000;

impl Leaders {
    /// Also returns notes for the report. Call [`Self::publish_sales`] once this has committed.
    pub async fn count_orders(
        &self,
        db: &Writer,
        matched: &MatchedOrders,
        is_dry_run: bool,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<(SalesReport, Vec<String>)> {
        let file = &matched.file;
        let existing = metrics::all(db).await?.into_iter().map(|metric| metric.id);
        let mut named = BTreeSet::from_iter(existing.filter(MetricId::is_of_orders));
        named.extend([MetricId::sales(), MetricId::revenue()]);
        named.extend(file.currencies.iter().map(|it| MetricId::revenue_in(it)));
        let (revision, all) = self.lock_metrics(db, &Vec::from_iter(named)).await?;
        let currency = match commonest_currency(file) {
            Some(commonest) => sales::currency(db).await?.or_else(|| Some(commonest.clone())),
            None => None,
        };

        let mut counter = Counter::new(matched, currency.as_deref(), self.timezone, revision);
        let (mut rest, count, mut revised) = (&file.orders[..], file.orders.len(), BTreeSet::new());
        while !rest.is_empty() {
            let mut lines = 0;
            let is_full = |order: &Order| {
                lines += order.lines.len();
                lines >= BATCH_LINES
            };
            let orders;
            (orders, rest) =
                rest.split_at(rest.iter().position(is_full).map_or(rest.len(), |last| last + 1));
            let known = Known::about(db, orders, self.timezone, revision).await?;
            let new = Vec::from_iter(orders.iter().flat_map(|it| counter.differences(it, &known)));
            if !is_dry_run {
                remember(db, orders).await?;
                signals::append(db, &new, revision).await?;
                add_to_totals(db, &new, &all).await?;
                revised.extend(new.into_iter().map(|signal| signal.metric));
            }
            progress(count - rest.len(), count);
        }
        if !is_dry_run {
            if let Some(currency) = &currency {
                sales::set_currency(db, currency).await?;
            }
            metrics::revise(db, &Vec::from_iter(revised), revision).await?;
        }
        Ok(counter.finish())
    }

    /// The write has committed, so this cannot fail it: the poll would find the new sales anyway.
    pub async fn publish_sales(&self) {
        let read = async { metrics::all(&self.reads.get().await?).await };
        let mut published = read.await.unwrap_or_default();
        published.retain(|metric| metric.id.is_of_orders());
        self.publish(published).await;
    }
}

/// Keeps what stops an older file from undoing a cancellation or a refund.
async fn remember(db: &Writer, orders: &[Order]) -> Result<()> {
    let void = orders.iter().filter(|order| order.is_void).map(|order| order.key.0.as_str());
    sales::void(db, &Vec::from_iter(void)).await?;
    let refunds = orders.iter().filter_map(|order| Some((order.key.0.as_str(), order.refunded?)));
    Ok(sales::refund(db, &Vec::from_iter(refunds.filter(|(_, sum)| !sum.is_zero()))).await?)
}

fn commonest_currency(file: &OrderFile) -> Option<&String> {
    let mut lines = vec![0_usize; file.currencies.len()];
    for currency in file.orders.iter().flat_map(|it| &it.lines).filter_map(|it| it.currency) {
        lines[usize::from(currency)] += 1;
    }
    file.currencies.iter().zip(lines).rev().max_by_key(|(_, lines)| *lines).map(|(it, _)| it)
}

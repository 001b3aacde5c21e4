//! Counts a shop's orders as signals. An order line's signals add up to its current amount, so a refund or a
//! cancellation is one more signal, and reading an order again counts nothing.

use chrono::{TimeDelta, Utc};
use futures_util::TryStreamExt;
use rust_decimal::Decimal;

use super::{ShopSync, pull::Depth};
use crate::{
    connectors::remote::{RemoteOrder, ShopInfo},
    domain::{MetricId, Time, leaders::signal::Signal},
    error::Result,
    store::pulls,
};

/// A whole pull reads this far back, which is as far as Shopify shows orders to most apps.
const ORDER_LOOKBACK: TimeDelta = TimeDelta::days(60);
const DECIMALS: u32 = 10;

impl ShopSync {
    /// Returns how many orders it read. `since` is `None` the first time.
    pub(super) async fn count_sales(
        &self,
        shop: &ShopInfo,
        since: Option<Time>,
        depth: Depth,
        dry_run: bool,
    ) -> Result<usize> {
        let since = since.map(|since| match depth {
            Depth::Whole => since.min(Utc::now() - ORDER_LOOKBACK),
            Depth::Changes => since,
        });
        let (mut orders, mut read) = (self.connector()?.orders(since), 0);
        while let Some(page) = orders.try_next().await? {
            read += page.len();
            let signals = if dry_run { vec![] } else { self.differences(shop, &page).await? };
            if !signals.is_empty() {
                self.leaders.count(&self.context(false), signals).await?;
            }
        }
        Ok(read)
    }

    async fn differences(&self, shop: &ShopInfo, orders: &[RemoteOrder]) -> Result<Vec<Signal>> {
        let lines: Vec<_> = orders
            .iter()
            .flat_map(|order| order.lines.iter().map(move |line| (order, line)))
            .collect();
        let ids: Vec<_> = lines.iter().map(|(_, line)| line.id.as_str()).collect();
        let sold: Vec<_> = lines.iter().filter_map(|(_, line)| line.product.clone()).collect();
        let db = self.reads.get().await?;
        let counted = pulls::counted(&db, &ids).await?;
        let linked = pulls::linked(&db, self.connector()?.product_prefix(), Some(&sold)).await?;

        let sales: MetricId = "sales".parse()?;
        let mut signals = Vec::new();
        for (order, line) in lines {
            let revenue = match &order.currency {
                Some(other) if !other.eq_ignore_ascii_case(&shop.currency_code) => {
                    MetricId::revenue_in(other)
                }
                _ => MetricId::revenue(),
            };
            let (units, takings) = (Decimal::from(line.units), line.revenue.round_dp(DECIMALS));
            for (metric, total) in [(&sales, units), (&revenue, takings)] {
                let before = counted.get(&(line.id.clone(), metric.clone()));
                let value = total - before.map_or(Decimal::ZERO, |before| before.total);
                // A line whose product has not been pulled yet is skipped, and counted by a later pull.
                let product = before.map(|before| &before.product);
                let product = product.or_else(|| Some(&linked.get(line.product.as_ref()?)?.id));
                let Some(product) = product.filter(|_| !value.is_zero()) else { continue };
                let number = before.map_or(0, |before| before.signals);
                let at = order.at.clamp(Time::UNIX_EPOCH, Utc::now());
                signals.push(Signal {
                    id: format!("{}/{metric}/{number}", line.id).parse()?,
                    product: product.clone(),
                    metric: metric.clone(),
                    value,
                    at: Some(before.map_or(at, |before| before.at)),
                });
            }
        }
        Ok(signals)
    }
}

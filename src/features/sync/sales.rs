//! Counts Shopify's orders as signals. An order line's signals add up to its current amount, so a refund or a
//! cancellation is one more signal, and reading an order again counts nothing.

use chrono::{TimeDelta, Utc};
use rust_decimal::Decimal;

use super::{ShopSync, pull::Depth};
use crate::{
    domain::{MetricId, Time, leaders::signal::Signal},
    engine::WriteContext,
    error::Result,
    shopify::{catalog::PRODUCT_ID, orders::ShopifyOrder},
    store::pulls,
};

/// How far back Shopify shows orders, unless the app has the scope to read all of them.
const ORDER_LOOKBACK: TimeDelta = TimeDelta::days(60);
const DECIMALS: u32 = 10;

impl ShopSync {
    /// Returns how many orders it read. `since` is `None` the first time.
    pub(super) async fn count_sales(
        &self,
        since: Option<Time>,
        depth: Depth,
        dry_run: bool,
    ) -> Result<usize> {
        let since = since.map(|since| match depth {
            Depth::Whole => since.min(Utc::now() - ORDER_LOOKBACK),
            Depth::Changes => since,
        });
        let (mut orders, mut read) = (self.client()?.orders(since), 0);
        while let Some(mut page) = orders.next().await? {
            page.retain(|order| !order.test);
            read += page.len();
            let signals = if dry_run { vec![] } else { self.differences(&page).await? };
            if !signals.is_empty() {
                self.leaders.count(&WriteContext::system("shopify"), signals).await?;
            }
        }
        Ok(read)
    }

    async fn differences(&self, orders: &[ShopifyOrder]) -> Result<Vec<Signal>> {
        let lines: Vec<_> = orders
            .iter()
            .flat_map(|order| order.line_items.nodes.iter().map(move |line| (order, line)))
            .collect();
        let ids: Vec<_> = lines.iter().map(|(_, line)| line.id.as_str()).collect();
        let sold: Vec<_> =
            lines.iter().filter_map(|(_, line)| Some(line.product.as_ref()?.id.clone())).collect();
        let db = self.reads.get().await?;
        let counted = pulls::counted(&db, &ids).await?;
        let linked = pulls::linked(&db, PRODUCT_ID, Some(&sold)).await?;

        let [sales, revenue]: [MetricId; 2] = ["sales".parse()?, "revenue".parse()?];
        let mut signals = Vec::new();
        for (order, line) in lines {
            let units =
                Decimal::from(if order.cancelled_at.is_some() { 0 } else { line.current_quantity });
            let takings = units.saturating_mul(line.unit_price()).round_dp(DECIMALS);
            for (metric, total) in [(&sales, units), (&revenue, takings)] {
                let before = counted.get(&(line.id.clone(), metric.clone()));
                let value = total - before.map_or(Decimal::ZERO, |before| before.total);
                // A line whose product has not been pulled yet is skipped, and counted by a later pull.
                let product = before.map(|before| &before.product);
                let product = product.or_else(|| Some(&linked.get(&line.product.as_ref()?.id)?.id));
                let Some(product) = product.filter(|_| !value.is_zero()) else { continue };
                let number = before.map_or(0, |before| before.signals);
                let at = order.processed_at.clamp(Time::UNIX_EPOCH, Utc::now());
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

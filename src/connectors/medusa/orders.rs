//! Reads orders. It asks for no customer data.

use futures_util::{Stream, TryStreamExt};
use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde::Deserialize;

use super::{Medusa, client::Listing};
use crate::{
    connectors::{
        Result, paging, refunds,
        remote::{RemoteOrder, SoldLine},
    },
    domain::Time,
};

const PAGE: usize = 100;
const FIELDS: &str = "id,status,created_at,currency_code,total,shipping_total,items.id,items.product_id,\
    items.total,items.tax_total,items.detail.*,payment_collections.refunded_amount";

#[derive(Deserialize)]
struct Order {
    status: String,
    created_at: Time,
    currency_code: String,
    /// Less the credit lines that Medusa adds for a refund of money alone.
    total: Decimal,
    shipping_total: Decimal,
    items: Vec<Item>,
    payment_collections: Vec<PaymentCollection>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    product_id: Option<String>,
    /// Both leave out the units that came back.
    total: Decimal,
    tax_total: Decimal,
    detail: Quantities,
}

#[derive(Deserialize)]
struct Quantities {
    quantity: Decimal,
    return_received_quantity: Decimal,
    return_dismissed_quantity: Decimal,
}

#[derive(Deserialize)]
struct PaymentCollection {
    refunded_amount: Option<Decimal>,
}

impl Medusa {
    pub(super) fn order_pages(
        &self,
        since: Option<Time>,
    ) -> impl Stream<Item = Result<Vec<RemoteOrder>>> {
        let fetch = move |offset| async move {
            let since = since.unwrap_or(Time::UNIX_EPOCH).format("%FT%TZ").to_string();
            let listing = Listing::admin("admin/orders", FIELDS);
            self.page(
                &Listing { filters: &[("updated_at[$gte]", &since)], ..listing },
                offset,
                PAGE,
            )
            .await
        };
        paging::pages(fetch).map_ok(|page| page.into_iter().map(Order::into_remote).collect())
    }
}

impl Order {
    fn into_remote(self) -> RemoteOrder {
        let gross = self.items.iter().map(|item| item.total).sum::<Decimal>() + self.shipping_total;
        let refunded = self.payment_collections.iter().filter_map(|it| it.refunded_amount).sum();
        let is_cancelled = self.status == "canceled";
        let line = |Item { id, product_id, total, tax_total, detail }| {
            let kept = detail.quantity
                - detail.return_received_quantity
                - detail.return_dismissed_quantity;
            let (kept, revenue) =
                if is_cancelled { Default::default() } else { (kept, total - tax_total) };
            SoldLine {
                id,
                product: product_id,
                units: kept.ceil().to_i64().unwrap_or_default(),
                revenue,
            }
        };
        let mut lines = Vec::from_iter(self.items.into_iter().map(line));
        // A credit line may also be a gift card's payment, which is no refund.
        refunds::spread(&mut lines, gross, (gross - self.total).min(refunded));
        RemoteOrder { at: self.created_at, currency: Some(self.currency_code), lines }
    }
}

//! Reads orders. It asks for no customer data.

use futures_util::{Stream, TryStreamExt};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::json;

use super::{
    Vendure,
    client::{Api, options},
};
use crate::{
    connectors::{
        Result, paging, refunds,
        remote::{RemoteOrder, SoldLine},
    },
    domain::Time,
};

const PAGE: usize = 250;
const FIELDS: &str = "code state orderPlacedAt currencyCode totalWithTax
    lines { id quantity orderPlacedQuantity proratedLinePrice proratedLinePriceWithTax productVariant { productId } }
    payments { state amount refunds { state total lines { orderLineId quantity } } }";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    code: String,
    state: String,
    order_placed_at: Time,
    currency_code: String,
    total_with_tax: i64,
    lines: Vec<Line>,
    payments: Option<Vec<Payment>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    id: String,
    /// Less the units that were cancelled, but not those that were only refunded.
    quantity: i64,
    order_placed_quantity: i64,
    prorated_line_price: i64,
    prorated_line_price_with_tax: i64,
    product_variant: SoldVariant,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SoldVariant {
    product_id: String,
}

#[derive(Deserialize)]
struct Payment {
    state: String,
    amount: i64,
    refunds: Vec<Refund>,
}

#[derive(Deserialize)]
struct Refund {
    state: String,
    total: i64,
    lines: Vec<RefundLine>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RefundLine {
    order_line_id: String,
    quantity: i64,
}

impl Vendure {
    pub(super) fn order_pages(
        &self,
        since: Option<Time>,
    ) -> impl Stream<Item = Result<Vec<RemoteOrder>>> {
        let fetch = move |offset| async move {
            // A marketplace splits an order into sellers' orders, which would count it again.
            let query = format!(
                r#"query ($since: DateTime!) {{ orders(options: {{{}, filter: {{
                     updatedAt: {{after: $since}}, orderPlacedAt: {{isNull: false}}, type: {{notEq: "Seller"}}}}}}) {{
                     totalItems items {{ {FIELDS} }} }} }}"#,
                options(offset, PAGE)
            );
            let variables = json!({"since": since.unwrap_or(Time::UNIX_EPOCH)});
            self.page(
                self.query(Api::Admin("ReadOrder"), &query, variables).await?["orders"].take(),
            )
        };
        paging::pages(fetch)
            .map_ok(|page| page.into_iter().map(|it| self.remote_order(it)).collect())
    }

    fn remote_order(&self, order: Order) -> RemoteOrder {
        let payments = || {
            order
                .payments
                .iter()
                .flatten()
                .filter(|it| matches!(&*it.state, "Authorized" | "Settled"))
        };
        let refunds = || payments().flat_map(|it| &it.refunds).filter(|it| it.state != "Failed");
        let mut gross = self.amount(order.total_with_tax);
        let mut lines = Vec::new();
        for line in &order.lines {
            let refunded =
                refunds().flat_map(|it| &it.lines).filter(|it| it.order_line_id == line.id);
            let unrefunded = line.order_placed_quantity.max(line.quantity)
                - refunded.map(|it| it.quantity).sum::<i64>();
            let units =
                if order.state == "Cancelled" { 0 } else { unrefunded.min(line.quantity).max(0) };
            let kept = Decimal::from(units).checked_div(line.quantity.into()).unwrap_or_default();
            gross -= self.amount(line.prorated_line_price_with_tax) * (Decimal::ONE - kept);
            lines.push(SoldLine {
                // A line's id is a plain number, which any other Vendure has too.
                id: format!("vendure/{}/{}", order.code, line.id),
                product: Some(line.product_variant.product_id.clone()),
                units,
                revenue: self.amount(line.prorated_line_price) * kept,
            });
        }
        let refunded = self.amount(refunds().map(|it| it.total).sum());
        let still_paid = self.amount(payments().map(|it| it.amount).sum()) - refunded;
        refunds::spread(&mut lines, gross, (gross - still_paid).min(refunded));
        RemoteOrder {
            at: order.order_placed_at,
            currency: Some(order.currency_code.clone()),
            lines,
        }
    }
}

//! Orders, with nothing about who placed them.

use rust_decimal::Decimal;
use serde::Deserialize;

use super::{
    Client, Result,
    client::Query,
    listing::{Id, Listing, Page, since},
};
use crate::domain::Time;

macro_rules! lines {
    () => {
        "nodes { id currentQuantity product { id } discountedUnitPriceAfterAllDiscountsSet { shopMoney { amount } } }
         pageInfo { hasNextPage endCursor }"
    };
}

const ORDERS: Query = Query {
    text: concat!(
        "query Orders($first: Int!, $inner: Int!, $after: String, $query: String) {
           orders(first: $first, after: $after, query: $query, sortKey: CREATED_AT) {
             nodes { id test createdAt processedAt cancelledAt lineItems(first: $inner) {",
        lines!(),
        "} } pageInfo { hasNextPage endCursor } } }"
    ),
    scope: "read_orders",
};
const LINES: Query = Query {
    text: concat!(
        "query Lines($id: ID!, $first: Int!, $after: String) {
           order(id: $id) { lineItems(first: $first, after: $after) {",
        lines!(),
        "} } }"
    ),
    scope: "read_orders",
};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    id: String,
    pub test: bool,
    pub processed_at: Time,
    pub cancelled_at: Option<Time>,
    pub line_items: Page<Line>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub id: String,
    /// Without the units that were refunded or removed.
    pub current_quantity: i64,
    /// `None` for a custom item, and once the product is deleted.
    pub product: Option<Id>,
    discounted_unit_price_after_all_discounts_set: Prices,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Prices {
    shop_money: Money,
}

#[derive(Debug, Deserialize)]
struct Money {
    amount: Decimal,
}

impl Line {
    /// After all discounts, in the shop's currency.
    pub fn unit_price(&self) -> Decimal {
        self.discounted_unit_price_after_all_discounts_set.shop_money.amount
    }
}

pub struct Orders<'a>(&'a Client, Listing<'a, Order>);

impl Client {
    pub fn orders(&self, updated_since: Option<Time>) -> Orders<'_> {
        let terms = updated_since.map(|time| since("updated_at", time));
        Orders(self, self.list(&ORDERS, "/orders", terms))
    }
}

impl Orders<'_> {
    /// The next page, each order with all its lines.
    pub async fn next(&mut self) -> Result<Option<Vec<Order>>> {
        let mut page = self.1.next().await?;
        for order in page.iter_mut().flatten() {
            self.0.complete(&mut order.line_items, &LINES, &order.id, "/order/lineItems").await?;
        }
        Ok(page)
    }
}

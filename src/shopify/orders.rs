//! Queries for orders. They ask for no customer data.

use rust_decimal::Decimal;
use serde::Deserialize;

use super::{
    Result, ShopifyClient,
    client::GraphqlQuery,
    pagination::{NodeId, NodePage, Paginator, since},
};
use crate::domain::Time;

macro_rules! lines {
    () => {
        "nodes { id currentQuantity product { id } discountedUnitPriceAfterAllDiscountsSet { shopMoney { amount } } }
         pageInfo { hasNextPage endCursor }"
    };
}

const ORDERS: GraphqlQuery = GraphqlQuery {
    text: concat!(
        "query Orders($first: Int!, $inner: Int!, $after: String, $query: String) {
           orders(first: $first, after: $after, query: $query, sortKey: CREATED_AT) {
             nodes { id test createdAt processedAt cancelledAt lineItems(first: $inner) {",
        lines!(),
        "} } pageInfo { hasNextPage endCursor } } }"
    ),
    scope: "read_orders",
};
const LINES: GraphqlQuery = GraphqlQuery {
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
pub struct ShopifyOrder {
    id: String,
    pub test: bool,
    pub processed_at: Time,
    pub cancelled_at: Option<Time>,
    pub line_items: NodePage<LineItem>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LineItem {
    pub id: String,
    /// The quantity less the units that were refunded or removed.
    pub current_quantity: i64,
    /// `None` for a custom item, and once the product is deleted.
    pub product: Option<NodeId>,
    discounted_unit_price_after_all_discounts_set: MoneyBag,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MoneyBag {
    shop_money: Money,
}

#[derive(Debug, Deserialize)]
struct Money {
    amount: Decimal,
}

impl LineItem {
    /// The price after all discounts, in the shop's currency.
    pub fn unit_price(&self) -> Decimal {
        self.discounted_unit_price_after_all_discounts_set.shop_money.amount
    }
}

pub struct OrderPages<'a>(&'a ShopifyClient, Paginator<'a, ShopifyOrder>);

impl ShopifyClient {
    pub fn orders(&self, updated_since: Option<Time>) -> OrderPages<'_> {
        let terms = updated_since.map(|time| since("updated_at", time));
        OrderPages(self, self.paginate(&ORDERS, "/orders", terms))
    }
}

impl OrderPages<'_> {
    /// The next page, each order with all its lines.
    pub async fn next(&mut self) -> Result<Option<Vec<ShopifyOrder>>> {
        let mut page = self.1.next().await?;
        for order in page.iter_mut().flatten() {
            self.0.fetch_rest(&mut order.line_items, &LINES, &order.id, "/order/lineItems").await?;
        }
        Ok(page)
    }
}

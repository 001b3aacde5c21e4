//! Queries for orders. They ask for no customer data.

use futures_util::{Stream, stream};
use rust_decimal::Decimal;
use serde::Deserialize;

use super::{
    Result, ShopifyClient,
    client::GraphqlQuery,
    pagination::{NodeId, NodePage, since},
};
use crate::{
    connectors::remote::{RemoteOrder, SoldLine},
    domain::Time,
};

macro_rules! lines {
    () => {
        "nodes { id quantity currentQuantity priceAfterAllDiscountsBeforeTaxesSet { shopMoney { amount } }
                 product { id combinedListing { parentProduct { id } } } lineItemGroup { id productId quantity } }
         pageInfo { hasNextPage endCursor }"
    };
}

const ORDERS: GraphqlQuery = GraphqlQuery {
    text: concat!(
        "query Orders($first: Int!, $few: Int!, $after: String, $query: String) {
           orders(first: $first, after: $after, query: $query, sortKey: CREATED_AT) {
             nodes { id test createdAt processedAt cancelledAt lineItems(first: $few) {",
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
struct ShopifyOrder {
    id: String,
    test: bool,
    processed_at: Time,
    cancelled_at: Option<Time>,
    line_items: NodePage<LineItem>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct LineItem {
    id: String,
    quantity: i64,
    /// The quantity less the units that were refunded or removed.
    current_quantity: i64,
    /// The total of the current quantity.
    price_after_all_discounts_before_taxes_set: MoneyBag,
    product: Option<SoldProduct>,
    /// The bundle of which this line is a component.
    line_item_group: Option<Bundle>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SoldProduct {
    id: String,
    combined_listing: Option<CombinedListing>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CombinedListing {
    parent_product: NodeId,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bundle {
    id: String,
    product_id: Option<String>,
    quantity: i64,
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

impl ShopifyOrder {
    /// Bundles and combined listings' parents have no lines in Shopify, so each gets one here.
    fn into_remote(self) -> RemoteOrder {
        let (mut lines, mut bundles) = (Vec::new(), Vec::<SoldLine>::new());
        for item in self.line_items.nodes {
            let (units, revenue) = match self.cancelled_at {
                Some(_) => (0, Decimal::ZERO),
                None => (
                    item.current_quantity,
                    item.price_after_all_discounts_before_taxes_set.shop_money.amount,
                ),
            };
            if let Some(Bundle { id, product_id: product, quantity }) = item.line_item_group {
                // A bundle counts for as long as any of its components is kept.
                let share = units.saturating_mul(quantity).saturating_add(item.quantity - 1);
                let units = share.checked_div(item.quantity).unwrap_or(0);
                match bundles.iter_mut().find(|bundle| bundle.id == id) {
                    Some(bundle) => {
                        bundle.units = bundle.units.max(units);
                        bundle.revenue = bundle.revenue.saturating_add(revenue);
                    }
                    None => bundles.push(SoldLine { id, product, units, revenue }),
                }
            }
            let (product, listing) = item.product.map(|it| (it.id, it.combined_listing)).unzip();
            let parent = listing.flatten().map(|listing| listing.parent_product.id);
            if parent.is_some() && parent != product {
                lines.push(SoldLine {
                    id: format!("{}#parent", item.id),
                    product: parent,
                    units,
                    revenue,
                });
            }
            lines.push(SoldLine { id: item.id, product, units, revenue });
        }
        lines.extend(bundles);
        RemoteOrder { at: self.processed_at, currency: None, lines }
    }
}

impl ShopifyClient {
    /// Test orders are left out.
    pub fn order_pages(
        &self,
        updated_since: Option<Time>,
    ) -> impl Stream<Item = Result<Vec<RemoteOrder>>> {
        let terms = updated_since.map(|time| since("updated_at", time));
        stream::try_unfold(
            self.paginate::<ShopifyOrder>(&ORDERS, "/orders", terms),
            move |mut pages| async move {
                let Some(mut page) = pages.next().await? else { return Ok(None) };
                page.retain(|order| !order.test);
                for order in &mut page {
                    self.fetch_rest(&mut order.line_items, &LINES, &order.id, "/order/lineItems")
                        .await?;
                }
                Ok(Some((page.into_iter().map(ShopifyOrder::into_remote).collect(), pages)))
            },
        )
    }
}

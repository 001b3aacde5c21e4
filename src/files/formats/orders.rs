//! Exports of orders, which have names, SKUs and prices too.

use super::{Format, plain::PLATFORM};

/// Shopify's and Squarespace's, and Matrixify's.
pub const LINE_ITEMS: Format = Format {
    name: "orders",
    signature: &["lineitem name|lineitem quantity|lineitem sku|line: quantity|financial status"],
    lists_orders: true,
    ..PLATFORM
};

pub const NUMBERED: Format = Format {
    signature: &[
        "order id|order number|order no|bestellnummer|numéro de commande|número de pedido",
        "order date|order status|order total|date created|sale date|purchase date|customer email|\
         billing email|bestelldatum|date de commande|fecha del pedido",
    ],
    ..LINE_ITEMS
};

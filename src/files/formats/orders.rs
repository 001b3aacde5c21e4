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

pub const DATE: &str =
    "date|order date|sale date|sold at|day|datum|bestelldatum|date time|timestamp";
pub const UNITS_SOLD: &str = "units sold|quantity sold|net quantity|net items sold|items sold";

pub const QUANTITY: &str = "quantity|qty|units|menge|anzahl";
pub const REVENUE: &str = "revenue|net revenue|net sales|total sales|line total|umsatz";

/// A date beside a quantity may be a count of stock, so a sheet of sales has to say more.
pub const SHEET: Format = Format { signature: &[DATE, REVENUE], unless: "position", ..LINE_ITEMS };
pub const SHEET_OF_UNITS: Format = Format { signature: &[DATE, UNITS_SOLD], ..SHEET };

//! Which column of a file of orders is which.

use strum::{Display, EnumCount};

use self::OrderField::*;
use crate::files::{
    FileSummary, ImportError,
    formats::orders::{DATE, QUANTITY, REVENUE, UNITS_SOLD},
    layout::{HEADER_SEARCH_ROWS, headers::Headers},
    table::{Cell, Row, Rows},
};

#[derive(Debug, Clone, Copy, PartialEq, Display, EnumCount)]
#[strum(serialize_all = "snake_case")]
pub enum OrderField {
    Order,
    Date,
    Sku,
    Product,
    Quantity,
    /// Of the whole line.
    Revenue,
    /// Of one unit.
    Price,
    LineDiscount,

    // The rest belong to the order, and may be only in its first row.
    Status,
    Cancelled,
    Currency,
    Subtotal,
    Discount,
    Shipping,
    Taxes,
    Total,
    Refunded,
}

/// Of several entries for a field, the first that a file has is taken.
type Names = &'static [(OrderField, &'static str)];

/// The order's id is only in its first row, and spreadsheets shorten it, so the order goes by its name.
const SHOPIFY: Names = &[
    (Order, "name|order id"),
    (Date, "created at|paid at"),
    (Sku, "lineitem sku"),
    (Product, "lineitem name"),
    (Quantity, "lineitem quantity"),
    (Price, "lineitem price"),
    (LineDiscount, "lineitem discount"),
    (Status, "financial status"),
    (Cancelled, "cancelled at"),
    (Currency, "currency"),
    (Subtotal, "subtotal"),
    (Discount, "discount amount"),
    (Shipping, "shipping"),
    (Taxes, "taxes"),
    (Total, "total"),
    (Refunded, "refunded amount|amount refunded"),
];

/// A bare "name" may be a customer's.
const SHEET: Names = &[
    (Order, "order|order id|order number|order no|order name|bestellnummer"),
    (Date, DATE),
    (Date, "created at|date created|purchase date"),
    (Sku, "sku|variant sku|product variant sku|product sku|item sku|product id|artikelnummer"),
    (Product, "product|product name|product title|item|item name|artikel|produkt"),
    (Quantity, UNITS_SOLD),
    (Quantity, QUANTITY),
    (Revenue, REVENUE),
    (Price, "unit price|item price|price"),
    (Status, "order status|financial status|bestellstatus|status"),
    (Currency, "currency"),
];

pub struct OrderColumns {
    pub is_shopify: bool,
    pub header: Row,
    columns: [Option<usize>; OrderField::COUNT],
    names: Names,
}

impl OrderColumns {
    /// Reads up to the header.
    pub fn find(rows: &mut Rows<'_>) -> Result<Self, ImportError> {
        for row in rows.take(HEADER_SEARCH_ROWS) {
            let header = row?.to_header();
            if let Some(found) = [true, false].into_iter().find_map(|it| Self::of(&header, it)) {
                return Ok(found);
            }
        }
        Err(ImportError::Orders)
    }

    fn of(header: &Row, is_shopify: bool) -> Option<Self> {
        let (headers, names) = (Headers::of(header), if is_shopify { SHOPIFY } else { SHEET });
        let mut columns = [None; OrderField::COUNT];
        for &(field, names) in names {
            columns[field as usize] =
                columns[field as usize].or(headers.first_of(names).first().copied());
        }
        let found = Self { is_shopify, header: header.clone(), columns, names };
        let has_any = |fields: &[OrderField]| fields.iter().any(|&field| found.has(field));
        let is_enough =
            found.has(Date) && has_any(&[Sku, Product]) && has_any(&[Quantity, Revenue]);
        (is_enough && (found.has(Order) || !is_shopify)).then_some(found)
    }

    pub fn has(&self, field: OrderField) -> bool {
        self.columns[field as usize].is_some()
    }

    /// Returns `None` if it is empty.
    pub fn cell<'a>(&self, row: &'a Row, field: OrderField) -> Option<Cell<'a>> {
        let cell = row.cell(self.columns[field as usize]?);
        Some(Cell { text: cell.text.trim(), ..cell }).filter(|cell| !cell.text.is_empty())
    }

    pub fn header_of(&self, field: OrderField) -> Option<&str> {
        Some(self.cell(&self.header, field)?.text)
    }

    pub fn summary(&self, source: FileSummary) -> FileSummary {
        let read = |&(field, _): &(OrderField, _)| {
            Some((field.to_string(), self.header_of(field)?.to_owned()))
        };
        FileSummary {
            format: if self.is_shopify { "Shopify orders" } else { "sheet of sales" },
            headers: self
                .header
                .cells()
                .map(|(_, text)| text.chars().take(200).collect())
                .collect(),
            columns: self.names.iter().filter_map(read).collect(),
            ..source
        }
    }
}

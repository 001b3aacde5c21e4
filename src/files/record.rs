//! One row, read by field. A faulty cell is noted as a problem and then counts as empty.

use rust_decimal::Decimal;
use validator::{Validate, ValidationErrors};

use super::{
    Field, Problems,
    layout::Layout,
    price::PriceReader,
    table::{Cell, Row},
    values,
};
use crate::{ranking::ProductEdit, refusal::invalid_fields};

/// What a product or one of its variants costs, and whether it can be bought.
#[derive(Debug, Clone, Copy, Default)]
pub struct Offer {
    pub price: Option<Decimal>,
    pub in_stock: Option<bool>,
}

impl Offer {
    /// The lower price, and in stock if either is.
    pub fn best(self, other: Self) -> Self {
        let price = [self.price, other.price].into_iter().flatten().min();
        Self { price, in_stock: self.in_stock.max(other.in_stock) }
    }
}

pub struct Record<'a> {
    pub row: &'a Row,
    pub layout: &'a Layout,
    pub problems: &'a mut Problems,
}

impl<'a> Record<'a> {
    /// Whether the row's cells line up with the header's.
    pub fn check_shape(&mut self) -> bool {
        let (Some(width), Some(expected)) = (self.row.width, self.layout.header.width) else {
            return true;
        };
        let cause = if self.row.unclosed_quote || self.row.spans_lines && width > expected {
            "a quotation mark opens a cell and is not closed, so the cell runs into the next lines"
                .to_owned()
        } else if self.row.cells().next_back().is_some_and(|(column, _)| column >= expected) {
            format!(
                "the row has {width} cells and the header {expected}; quote any cell with the separator in it"
            )
        } else {
            return true;
        };
        self.problems.add(self.row.line, None, cause);
        false
    }

    /// Whether the row has a cell for the field, if only an empty one.
    pub fn states(&self, field: Field) -> bool {
        self.layout.columns(field).any(|column| self.row.width.is_none_or(|width| column < width))
    }

    pub fn is_filled(&self, field: Field) -> bool {
        self.filled(field).next().is_some()
    }

    /// The value of the field's first filled cell.
    pub fn get<T>(
        &mut self,
        field: Field,
        parse: impl FnOnce(Cell<'a>) -> Result<T, String>,
    ) -> Option<T> {
        let column = self.filled(field).next()?;
        self.parse(column, parse)
    }

    pub fn text(&mut self, field: Field) -> Option<&'a str> {
        self.get(field, values::text)
    }

    pub fn fault(&mut self, field: Field, cause: impl Into<String>) {
        self.problems.add(self.row.line, self.layout.header_for(field), cause);
    }

    /// Holds a file to the same rules as the API.
    pub fn check(&mut self, edit: &ProductEdit) {
        for fault in edit.validate().err().into_iter().flat_map(|errors| errors.0) {
            let field = fault.0.parse().unwrap_or(Field::Id);
            self.fault(field, invalid_fields(ValidationErrors([fault].into())).detail);
        }
    }

    /// Published unless any of the columns that have a say says no.
    pub fn published(&mut self) -> Option<bool> {
        self.filled(Field::Published)
            .filter_map(|column| self.parse(column, values::published))
            .min()
    }

    /// Whether a variant is on sale. Only the first column counts, as no variant is listed by itself.
    pub fn is_enabled(&mut self) -> bool {
        self.get(Field::Published, values::published) != Some(false)
    }

    /// The row's offer, and its currency from either its own column or the price.
    pub fn offer(&mut self, prices: &mut PriceReader) -> (Offer, Option<String>) {
        let currency = self.get(Field::Currency, values::currency);
        // Nothing here would start or end a sale on its date, so such a sale is left out.
        let on_sale = self.is_filled(Field::SalePrice) && !self.is_filled(Field::SaleDates);
        let field = if on_sale { Field::SalePrice } else { Field::Price };
        let price = self.get(field, |cell| prices.read(cell, currency.as_deref()));

        let is_uncounted =
            price.is_some() && self.states(Field::Tracker) && !self.is_filled(Field::Tracker);
        let is_endless =
            is_uncounted || self.get(Field::Backorder, values::allows_backorders) == Some(true);
        let in_stock =
            if is_endless { Some(true) } else { self.get(Field::Stock, values::in_stock) };

        let offer = Offer { price: price.as_ref().map(|price| price.amount), in_stock };
        (offer, currency.or(price.and_then(|price| price.currency)))
    }

    fn filled(&self, field: Field) -> impl Iterator<Item = usize> + use<'a> {
        let row = self.row;
        self.layout.columns(field).filter(move |&column| !row.cell(column).text.is_empty())
    }

    fn parse<T>(
        &mut self,
        column: usize,
        parse: impl FnOnce(Cell<'a>) -> Result<T, String>,
    ) -> Option<T> {
        let note =
            |cause| self.problems.add(self.row.line, Some(self.layout.header_of(column)), cause);
        parse(self.row.cell(column)).map_err(note).ok()
    }
}

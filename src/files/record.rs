//! One row, read by field. A faulty cell is reported, and then counts as missing.

use std::borrow::Cow;

use chrono::NaiveTime;
use unicode_normalization::UnicodeNormalization;
use validator::{Validate, ValidationErrors};

use super::{
    Field, FileErrors,
    date::DateReader,
    layout::Layout,
    notes::{Note, Notes},
    price::{Price, PriceReader},
    problem::{Remark, quoted},
    table::{Cell, Row},
    values,
    words::{self, Visibility},
};
use crate::{domain::Time, refusal::invalid_fields};

/// State that is shared by all of a file's rows.
pub struct ReadContext {
    pub prices: PriceReader,
    pub dates: DateReader,
    pub problems: FileErrors,
    pub notes: Notes,
}

pub struct Record<'a> {
    pub row: &'a Row,
    pub layout: &'a Layout,
    pub context: &'a mut ReadContext,
}

impl<'a> Record<'a> {
    /// Whether the row's cells line up with the header's.
    pub fn check_width(&mut self) -> bool {
        let (Some(width), Some(expected)) = (self.row.width, self.layout.header.width) else {
            return true;
        };
        let cause = if self.row.unclosed_quote || self.row.spans_lines && width > expected {
            "a quotation mark opens a cell and is not closed, so the cell runs into the next lines; close it"
                .to_owned()
        } else if self.row.cells().next_back().is_some_and(|(column, _)| column >= expected) {
            format!(
                "the row has {width} cells and the header {expected}; quote any cell with the separator in it"
            )
        } else {
            return true;
        };
        self.context.problems.add(self.row.line, None, cause);
        false
    }

    /// Whether the row has a cell for the field, if only an empty one.
    pub fn has_cell(&self, field: Field) -> bool {
        let mut columns = self.layout.columns(field).iter();
        columns.any(|&column| self.row.width.is_none_or(|width| column < width))
    }

    /// Wraps a value for an edit: an empty cell clears the field, and a missing or faulty cell leaves it.
    pub fn as_edit<T>(&self, field: Field, value: Option<T>) -> Option<Option<T>> {
        (value.is_some() || self.has_cell(field) && !self.is_filled(field)).then_some(value)
    }

    pub fn is_filled(&self, field: Field) -> bool {
        self.filled(field).next().is_some()
    }

    /// Whether the field's cell is one of these `|`-separated words.
    pub fn is(&self, field: Field, words: &str) -> bool {
        self.raw(field).is_some_and(|text| words::is_one_of(text, words))
    }

    pub fn raw(&self, field: Field) -> Option<&'a str> {
        Some(self.row.cell(self.filled(field).next()?).text.trim())
    }

    /// The value of the field's first filled cell.
    pub fn get<T, E: Into<Remark>>(
        &mut self,
        field: Field,
        parse: impl FnOnce(Cell<'a>) -> Result<T, E>,
    ) -> Option<T> {
        let column = self.filled(field).next()?;
        self.parse(field, column, parse)
    }

    pub fn text(&mut self, field: Field) -> Option<&'a str> {
        self.get(field, values::text)
    }

    /// The texts of all of the field's filled cells.
    pub fn texts(&mut self, field: Field) -> Vec<&'a str> {
        self.filled(field).filter_map(|column| self.parse(field, column, values::text)).collect()
    }

    /// Decodes HTML entities if the format has them, and normalizes accents.
    pub fn unescape<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let text = match self.layout.format.escapes_html {
            true => html_escape::decode_html_entities(text),
            false => text.into(),
        };
        // macOS stores accents apart from their letters, where a search does not find them.
        let is_export = self.layout.has(Field::Version);
        if text.is_ascii() || is_export { text } else { text.nfc().collect() }
    }

    /// Reads a SKU or an external id. Both are optional, so a bad one is a note and not an error.
    pub fn code(&mut self, field: Field) -> Option<&'a str> {
        let code = values::code(self.row.cell(self.filled(field).next()?));
        if code.is_none() {
            self.note(Note::DamagedCode);
        }
        code
    }

    pub fn price(&mut self, field: Field, currency: Option<&str>) -> Option<Price> {
        let column = self.filled(field).next()?;
        let price = self.context.prices.read(self.row.cell(column), currency);
        self.parse(field, column, |_| price)
    }

    /// The date's text, unless it is MySQL's zero date.
    pub fn date(&self, field: Field) -> Option<&'a str> {
        self.raw(field).filter(|text| !text.starts_with("0000"))
    }

    pub fn launched_at(&mut self) -> Option<Time> {
        let text = self.date(Field::LaunchedAt)?;
        match self.context.dates.read(text, NaiveTime::MIN)[..] {
            [time] => return Some(time),
            [] => self.note(Note::UnreadableDate),
            _ => self.note(Note::UnclearDate),
        }
        None
    }

    pub fn add_error(&mut self, field: Field, cause: impl Into<Remark>) {
        self.report(field, self.layout.header_for(field), cause.into());
    }

    /// A platform's export is not the user's to correct, so a cell that decides nothing is only left out.
    fn report(&mut self, field: Field, header: Option<&str>, cause: Remark) {
        let decides_nothing = match field {
            Field::Tags
            | Field::Brand
            | Field::Image
            | Field::Url
            | Field::LaunchedAt
            | Field::Attribute => true,
            Field::Name => self.is_draft(),
            _ => false,
        };
        let line = self.row.line;
        if !(decides_nothing && self.layout.format.is_platform()) {
            return self.context.problems.add(line, header, cause);
        }
        let product =
            self.raw(Field::Name).filter(|_| field != Field::Name).or(self.raw(Field::Id));
        let product = product.map(|product| format!(" of {}", quoted(product))).unwrap_or_default();
        let header = quoted(header.unwrap_or_default());
        self.context
            .notes
            .add_cell(format!("Left out {header}{product}, in line {line}: {}.", cause.text));
    }

    pub fn note(&mut self, note: Note) {
        self.context.notes.add(note, self.row.line);
    }

    /// Validates an edit by the same rules as the API. Returns the fields that are at fault.
    pub fn check(&mut self, edit: &impl Validate) -> Vec<Field> {
        let errors = edit.validate().err().into_iter().flat_map(|errors| errors.0);
        let report = |error: (Cow<'static, str>, _)| {
            let field = error.0.parse().unwrap_or(Field::Id);
            self.add_error(field, invalid_fields(ValidationErrors([error].into())).detail);
            field
        };
        errors.map(report).collect()
    }

    /// Whether the product is enabled: false if any of its `Published` columns says no.
    pub fn is_enabled(&mut self) -> Option<bool> {
        let layout = self.layout;
        self.filled(Field::Published)
            .filter_map(|column| {
                self.parse(Field::Published, column, |it| layout.published(column, it))
            })
            .min()
    }

    /// Whether the row says that it is not published. Unlike `is_enabled`, this reports no fault.
    pub fn is_draft(&self) -> bool {
        let says_no = |column| self.layout.published(column, self.row.cell(column)) == Ok(false);
        self.filled(Field::Published).any(says_no)
    }

    pub fn visibility(&mut self) -> Option<Visibility> {
        self.get(Field::Visibility, values::visibility)
    }

    pub fn filled(&self, field: Field) -> impl Iterator<Item = usize> + use<'a> {
        let (row, columns) = (self.row, self.layout.columns(field));
        columns.iter().copied().filter(move |&column| !row.cell(column).text.is_empty())
    }

    pub fn parse<T, E: Into<Remark>>(
        &mut self,
        field: Field,
        column: usize,
        parse: impl FnOnce(Cell<'a>) -> Result<T, E>,
    ) -> Option<T> {
        let (cell, layout) = (self.row.cell(column), self.layout);
        parse(cell)
            .map_err(|cause| self.report(field, Some(layout.header_of(column)), cause.into()))
            .ok()
    }
}

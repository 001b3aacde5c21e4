//! Shops' files, without a database: bytes in and a [`Delta`] out, or an order in and a sheet out.
//!
//! `table` turns CSV, xlsx and XML into rows, `layout` finds the header and matches it against
//! `formats`, `record` reads the values of one row, and `fold` gathers rows into products and
//! categories.

mod date;
mod export;
mod fold;
mod formats;
mod guard;
mod layout;
mod notes;
mod offer;
mod options;
mod price;
mod problem;
mod record;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod words;

use chrono::DateTime;
use chrono_tz::Tz;
pub use export::{ExportError, ExportFormat, Sheet, SheetRow};
pub use guard::as_text;
pub use layout::FileSummary;
pub use options::{Column, DateOrder, DecimalMark, Field, ReadOptions};
pub use problem::{FileErrors, Problem, Rejection};

use self::{
    date::DateReader,
    fold::Fold,
    formats::{Format, GOOGLE},
    layout::{Layout, SEARCHED_ROWS},
    price::PriceReader,
    record::Context,
    table::{Rows, Workbook},
};
use crate::domain::catalog::delta::Delta;

pub const MAX_FILE_BYTES: usize = 256 << 20;
const MAX_COLUMNS: usize = 16_384;
const MAX_PRODUCTS: usize = 2_000_000;
const MAX_VARIANT_ROWS: usize = 5_000_000;
const MAX_CATEGORIES: usize = 50_000;
/// Counts a product once for each category it is in.
const MAX_MEMBERS: usize = 5_000_000;

/// Of those that make equal sense, the last is taken.
const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
/// How much of a file decides its separator.
const TRIED_BYTES: usize = 1 << 20;

/// Reads a CSV, TSV, xlsx or XML file. What it is follows from its bytes, not from its name.
/// `now` decides which sales are on, and its zone is that of times without an offset.
pub fn read(
    bytes: &[u8],
    options: &ReadOptions,
    now: DateTime<Tz>,
) -> Result<(Delta, FileSummary), Rejection> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Rejection::file_too_large());
    }
    let mut pass = Pass::new(options, now);
    let mut reading = pass.file(bytes)?;
    // `1,299` or `1/3/2026` came up, and the other rows show how this file means them.
    let (mark, order) = (pass.context.prices.settling_mark(), pass.context.dates.settling_order());
    let settled = ReadOptions {
        decimal_mark: options.decimal_mark.or(mark),
        date_order: options.date_order.or(order),
        ..options.clone()
    };
    if mark.is_some() || order.is_some() {
        pass = Pass::new(&settled, now);
        reading = pass.file(bytes)?;
    }

    let Pass { fold, mut context, .. } = pass;
    let delta = fold.finish(&mut context);
    reading.notes.extend(context.notes.sentences());
    context.problems.into_result(&reading)?;
    if delta.products.is_empty() { Err(Rejection::Empty) } else { Ok((delta, reading)) }
}

/// One pass through a file.
struct Pass<'a> {
    options: &'a ReadOptions,
    fold: Fold<'a>,
    context: Context,
}

impl<'a> Pass<'a> {
    fn new(options: &'a ReadOptions, now: DateTime<Tz>) -> Self {
        let context = Context {
            prices: PriceReader::new(options.decimal_mark),
            dates: DateReader::new(now, options.date_order),
            problems: FileErrors::default(),
            notes: Default::default(),
        };
        Self { options, fold: Fold::new(options), context }
    }

    fn file(&mut self, bytes: &[u8]) -> Result<FileSummary, Rejection> {
        if Workbook::recognises(bytes) {
            return self.workbook(Workbook::open(bytes)?);
        }
        let (text, encoding) = table::decode(bytes, self.options.encoding.as_deref())?;
        let reading = if table::is_xml(&text) {
            self.sheet(table::xml_rows(&text)?, Some(&GOOGLE))?
        } else {
            let separator = self.options.separator.unwrap_or_else(|| self.separator(&text));
            self.sheet(table::csv_rows(&text, separator)?, None)?
        };
        Ok(FileSummary { encoding: Some(encoding), ..reading })
    }

    /// The one whose header row makes the most sense. A file with one column has none.
    fn separator(&self, text: &str) -> char {
        let sense = |separator| {
            let rows = table::csv_rows(&text[..text.floor_char_boundary(TRIED_BYTES)], separator);
            let top: Vec<_> = rows.ok()?.take(2 * SEARCHED_ROWS).map_while(Result::ok).collect();
            Some((Layout::sense(&top, self.options)?, separator))
        };
        let best = SEPARATORS.into_iter().filter_map(sense).max_by_key(|(sense, _)| *sense);
        best.map_or(',', |(_, separator)| separator)
    }

    fn workbook(&mut self, mut workbook: Workbook<'_>) -> Result<FileSummary, Rejection> {
        let sheets = workbook.sheets(self.options.sheet.as_deref())?;
        let chosen = self.choose_sheets(&mut workbook, &sheets)?;
        let mut readings = Vec::new();
        for &sheet in &chosen {
            self.context.problems.sheet = (chosen.len() > 1).then(|| sheet.clone());
            let reading = self.sheet(workbook.rows(sheet)?, None)?;
            readings.push(FileSummary { sheet: Some(sheet.clone()), ..reading });
        }
        self.context.problems.sheet = None;
        let mut reading = readings.into_iter().next().ok_or(Rejection::Empty)?;
        let names: Vec<_> = chosen.iter().map(|sheet| format!("{sheet:?}")).collect();
        reading.notes.extend(match &names[..] {
            [_] if sheets.len() == 1 => None,
            [only] => Some(format!("Only the sheet {only} was read. --sheet picks another.")),
            _ => Some(format!("Sheets read: {}.", names.join(", "))),
        });
        Ok(reading)
    }

    /// All sheets of collections, after the one named "Products"; or else the first that has products.
    fn choose_sheets<'s>(
        &self,
        workbook: &mut Workbook<'_>,
        sheets: &'s [String],
    ) -> Result<Vec<&'s String>, Rejection> {
        let (mut products, mut collections) = (Vec::new(), Vec::new());
        let mut widest: Option<Rejection> = None;
        for sheet in sheets {
            match Layout::find(&mut workbook.rows(sheet)?, None, self.options) {
                Ok((_, rows)) if rows.is_empty() => {}
                Ok((layout, _)) if layout.format.lists_collections => collections.push(sheet),
                Ok(_) => products.push(sheet),
                Err(unrecognised @ (Rejection::Columns { .. } | Rejection::Empty)) => {
                    widest =
                        [unrecognised].into_iter().chain(widest).max_by_key(|r| r.headers().len());
                }
                Err(rejection) => return Err(rejection),
            }
        }
        // Matrixify's other sheets, such as that of pages, have handles and titles too.
        let named = products.iter().find(|sheet| words::is_among(sheet, "products|product"));
        let first = if collections.is_empty() { products.first() } else { named };
        let chosen: Vec<_> = first.copied().into_iter().chain(collections).collect();
        if chosen.is_empty() { Err(widest.unwrap_or(Rejection::Empty)) } else { Ok(chosen) }
    }

    fn sheet(
        &mut self,
        mut rows: Rows<'_>,
        format: Option<&'static Format>,
    ) -> Result<FileSummary, Rejection> {
        let (layout, first_rows) = Layout::find(&mut rows, format, self.options)?;
        self.fold.add(&layout, first_rows.into_iter().map(Ok).chain(rows), &mut self.context)?;
        Ok(layout.reading(self.options))
    }
}

//! Shops' files, without a database: bytes in and a [`Catalog`] out, or an order in and a sheet out.
//!
//! `table` turns CSV and xlsx into rows, `layout` finds the header and matches it against `formats`,
//! `record` reads the values of one row, and `fold` gathers rows into products and categories.

mod catalog;
mod export;
mod fold;
mod formats;
mod guard;
mod layout;
mod options;
mod price;
mod problem;
mod record;
mod table;
#[cfg(test)]
mod tests;
mod values;

pub use catalog::{Catalog, Category, Member, Product, Source, category_key};
pub use export::{ExportError, ExportFormat, Sheet, SheetRow};
pub use guard::as_text;
pub use options::{Column, DecimalMark, Field, ReadOptions};
pub use problem::{Problem, Problems, Rejection};

use fold::Fold;
use layout::Layout;
use table::{Rows, Workbook};

pub const MAX_FILE_BYTES: usize = 256 << 20;
const MAX_PRODUCTS: usize = 2_000_000;
const MAX_CATEGORIES: usize = 50_000;
/// Counts a product once for each category it is in.
const MAX_MEMBERS: usize = 5_000_000;

/// Reads a CSV, TSV or xlsx file. What it is follows from its bytes, not from its name.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Catalog, Rejection> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Rejection::file_too_large());
    }
    match read_once(bytes, options) {
        // `1,299` came up, and the other prices show which mark this file uses for decimals.
        Err(Rejection::Invalid(Problems { decimal_mark: Some(mark), .. })) => {
            read_once(bytes, &ReadOptions { decimal_mark: Some(mark), ..options.clone() })
        }
        result => result,
    }
}

fn read_once(bytes: &[u8], options: &ReadOptions) -> Result<Catalog, Rejection> {
    if Workbook::recognises(bytes) {
        return read_workbook(bytes, options);
    }
    let (text, encoding) = table::decode(bytes, options.encoding.as_deref())?;
    let mut catalog = read_rows(table::csv_rows(&text, options.separator)?, options)?;
    catalog.source.encoding = Some(encoding);
    Ok(catalog)
}

/// Reads the sheet asked for, or else the first that has a header for products.
fn read_workbook(bytes: &[u8], options: &ReadOptions) -> Result<Catalog, Rejection> {
    let mut workbook = Workbook::open(bytes)?;
    let sheets = workbook.sheets(options.sheet.as_deref())?;
    let mut widest: Option<Rejection> = None;
    for sheet in &sheets {
        match read_rows(workbook.rows(sheet)?, options) {
            Ok(mut catalog) => {
                catalog.source.sheet = Some(sheet.clone());
                if sheets.len() > 1 {
                    let note = format!("Only the sheet {sheet:?} was read. --sheet picks another.");
                    catalog.source.notes.push(note);
                }
                return Ok(catalog);
            }
            Err(unrecognised @ (Rejection::Columns { .. } | Rejection::Empty)) => {
                widest = [unrecognised].into_iter().chain(widest).max_by_key(|r| r.headers().len());
            }
            Err(rejection) => return Err(rejection),
        }
    }
    Err(widest.unwrap_or(Rejection::Empty))
}

fn read_rows(mut rows: Rows<'_>, options: &ReadOptions) -> Result<Catalog, Rejection> {
    let (layout, first_rows) = Layout::find(&mut rows, options)?;
    let mut fold = Fold::new(&layout, options);
    for row in first_rows.into_iter().map(Ok).chain(rows) {
        fold.add(&row?)?;
    }
    fold.finish()
}

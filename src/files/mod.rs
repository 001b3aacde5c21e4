//! Import and export, without I/O: bytes in and a [`Delta`] out, or an order in and a sheet out.
//!
//! `table` turns CSV, xlsx and XML into rows, and `layout` finds the header and matches it against
//! `formats`, or asks which column is which. `record` reads one row's cells with `values`, `price`
//! and `date`, and `builder` gathers rows into products and categories. `export` writes a sheet that
//! can be imported again. A file that turns out to list `orders` is read as sales instead.

mod builder;
mod date;
mod export;
mod formats;
mod formula_guard;
mod layout;
mod notes;
mod offer;
mod options;
mod orders;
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
pub use formula_guard::guard_cell;
pub use layout::FileSummary;
pub use options::{Column, DateOrder, DecimalMark, Field, ReadOptions};
pub use orders::read_orders;
pub use problem::{FileErrors, ImportError, RowError};

use self::{
    builder::DeltaBuilder,
    date::DateReader,
    formats::{Format, GOOGLE},
    layout::{HEADER_SEARCH_ROWS, Layout},
    notes::Note,
    price::PriceReader,
    problem::Cure,
    record::ReadContext,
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

/// If several separators are equally plausible, the last one wins.
const SEPARATORS: [char; 4] = ['|', '\t', ';', ','];
/// How much of a file is read to detect its separator.
const SNIFF_BYTES: usize = 1 << 20;

/// Reads a CSV, TSV, xlsx or XML file. What it is follows from its bytes, not from its name.
/// `now` decides which sales are on, and its zone is that of times without an offset.
pub fn read(
    bytes: &[u8],
    options: &ReadOptions,
    now: DateTime<Tz>,
) -> Result<(Delta, FileSummary), ImportError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(ImportError::file_too_large());
    }
    let mut pass = ReadPass::new(options, now);
    let mut summary = pass.read_file(bytes)?;
    let settled = pass.settled_options();
    if let Some(settled) = &settled {
        pass = ReadPass::new(settled, now);
        summary = pass.read_file(bytes)?;
    }

    let ReadPass { builder, mut context, .. } = pass;
    let delta = builder.finish(&mut context);
    let summary = summary.with_notes(context.notes.sentences());
    context.problems.into_result(&summary)?;
    match delta.products[..] {
        [] if context.notes.has(Note::Orphan) => Err(ImportError::OnlyVariants),
        [] => Err(ImportError::Empty),
        _ => Ok((delta, summary)),
    }
}

struct ReadPass<'a> {
    options: &'a ReadOptions,
    builder: DeltaBuilder<'a>,
    context: ReadContext,
}

impl<'a> ReadPass<'a> {
    fn new(options: &'a ReadOptions, now: DateTime<Tz>) -> Self {
        let context = ReadContext {
            prices: PriceReader::new(options.decimal_mark),
            dates: DateReader::new(now, options.date_order),
            problems: FileErrors::default(),
            notes: Default::default(),
        };
        Self { options, builder: DeltaBuilder::new(options), context }
    }

    /// If `1,299` or `1/3/2026` was ambiguous and other rows settle it, the options to read the file again with.
    fn settled_options(&self) -> Option<ReadOptions> {
        let (mark, order) =
            (self.context.prices.settling_mark(), self.context.dates.settling_order());
        (mark.is_some() || order.is_some()).then(|| ReadOptions {
            decimal_mark: self.options.decimal_mark.or(mark),
            date_order: self.options.date_order.or(order),
            ..self.options.clone()
        })
    }

    fn read_file(&mut self, bytes: &[u8]) -> Result<FileSummary, ImportError> {
        if Workbook::recognises(bytes) {
            return self.read_workbook(Workbook::open(bytes)?);
        }
        let (text, encoding) = table::decode(bytes, self.options.encoding.as_deref())?;
        let summary = if table::is_xml(&text) {
            self.read_sheet(table::xml_rows(&text)?, Some(&GOOGLE))?
        } else {
            let separator = self.options.separator.unwrap_or_else(|| self.detect_separator(&text));
            self.read_sheet(table::csv_rows(&text, separator)?, None)?
        };
        Ok(FileSummary { encoding: Some(encoding), ..summary })
    }

    /// Picks the separator that gives the most plausible header, or a comma if none splits it.
    fn detect_separator(&self, text: &str) -> char {
        let score = |separator| {
            let rows = table::csv_rows(&text[..text.floor_char_boundary(SNIFF_BYTES)], separator);
            let top: Vec<_> =
                rows.ok()?.take(2 * HEADER_SEARCH_ROWS).map_while(Result::ok).collect();
            Some((Layout::plausibility(&top, self.options)?, separator))
        };
        let best = SEPARATORS.into_iter().filter_map(score).max_by_key(|(score, _)| *score);
        best.map_or(',', |(_, separator)| separator)
    }

    fn read_workbook(&mut self, mut workbook: Workbook<'_>) -> Result<FileSummary, ImportError> {
        let sheets = workbook.sheets(self.options.sheet.as_deref())?;
        let chosen = self.choose_sheets(&mut workbook, &sheets)?;
        let mut summaries = Vec::new();
        for &sheet in &chosen {
            self.context.problems.sheet = (chosen.len() > 1).then(|| sheet.clone());
            let summary = self.read_sheet(workbook.rows(sheet)?, None)?;
            summaries.push(FileSummary { sheet: Some(sheet.clone()), ..summary });
        }
        self.context.problems.sheet = None;
        let summary = summaries.into_iter().next().ok_or(ImportError::Empty)?;
        let names: Vec<_> = chosen.iter().map(|sheet| format!("{sheet:?}")).collect();
        Ok(summary.with_notes(match &names[..] {
            [_] if sheets.len() == 1 => None,
            [only] => Some(
                Cure::Sheet
                    .remark(format!("Only the sheet {only} was read."), " --sheet picks another."),
            ),
            _ => Some(format!("Sheets read: {}.", names.join(", ")).into()),
        }))
    }

    /// Picks "Products" and all sheets of collections, or else the first sheet with products.
    fn choose_sheets<'s>(
        &self,
        workbook: &mut Workbook<'_>,
        sheets: &'s [String],
    ) -> Result<Vec<&'s String>, ImportError> {
        let (mut products, mut collections) = (Vec::new(), Vec::new());
        let mut widest: Option<ImportError> = None;
        for sheet in sheets {
            match Layout::find(&mut workbook.rows(sheet)?, None, self.options) {
                Ok((_, rows)) if rows.is_empty() => {}
                Ok((layout, _)) if layout.format.lists_collections => collections.push(sheet),
                Ok(_) => products.push(sheet),
                Err(
                    unrecognised @ (ImportError::Columns { .. }
                    | ImportError::Empty
                    | ImportError::Orders),
                ) => {
                    let rank = |error: &ImportError| {
                        (error.headers().len(), matches!(error, ImportError::Orders))
                    };
                    widest = [unrecognised].into_iter().chain(widest).max_by_key(rank);
                }
                Err(rejection) => return Err(rejection),
            }
        }
        // Matrixify's other sheets, such as that of pages, have handles and titles too.
        let named = products.iter().find(|sheet| words::is_one_of(sheet, "products|product"));
        let first = if collections.is_empty() { products.first() } else { named };
        let chosen: Vec<_> = first.copied().into_iter().chain(collections).collect();
        if chosen.is_empty() { Err(widest.unwrap_or(ImportError::Empty)) } else { Ok(chosen) }
    }

    fn read_sheet(
        &mut self,
        mut rows: Rows<'_>,
        format: Option<&'static Format>,
    ) -> Result<FileSummary, ImportError> {
        let (layout, first_rows) = Layout::find(&mut rows, format, self.options)?;
        layout.check_doubts(self.options)?;
        self.builder.add(&layout, first_rows.into_iter().map(Ok).chain(rows), &mut self.context)?;
        Ok(layout.summary(self.options))
    }
}

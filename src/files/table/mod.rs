//! Reads a file as numbered rows of text, leaving out empty rows.
//!
//! `text` decodes the bytes and splits CSV or TSV, `workbook` streams an xlsx sheet, and `xml`
//! flattens a feed. Each yields [`Rows`] and enforces its own size limits, so that the rest of the
//! import need not know what kind of file it reads.

mod text;
mod workbook;
mod xml;

use std::ops::Range;

pub use text::{csv_rows, decode};
pub use workbook::Workbook;
pub use xml::{is_xml, xml_rows};

use super::ImportError;

const MAX_LINE_BYTES: usize = 4 << 20;

pub type Rows<'a> = Box<dyn Iterator<Item = Result<Row, ImportError>> + 'a>;

/// A sparse row: it stores only filled cells, as a workbook's can be far apart.
#[derive(Debug, Clone, Default)]
pub struct Row {
    pub line: u32,
    /// How many cells a line of text has, empty ones included. `None` for workbooks and feeds.
    pub width: Option<usize>,
    /// Whether a quoted cell goes on past the end of the line.
    pub spans_lines: bool,
    /// Whether the row ends inside a quoted cell.
    pub unclosed_quote: bool,
    text: String,
    cells: Vec<(usize, Range<usize>, CellKind)>,
}

/// What a workbook knows about a cell. In a text file, all cells are `Text`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum CellKind {
    #[default]
    Text,
    Number,
    Date,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub kind: CellKind,
}

/// A file that was saved again, or joined to another, may have a byte order mark within a header.
fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_start_matches("ï»¿")
}

impl Row {
    fn push(&mut self, column: usize, text: &str, kind: CellKind) {
        if !text.trim().is_empty() {
            self.cells.push((column, self.text.len()..self.text.len() + text.len(), kind));
            self.text.push_str(text);
        }
    }

    fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn cell(&self, column: usize) -> Cell<'_> {
        let found =
            self.cells.binary_search_by_key(&column, |cell| cell.0).map(|index| &self.cells[index]);
        found
            .map(|(_, range, kind)| Cell { text: &self.text[range.clone()], kind: *kind })
            .unwrap_or_default()
    }

    /// The filled cells, each with its column.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = (usize, &str)> {
        self.cells.iter().map(|(column, range, _)| (*column, self.text[range.clone()].trim()))
    }

    /// The row as a header, cleared of byte order marks and of the quotes that one kept from being read.
    pub fn to_header(&self) -> Self {
        let mut header = Self { text: String::new(), cells: vec![], ..*self };
        for (column, range, kind) in &self.cells {
            let text = &self.text[range.clone()];
            let has_bom = without_bom(text).len() < text.len();
            header.push(
                *column,
                if has_bom { without_bom(text).trim_matches('"') } else { text },
                *kind,
            );
        }
        header
    }

    pub fn has_same_text(&self, other: &Self) -> bool {
        without_bom(&self.text) == without_bom(&other.text)
    }
}

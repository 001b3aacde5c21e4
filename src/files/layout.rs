//! Finds a file's header row, and which column holds which field.

use unicode_normalization::UnicodeNormalization;

use super::formats::{FORMATS, Format, PLAIN};
use super::problem::quoted;
use super::table::{Row, Rows};
use super::{Field, ReadOptions, Rejection, Source};

/// How far down the header may be, below titles and remarks.
const SEARCHED_ROWS: usize = 20;
const MAX_COLUMNS: usize = 16_384;

pub struct Layout {
    pub format: &'static Format,
    pub header: Row,
    columns: Vec<(Field, usize)>,
}

impl Layout {
    /// Takes the row that names the most fields as the header. Also returns the rows it read below that.
    pub fn find(rows: &mut Rows<'_>, options: &ReadOptions) -> Result<(Self, Vec<Row>), Rejection> {
        let mut top = rows.take(SEARCHED_ROWS).collect::<Result<Vec<_>, _>>()?;
        if top.iter().any(|row| row.cells().count() > MAX_COLUMNS) {
            return Err(Rejection::TooLarge(format!(
                "The file has more than {MAX_COLUMNS} columns."
            )));
        }
        let candidates = top.iter().map(|row| Self::of(row, options)).enumerate();
        let best = candidates.rev().max_by_key(|(_, (layout, _))| {
            // Without one known header, the first of the widest rows is the best guess.
            let known = layout.columns.len();
            (known, if known == 0 { layout.header.cells().count() } else { 0 })
        });
        let (index, (layout, fault)) = best.ok_or(Rejection::Empty)?;
        match fault.or_else(|| layout.missing_column(options)) {
            Some(cause) => Err(Rejection::Columns { cause, headers: layout.headers() }),
            None => Ok((layout, top.split_off(index + 1))),
        }
    }

    /// The layout that this row would give as the header, and what is wrong with it.
    fn of(row: &Row, options: &ReadOptions) -> (Self, Option<String>) {
        let headers =
            Headers(row.cells().map(|(column, text)| (column, text, simplify(text))).collect());
        let is_in =
            |format: &&Format| format.signature.iter().all(|name| !headers.named(name).is_empty());
        let format = FORMATS.iter().find(is_in).unwrap_or(&PLAIN);
        let mut layout = Self { format, header: row.clone(), columns: Vec::new() };
        let mut fault = None;

        let mut assign = |layout: &mut Self, field: Field, found: Vec<usize>| {
            if let [first, second, ..] = found[..] {
                let (name, first, second) = (row.cell(first).text.trim(), first + 1, second + 1);
                fault = Some(format!(
                    "Columns {first} and {second} are both headed {name:?}. Rename one."
                ));
            }
            layout.columns.extend(found.first().map(|&column| (field, column)));
        };
        let is_chosen = |field| {
            // Whoever names the price column does not expect a sale price to replace it.
            options
                .column
                .iter()
                .any(|c| c.field == field || (c.field, field) == (Field::Price, Field::SalePrice))
        };
        for (field, names) in format.columns.iter().filter(|(field, _)| !is_chosen(*field)) {
            assign(&mut layout, *field, headers.first_of(names));
        }
        for (field, names) in PLAIN.columns.iter().filter(|(field, _)| !is_chosen(*field)) {
            if !layout.has(*field) && !format.columns.contains(&(*field, &[])) {
                assign(&mut layout, *field, headers.first_of(names));
            }
        }
        let mut absent = None;
        for chosen in options.column.iter().filter(|chosen| !chosen.header.is_empty()) {
            let found = headers.named(&chosen.header);
            if found.is_empty() {
                absent = Some(format!("No column is headed {:?}.", chosen.header));
            }
            assign(&mut layout, chosen.field, found);
        }
        (layout, absent.or(fault))
    }

    fn missing_column(&self, options: &ReadOptions) -> Option<String> {
        let has_category =
            options.category.is_some() || self.has(Field::Category) || self.has(Field::CategoryId);
        if !self.has(Field::Id) {
            Some("No column is known to hold ids. Give --column id=HEADER, or --separator if cells are split wrongly.".into())
        } else if self.has(Field::Position) && !has_category {
            Some("The file has positions but no categories. Give --category ID or --column category=HEADER.".into())
        } else {
            None
        }
    }

    pub fn has(&self, field: Field) -> bool {
        self.columns(field).next().is_some()
    }

    pub fn columns(&self, field: Field) -> impl Iterator<Item = usize> {
        self.columns.iter().filter(move |entry| entry.0 == field).map(|entry| entry.1)
    }

    pub fn header_of(&self, column: usize) -> &str {
        self.header.cell(column).text.trim()
    }

    pub fn header_for(&self, field: Field) -> Option<&str> {
        self.columns(field).next().map(|column| self.header_of(column))
    }

    fn headers(&self) -> Vec<String> {
        self.header.cells().map(|(_, text)| text.chars().take(200).collect()).collect()
    }

    pub fn source(&self) -> Source {
        let read = |field: &Field| Some((field.to_string(), self.header_for(*field)?.to_owned()));
        Source {
            format: self.format.name,
            headers: self.headers(),
            columns: Field::ASSIGNABLE.iter().filter_map(read).collect(),
            notes: self.unread_columns().into_iter().collect(),
            ..Source::default()
        }
    }

    /// A shop system's export has dozens. In someone's own sheet, they may be meant to be read.
    fn unread_columns(&self) -> Option<String> {
        let is_unread = |column: &usize| self.columns.iter().all(|entry| entry.1 != *column);
        let unread = self.header.cells().filter(|(column, _)| is_unread(column));
        let unread: Vec<_> = unread.map(|(_, header)| quoted(header)).take(50).collect();
        (self.format.signature.is_empty() && !unread.is_empty()).then(|| {
            format!("Columns not read: {}. --column FIELD=HEADER reads one.", unread.join(", "))
        })
    }
}

/// Each header's column, text and simplified text.
struct Headers<'a>(Vec<(usize, &'a str, String)>);

impl Headers<'_> {
    /// The columns with this header. An exact match tells `Price` from `Price ($)`.
    fn named(&self, name: &str) -> Vec<usize> {
        let simple = simplify(name);
        let alike = || self.0.iter().filter(|header| header.2 == simple);
        let exact: Vec<_> =
            alike().filter(|header| header.1.eq_ignore_ascii_case(name)).map(|h| h.0).collect();
        if exact.is_empty() { alike().map(|header| header.0).collect() } else { exact }
    }

    fn first_of(&self, names: &[&str]) -> Vec<usize> {
        names
            .iter()
            .map(|name| self.named(name))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }
}

/// Only letters and digits, in lower case: `In stock?`, `in_stock` and `IN STOCK` are the same.
pub fn simplify(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).take(200).flat_map(char::to_lowercase).collect()
}

//! Finds a file's header row, and which column holds which field.
//!
//! [`Layout::find`] tries each of the first rows as the header, and keeps the one that names the
//! most fields. For each row, `assign` picks a format and applies the user's `--column` options.
//! It matches columns by name (`headers`) or, in translated exports, by order (`sequence`).
//! `doubts` then looks through the columns that are left.

mod assign;
mod doubts;
pub(super) mod headers;
mod sequence;

use std::collections::BTreeMap;

use serde::Serialize;
use strum::EnumCount;
use utoipa::ToSchema;

use self::doubts::{Doubts, Suggestion};
use super::{
    Field, ImportError, MAX_COLUMNS, ReadOptions,
    formats::{
        Format, VariantStyle,
        orders::{DATE, QUANTITY},
    },
    problem::{Cure, Remark, quoted},
    table::{Cell, Row, Rows},
    values,
};

/// How far down the header may be, below titles and remarks.
pub const HEADER_SEARCH_ROWS: usize = 20;
/// How many rows are sampled to identify translated columns by their cells.
const SAMPLED_ROWS: usize = 500;

/// The note for the user when a file has no column for a field.
const ASSUMPTIONS: [(Field, &str); 4] = [
    (
        Field::Published,
        "No column says what is published, so products stay as they are, and new ones are published.",
    ),
    (
        Field::Stock,
        "No column gives stock, so stock is left as it is, and new products count as in stock.",
    ),
    (Field::Price, "No column gives prices, so they are left as they are."),
    (Field::Category, "No column gives categories, so no product is placed in one."),
];

/// How a file was read, for the user to check.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
#[schema(as = FileSource)]
pub struct FileSummary {
    #[schema(example = "Shopify")]
    pub format: &'static str,
    /// Of a text file.
    pub encoding: Option<&'static str>,
    /// Of a workbook. If several were read, the first.
    pub sheet: Option<String>,
    /// All of the file's headers.
    pub headers: Vec<String>,
    /// The header that each field was read from.
    pub columns: BTreeMap<String, String>,
    /// The headers of all columns that options' values were read from.
    pub options: Vec<String>,
    pub suggested: Suggestion,
    /// What was assumed or left out, and how to change that.
    pub notes: Vec<String>,
    /// The notes, without advice for the command line.
    pub plain_notes: Vec<String>,
    /// The options that the notes advise.
    pub cures: Vec<Cure>,
}

impl FileSummary {
    pub fn with_notes(mut self, notes: impl IntoIterator<Item = impl Into<Remark>>) -> Self {
        for note in notes.into_iter().map(Into::into) {
            self.notes.push(note.to_string());
            self.plain_notes.push(note.text);
            self.cures.extend(note.cure);
        }
        self
    }
}

const AS_SALES: &str =
    "If its rows are sales, head the quantities \"units sold\", or add a column \"revenue\".";

pub struct Layout {
    pub format: &'static Format,
    pub header: Row,
    pub variants: VariantStyle,
    /// The columns of each option's name and value.
    pub options: Vec<(usize, usize)>,
    /// Each attribute's name and column.
    pub attributes: Vec<(String, usize)>,
    /// The columns of `Published` and `Stock` whose yes means no, such as "Hidden" or "Sold out".
    negated: Vec<usize>,
    doubts: Doubts,
    /// The columns of each field, indexed by `Field`.
    columns: [Vec<usize>; Field::COUNT],
    /// How many headers were recognised.
    known: usize,
    notes: Vec<String>,
}

impl Layout {
    /// Finds the layout, and returns it with the rows that were read below the header.
    pub fn find(
        rows: &mut Rows<'_>,
        format: Option<&'static Format>,
        options: &ReadOptions,
    ) -> Result<(Self, Vec<Row>), ImportError> {
        let mut top = rows.take(SAMPLED_ROWS).collect::<Result<Vec<_>, _>>()?;
        let (index, mut layout, error) = Self::choose(&top, format, options)?;
        if layout.format.lists_orders {
            return Err(ImportError::Orders);
        }
        let below = top.split_off(index + 1);
        let flags = [Field::Published, Field::Stock].map(|field| layout.columns(field)).concat();
        layout.negated =
            flags.into_iter().filter(|&it| doubts::is_negated(layout.header_of(it))).collect();
        layout.doubts = Doubts::about(&layout, &below, options);
        layout.notes.extend(
            layout.may_list_sales().then(|| format!("The file was read as products. {AS_SALES}")),
        );
        match error.map(Remark::from).or_else(|| layout.missing_column(options)) {
            Some(cause) => Err(layout.question(cause, options)),
            None => Ok((layout, below)),
        }
    }

    /// Refuses a file whose price, stock, visibility or variants may go unread, until the user has
    /// named a column. From then on the doubts are only notes.
    pub fn check_doubts(&self, options: &ReadOptions) -> Result<(), ImportError> {
        let has_answered = options.column.iter().any(|column| column.field != Field::Attribute);
        if has_answered || self.doubts.sentences.is_empty() {
            return Ok(());
        }
        let advice = " Name the columns with --column FIELD=HEADER; FIELD= leaves a field unread.";
        Err(self.question(Cure::Column.remark(self.doubts.sentences.join(" "), advice), options))
    }

    fn question(&self, cause: Remark, options: &ReadOptions) -> ImportError {
        ImportError::Columns { cause, file: self.summary(options).into() }
    }

    /// Scores these rows as the top of a file, to compare separators. Higher is better.
    pub fn plausibility(top: &[Row], options: &ReadOptions) -> Option<(usize, usize, usize)> {
        let (index, layout, _) = Self::choose(top, None, options).ok()?;
        let width = layout.header.width.filter(|&width| width > 1)?;
        let as_wide = top[index..].iter().filter(|row| row.width == Some(width)).count();
        Some((layout.known, as_wide, width))
    }

    /// Takes the first row that names the most fields as the header.
    fn choose(
        top: &[Row],
        format: Option<&'static Format>,
        options: &ReadOptions,
    ) -> Result<(usize, Self, Option<String>), ImportError> {
        let searched = &top[..top.len().min(HEADER_SEARCH_ROWS)];
        let mut widths: Vec<_> = searched.iter().map(|row| row.cells().count()).collect();
        widths.sort_unstable();
        if widths.last().ok_or(ImportError::Empty)? > &MAX_COLUMNS {
            return Err(ImportError::too_many_columns());
        }
        let candidates = searched.iter().enumerate().map(|(index, row)| {
            let (layout, error) = Self::of(row, &top[index + 1..], format, options);
            (index, layout, error)
        });
        // Failing known headers, take the first row of usual width. One match may be chance.
        let usual_width = widths[(widths.len() - 1) / 2].max(2);
        let best = candidates.rev().max_by_key(|(_, layout, _)| {
            let known = if layout.known > 1 || layout.has(Field::Id) { layout.known } else { 0 };
            (known, known == 0 && layout.header.cells().count() >= usual_width)
        });
        best.ok_or(ImportError::Empty)
    }

    fn new(
        format: &'static Format,
        header: &Row,
        assigned: &[(Field, usize)],
        options: Vec<(usize, usize)>,
        variants: VariantStyle,
    ) -> Self {
        let mut columns = [const { Vec::new() }; Field::COUNT];
        for &(field, column) in assigned {
            columns[field as usize].push(column);
        }
        Self {
            format,
            header: header.clone(),
            variants,
            options,
            columns,
            attributes: vec![],
            negated: vec![],
            doubts: Doubts::default(),
            known: 0,
            notes: vec![],
        }
    }

    fn missing_column(&self, options: &ReadOptions) -> Option<Remark> {
        let has_category =
            options.category.is_some() || self.has(Field::Category) || self.has(Field::CategoryId);
        let (cause, advice) = if self.format.lists_collections && !self.has(Field::Id) {
            (
                "The file has collections, but not their products. Export them with their linked products.",
                "",
            )
        } else if !self.has(Field::Id) && !self.has(Field::ExternalId) && self.may_list_sales() {
            let cause = format!("{AS_SALES} If they are products, no column is known to hold ids.");
            return Some(Cure::Column.remark(cause, " Give --column id=HEADER."));
        } else if !self.has(Field::Id) && !self.has(Field::ExternalId) {
            (
                "No column is known to hold ids.",
                " Give --column id=HEADER, or --separator if cells are split wrongly.",
            )
        } else if self.has(Field::Position) && !has_category {
            (
                "The file has positions but no categories.",
                " Give --category ID or --column category=HEADER.",
            )
        } else {
            return None;
        };
        Some(Cure::Column.remark(cause, advice))
    }

    /// Such a sheet may as well be a count of stock, and sales cannot be taken back, so it is not read as sales.
    fn may_list_sales(&self) -> bool {
        let headers = headers::Headers::of(&self.header);
        self.format.is_plain() && [DATE, QUANTITY].iter().all(|names| headers.has(names))
    }

    pub fn has(&self, field: Field) -> bool {
        !self.columns(field).is_empty()
    }

    pub fn columns(&self, field: Field) -> &[usize] {
        &self.columns[field as usize]
    }

    /// Whether the file lists all variants, so that a product with none listed has none.
    pub fn knows_variants(&self) -> bool {
        match self.variants {
            VariantStyle::Linked => self.has(Field::Kind),
            VariantStyle::Below => true,
            VariantStyle::Repeating | VariantStyle::Continuing => {
                self.has(Field::Sku) || self.has(Field::Choice) || !self.options.is_empty()
            }
        }
    }

    pub fn is_negated(&self, column: usize) -> bool {
        self.negated.contains(&column)
    }

    /// Reads a cell in one of the columns of `Published`.
    pub fn published(&self, column: usize, cell: Cell<'_>) -> Result<bool, String> {
        let flag = self.is_negated(column).then(|| values::flag(cell).ok()).flatten();
        flag.map_or_else(|| values::published(cell), |is_hidden| Ok(!is_hidden))
    }

    pub fn header_of(&self, column: usize) -> &str {
        self.header.cell(column).text.trim()
    }

    pub fn header_for(&self, field: Field) -> Option<&str> {
        self.columns(field).first().map(|&column| self.header_of(column))
    }

    pub fn summary(&self, options: &ReadOptions) -> FileSummary {
        let read = |field: &Field| Some((field.to_string(), self.header_for(*field)?.to_owned()));
        let header = |column| self.header_of(column).to_owned();
        let attributes =
            self.attributes.iter().map(|(name, it)| (format!("attributes.{name}"), header(*it)));
        let values = self.options.iter().map(|(_, value)| value).chain(self.columns(Field::Choice));
        let mut notes = [&self.notes[..], &self.doubts.sentences].concat();
        // A sheet of only positions or only stock leaves the rest as it is, and surprises nobody.
        if self.has(Field::Name) || !self.format.is_plain() {
            let is_missing = |field: Field| {
                let is_given = field == Field::Category && options.category.is_some();
                !(self.has(field) || self.format.unused_fields.contains(&field) || is_given)
            };
            let assumed = ASSUMPTIONS.iter().filter(|(field, _)| is_missing(*field));
            notes.extend(assumed.map(|(_, note)| note.to_string()));
        }
        FileSummary {
            format: self.format.name,
            headers: self
                .header
                .cells()
                .map(|(_, text)| text.chars().take(200).collect())
                .collect(),
            columns: Field::ASSIGNABLE.iter().filter_map(read).chain(attributes).collect(),
            options: values.copied().map(header).collect(),
            suggested: self.doubts.suggestion.clone(),
            ..FileSummary::default()
        }
        .with_notes(notes.into_iter().map(Remark::from).chain(self.unread_columns()))
    }

    /// The columns that nothing is read from, with their headers.
    fn unread(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_read = |column: &usize| {
            self.columns.iter().any(|columns| columns.contains(column))
                || self.options.iter().any(|&(name, value)| [name, value].contains(column))
        };
        self.header.cells().filter(move |(column, _)| !is_read(column))
    }

    /// Lists unread columns, but only for a plain sheet: a platform's export always has dozens.
    fn unread_columns(&self) -> Option<Remark> {
        let unread: Vec<_> = self.unread().map(|(_, header)| quoted(header)).take(50).collect();
        (self.format.is_plain() && !unread.is_empty()).then(|| {
            let note = format!("Columns not read: {}.", unread.join(", "));
            Cure::Column.remark(
                note,
                " --column FIELD=HEADER reads one, and attributes.NAME is a field too.",
            )
        })
    }
}

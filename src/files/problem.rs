use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{FileSummary, MAX_COLUMNS, MAX_FILE_BYTES};
use crate::refusal::{Refusal, refusal};

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    Unreadable(String),
    #[error(
        "The file is neither an xlsx workbook nor {0} text. Save it as xlsx or as CSV in UTF-8. \
         --encoding names another encoding."
    )]
    WrongEncoding(&'static str),
    #[error("The file has no products in it.")]
    Empty,
    #[error("The file has no sales in it.")]
    NoSales,
    #[error(
        "The file has only variants, so nothing was imported. Add a row for each product that they \
         belong to; its id is enough if the catalog has it."
    )]
    OnlyVariants,
    #[error(
        "The file lists orders, but not in a form that Endcap reads, so nothing was imported. Use \
         Shopify's own export of orders, or head the columns date, sku or product, quantity and revenue."
    )]
    Orders,
    /// Carries what was recognised, so that the user can be asked which column is which.
    #[error("{cause} The file's headers are: {}.{}", .file.headers.join(" | "), .file.suggested)]
    Columns { cause: Remark, file: Box<FileSummary> },
    #[error("{problems}")]
    Invalid { problems: FileErrors, file: Box<FileSummary> },
}

impl ImportError {
    pub fn file_too_large() -> Self {
        Self::TooLarge(format!(
            "The file is larger than {} MiB. Import it in parts.",
            MAX_FILE_BYTES >> 20
        ))
    }

    pub fn too_many_columns() -> Self {
        Self::TooLarge(format!("The file has more than {MAX_COLUMNS} columns."))
    }

    /// One error for a file whose new products would otherwise each get their own.
    pub fn nameless(new: usize, file: &FileSummary) -> Self {
        let cause = format!(
            "No column names the products, and each of the {new} that are new needs a name."
        );
        Self::Columns {
            cause: Cure::Column.remark(cause, " Give --column name=HEADER."),
            file: file.clone().into(),
        }
    }

    pub fn headers(&self) -> &[String] {
        match self {
            Self::Columns { file, .. } => &file.headers,
            _ => &[],
        }
    }
}

impl From<ImportError> for Refusal {
    fn from(error: ImportError) -> Self {
        match &error {
            ImportError::TooLarge(_) => refusal!(TooLarge, "{error}"),
            ImportError::Unreadable(_)
            | ImportError::Empty
            | ImportError::NoSales
            | ImportError::OnlyVariants => {
                refusal!(InvalidFile::UnreadableFile => "{error}")
            }
            ImportError::Orders => refusal!(InvalidFile::OrdersFile => "{error}"),
            ImportError::WrongEncoding(encoding) => {
                refusal!(InvalidFile::WrongEncoding { encoding } => "{error}")
            }
            ImportError::Columns { cause, file } => {
                refusal!(UnknownColumns { headers: file.headers, plain_cause: cause.text, file } => "{error}")
            }
            ImportError::Invalid { problems: FileErrors { listed, total, .. }, file } => {
                refusal!(InvalidFile::InvalidRows { errors: listed, error_count: total, file } =>
                "{error}")
            }
        }
    }
}

/// The option that can settle an error or a note.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = FileCure)]
pub enum Cure {
    Column,
    Variants,
    DecimalMark,
    DateOrder,
    ImageBase,
    Sheet,
}

/// What is said about a file. The back office shows the text with the cure's control, and the command
/// line with the advice, which names a flag.
#[derive(Debug, Clone)]
pub struct Remark {
    pub text: String,
    pub flag_advice: &'static str,
    pub cure: Option<Cure>,
}

impl Cure {
    pub fn remark(self, text: impl Into<String>, flag_advice: &'static str) -> Remark {
        Remark { text: text.into(), flag_advice, cure: Some(self) }
    }
}

impl<T: Into<String>> From<T> for Remark {
    fn from(text: T) -> Self {
        Self { text: text.into(), flag_advice: "", cure: None }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.text, self.flag_advice)
    }
}

/// One fault in one row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = FileProblem)]
pub struct RowError {
    /// The line of a text file, or the row of a workbook, counted from 1.
    pub line: u32,
    /// The column's header, unless the whole row is at fault.
    pub column: Option<String>,
    pub cause: String,
    /// The cause, without advice for the command line.
    pub plain_cause: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub cure: Option<Cure>,
}

/// A file's faults: the first hundred, and how many there are.
#[derive(Debug, Default)]
pub struct FileErrors {
    pub listed: Vec<RowError>,
    pub total: usize,
    /// The sheet being read, if the file has several that are.
    pub(super) sheet: Option<String>,
}

impl FileErrors {
    const MAX_LISTED: usize = 100;

    pub fn add(&mut self, line: u32, column: Option<&str>, cause: impl Into<Remark>) {
        self.total += 1;
        if self.listed.len() < Self::MAX_LISTED {
            let sheet = self.sheet.as_ref().map(|sheet| format!("in the sheet {sheet:?}, "));
            let Remark { text, flag_advice, cure } = cause.into();
            let plain_cause = sheet.unwrap_or_default() + &text;
            let (column, cause) = (column.map(str::to_owned), plain_cause.clone() + flag_advice);
            self.listed.push(RowError { line, column, cause, plain_cause, cure });
        }
    }

    pub fn into_result(mut self, file: &FileSummary) -> Result<(), ImportError> {
        self.listed.sort_by_key(|problem| problem.line);
        match self.total {
            0 => Ok(()),
            _ => Err(ImportError::Invalid { problems: self, file: file.clone().into() }),
        }
    }
}

impl fmt::Display for FileErrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.total == 1 { "" } else { "s" };
        write!(f, "The file has {} error{plural}, so nothing was imported.", self.total)?;
        for RowError { line, column, cause, .. } in &self.listed {
            let column =
                column.as_ref().map(|column| format!(", column {column:?}")).unwrap_or_default();
            write!(f, "\n  line {line}{column}: {cause}")?;
        }
        match self.total - self.listed.len() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

/// A user's text for a message: quoted, with control characters spelled out, and cut short.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

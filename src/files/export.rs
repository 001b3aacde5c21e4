//! A category's order as a sheet that can be edited and imported again.

use std::borrow::Cow;

use rust_decimal::Decimal;
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use super::{guard_cell, values};
use crate::domain::{CategoryId, Hash, ProductId, Version};

/// An import does not know the headers marked "read only", so an old sheet cannot put back old prices or stock.
const COLUMNS: [(&str, u8); 12] = [
    ("position", 10),
    ("id", 32),
    ("name", 44),
    ("price (read only)", 17),
    ("currency (read only)", 20),
    ("in stock (read only)", 20),
    ("published (read only)", 21),
    ("category", 24),
    ("category_id", 24),
    ("category_version", 18),
    ("name_check", 14),
    ("version_check", 14),
];
const MAX_XLSX_PRODUCTS: usize = 1_048_575;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    ToSchema,
    clap::ValueEnum,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ExportFormat {
    #[default]
    Csv,
    Xlsx,
}

impl ExportFormat {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error(
        "An xlsx sheet holds at most {MAX_XLSX_PRODUCTS} products. Export this category as CSV."
    )]
    TooManyRows,
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error(transparent)]
    Xlsx(#[from] XlsxError),
}

#[derive(Debug)]
pub struct Sheet {
    pub category_id: CategoryId,
    pub category_name: String,
    pub version: Version,
    /// The category's hash at that version.
    pub head: Hash,
    pub rows: Vec<SheetRow>,
}

#[derive(Debug)]
pub struct SheetRow {
    pub id: ProductId,
    pub name: String,
    pub price: Option<Decimal>,
    pub currency: Option<String>,
    pub in_stock: bool,
    pub published: bool,
}

enum OutCell<'a> {
    Text(&'a str),
    Number(Decimal),
    Check(String),
}

/// A hash by which an import detects an edited name. The `n` keeps it from looking like a number.
pub(super) fn name_check(name: &str) -> String {
    // Saving a sheet may alter line ends, padding and the form of accents.
    let normalized: String =
        name.nfc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    format!("n{}", hex::encode(&Sha256::digest(normalized)[..5]))
}

impl Sheet {
    pub fn write(&self, format: ExportFormat) -> Result<Vec<u8>, ExportError> {
        match format {
            ExportFormat::Csv => Ok(self.csv()?),
            ExportFormat::Xlsx if self.rows.len() > MAX_XLSX_PRODUCTS => {
                Err(ExportError::TooManyRows)
            }
            ExportFormat::Xlsx => Ok(self.xlsx()?),
        }
    }

    /// The category and version are in every row, where they survive sorting and saving in another format.
    fn lines(&self) -> impl Iterator<Item = [OutCell<'_>; COLUMNS.len()]> {
        use OutCell::{Check, Number, Text};
        let flag = |flag| Text(if flag { "yes" } else { "no" });
        (1_u32..).zip(&self.rows).map(move |(position, row)| {
            [
                Number(position.into()),
                Text(row.id.as_ref()),
                Text(&row.name),
                row.price.map_or(Text(""), Number),
                Text(row.currency.as_deref().unwrap_or_default()),
                flag(row.in_stock),
                flag(row.published),
                Text(&self.category_name),
                Text(self.category_id.as_ref()),
                Number(self.version.0.into()),
                Check(name_check(&row.name)),
                Check(self.head.version_check()),
            ]
        })
    }

    fn csv(&self) -> Result<Vec<u8>, csv::Error> {
        // Without the byte order mark, Excel reads UTF-8 as the system's legacy encoding.
        let mut bytes = "\u{feff}".as_bytes().to_vec();
        let mut writer = csv::Writer::from_writer(&mut bytes);
        writer.write_record(COLUMNS.map(|(header, _)| header))?;
        for line in self.lines() {
            let cells = line.map(|value| match value {
                OutCell::Text(text) => guard_cell(text),
                OutCell::Number(number) => Cow::Owned(number.to_string()),
                OutCell::Check(check) => Cow::Owned(check),
            });
            writer.write_record(cells.iter().map(|cell| cell.as_bytes()))?;
        }
        writer.flush()?;
        drop(writer);
        Ok(bytes)
    }

    fn xlsx(&self) -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory()?;
        let (bold, text_format) = (Format::new().set_bold(), Format::new().set_num_format("@"));
        for (column, (header, width)) in (0..).zip(COLUMNS) {
            sheet
                .set_column_width(column, width)?
                .write_string_with_format(0, column, header, &bold)?;
        }
        sheet.set_freeze_panes(1, 0)?.autofilter(
            0,
            0,
            self.rows.len() as u32,
            COLUMNS.len() as u16 - 1,
        )?;
        for (row, line) in (1..).zip(self.lines()) {
            for (column, value) in (0..).zip(line) {
                match value {
                    OutCell::Number(number) => sheet.write_number(row, column, number.as_f64())?,
                    OutCell::Check(check) => sheet.write_string(row, column, check)?,
                    // A text cell needs no guard, unless an import would trim or refuse it.
                    OutCell::Text(text) if values::survives_unguarded(text) => {
                        sheet.write_string_with_format(row, column, text, &text_format)?
                    }
                    OutCell::Text(text) => sheet.write_string_with_format(
                        row,
                        column,
                        guard_cell(text),
                        &text_format,
                    )?,
                };
            }
        }
        workbook.save_to_buffer()
    }
}

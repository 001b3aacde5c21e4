//! xlsx, read cell by cell so that a sheet is never in memory whole.

use std::{
    fmt::Display,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};

use super::{CellKind, Row, Rows};
use crate::files::{ImportError, MAX_FILE_BYTES};

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// Real workbooks unpack to 5 to 30 times their size.
const MAX_UNPACKING_RATIO: u64 = 200;
/// A spreadsheet keeps 15 digits of a number.
const FIRST_INEXACT_NUMBER: f64 = 1e15;

pub struct Workbook<'a>(Xlsx<Cursor<&'a [u8]>>);

impl<'a> Workbook<'a> {
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(b"PK\x03\x04")
    }

    pub fn open(bytes: &'a [u8]) -> Result<Self, ImportError> {
        check_unpacked_size(bytes)?;
        Xlsx::new(Cursor::new(bytes)).map(Self).map_err(unreadable)
    }

    /// The sheet asked for, or all that a person would see.
    pub fn sheets(&self, wanted: Option<&str>) -> Result<Vec<String>, ImportError> {
        let sheets =
            self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let chosen = sheets.filter(|sheet| {
            wanted.map_or(sheet.visible == SheetVisible::Visible, |name| name == sheet.name)
        });
        let names: Vec<_> = chosen.map(|sheet| sheet.name.clone()).collect();
        match wanted {
            Some(name) if names.is_empty() => {
                let all = self.0.sheet_names().join(" | ");
                Err(ImportError::Unreadable(format!(
                    "There is no sheet {name:?}. The sheets are: {all}."
                )))
            }
            _ => Ok(names),
        }
    }

    pub fn rows(&mut self, sheet: &str) -> Result<Rows<'_>, ImportError> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let mut open_row = Some(Row::default());
        let rows = std::iter::from_fn(move || {
            loop {
                let row = open_row.as_mut()?;
                let (cell, style) = match cells.next_cell_with_style_id() {
                    Ok(Some(next)) => next,
                    Ok(None) => return open_row.take().map(Ok),
                    Err(error) => return Some(Err(unreadable(error))),
                };
                let (index, column) = cell.get_position();
                let line = index.saturating_add(1);
                let finished = (line != row.line)
                    .then(|| std::mem::replace(row, Row { line, ..Row::default() }));
                push_value(row, column as usize, cell.get_value(), cells.styles().get(style));
                if finished.is_some() {
                    return finished.map(Ok);
                }
            }
        });
        Ok(Box::new(rows.filter(|row| !row.as_ref().is_ok_and(Row::is_empty))))
    }
}

fn push_value(row: &mut Row, column: usize, value: &DataRef<'_>, style: Option<&Style>) {
    match value {
        DataRef::Empty => {}
        DataRef::String(text) => row.push(column, text, CellKind::Text),
        DataRef::SharedString(text) => row.push(column, text, CellKind::Text),
        DataRef::Bool(flag) => row.push(column, &flag.to_string(), CellKind::Text),
        DataRef::Error(error) => row.push(column, &error.to_string(), CellKind::Text),
        DataRef::Int(number) => row.push(column, &number.to_string(), CellKind::Number),
        DataRef::Float(number) => {
            row.push(column, &format_number(*number, style), CellKind::Number)
        }
        DataRef::DateTime(time) => {
            let text = match time.to_ymd_hms_milli() {
                (year, month, day, 0, 0, 0, _) => format!("{year}-{month}-{day}"),
                (year, month, day, hour, minute, second, _) => {
                    format!("{year}-{month}-{day} {hour}:{minute}:{second}")
                }
            };
            row.push(column, &text, CellKind::Date)
        }
        DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            row.push(column, text, CellKind::Date)
        }
    }
}

/// A number as its cell shows it, so that 123 in the format `00000` is the id `00123`.
fn format_number(number: f64, style: Option<&Style>) -> String {
    if number >= FIRST_INEXACT_NUMBER {
        return format!("{number:E}").replace('E', "E+");
    }
    let format =
        style.and_then(|style| style.number_format.as_ref()).map(|format| &format.format_code);
    let digits = format
        .filter(|code| code.bytes().all(|byte| byte == b'0'))
        .map_or(0, |code| code.len().min(20));
    format!("{number:0digits$}")
}

/// Refuses on the sizes that the archive states, then checks that they are true.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), ImportError> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let limit = (bytes.len() as u64 * MAX_UNPACKING_RATIO).clamp(16 << 20, MAX_UNPACKED_BYTES);
    let too_large = |limit: u64| {
        ImportError::TooLarge(format!(
            "The workbook unpacks to more than {} MiB. Save it as CSV.",
            limit >> 20
        ))
    };
    if archive.decompressed_size().is_some_and(|size| size > limit.into()) {
        return Err(too_large(limit));
    }
    let mut left = limit;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        // Sheets are streamed. The other parts, shared texts above all, are kept in memory.
        let is_sheet = part.name().is_ok_and(|name| name.contains("worksheets/"));
        let allowed = if is_sheet { left } else { left.min(MAX_FILE_BYTES as u64) };
        let size = io::copy(&mut part.take(allowed + 1), &mut io::sink()).map_err(unreadable)?;
        if size > allowed {
            return Err(too_large(if allowed == left { limit } else { allowed }));
        }
        left -= size;
    }
    Ok(())
}

fn unreadable(error: impl Display) -> ImportError {
    ImportError::Unreadable(format!(
        "The file cannot be read as an xlsx workbook ({error}). Save it as xlsx or CSV."
    ))
}

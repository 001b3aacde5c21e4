//! CSV and TSV.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::{Kind, Row, Rows};
use crate::files::Rejection;

const SEPARATORS: &[u8] = b",;\t|";
const SNIFFED_BYTES: usize = 64 << 10;
const MAX_LINE_BYTES: usize = 4 << 20;

/// The file's text, and the name of its encoding.
pub fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
) -> Result<(Cow<'a, str>, &'static str), Rejection> {
    let label = label.unwrap_or_else(|| csv_nose::detect_encoding(bytes).name);
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        Rejection::Unreadable(format!(
            "There is no encoding {label:?}. Try utf-8, windows-1252 or euc-kr."
        ))
    })?;
    let (text, encoding, malformed) = encoding.decode(bytes);
    if malformed || text.lines().next().is_some_and(|line| line.contains('\0')) {
        return Err(Rejection::Unreadable(format!(
            "The file is neither an xlsx workbook nor {} text. Save it as xlsx or as CSV in UTF-8, \
             without a password, or give --encoding.",
            encoding.name()
        )));
    }
    Ok((text, encoding.name()))
}

pub fn csv_rows(text: &str, separator: Option<char>) -> Result<Rows<'_>, Rejection> {
    if text
        .as_bytes()
        .chunks(MAX_LINE_BYTES)
        .any(|part| part.len() == MAX_LINE_BYTES && line_ends(part) == 0)
    {
        return Err(Rejection::TooLarge(format!(
            "A line is longer than {} MiB.",
            MAX_LINE_BYTES >> 20
        )));
    }
    let separator = match separator {
        Some(separator) if separator.is_ascii() => separator as u8,
        Some(other) => {
            return Err(Rejection::Unreadable(format!("The separator {other:?} is not ASCII.")));
        }
        None => sniff_separator(text),
    };
    let bytes = text.as_bytes();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes);
    let mut record = csv::StringRecord::new();
    let (mut counted, mut line) = (0, 1);

    let rows = std::iter::from_fn(move || {
        let from = reader.position().byte() as usize;
        match reader.read_record(&mut record) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => {
                return Some(Err(Rejection::Unreadable(format!("The file is not CSV: {error}."))));
            }
        }
        // The reader's own line count misses CR line ends and the empty lines before a record.
        let start =
            from + bytes[from..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        line += line_ends(&bytes[counted..start]);
        counted = start;

        let raw = &bytes[start..reader.position().byte() as usize];
        let spans_lines = record.as_slice().contains(['\r', '\n']);
        let mut row = Row {
            line: line as u32,
            width: Some(record.len()),
            spans_lines,
            unclosed_quote: spans_lines
                && raw.iter().filter(|&&byte| byte == b'"').count() % 2 == 1,
            text: String::with_capacity(record.as_slice().len()),
            ..Row::default()
        };
        record.iter().enumerate().for_each(|(column, cell)| row.push(column, cell, Kind::Text));
        Some(Ok(row))
    });
    Ok(Box::new(rows.filter(|row| !row.as_ref().is_ok_and(Row::is_empty))))
}

/// A file with one column has no separator, and the sniffer then offers spaces or slashes.
fn sniff_separator(text: &str) -> u8 {
    let sample = &text.as_bytes()[..text.floor_char_boundary(SNIFFED_BYTES)];
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(sample).map(|found| found.dialect.delimiter);
    sniffed.ok().filter(|separator| SEPARATORS.contains(separator)).unwrap_or(b',')
}

/// Counts LF, CR and CRLF alike.
fn line_ends(bytes: &[u8]) -> usize {
    let ends_line =
        |at: usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    (0..bytes.len()).filter(|&at| ends_line(at)).count()
}

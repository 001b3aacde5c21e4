use std::borrow::Cow;

use encoding_rs::Encoding;

use super::{CellKind, MAX_LINE_BYTES, Row, Rows, xml::declared_encoding};
use crate::files::ImportError;

/// The first bytes of other file types that people upload by mistake.
const MAGIC_NUMBERS: [(&[u8], &str); 7] = [
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"GIF8", "a picture"),
    (b"RIFF", "a picture or a recording"),
    (b"%PDF", "a PDF document"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\xd0\xcf\x11\xe0", "an old Excel workbook, or one with a password"),
];

/// The file's text, and the name of its encoding.
pub fn decode<'a>(
    bytes: &'a [u8],
    label: Option<&str>,
) -> Result<(Cow<'a, str>, &'static str), ImportError> {
    if let Some((_, kind)) = MAGIC_NUMBERS.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(ImportError::Unreadable(format!(
            "The file is {kind}. Endcap reads CSV, TSV, xlsx and XML feeds."
        )));
    }
    let declared = declared_encoding(bytes);
    let label =
        label.or(declared.as_deref()).unwrap_or_else(|| csv_nose::detect_encoding(bytes).name);
    let encoding = Encoding::for_label(label.as_bytes()).ok_or_else(|| {
        ImportError::Unreadable(format!(
            "There is no encoding {label:?}. Try utf-8, windows-1252 or euc-kr."
        ))
    })?;
    let (text, encoding, malformed) = encoding.decode(bytes);
    if malformed || text.lines().next().is_some_and(|line| line.contains('\0')) {
        return Err(ImportError::WrongEncoding(encoding.name()));
    }
    Ok((text, encoding.name()))
}

pub fn csv_rows(text: &str, separator: char) -> Result<Rows<'_>, ImportError> {
    if text
        .as_bytes()
        .chunks(MAX_LINE_BYTES)
        .any(|part| part.len() == MAX_LINE_BYTES && line_ends(part) == 0)
    {
        return Err(ImportError::TooLarge(format!(
            "A line is longer than {} MiB.",
            MAX_LINE_BYTES >> 20
        )));
    }
    if !separator.is_ascii() {
        return Err(ImportError::Unreadable(format!("The separator {separator:?} is not ASCII.")));
    }
    let bytes = text.as_bytes();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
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
                return Some(Err(ImportError::Unreadable(format!(
                    "The file is not CSV: {error}."
                ))));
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
        record.iter().enumerate().for_each(|(column, cell)| row.push(column, cell, CellKind::Text));
        Some(Ok(row))
    });
    Ok(Box::new(rows.filter(|row| !row.as_ref().is_ok_and(Row::is_empty))))
}

/// Counts LF, CR and CRLF alike.
pub(super) fn line_ends(bytes: &[u8]) -> usize {
    let ends_line =
        |at: usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    (0..bytes.len()).filter(|&at| ends_line(at)).count()
}

//! An RSS or Atom feed as a table: each item is a row, and each of its elements a column.
//!
//! Entities that the file declares are never expanded, and nothing outside it is read.

use std::collections::HashMap;

use quick_xml::{Reader, events::Event};

use super::{CellKind, MAX_LINE_BYTES, Row, Rows, text::line_ends};
use crate::files::{ImportError, MAX_COLUMNS};

const MAX_DEPTH: usize = 64;

pub fn is_xml(text: &str) -> bool {
    let start = text.trim_start();
    ["<?xml", "<rss", "<feed", "<!"].iter().any(|opening| start.starts_with(opening))
}

pub fn declared_encoding(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(200)]);
    let (declaration, _) = start.strip_prefix("<?xml")?.split_once("?>")?;
    let name = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    // A declaration that was readable as ASCII cannot really be in UTF-16.
    (!name.to_ascii_lowercase().starts_with("utf-16")).then(|| name.to_owned())
}

/// Goes through the feed twice, as only its end shows which columns there are.
pub fn xml_rows(text: &str) -> Result<Rows<'_>, ImportError> {
    let mut columns: HashMap<String, usize> = HashMap::new();
    let mut header = Row { line: 1, ..Row::default() };
    let mut items = Items::new(text);
    while let Some(item) = items.next()? {
        for Element { name, .. } in item.elements {
            if !columns.contains_key(&name) {
                header.push(columns.len(), &name, CellKind::Text);
                columns.insert(name, columns.len());
            }
        }
        if columns.len() > MAX_COLUMNS {
            return Err(ImportError::too_many_columns());
        }
    }
    if columns.is_empty() {
        return Err(ImportError::Unreadable(
            "The file is XML or a web page, but not a product feed: it has no <item> or <entry>."
                .into(),
        ));
    }
    let mut items = Items::new(text);
    let rows = std::iter::from_fn(move || {
        items.next().map(|item| item.map(|item| item.into_row(&columns))).transpose()
    });
    Ok(Box::new([Ok(header)].into_iter().chain(rows)))
}

struct Item {
    line: u32,
    elements: Vec<Element>,
}

struct Element {
    /// The name without its namespace prefix.
    name: String,
    has_prefix: bool,
    text: String,
}

impl Item {
    fn into_row(mut self, columns: &HashMap<String, usize>) -> Row {
        let mut row = Row { line: self.line, ..Row::default() };
        self.elements.retain(|element| !element.text.trim().is_empty());
        // Atom has an `id` and a `title` of its own beside Google's.
        self.elements.sort_by_cached_key(|element| (columns[&element.name], !element.has_prefix));
        for same_name in self.elements.chunk_by(|a, b| a.name == b.name) {
            let texts = same_name.iter().map(|element| element.text.trim());
            // A text feed has several product types in one cell.
            let count = if same_name[0].name == "product_type" { same_name.len() } else { 1 };
            let text = texts.take(count).collect::<Vec<_>>().join(",");
            row.push(columns[&same_name[0].name], &text, CellKind::Text);
        }
        row
    }
}

struct Items<'a> {
    text: &'a str,
    reader: Reader<&'a [u8]>,
    depth: usize,
    /// The last offset whose line is known, and that line.
    counted: (usize, usize),
}

impl<'a> Items<'a> {
    fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        // Feeds put together by hand have a bare & in their links.
        reader.config_mut().allow_dangling_amp = true;
        Self { text, reader, depth: 0, counted: (0, 1) }
    }

    fn next(&mut self) -> Result<Option<Item>, ImportError> {
        loop {
            match self.event()? {
                Event::Start(tag) if matches!(tag.local_name().as_ref(), "item" | "entry") => {
                    return self.item().map(Some);
                }
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// What lies deeper than the item's own elements, such as the price of shipping, is left out.
    fn item(&mut self) -> Result<Item, ImportError> {
        let (depth, start) = (self.depth, self.offset());
        let mut item = Item { line: self.line(), elements: Vec::new() };
        while self.depth >= depth {
            let event = self.event()?;
            if self.offset() - start > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                return Err(ImportError::TooLarge(format!("An item is longer than {limit} MiB.")));
            }
            let text = match event {
                _ if self.depth != depth + 1 => continue,
                Event::Start(tag) => {
                    let link = tag.try_get_attribute("href").ok().flatten();
                    let link =
                        link.map(|link| html_escape::decode_html_entities(&link.value).into());
                    item.elements.push(Element {
                        name: tag.local_name().as_ref().to_owned(),
                        has_prefix: tag.name().prefix().is_some(),
                        text: link.unwrap_or_default(),
                    });
                    continue;
                }
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                Event::GeneralRef(name) => {
                    html_escape::decode_html_entities(&format!("&{};", &*name)).into_owned().into()
                }
                _ => continue,
            };
            if let Some(element) = item.elements.last_mut() {
                element.text.push_str(&text);
            }
        }
        Ok(item)
    }

    fn event(&mut self) -> Result<Event<'a>, ImportError> {
        let event = self.reader.read_event().map_err(|error| self.error(&error.to_string()))?;
        match &event {
            Event::Start(_) if self.depth == MAX_DEPTH => {
                return Err(self.error(&format!("elements are nested more than {MAX_DEPTH} deep")));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth -= 1,
            Event::DocType(text) if text.xml10_content().contains("<!ENTITY") => {
                return Err(self.error("it declares entities, which are never expanded"));
            }
            Event::Eof if self.depth > 0 => return Err(self.error("it is cut short")),
            _ => {}
        }
        Ok(event)
    }

    fn offset(&self) -> usize {
        (self.reader.buffer_position() as usize).min(self.text.len())
    }

    fn line(&mut self) -> u32 {
        let ((from, line), to) = (self.counted, self.offset());
        self.counted = (to, line + line_ends(&self.text.as_bytes()[from..to]));
        self.counted.1 as u32
    }

    fn error(&mut self, cause: &str) -> ImportError {
        let cause: String = cause.chars().take(200).collect();
        ImportError::Unreadable(format!("The XML cannot be read at line {}: {cause}.", self.line()))
    }
}

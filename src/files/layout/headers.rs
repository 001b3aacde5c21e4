use std::collections::HashMap;

use crate::files::{table::Row, words::normalize};

const VALUES_AND_NAMES: [(&str, &str); 6] = [
    ("value", "name"),
    ("values", "name"),
    ("wert", "name"),
    ("valeur", "nom"),
    ("valor", "nombre"),
    ("valor", "nome"),
];

/// The columns under each normalized header, with their headers as written.
pub struct Headers<'a>(HashMap<String, Vec<(usize, &'a str)>>);

impl<'a> Headers<'a> {
    pub fn of(row: &'a Row) -> Self {
        let mut headers: HashMap<_, Vec<_>> = HashMap::new();
        for (column, text) in row.cells() {
            headers.entry(normalize(text)).or_default().push((column, text));
        }
        Self(headers)
    }

    /// The columns with this header. An exact match tells `Price` from `Price ($)`.
    pub fn named(&self, name: &str) -> Vec<usize> {
        let alike = || self.0.get(&normalize(name)).into_iter().flatten();
        let exact: Vec<_> =
            alike().filter(|header| header.1.eq_ignore_ascii_case(name)).map(|h| h.0).collect();
        if exact.is_empty() { alike().map(|header| header.0).collect() } else { exact }
    }

    /// The columns of each alternative that the row has.
    pub fn each_of(&self, names: &str) -> impl Iterator<Item = Vec<usize>> {
        let names = names.split('|').filter(|name| !name.is_empty());
        names.map(|name| self.named(name)).filter(|found| !found.is_empty())
    }

    pub fn first_of(&self, names: &str) -> Vec<usize> {
        self.each_of(names).next().unwrap_or_default()
    }

    pub fn has(&self, names: &str) -> bool {
        self.each_of(names).next().is_some()
    }

    /// The column that has an option's name, given the header of its value, such as `Option value 1`.
    pub fn name_column_of(&self, value_header: &str) -> Option<usize> {
        let header = normalize(value_header);
        let pairs = VALUES_AND_NAMES.iter().filter(|(value, _)| header.contains(value));
        pairs
            .filter_map(|(value, name)| self.0.get(&header.replace(value, name)))
            .map(|it| it[0].0)
            .next()
    }

    /// The pairs of columns under these headers, for each number in place of `#`.
    pub fn numbered(&self, first: &str, second: &str) -> Vec<(usize, usize)> {
        let count = if first.contains('#') { usize::MAX } else { 1 };
        let pair = |number: usize| {
            let column =
                |name: &str| self.named(&name.replace('#', &number.to_string())).first().copied();
            Some((column(first)?, column(second)?))
        };
        (1..=count).map_while(pair).collect()
    }
}

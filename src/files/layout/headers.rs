use std::collections::HashMap;

use crate::files::{table::Row, words::normalize};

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

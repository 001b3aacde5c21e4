//! Finds the unread columns that look like fields, so that the user can be asked about them.
//!
//! A column looks like a field if its header has one of the `lookalikes` and its cells fit. `grouping`
//! finds rows that look like variants, and cells that look like lists. What would mislead shoppers
//! becomes a sentence in [`Doubts`], and all that is found goes into the `suggestion`.

mod grouping;
mod lookalikes;
mod suggestion;

use std::collections::HashSet;

pub use lookalikes::is_negated;
use lookalikes::{HeaderWords, Lookalike};
pub use suggestion::Suggestion;

use super::{HEADER_SEARCH_ROWS, Layout, SAMPLED_ROWS, sequence::SampleRows};
use crate::files::{
    DecimalMark, Field, ReadOptions,
    price::PriceReader,
    problem::quoted,
    table::{Cell, Row},
    values,
};

/// Later columns are attributes and metadata.
const MAX_SEARCHED_COLUMNS: usize = 300;

#[derive(Default)]
pub struct Doubts {
    /// One for each thing that would be misread, and that decides what shoppers get.
    pub sentences: Vec<String>,
    pub suggestion: Suggestion,
}

struct Search<'a> {
    layout: &'a Layout,
    sample: SampleRows<'a>,
    options: &'a ReadOptions,
    /// The columns that are neither read nor suggested.
    free: Vec<(usize, HeaderWords)>,
    suggested: Vec<(Field, Vec<usize>)>,
    doubts: Doubts,
}

impl Doubts {
    pub fn about(layout: &Layout, below: &[Row], options: &ReadOptions) -> Self {
        if layout.format.lists_collections || layout.has(Field::Version) || below.is_empty() {
            return Self::default();
        }
        let unread = layout.unread().take(MAX_SEARCHED_COLUMNS);
        let words = unread.map(|(column, header)| (column, HeaderWords::of(header)));
        let mut search = Search {
            layout,
            sample: SampleRows::new(&layout.header, below),
            options,
            free: words.filter(|(_, words)| !words.has(lookalikes::UNRELATED)).collect(),
            suggested: vec![],
            doubts: Self::default(),
        };
        search.find_prices();
        search.find_stock();
        search.find_sold_out();
        search.find_visibility();
        if layout.format.is_plain() {
            for field in [Field::Category, Field::Brand, Field::Tags, Field::Image] {
                search.suggest(field, search.missing(field).into_iter().take(1).collect());
            }
        }
        search.find_id_and_name();
        if layout.format.is_plain() {
            search.find_variants();
            search.find_category_lists();
        }
        search.finish()
    }
}

impl Search<'_> {
    fn find_prices(&mut self) {
        // These go first, as their headers have the word "price" too.
        let [sale, former] = [Field::SalePrice, Field::CompareAtPrice].map(|field| {
            let found = self.missing(field).first().copied();
            self.free.retain(|(column, _)| Some(*column) != found);
            found
        });
        let price = self.missing(Field::Price).first().copied();
        if price.is_some() || self.layout.format.is_plain() {
            self.doubt(Field::Price, Vec::from_iter(price), "the price");
            self.doubt(Field::SalePrice, Vec::from_iter(sale), "a sale price");
            self.suggest(Field::CompareAtPrice, Vec::from_iter(former));
        }
        // Naming the price would otherwise leave a known sale price unread.
        if price.is_some() && sale.is_none() {
            self.suggest(Field::SalePrice, self.columns(Field::SalePrice));
        }
    }

    fn find_stock(&mut self) {
        self.doubt(Field::Stock, self.missing(Field::Stock), "the stock");
        // Where a sheet has both, its yes or no knows of backorders, and its quantity does not.
        if self.layout.format.is_plain() && self.layout.has(Field::Stock) {
            let flags = self.matching(lookalikes::of(Field::Stock).tiers[0], Field::Stock);
            self.suggest(Field::Stock, flags);
        }
    }

    /// Beside another column of stock, one such as "Sold out" matters only if it may say yes.
    fn find_sold_out(&mut self) {
        if !self.layout.format.is_plain() || !self.is_open(Field::Stock) {
            return;
        }
        let others = self.columns(Field::Stock);
        let matters = |&column: &usize| {
            let mut flags = self.sample.cells(column).filter_map(|cell| values::flag(cell).ok());
            flags.any(|is_sold_out| is_sold_out || others.is_empty() || self.has_unseen_rows())
        };
        let headed = self.free.iter().filter(|(_, words)| words.has(lookalikes::SOLD_OUT));
        let found: Vec<_> = headed.map(|(column, _)| *column).filter(matters).collect();
        if self.doubt(Field::Stock, found.clone(), "what is sold out") {
            self.suggest(Field::Stock, [others, found].concat());
        }
    }

    fn find_visibility(&mut self) {
        let (field, read) = (Field::Published, self.columns(Field::Published));
        let mut found = self.missing(field);
        if self.layout.format.is_plain() && self.is_read(field) && self.is_open(field) {
            // A second column matters only if it may take some product offline.
            found = self.lookalikes(field);
            found.retain(|&column| {
                let hides = lookalikes::is_negated(self.layout.header_of(column));
                self.has_unseen_rows()
                    || self.sample.cells(column).any(|cell| values::published(cell) == Ok(hides))
            });
        }
        if self.doubt(field, found.clone(), "what is published") {
            self.suggest(field, [read, found].concat());
        }
    }

    /// Where no header helps, the first column whose cells fit is suggested, and for ids at last the names.
    fn find_id_and_name(&mut self) {
        let name = self.missing(Field::Name).first().copied();
        self.suggest(Field::Name, Vec::from_iter(name));
        let is_full = |column: &usize| self.sample.cells(*column).count() == self.sample.rows.len();
        if self.layout.format.is_plain() && !self.columns(Field::Id).iter().any(is_full) {
            let is_code = |column: &usize| {
                self.sample.cells(*column).all(|it| !it.text.trim().contains([' ', '.', ',']))
            };
            let by_cells = self.distinct().filter(is_code).chain(self.columns(Field::Name));
            let by_cells = by_cells.filter(|_| !self.is_read(Field::Id));
            let id = self.lookalikes(Field::Id).into_iter().chain(by_cells).find(is_full);
            let has_none = !self.is_read(Field::Id) && !self.is_read(Field::ExternalId);
            if let Some(header) = self.layout.header_for(Field::Id).filter(|_| has_none) {
                self.doubts
                    .sentences
                    .push(format!("The column of ids, {}, is empty.", quoted(header)));
            }
            self.suggest(Field::Id, Vec::from_iter(id));
        }
        if self.columns(Field::Name).is_empty() {
            let name = self.distinct().find(|&column| self.fits(Field::Name, column));
            self.suggest(Field::Name, Vec::from_iter(name));
        }
    }

    fn finish(mut self) -> Doubts {
        // Naming the id answers a doubt that has no column of its own to suggest.
        if self.suggested.is_empty() && !self.doubts.sentences.is_empty() {
            self.suggest(Field::Id, self.columns(Field::Id));
        }
        self.suggested.sort_by_key(|(field, _)| *field as usize);
        for (field, columns) in self.suggested {
            let named = columns.iter().map(|&it| format!("{field}={}", self.layout.header_of(it)));
            self.doubts.suggestion.column.extend(named);
        }
        self.doubts
    }

    /// Suggests the columns, and says that they would go unread. Returns whether there are any.
    fn doubt(&mut self, field: Field, columns: Vec<usize>, meaning: &str) -> bool {
        let Some(&first) = columns.first() else { return false };
        let header = quoted(self.layout.header_of(first));
        self.doubts.sentences.push(format!("{header} is not read, but looks like {meaning}."));
        self.suggest(field, columns);
        true
    }

    fn suggest(&mut self, field: Field, columns: Vec<usize>) {
        if !columns.is_empty() && self.is_open(field) {
            self.free.retain(|(column, _)| !columns.contains(column));
            self.suggested.retain(|(other, _)| *other != field);
            self.suggested.push((field, columns));
        }
    }

    fn has_unseen_rows(&self) -> bool {
        self.sample.rows.len() + HEADER_SEARCH_ROWS >= SAMPLED_ROWS
    }

    /// The columns that a field would be read from, with the suggestions so far.
    fn columns(&self, field: Field) -> Vec<usize> {
        let suggested = self.suggested.iter().find(|(other, _)| *other == field);
        suggested.map_or(self.layout.columns(field), |(_, columns)| columns).to_vec()
    }

    /// Whether neither the user nor the format has settled where a field is.
    fn is_open(&self, field: Field) -> bool {
        !self.options.names(field) && !self.layout.format.columns.contains(&(field, ""))
    }

    /// A platform's column counts even if it is empty, whereas a sheet may have its values in another.
    fn is_read(&self, field: Field) -> bool {
        let is_filled = |&column: &usize| self.sample.cells(column).next().is_some();
        self.layout
            .columns(field)
            .iter()
            .any(|it| self.layout.format.is_platform() || is_filled(it))
    }

    /// The columns that look like a field which is not read.
    fn missing(&self, field: Field) -> Vec<usize> {
        if self.is_read(field) || !self.is_open(field) { vec![] } else { self.lookalikes(field) }
    }

    fn lookalikes(&self, field: Field) -> Vec<usize> {
        let found = lookalikes::of(field).tiers.iter().map(|terms| self.matching(terms, field));
        found.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    /// The free columns whose header has one of these terms, and whose cells could be the field's.
    fn matching(&self, terms: &str, field: Field) -> Vec<usize> {
        let Lookalike { unless, .. } = lookalikes::of(field);
        let headed = self.free.iter().filter(|(_, words)| words.has(terms) && !words.has(unless));
        headed.map(|(column, _)| *column).filter(|&column| self.fits(field, column)).collect()
    }

    /// The free columns in which most values differ.
    fn distinct(&self) -> impl Iterator<Item = usize> {
        self.free.iter().map(|(column, _)| *column).filter(|&column| {
            let values: HashSet<_> = self.sample.cells(column).map(|cell| cell.text).collect();
            values.len() * 2 > self.sample.rows.len()
        })
    }

    /// Whether more than a third of a column's filled cells could be the field's.
    fn fits(&self, field: Field, column: usize) -> bool {
        let is_price = |cell: Cell<'_>| {
            let marks = [DecimalMark::Point, DecimalMark::Comma];
            marks.into_iter().any(|mark| PriceReader::new(Some(mark)).read(cell, None).is_ok())
        };
        let could_be = |&cell: &Cell<'_>| match field {
            Field::Price | Field::SalePrice | Field::CompareAtPrice => is_price(cell),
            Field::Stock => values::in_stock(cell).is_ok(),
            Field::Published => values::published(cell).is_ok(),
            Field::Image => values::is_web_address(cell.text),
            Field::Name | Field::Category | Field::Brand => {
                cell.text.contains(char::is_alphabetic) && !values::is_web_address(cell.text)
            }
            _ => true,
        };
        let cells = || self.sample.cells(column);
        // A column of ones and zeros says whether there is a sale, and not at what price.
        let is_flag = field == Field::SalePrice && cells().all(|cell| values::flag(cell).is_ok());
        !is_flag && cells().filter(could_be).count() * 3 > cells().count()
    }
}

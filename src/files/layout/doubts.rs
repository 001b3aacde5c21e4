//! Finds the unread columns that look like fields, by their headers and by their cells.

use std::collections::{HashMap, HashSet};

use super::{
    Layout,
    headers::Headers,
    lookalikes::{self, HeaderWords, Lookalike},
    sequence::SampleRows,
    suggestion::Suggestion,
};
use crate::files::{
    DecimalMark, Field, ReadOptions,
    formats::VariantStyle,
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

    fn find_visibility(&mut self) {
        let (field, read) = (Field::Published, self.columns(Field::Published));
        let mut found = self.missing(field);
        if self.layout.format.is_plain() && self.is_read(field) && self.is_open(field) {
            // A second column matters only if it takes some product offline.
            found = self.lookalikes(field);
            found.retain(|&column| {
                let hides = lookalikes::is_negated(self.layout.header_of(column));
                self.sample.cells(column).any(|cell| values::published(cell) == Ok(hides))
            });
        }
        if self.doubt(field, found.clone(), "whether a product is published") {
            self.suggest(field, [read, found].concat());
        }
    }

    /// Where no header helps, the first column whose cells fit is suggested.
    fn find_id_and_name(&mut self) {
        let name = self.missing(Field::Name).first().copied();
        self.suggest(Field::Name, Vec::from_iter(name));
        let is_full = |column: &usize| self.sample.cells(*column).count() == self.sample.rows.len();
        if self.layout.format.is_plain() && !self.columns(Field::Id).iter().any(is_full) {
            let by_cells = || self.distinct().find(is_full).filter(|_| !self.is_read(Field::Id));
            let id = self.lookalikes(Field::Id).into_iter().find(is_full).or_else(by_cells);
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

    fn find_variants(&mut self) {
        let has_links = self.layout.has(Field::Parent) || self.layout.has(Field::Children);
        if has_links || self.layout.variants != VariantStyle::Linked {
            return;
        }
        let (headers, id) =
            (Headers::of(&self.layout.header), self.columns(Field::Id).first().copied());
        let mut named = self.matching(lookalikes::OPTION_VALUES, Field::Choice);
        named.retain(|&column| headers.name_column_of(self.layout.header_of(column)).is_some());
        if named.is_empty() {
            named = self.matching(lookalikes::VARIANT_NAMES, Field::Choice);
        }
        let choices =
            [&named[..], &self.matching(lookalikes::SIZES_AND_COLOURS, Field::Choice)].concat();

        let ids = [self.columns(Field::Id), self.columns(Field::Sku)].concat();
        let ids: HashSet<_> =
            ids.iter().flat_map(|&it| self.sample.cells(it)).map(|it| it.text).collect();
        let names_a_row =
            |column: &usize| self.sample.cells(*column).any(|it| ids.contains(it.text));
        let parent = self.missing(Field::Parent).into_iter().find(names_a_row);
        if self.doubt(
            Field::Parent,
            Vec::from_iter(parent),
            "the product that a row is a variant of",
        ) {
            return self.suggest(Field::Choice, choices);
        }

        // Equal ids or names show variants only beside a column that tells those apart.
        let own = [id, self.columns(Field::Name).first().copied()].into_iter().flatten();
        let keys = [lookalikes::GROUP_IDS, lookalikes::PRODUCT_KEYS]
            .map(|it| self.matching(it, Field::Id));
        let mut keys = keys.concat().into_iter().chain(own.filter(|_| !named.is_empty()));
        let Some(key) = keys.find(|&key| self.groups_rows(key, id)) else { return };
        let header = quoted(self.layout.header_of(key));
        self.doubts
            .sentences
            .push(format!("Rows with the same {header} look like variants of one product."));
        self.doubts.suggestion.variants = true;
        // A product without variants may have no group, and then goes by its own id.
        let is_group = self.is_group_id(key);
        self.suggest(Field::Id, [key].into_iter().chain(id.filter(|_| is_group)).collect());
        self.suggest(Field::Choice, choices);
    }

    fn is_group_id(&self, column: usize) -> bool {
        HeaderWords::of(self.layout.header_of(column)).has(lookalikes::GROUP_IDS)
    }

    /// Whether some rows share this column's value and their name, but not their id.
    fn groups_rows(&self, key: usize, id: Option<usize>) -> bool {
        let (name, names_may_differ) =
            (self.columns(Field::Name).first().copied(), self.is_group_id(key));
        let text =
            |row: &Row, column: Option<usize>| column.map_or("", |it| row.cell(it).text).to_owned();
        let (mut first_rows, mut variants, mut others) = (HashMap::new(), 0, 0);
        for (index, &row) in self.sample.rows.iter().enumerate() {
            let (own_name, own_id) = (text(row, name), text(row, id));
            match row.cell(key).text {
                "" => variants += usize::from(index > 0 && name.is_some() && own_name.is_empty()),
                value => match *first_rows.entry(value).or_insert(row) {
                    first if first.line == row.line => {}
                    first
                        if !names_may_differ && !["", &text(first, name)].contains(&&*own_name) =>
                    {
                        others += 1
                    }
                    first => {
                        variants += usize::from(
                            id == Some(key) || own_id.is_empty() || own_id != text(first, id),
                        )
                    }
                },
            }
        }
        name.is_some() && variants > others
    }

    fn find_category_lists(&mut self) {
        let is_settled =
            self.options.category.is_some() || self.options.category_separator.is_some();
        let Some(&column) = self.columns(Field::Category).first().filter(|_| !is_settled) else {
            return;
        };
        let header = self.layout.header_of(column);
        let cells: HashSet<_> = self.sample.cells(column).map(|cell| cell.text.trim()).collect();
        // One category's name may have any of these in it, so a header in the singular needs more proof.
        let is_plural = HeaderWords::of(header).has(lookalikes::SEVERAL_CATEGORIES);
        let separates = |separator: &char| {
            let mut items = cells
                .iter()
                .filter(|it| it.contains(*separator))
                .flat_map(|it| it.split(*separator));
            items.any(|item| is_plural || *separator == ';' && cells.contains(item.trim()))
        };
        let Some(separator) = [';', '|', ','].into_iter().find(separates) else { return };
        self.doubts.suggestion.category_separator = Some(separator.into());
        if !self.options.names(Field::Category) {
            let header = quoted(header);
            self.doubts.sentences.push(format!(
                "{header} looks like lists of categories, with \"{separator}\" between them."
            ));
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

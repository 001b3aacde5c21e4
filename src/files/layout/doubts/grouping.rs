use std::collections::{HashMap, HashSet};

use super::{
    Search,
    lookalikes::{self, HeaderWords},
};
use crate::files::{
    Field, formats::VariantStyle, layout::headers::Headers, problem::quoted, table::Row,
    words::normalize,
};

impl Search<'_> {
    pub(super) fn find_variants(&mut self) {
        let has_links = self.layout.has(Field::Parent) || self.layout.has(Field::Children);
        if has_links || self.layout.variants != VariantStyle::Linked {
            return;
        }
        let options = self.option_columns();
        let has_options = !options.is_empty();
        let choices =
            [options, self.matching(lookalikes::SIZES_AND_COLOURS, Field::Choice)].concat();
        if self.find_parent() || self.find_product_key(has_options) {
            self.suggest(Field::Choice, choices);
        }
    }

    /// The columns that only a file with variants has.
    fn option_columns(&self) -> Vec<usize> {
        let headers = Headers::of(&self.layout.header);
        let mut values = self.matching(lookalikes::OPTION_VALUES, Field::Choice);
        values.retain(|&column| headers.name_column_of(self.layout.header_of(column)).is_some());
        if values.is_empty() {
            self.matching(lookalikes::VARIANT_NAMES, Field::Choice)
        } else {
            values
        }
    }

    fn find_parent(&mut self) -> bool {
        let ids = [self.columns(Field::Id), self.columns(Field::Sku)].concat();
        let ids: HashSet<_> =
            ids.iter().flat_map(|&it| self.sample.cells(it)).map(|it| it.text).collect();
        let names_a_row = |column: &usize| {
            self.has_unseen_rows() || self.sample.cells(*column).any(|it| ids.contains(it.text))
        };
        let parent = self.missing(Field::Parent).into_iter().find(names_a_row);
        self.doubt(Field::Parent, Vec::from_iter(parent), "the product that a row is a variant of")
    }

    /// Looks for a column whose value all variants of a product share.
    fn find_product_key(&mut self, has_options: bool) -> bool {
        let [id, name] = [Field::Id, Field::Name].map(|it| self.columns(it).first().copied());
        let groups = self.matching(lookalikes::GROUP_IDS, Field::Id);
        let handles = self.matching(lookalikes::PRODUCT_KEYS, Field::Id);
        // Equal ids or names show variants only beside options, and so does a handle whose names differ.
        let own = [id, name].into_iter().flatten().filter(|_| has_options);
        let mut keys = groups.iter().chain(&handles).copied().chain(own);
        let found =
            keys.find(|key| self.groups_rows(*key, id, name, has_options || groups.contains(key)));
        let Some(key) = found else { return false };
        let header = quoted(self.layout.header_of(key));
        self.doubts
            .sentences
            .push(format!("Rows with the same {header} look like variants of one product."));
        self.doubts.suggestion.variants = true;
        // A product without variants may have no group, and then goes by its own id.
        self.suggest(
            Field::Id,
            [key].into_iter().chain(id.filter(|_| groups.contains(&key))).collect(),
        );
        true
    }

    /// Whether the rows that share this column's value mostly share their name too, but not their id.
    fn groups_rows(
        &self,
        key: usize,
        id: Option<usize>,
        name: Option<usize>,
        names_may_differ: bool,
    ) -> bool {
        let Some(name) = name else { return false };
        let name_in = |row: &Row| normalize(row.cell(name).text);
        let is_same_variant = |a: &Row, b: &Row| {
            id.is_some_and(|id| {
                id != key && !a.cell(id).text.is_empty() && a.cell(id).text == b.cell(id).text
            })
        };
        let (mut first_rows, mut variants, mut others) = (HashMap::new(), 0, 0);
        for (index, &row) in self.sample.rows.iter().enumerate() {
            let (value, is_nameless) = (row.cell(key).text, name_in(row).is_empty());
            if value.is_empty() {
                variants += usize::from(index > 0 && is_nameless);
                continue;
            }
            let first = *first_rows.entry(value).or_insert(row);
            if !names_may_differ && !is_nameless && name_in(row) != name_in(first) {
                others += 1;
            } else if first.line != row.line && !is_same_variant(row, first) {
                variants += 1;
            }
        }
        variants > others
    }

    pub(super) fn find_category_lists(&mut self) {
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
}

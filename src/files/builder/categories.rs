use std::collections::HashMap;

use crate::{
    domain::{
        CategoryId,
        catalog::delta::{ListedCategory, ListedMember, ListedProduct, category_key},
    },
    files::{
        Field, FileErrors, ImportError, MAX_CATEGORIES, MAX_MEMBERS, ReadOptions,
        formats::ListSyntax,
        layout::Layout,
        problem::{Cure, quoted},
        record::Record,
        values,
    },
};

#[derive(Default)]
pub struct CategoryBuilder {
    list: Vec<ListedCategory>,
    index: HashMap<CategoryKey, usize>,
    /// Rows that someone added to an export, with the category's name if they gave it.
    rows_without_id: Vec<(ListedMember, Option<String>)>,
    /// The collection of the last row, which later rows may leave out.
    last: Option<usize>,
    members: usize,
    position_header: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
enum CategoryKey {
    Name(String),
    Id(CategoryId),
    /// The one category that the import's options name.
    Given,
}

impl CategoryBuilder {
    pub fn add(&mut self, product: usize, record: &mut Record<'_>, options: &ReadOptions) {
        let member = member(product, record);
        let id: Option<CategoryId> = record.get(Field::CategoryId, values::id);
        let version = record.get(Field::Version, values::version);
        // The version means nothing if the sheet is imported into another category.
        let version = version.filter(|_| options.category.is_none() || options.category == id);
        let id = options.category.clone().or(id);
        let text = record.text(Field::Category);

        let keys = if options.category.is_some() {
            vec![(CategoryKey::Given, String::new())]
        } else if let Some(id) = id.clone() {
            let name = text.map_or_else(|| id.to_string(), str::to_owned);
            vec![(CategoryKey::Id(id), name)]
        } else if record.layout.has(Field::CategoryId) {
            return self.rows_without_id.push((member, text.map(category_key)));
        } else {
            let given = options.category_separator.as_deref().map(ListSyntax::Between);
            let list = given.unwrap_or(record.layout.format.categories);
            let names = text.map(|text| values::list(&record.unescape(text), list));
            let names = names.unwrap_or_default().into_iter();
            names.map(|name| (CategoryKey::Name(category_key(&name)), name)).collect()
        };
        if keys.is_empty() && member.position.is_some() {
            record.add_error(
                Field::Category,
                "the row has a position but no category; fill in one or clear the other",
            );
        }
        for (key, name) in keys {
            let index = self.get_or_insert(key, name, record);
            let category = &mut self.list[index];
            category.id = category.id.take().or_else(|| id.clone());
            // Keep the oldest version, as some rows may be pasted from a newer export.
            if version.is_some_and(|version| category.version.is_none_or(|kept| version < kept)) {
                category.version = version;
                category.version_check = record.text(Field::VersionCheck).map(str::to_lowercase);
            }
            category.is_by_hand =
                record.layout.format.is_plain() || record.layout.has(Field::Version);
            category.members.push(member);
            self.members += 1;
        }
    }

    /// A collection's later rows may leave out its title, or its handle too.
    pub fn add_to_collection(
        &mut self,
        product: Option<usize>,
        record: &mut Record<'_>,
        options: &ReadOptions,
    ) {
        // If the handle is no valid id, say because of a ™, the collection is matched by name.
        let handle = record.text(Field::CategoryId);
        let id: Option<CategoryId> = handle.and_then(|handle| handle.parse().ok());
        let name = record.text(Field::Category).map(str::to_owned);
        let key = match &id {
            _ if options.category.is_some() => Some(CategoryKey::Given),
            Some(id) => Some(CategoryKey::Id(id.clone())),
            None => handle.or(name.as_deref()).map(category_key).map(CategoryKey::Name),
        };
        let name = name.or(handle.map(Into::into)).unwrap_or_default();
        let Some(index) = key.map(|key| self.get_or_insert(key, name, record)).or(self.last) else {
            return record
                .add_error(Field::CategoryId, "the row has no collection; fill in its handle");
        };
        self.last = Some(index);
        let collection = &mut self.list[index];
        collection.id = collection.id.take().or(options.category.clone()).or(id);
        collection.is_collection = options.category.is_none();
        collection.members.extend(product.map(|product| member(product, record)));
        self.members += 1;
    }

    fn get_or_insert(&mut self, key: CategoryKey, name: String, record: &mut Record<'_>) -> usize {
        *self.index.entry(key).or_insert_with(|| {
            if let Err(cause) = values::check_label(&name) {
                record.add_error(Field::Category, cause);
            }
            self.list.push(ListedCategory { name, ..ListedCategory::default() });
            self.list.len() - 1
        })
    }

    /// A row typed into an export belongs to the category that it names, or else to the only one.
    pub fn finish_sheet(&mut self, layout: &Layout, problems: &mut FileErrors) {
        self.position_header = layout.header_for(Field::Position).map(Into::into);
        let by_name: HashMap<_, _> =
            self.list.iter().map(|category| category_key(&category.name)).zip(0..).collect();
        let only = (self.list.len() == 1).then_some(0);
        for (member, name) in self.rows_without_id.drain(..) {
            match name.map_or(only, |name| by_name.get(&name).copied()) {
                Some(index) => self.list[index].members.push(member),
                None => problems.add(
                    member.line,
                    layout.header_for(Field::CategoryId),
                    "the row has no category id; copy it from a row of its category",
                ),
            }
        }
    }

    pub fn check_size(&self) -> Result<(), ImportError> {
        let excess = if self.list.len() > MAX_CATEGORIES {
            format!("{MAX_CATEGORIES} categories")
        } else if self.members + self.rows_without_id.len() > MAX_MEMBERS {
            format!("{MAX_MEMBERS} places in categories")
        } else {
            return Ok(());
        };
        Err(ImportError::TooLarge(format!("The file has more than {excess}. Import it in parts.")))
    }

    /// Leaves each product once in each category, and sorts by position.
    pub fn finish(
        mut self,
        products: &[ListedProduct],
        problems: &mut FileErrors,
    ) -> Vec<ListedCategory> {
        self.list.retain(|category| !category.members.is_empty());
        let column = self.position_header.as_deref();
        let id = |member: &ListedMember| quoted(products[member.product].id.as_ref());
        for ListedCategory { members, is_collection, .. } in &mut self.list {
            members.sort_by_key(|member| (member.product, member.position.is_none()));
            members.dedup_by(|later, first| {
                let is_repeat = later.product == first.product;
                if is_repeat && later.position.is_some() && later.position != first.position {
                    problems.add(
                        later.line,
                        column,
                        format!(
                            "line {} gives {} another position; keep one of them",
                            first.line,
                            id(first)
                        ),
                    );
                }
                is_repeat
            });
            let place = |member: &ListedMember| member.position.unwrap_or(f64::INFINITY);
            members.sort_by(|a, b| place(a).total_cmp(&place(b)).then(a.line.cmp(&b.line)));
            // Equal positions are an error, except in collections that a shop exported.
            for [first, second] in members.array_windows() {
                if let Some(position) =
                    second.position.filter(|_| first.position == second.position && !*is_collection)
                {
                    let (first, line) = (first.line, second.line);
                    let cause = format!(
                        "line {first} and line {line} both claim position {position}; change one, \
                         or read no positions"
                    );
                    problems.add(
                        line,
                        column,
                        Cure::Column.remark(cause, " with --column position="),
                    );
                }
            }
        }
        self.list
    }
}

fn member(product: usize, record: &mut Record<'_>) -> ListedMember {
    let position = record.get(Field::Position, values::position);
    ListedMember { product, line: record.row.line, position }
}

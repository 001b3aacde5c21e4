//! Which products a file puts in which category, and where.

use std::collections::HashMap;

use crate::files::layout::Layout;
use crate::files::problem::quoted;
use crate::files::record::Record;
use crate::files::{
    Category, Field, MAX_CATEGORIES, MAX_MEMBERS, Member, Problems, Product, ReadOptions,
    Rejection, category_key, values,
};
use crate::ranking::CategoryId;

#[derive(Default)]
pub struct Categories {
    list: Vec<Category>,
    index: HashMap<Key, usize>,
    /// Rows that someone added to an export, with the category's name if they gave it.
    typed_in: Vec<(Member, Option<String>)>,
    members: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Name(String),
    Id(CategoryId),
    /// The caller names the category.
    Given,
}

impl Categories {
    pub fn add(&mut self, product: usize, record: &mut Record<'_>, options: &ReadOptions) {
        let member = Member {
            product,
            line: record.row.line,
            position: record.get(Field::Position, values::position),
        };
        let id: Option<CategoryId> = record.get(Field::CategoryId, values::id);
        let version = record.get(Field::Version, values::version);
        let text = record.text(Field::Category);

        let keys = if options.category.is_some() {
            vec![(Key::Given, String::new())]
        } else if let Some(id) = id.clone() {
            let name = text.map_or_else(|| id.to_string(), str::to_owned);
            vec![(Key::Id(id), name)]
        } else if record.layout.has(Field::CategoryId) {
            return self.typed_in.push((member, text.map(category_key)));
        } else {
            let separator =
                options.category_separator.as_deref().or(record.layout.format.list_separator);
            let names = text.map(|text| values::list(text, separator)).unwrap_or_default();
            names.into_iter().map(|name| (Key::Name(category_key(&name)), name)).collect()
        };
        if keys.is_empty() && member.position.is_some() {
            record.fault(Field::Category, "the row has a position but no category");
        }
        for (key, name) in keys {
            let index = *self.index.entry(key).or_insert(self.list.len());
            if index == self.list.len() {
                if let Err(cause) = values::check_label(&name) {
                    record.fault(Field::Category, cause);
                }
                self.list.push(Category { name, ..Category::default() });
            }
            let category = &mut self.list[index];
            category.id = category.id.take().or_else(|| id.clone());
            // Rows pasted from a newer export do not make the others any newer.
            category.version = [category.version, version].into_iter().flatten().min();
            category.members.push(member);
            self.members += 1;
        }
    }

    /// Such a row belongs to the category that it names, or else to the export's only one.
    fn place_typed_in(&mut self, layout: &Layout, problems: &mut Problems) {
        let by_name: HashMap<_, _> =
            self.list.iter().map(|category| category_key(&category.name)).zip(0..).collect();
        let only = (self.list.len() == 1).then_some(0);
        for (member, name) in self.typed_in.drain(..) {
            match name.map_or(only, |name| by_name.get(&name).copied()) {
                Some(index) => self.list[index].members.push(member),
                None => problems.add(
                    member.line,
                    layout.header_for(Field::CategoryId),
                    "the row has no category id",
                ),
            }
        }
    }

    pub fn check_size(&self) -> Result<(), Rejection> {
        let excess = if self.list.len() > MAX_CATEGORIES {
            format!("{MAX_CATEGORIES} categories")
        } else if self.members + self.typed_in.len() > MAX_MEMBERS {
            format!("{MAX_MEMBERS} places in categories")
        } else {
            return Ok(());
        };
        Err(Rejection::TooLarge(format!("The file has more than {excess}. Import it in parts.")))
    }

    /// Leaves each product once in each category, and sorts by position.
    pub fn finish(
        mut self,
        products: &[Product],
        layout: &Layout,
        problems: &mut Problems,
    ) -> Vec<Category> {
        self.place_typed_in(layout, problems);
        let column = layout.header_for(Field::Position);
        let id = |member: &Member| quoted(products[member.product].id.as_ref());
        for Category { members, .. } in &mut self.list {
            members.sort_by_key(|member| (member.product, member.position.is_none()));
            members.dedup_by(|again, first| {
                let is_repeat = again.product == first.product;
                if is_repeat && again.position.is_some() && again.position != first.position {
                    problems.add(
                        again.line,
                        column,
                        format!("line {} gives {} another position", first.line, id(first)),
                    );
                }
                is_repeat
            });
            let place = |member: &Member| member.position.unwrap_or(f64::INFINITY);
            members.sort_by(|a, b| place(a).total_cmp(&place(b)).then(a.line.cmp(&b.line)));
            for [first, second] in members.array_windows() {
                if let Some(position) =
                    second.position.filter(|_| first.position == second.position)
                {
                    let (first, line) = (first.line, second.line);
                    problems.add(
                        line,
                        column,
                        format!("line {first} and line {line} both claim position {position}"),
                    );
                }
            }
        }
        self.list
    }
}

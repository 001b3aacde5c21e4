use std::collections::HashMap;

use crate::{
    domain::{ProductId, catalog::delta::ListedProduct},
    files::{
        Field,
        formula_guard::unguard,
        problem::{Cure, Remark, quoted},
        record::Record,
        values,
    },
};

#[derive(Default)]
pub struct ProductIndex {
    by_id: HashMap<ProductId, usize>,
    by_external_id: HashMap<Box<str>, usize>,
}

impl ProductIndex {
    pub fn find(&self, id: &ProductId) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    pub fn add(&mut self, product: &ListedProduct, index: usize) {
        self.by_id.insert(product.id.clone(), index);
        self.by_external_id.extend(product.external_id().map(|id| (id.into(), index)));
    }

    /// The row's id and external id. A product whose SKU is missing, or is another's already, goes
    /// by its external id, as `id:44`.
    pub fn identify<'a>(
        &self,
        record: &mut Record<'a>,
        products: &[ListedProduct],
    ) -> (Option<ProductId>, Option<&'a str>) {
        let external_id = record.code(Field::ExternalId).map(values::trim_number);
        let id: Option<ProductId> = record.get(Field::Id, values::id);
        if id.is_none() && record.is_filled(Field::Id) {
            return (None, None);
        }
        let numbered = external_id.and_then(|number| format!("id:{number}").parse().ok());
        let is_taken = |id: &ProductId| {
            let other_external_id = self.find(id).and_then(|index| products[index].external_id());
            external_id.is_some() && other_external_id.is_some() && other_external_id != external_id
        };
        let id = id.filter(|id| !is_taken(id)).or(numbered).or_else(|| former_id(record));
        let first = external_id.and_then(|id| self.by_external_id.get(id)).map(|&at| &products[at]);
        match (&id, first) {
            (None, _) => record.add_error(Field::Id, no_id(record)),
            (Some(id), Some(first)) if *id != first.id => {
                let (line, other) = (first.line, quoted(first.id.as_ref()));
                record.add_error(
                    Field::ExternalId,
                    format!("line {line} gives {other} the same value; give each product its own"),
                );
            }
            _ => {}
        }
        (id, external_id)
    }
}

fn no_id(record: &Record<'_>) -> Remark {
    let cause = "the row has no id; fill it in";
    match record.layout.format.is_plain() {
        true => Cure::Variants.remark(
            format!("{cause}, delete the row, or say that such rows are variants"),
            " with --variants",
        ),
        false => format!("{cause}, or delete the row").into(),
    }
}

/// Another id that the catalog may have the product under: `70.0` as it is written, or its name if it
/// had neither a SKU nor an external id.
pub fn former_id(record: &Record<'_>) -> Option<ProductId> {
    if let Some(written) = record.raw(Field::Id).filter(|id| values::whole_number(id).is_some()) {
        return written.parse().ok();
    }
    let uses_name = record.layout.format.name_may_be_id && !record.is_filled(Field::Id);
    unguard(record.raw(Field::Name).filter(|_| uses_name)?).parse().ok()
}

//! The values that a category's products have, each with the products that have it.
//!
//! A *term* is one value of one field or, for options, all those of one variant. So a filter on several options is met
//! by one variant. The terms of one field, or of all options, form a *dimension*.

use std::collections::HashMap;

use super::{Field, Slot, posting::Posting, query::folded};

/// About what each label and each term takes, beside its text and its products.
const OVERHEAD: usize = 200;

/// A field's value in one spelling.
pub struct Label {
    pub field: u32,
    /// The same for all spellings of the value.
    pub value: u32,
    pub text: Box<str>,
}

pub struct Term {
    pub labels: Box<[u32]>,
    pub posting: Posting,
}

#[derive(Default)]
pub struct FieldTerms {
    pub id: u32,

    pub dimension: usize,
    /// By their folded text.
    pub values: HashMap<String, u32>,
    labels: HashMap<Box<str>, u32>,
}

pub struct Terms {
    pub fields: HashMap<Field, FieldTerms>,
    pub labels: Vec<Label>,
    pub terms: Vec<Term>,
    /// The terms of each dimension. The first is that of the options.
    pub dimensions: Vec<Vec<u32>>,
    by_labels: HashMap<Box<[u32]>, u32>,
    /// It only grows, as values that no product has any more are kept.
    pub bytes: usize,
}

impl Default for Terms {
    fn default() -> Self {
        let (fields, labels, terms, by_labels) = Default::default();
        Self { fields, labels, terms, by_labels, dimensions: vec![vec![]], bytes: 0 }
    }
}

impl Terms {
    /// Returns the term that has these values, each with its field.
    pub fn find_or_add<'a>(
        &mut self,
        values: impl IntoIterator<Item = (Field, &'a str)>,
    ) -> Option<u32> {
        let (mut labels, mut dimension) = (Vec::new(), None);
        for (field, text) in values {
            let (label, own) = self.label(field, text);
            labels.push(label);
            dimension = Some(own);
        }
        if let Some(term) = self.by_labels.get(&labels[..]) {
            return Some(*term);
        }
        let (term, labels) = (self.terms.len() as u32, labels.into_boxed_slice());
        self.dimensions[dimension?].push(term);
        self.by_labels.insert(labels.clone(), term);
        self.terms.push(Term { labels, posting: Posting::Sparse(vec![]) });
        self.bytes += OVERHEAD;
        Some(term)
    }

    pub fn insert(&mut self, terms: &[u32], slot: Slot, slots: usize) {
        terms.iter().for_each(|term| self.terms[*term as usize].posting.insert(slot, slots));
    }

    pub fn remove(&mut self, terms: &[u32], slot: Slot) {
        terms.iter().for_each(|term| self.terms[*term as usize].posting.remove(slot));
    }

    pub fn label_of(&self, term: &Term, field: u32) -> Option<&Label> {
        term.labels
            .iter()
            .map(|label| &self.labels[*label as usize])
            .find(|label| label.field == field)
    }

    pub fn in_dimension(&self, dimension: usize) -> impl Iterator<Item = &Term> {
        self.dimensions[dimension].iter().map(|term| &self.terms[*term as usize])
    }

    fn label(&mut self, field: Field, text: &str) -> (u32, usize) {
        let (id, is_option) = (self.fields.len() as u32, matches!(field, Field::Option(_)));
        let field = self.fields.entry(field).or_insert_with(|| {
            self.dimensions.extend((!is_option).then(Vec::new));
            let dimension = if is_option { 0 } else { self.dimensions.len() - 1 };
            self.bytes += 2 * OVERHEAD;
            FieldTerms { id, dimension, ..FieldTerms::default() }
        });
        if let Some(label) = field.labels.get(text) {
            return (*label, field.dimension);
        }
        let (label, next) = (self.labels.len() as u32, field.values.len() as u32);
        let value = *field.values.entry(folded(text)).or_insert(next);
        field.labels.insert(text.into(), label);
        self.labels.push(Label { field: field.id, value, text: text.trim().into() });
        self.bytes += OVERHEAD + 3 * text.len();
        (label, field.dimension)
    }
}

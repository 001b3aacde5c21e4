//! Gathers rows into products and categories.

mod categories;
mod variants;

use std::collections::HashMap;

use categories::Categories;
use unicode_normalization::UnicodeNormalization;
use variants::Variants;

use super::layout::Layout;
use super::price::PriceReader;
use super::problem::quoted;
use super::record::{Offer, Record};
use super::table::Row;
use super::{Catalog, Field, MAX_PRODUCTS, Problems, Product, ReadOptions, Rejection, values};
use crate::ranking::{ProductEdit, ProductId};

pub struct Fold<'a> {
    layout: &'a Layout,
    options: &'a ReadOptions,
    prices: PriceReader,
    problems: Problems,
    products: Vec<Product>,
    index: HashMap<ProductId, usize>,
    variants: Variants,
    categories: Categories,
    relative_links: usize,
}

impl<'a> Fold<'a> {
    pub fn new(layout: &'a Layout, options: &'a ReadOptions) -> Self {
        Self {
            layout,
            options,
            prices: PriceReader::new(options.decimal_mark),
            problems: Problems::default(),
            products: Vec::new(),
            index: HashMap::new(),
            variants: Variants::default(),
            categories: Categories::default(),
            relative_links: 0,
        }
    }

    pub fn add(&mut self, row: &Row) -> Result<(), Rejection> {
        let mut problems = std::mem::take(&mut self.problems);
        let mut record = Record { row, layout: self.layout, problems: &mut problems };
        // The header comes again where several exports were joined into one file.
        if record.check_shape()
            && !row.has_same_text(&self.layout.header)
            && !record.is_filled(Field::Translation)
        {
            self.add_record(&mut record);
        }
        self.problems = problems;
        if self.products.len().max(self.variants.len()) > MAX_PRODUCTS {
            return Err(Rejection::TooLarge(format!(
                "The file has more than {MAX_PRODUCTS} products or variants."
            )));
        }
        self.categories.check_size()
    }

    fn add_record(&mut self, record: &mut Record<'_>) {
        let (offer, currency) = record.offer(&mut self.prices);
        if self.variants.take(record, offer) {
            return;
        }
        if !record.is_filled(Field::Id) {
            return record.fault(Field::Id, "the row has no id");
        }
        let Some(id) = record.get(Field::Id, values::id) else { return };
        let product = self.product(id, offer, currency, record);
        let index = *self.index.entry(product.id.clone()).or_insert(self.products.len());
        match self.products.get_mut(index) {
            Some(first) => {
                if !self.layout.format.repeats_are_variants {
                    check_agreement(first, &product, record);
                }
                merge(first, product);
            }
            None => self.products.push(product),
        }
        self.variants.note_product(index, record);
        self.categories.add(index, record, self.options);
    }

    fn product(
        &mut self,
        id: ProductId,
        offer: Offer,
        currency: Option<String>,
        record: &mut Record<'_>,
    ) -> Product {
        // macOS stores accents apart from their letters, where a search does not find them.
        let is_export = self.layout.has(Field::Version);
        let name = |name: &str| if is_export { name.to_owned() } else { name.nfc().collect() };
        let edit = ProductEdit {
            name: record.text(Field::Name).map(name),
            price: (offer.price.is_some() || record.states(Field::Price)).then_some(offer.price),
            currency: (currency.is_some() || record.states(Field::Currency)).then_some(currency),
            image_url: self.link(record, Field::Image),
            url: self.link(record, Field::Url),
            in_stock: offer.in_stock,
            published: record.published(),
            ..ProductEdit::default()
        };
        record.check(&edit);
        let brand = record.get(Field::Brand, |cell| {
            values::text(cell)
                .and_then(|brand| values::check_label(brand).map(|()| brand.to_owned()))
        });
        Product {
            id,
            line: record.row.line,
            edit,
            brand: record.states(Field::Brand).then_some(brand),
        }
    }

    /// A web address. Some shops export only file names, which are of no use without a base.
    fn link(&mut self, record: &mut Record<'_>, field: Field) -> Option<Option<String>> {
        let Some(text) = record.text(field) else { return record.states(field).then_some(None) };
        let is_image = field == Field::Image;
        let separator = self.layout.format.list_separator.filter(|_| is_image);
        let mut link = values::list(text, separator).into_iter().next()?;
        if let Some(base) =
            self.options.image_base.as_ref().filter(|_| is_image && !values::is_web_address(&link))
        {
            link = format!("{}/{}", base.trim_end_matches('/'), link.trim_start_matches('/'));
        }
        let is_usable = values::is_web_address(&link);
        self.relative_links += usize::from(!is_usable);
        is_usable.then_some(Some(link))
    }

    pub fn finish(mut self) -> Result<Catalog, Rejection> {
        let mut source = self.layout.source();
        let orphans = self.variants.fold_into(&mut self.products, &self.index);
        let categories = self.categories.finish(&self.products, self.layout, &mut self.problems);
        self.problems.decimal_mark = self.prices.settling_mark();
        self.problems.into_result()?;
        if self.products.is_empty() {
            return Err(Rejection::Empty);
        }
        if orphans > 0 {
            source.notes.push(format!(
                "Variants left out, as their product is not in the file: {orphans}."
            ));
        }
        if self.relative_links > 0 {
            source.notes.push(format!(
                "Images and links left out, as they are not web addresses: {}. --image-base completes images.",
                self.relative_links
            ));
        }
        Ok(Catalog { products: self.products, categories, source })
    }
}

/// A product may have a row for each of its categories, but two products may not share an id.
fn check_agreement(first: &Product, again: &Product, record: &mut Record<'_>) {
    fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let field = if differ(first.edit.name.as_ref(), again.edit.name.as_ref()) {
        Field::Name
    } else if differ(first.edit.price.flatten(), again.edit.price.flatten()) {
        Field::Price
    } else {
        return;
    };
    record.fault(
        field,
        format!("line {} gives the id {} another {field}", first.line, quoted(first.id.as_ref())),
    );
}

/// A later row adds its offer, and whatever the earlier rows left empty.
fn merge(first: &mut Product, later: Product) {
    fn fill<T>(first: &mut Option<Option<T>>, later: Option<Option<T>>) {
        if !matches!(first, Some(Some(_))) && matches!(later, Some(Some(_))) {
            *first = later;
        }
    }
    first.set_offer(first.offer().best(later.offer()));
    first.edit.name = first.edit.name.take().or(later.edit.name);
    first.edit.published = first.edit.published.or(later.edit.published);
    fill(&mut first.edit.currency, later.edit.currency);
    fill(&mut first.edit.image_url, later.edit.image_url);
    fill(&mut first.edit.url, later.edit.url);
    fill(&mut first.brand, later.brand);
}

impl Product {
    fn offer(&self) -> Offer {
        Offer { price: self.edit.price.flatten(), in_stock: self.edit.in_stock }
    }

    /// Keeps what the offer does not state.
    fn set_offer(&mut self, offer: Offer) {
        self.edit.price = offer.price.map(Some).or(self.edit.price);
        self.edit.in_stock = offer.in_stock.or(self.edit.in_stock);
    }
}

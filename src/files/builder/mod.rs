//! Gathers a file's rows into a [`Delta`] of products and categories.
//!
//! For each row, `identity` finds the product, `details` and `variants` read its fields, and
//! `categories` records where it goes. Rows may refer to later ones, so `links` connects variants
//! to their products only when [`DeltaBuilder::finish`] is called, and `open_options` then makes one
//! of each size from a variation for any size.

mod categories;
mod details;
mod identity;
mod links;
mod open_options;
mod variants;

use categories::CategoryBuilder;
use details::RowDetails;
use identity::ProductIndex;
use links::VariantLinks;
use open_options::Variation;
use variants::OptionNames;

use super::{
    Field, ImportError, MAX_PRODUCTS, MAX_VARIANT_ROWS, ReadOptions,
    formats::VariantStyle,
    layout::Layout,
    notes::Note,
    offer::Offer,
    record::{ReadContext, Record},
    table::Row,
    values,
    words::{self, Visibility},
};
use crate::domain::{
    ProductEdit, ProductId,
    catalog::{
        MAX_VARIANTS, VariantOptions,
        delta::{Authority, Coverage, Delta, ListedProduct},
    },
};

/// Product types that have variants even if the file lists none.
const KINDS_WITH_VARIANTS: &str = "variable|configurable|grouped";

pub struct DeltaBuilder<'a> {
    options: &'a ReadOptions,
    products: Vec<ListedProduct>,
    /// Each product's first row, in formats where later rows inherit from it.
    first_rows: Vec<FirstRow>,
    last: Option<usize>,
    product_index: ProductIndex,
    links: VariantLinks,
    categories: CategoryBuilder,
    variant_rows: usize,
    knows_variants: bool,
    /// Whether the file has names, and is a platform's, where a draft need not have one yet.
    allows_nameless_drafts: bool,
    covers: Coverage,
}

struct FirstRow {
    option_names: OptionNames,
    /// The product's offer, in formats where a variant's row has only what differs from it.
    offer: Option<Box<Offer>>,
    has_hidden_variant: bool,
}

impl<'a> DeltaBuilder<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            products: Vec::new(),
            first_rows: Vec::new(),
            last: None,
            product_index: ProductIndex::default(),
            links: VariantLinks::default(),
            categories: CategoryBuilder::default(),
            variant_rows: 0,
            knows_variants: false,
            allows_nameless_drafts: false,
            covers: Coverage::default(),
        }
    }

    /// Adds a sheet. A sheet of products must come before any sheets of collections.
    pub fn add(
        &mut self,
        layout: &Layout,
        rows: impl Iterator<Item = Result<Row, ImportError>>,
        context: &mut ReadContext,
    ) -> Result<(), ImportError> {
        let has_categories = layout.has(Field::Category) && self.options.category.is_none()
            // An export of one category says nothing of the others.
            && !layout.has(Field::Version);
        if !layout.format.lists_collections {
            self.knows_variants = layout.knows_variants();
            self.allows_nameless_drafts = layout.format.is_platform() && layout.has(Field::Name);
            self.covers =
                Coverage { products: true, categories: has_categories, collections: false };
        } else if !self.covers.collections && self.options.category.is_none() {
            self.covers.collections = true;
            // Collections are the real categories, so drop those made from product types.
            (self.categories, self.covers.categories) = (CategoryBuilder::default(), false);
        }
        for row in rows {
            let row = row?;
            let mut record = Record { row: &row, layout, context };
            // The header comes again where several exports were joined into one file.
            if record.check_width() && !row.has_same_text(&layout.header) {
                self.add_record(&mut record);
            }
            if self.products.len() > MAX_PRODUCTS || self.variant_rows > MAX_VARIANT_ROWS {
                return Err(ImportError::TooLarge(format!(
                    "The file has more than {MAX_PRODUCTS} products or {MAX_VARIANT_ROWS} variants. Import it in parts."
                )));
            }
            self.categories.check_size()?;
        }
        self.categories.finish_sheet(layout, &mut context.problems);
        Ok(())
    }

    fn add_record(&mut self, record: &mut Record<'_>) {
        let kind = record.raw(Field::Kind);
        if record.layout.format.lists_collections {
            self.add_mention(record);
        } else if record.is_filled(Field::StoreView) && !self.is_main_row(record) {
            let is_hidden = record.visibility().is_some_and(|own| own == Visibility::Unlisted);
            if record.is_enabled() == Some(false) || is_hidden {
                record.note(Note::StoreViewHides);
            }
        } else if record.layout.variants == VariantStyle::Below
            && !record.is(Field::Kind, "product")
        {
            self.add_below(record, kind.unwrap_or_default());
        } else if kind.map_or_else(|| self.names_other_parent(record), words::is_variant) {
            self.add_linked(record);
        } else {
            self.add_product(record);
        }
    }

    /// Files that are made to be imported into Magento name the default store view in a product's own row.
    fn is_main_row(&self, record: &Record<'_>) -> bool {
        let id = record.raw(Field::Id).and_then(|id| id.parse().ok());
        record.is(Field::StoreView, "default|admin")
            && record.is_filled(Field::Name)
            && id.is_some_and(|id| self.product_index.find(&id).is_none())
    }

    /// A dump of a database has 0 for no parent.
    fn names_other_parent(&self, record: &Record<'_>) -> bool {
        let is_none = |parent: &str| {
            parent == "0" && parent.parse().is_ok_and(|id| self.product_index.find(&id).is_none())
        };
        record
            .raw(Field::Parent)
            .is_some_and(|it| record.raw(Field::Id) != Some(it) && !is_none(it))
    }

    fn add_product(&mut self, record: &mut Record<'_>) {
        let (offer, currency) = record.offer();
        let has_variant_rows =
            matches!(record.layout.variants, VariantStyle::Repeating | VariantStyle::Continuing);
        let continues_last = record.layout.variants == VariantStyle::Continuing && !record.is_filled(Field::Id)
            // A platform names a product only in its first row.
            && (self.options.variants || !record.is_filled(Field::Name));
        let (id, external_id) = match self.last.filter(|_| continues_last) {
            Some(last) => (Some(self.products[last].id.clone()), None),
            None if self.allows_nameless_drafts && is_blank_draft(record) => {
                return record.note(Note::BlankDraft);
            }
            None => self.product_index.identify(record, &self.products),
        };
        let Some(id) = id else { return };
        let details = record.details(id, &offer, currency, self.options);
        let is_variant = has_variant_rows && has_offer(record);

        let (known, is_enabled) =
            (self.product_index.find(&details.product.id), details.is_enabled);
        let index = match known {
            Some(index) => {
                let first = &mut self.products[index];
                if is_variant {
                    variants::promote_to_variant(first);
                } else if !has_variant_rows {
                    details::check_agreement(first, &details.product, record);
                }
                details::merge(first, details.product);
                index
            }
            None => self.add_new_product(details, external_id, record, &offer),
        };
        self.last = Some(index);
        if is_variant {
            let mut variant = record.variant(&offer, &self.first_rows[index].option_names);
            if is_enabled == Some(false) && self.products[index].edit.published == Some(true) {
                variants::disable(&mut variant);
            }
            if known.is_some() || variants::is_named(&variant) {
                variants::add(&mut self.products[index], variant);
            }
            self.variant_rows += 1;
        }
        self.categories.add(index, record, self.options);
    }

    fn add_new_product(
        &mut self,
        RowDetails { mut product, is_enabled, visibility }: RowDetails,
        external_id: Option<&str>,
        record: &mut Record<'_>,
        offer: &Offer,
    ) -> usize {
        product.former_id = identity::former_id(record);
        if matches!(record.layout.variants, VariantStyle::Linked | VariantStyle::Below) {
            product.sku = record.code(Field::Sku).map(Into::into);
        }
        let edit = &mut product.edit;
        if record.is(Field::Kind, KINDS_WITH_VARIANTS) {
            edit.price = edit.price.filter(Option::is_some);
            edit.compare_at_price = edit.price.and(edit.compare_at_price);
        } else if self.knows_variants {
            edit.variants = Some(None);
        }
        let index = self.push(product, external_id, record, offer);
        self.register_links(index, record, is_enabled, visibility);
        index
    }

    fn push(
        &mut self,
        mut product: ListedProduct,
        external_id: Option<&str>,
        record: &Record<'_>,
        offer: &Offer,
    ) -> usize {
        let variants = record.layout.variants;
        if variants != VariantStyle::Linked {
            let last =
                self.first_rows.last().map(|head| head.option_names.clone()).unwrap_or_default();
            let offer = (variants == VariantStyle::Below).then(|| Box::new(*offer));
            self.first_rows.push(FirstRow {
                option_names: record.option_names(&last),
                offer,
                has_hidden_variant: false,
            });
        }
        product.edit.external_id = external_id.map(|id| Some(id.to_owned()));
        self.product_index.add(&product, self.products.len());
        self.products.push(product);
        self.products.len() - 1
    }

    /// Records the names by which other rows may refer to a product, and the children it lists.
    fn register_links(
        &mut self,
        index: usize,
        record: &mut Record<'_>,
        is_enabled: Option<bool>,
        visibility: Option<Visibility>,
    ) {
        if ![Field::Parent, Field::Children, Field::Parts].into_iter().any(|f| record.layout.has(f))
        {
            return;
        }
        let product = &self.products[index];
        let numbered = product.external_id().map(|number| format!("id:{number}"));
        let names = [Some(product.id.to_string()), product.sku.clone(), numbered];
        if record.is(Field::Kind, KINDS_WITH_VARIANTS) {
            self.links.parents.insert(index);
        }
        self.links.add_names(index, names.into_iter().flatten());
        if record.layout.format.has_open_options && record.is(Field::Kind, "variable") {
            self.links.open_options.offered.insert(index, record.option_lists().collect());
        }
        let children = record.children(Field::Children);
        let is_sold_out = product.edit.in_stock == Some(false);
        if record.layout.format.parent_stock_counts && is_sold_out && !children.is_empty() {
            self.links.sold_out.insert(index);
        }
        self.variant_rows += children.len();
        self.links.add_children(index, children);
        self.links.add_bundle_parts(record.children(Field::Parts));
        if is_enabled == Some(false) {
            self.links.disabled.insert(index);
        }
        if visibility == Some(Visibility::VariantOnly) {
            self.links.variant_only.insert(index);
        }
    }

    fn add_linked(&mut self, record: &mut Record<'_>) {
        let (offer, _) = record.offer();
        let mut variant = record.variant(&offer, &[]);
        // WooCommerce's -1 says that the product is a draft, and nothing of the variant.
        let is_parent_draft = record.raw(Field::Published).map(values::trim_number) == Some("-1");
        let format = record.layout.format;
        let lacks_price = format.variants_need_price && variant.price == Some(None);
        if record.is_enabled() == Some(false) && !is_parent_draft || lacks_price {
            variants::disable(&mut variant);
        }
        let mut open = Vec::new();
        if format.has_open_options {
            open.extend(
                record.option_lists().filter(|(_, all)| all.is_empty()).map(|(name, _)| name),
            );
        }
        let parent = record.get(Field::Parent, values::identifier).unwrap_or_default();
        let variation = Variation { variant, open, line: record.row.line };
        // A variable product with that SKU may still follow a simple one.
        if record.layout.has(Field::Kind) && !self.links.is_parent(parent) {
            self.links.defer(parent, variation);
        } else {
            self.links.attach(parent, variation, &mut self.products);
        }
        self.variant_rows += 1;
    }

    /// Adds a row, such as a variant or an image, that belongs to a product further up.
    fn add_below(&mut self, record: &mut Record<'_>, kind: &str) {
        // In formats with numeric ids, such a row has its own id and not its product's.
        let is_numbered = record.layout.format.columns.iter().any(|one| one.0 == Field::ExternalId);
        let index = match record.raw(Field::Id).filter(|_| !is_numbered) {
            Some(id) => values::whole_number(id)
                .unwrap_or(id)
                .parse()
                .ok()
                .and_then(|id| self.product_index.find(&id)),
            None => self.last,
        };
        if !words::is_variant(kind) && !words::is_one_of(kind, "image|media|video|rule") {
            return record.add_error(
                Field::Kind,
                "the row is neither a product, a variant nor an image; say which, or delete it",
            );
        }
        let Some(index) = index else { return record.note(Note::Orphan) };
        let (product, FirstRow { option_names, offer, has_hidden_variant }) =
            (&mut self.products[index], &mut self.first_rows[index]);
        if words::is_variant(kind) {
            let offer = record.offer().0.inherit(&offer.as_deref().copied().unwrap_or_default());
            let variant = record.variant(&offer, option_names);
            // A hidden product without options has its price in a variant, which is hidden along with it.
            let is_its_product = product.edit.published == Some(false)
                && variant.options.as_ref().is_none_or(VariantOptions::is_empty);
            if record.is_enabled() == Some(false) && !is_its_product {
                *has_hidden_variant = true;
            } else {
                variants::add(product, variant);
            }
            self.variant_rows += 1;
        } else if let Some(Some(image)) = record.image(self.options)
            && (!matches!(product.edit.image_url, Some(Some(_)))
                || record.is(Field::MainImage, "true"))
        {
            let edit = ProductEdit { image_url: Some(Some(image)), ..Default::default() };
            if record.check(&edit).is_empty() {
                product.edit.image_url = edit.image_url;
            }
        }
    }

    /// Adds a collection's row, which may name one of its products.
    fn add_mention(&mut self, record: &mut Record<'_>) {
        let id: Option<ProductId> = record.get(Field::Id, values::id);
        let index = id.map(|id| {
            self.product_index.find(&id).unwrap_or_else(|| {
                let product = ListedProduct {
                    line: record.row.line,
                    authority: Authority::Mention,
                    ..ListedProduct::new(id, ProductEdit::default())
                };
                let external_id = record.code(Field::ExternalId);
                self.push(product, external_id, record, &Offer::default())
            })
        });
        self.categories.add_to_collection(index, record, self.options);
    }

    pub fn finish(mut self, context: &mut ReadContext) -> Delta {
        let dropped = self.links.resolve(&mut self.products, &mut context.notes);
        for (index, product) in self.products.iter_mut().enumerate() {
            let (first_row, edit) = (self.first_rows.get(index), &mut product.edit);
            // If all its variants are hidden, a shopper has nothing to choose.
            if first_row.is_some_and(|it| it.has_hidden_variant)
                && !matches!(edit.variants, Some(Some(_)))
            {
                edit.in_stock = Some(false);
            }
            if self.allows_nameless_drafts && edit.name.is_none() && edit.published == Some(false) {
                product.authority = Authority::NamelessDraft;
            }
            let has_base_price = first_row.is_some_and(|it| it.offer.is_some());
            variants::finalize(product, self.knows_variants, has_base_price);
            if matches!(&product.edit.variants, Some(Some(all)) if all.len() > MAX_VARIANTS) {
                let cause = format!(
                    "the product has more than {MAX_VARIANTS} variants; split it into several"
                );
                context.problems.add(product.line, None, cause);
            }
        }
        let mut delta = Delta {
            categories: self.categories.finish(&self.products, &mut context.problems),
            products: self.products,
            withdrawn: Vec::new(),
            covers: self.covers,
        };
        delta.withdrawn = delta.take_products(&dropped).into_iter().map(|one| one.id).collect();
        delta.products.shrink_to_fit();
        delta
    }
}

/// Whether a row is a variant, and not just one more image.
fn has_offer(record: &Record<'_>) -> bool {
    [Field::Price, Field::Sku, Field::Stock, Field::Choice].into_iter().any(|f| record.is_filled(f))
        || record.layout.options.iter().any(|&(_, value)| !record.row.cell(value).text.is_empty())
}

fn is_blank_draft(record: &Record<'_>) -> bool {
    ![Field::Id, Field::ExternalId, Field::Name].into_iter().any(|it| record.is_filled(it))
        && record.is_draft()
}

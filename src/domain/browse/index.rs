//! One category in one market, laid out for filtering.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use fixedbitset::FixedBitSet;
use rust_decimal::Decimal;

use super::{
    Field, PageSort, PublicFields, Row, Slot,
    order::{Served, sort_by_score},
    query::folded,
    terms::Terms,
};
use crate::domain::{
    MarketId, Member, Product, ProductId, ServedCard, SoldOut, order::rules::FieldValue,
};

/// About what a slot takes, beside its card and its terms.
const SLOT_BYTES: usize = 300;
/// About what a whole product takes beside its texts, and what each of its variants does.
const PRODUCT_BYTES: usize = 1_500;
const VARIANT_BYTES: usize = 250;

#[derive(Clone)]
pub enum IndexedFields {
    /// An index for storefronts has no others, so none can leak.
    Public(Arc<PublicFields>),
    All,
    /// Every field, and the products themselves, for conditions to test.
    Whole,
}

pub(super) struct Listing {
    pub id: ProductId,
    /// Its [`ServedCard`] as JSON.
    pub card: Box<str>,
    pub price: Option<Decimal>,
    terms: Box<[u32]>,
    product: Option<Box<Product>>,
    bytes: usize,
}

pub struct CategoryIndex {
    market: Option<MarketId>,
    fields: IndexedFields,
    sold_out: SoldOut,
    expected: usize,
    slots: HashMap<ProductId, Slot>,
    /// These three are by slot. A product that has left has no row.
    pub(super) listings: Vec<Listing>,
    rows: Vec<Option<Row>>,
    pub(super) prices: Vec<f64>,
    pub(super) terms: Terms,
    curated: Vec<Slot>,
    served: Served,
    pub(super) is_served: FixedBitSet,
    /// By [`PageSort`], once each is asked for.
    sorted: [OnceLock<Vec<Slot>>; 3],
    listing_bytes: usize,
}

impl CategoryIndex {
    /// `expected` is how many members it is about to get.
    pub fn new(
        market: Option<MarketId>,
        fields: IndexedFields,
        sold_out: SoldOut,
        expected: usize,
    ) -> Self {
        Self {
            market,
            fields,
            sold_out,
            expected,
            slots: HashMap::with_capacity(expected),
            listings: Vec::with_capacity(expected),
            rows: Vec::with_capacity(expected),
            prices: Vec::with_capacity(expected),
            terms: Terms::default(),
            curated: Vec::with_capacity(expected),
            served: Served::default(),
            is_served: FixedBitSet::new(),
            sorted: Default::default(),
            listing_bytes: 0,
        }
    }

    /// Adds or replaces a member. [`Self::finish`] must follow before the next read.
    pub fn put(&mut self, member: &Member, product: Product) {
        let product =
            product.with_availability(member.state.availability).in_market(self.market.as_ref());
        let row = Row::new(member, &product);
        let listing = self.listing(product);
        let slot = *self.slots.entry(member.product.clone()).or_insert(self.listings.len() as Slot);
        let (at, slots) = (slot as usize, self.expected.max(self.listings.len() + 1));
        self.listing_bytes += listing.bytes;
        if at == self.listings.len() {
            self.terms.insert(&listing.terms, slot, slots);
            self.listings.push(listing);
            self.rows.push(None);
            self.prices.push(f64::NAN);
        } else {
            let old = std::mem::replace(&mut self.listings[at], listing);
            self.listing_bytes -= old.bytes;
            if old.terms != self.listings[at].terms {
                self.terms.remove(&old.terms, slot);
                self.terms.insert(&self.listings[at].terms, slot, slots);
            }
        }
        self.prices[at] = row.price;
        if self.rows[at].replace(row).is_none() {
            self.curated.push(slot);
        }
    }

    /// Each product may be put or removed only once before [`Self::finish`].
    pub fn remove(&mut self, product: &ProductId) {
        if let Some(slot) = self.slots.get(product) {
            self.rows[*slot as usize] = None;
        }
    }

    /// Works out the order, after members have been put and removed.
    pub fn finish(&mut self) {
        sort_by_score(&mut self.curated, &self.rows);
        self.served = Served::of(&self.curated, &self.rows, self.sold_out);
        self.is_served = FixedBitSet::with_capacity(self.listings.len());
        self.served.slots.iter().for_each(|slot| self.is_served.insert(*slot as usize));
        self.sorted = Default::default();
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.listing_bytes + self.terms.bytes
    }

    pub fn slots(&self) -> usize {
        self.listings.len()
    }

    pub fn id(&self, slot: Slot) -> &ProductId {
        &self.listings[slot as usize].id
    }

    /// The product's [`ServedCard`], as JSON.
    pub fn card(&self, slot: Slot) -> &str {
        &self.listings[slot as usize].card
    }

    /// The served members, in the sequence of a page.
    pub fn order(&self, sort: Option<PageSort>) -> &[Slot] {
        let Some(sort) = sort else { return &self.served.slots };
        self.sorted[sort as usize].get_or_init(|| self.served.sorted(&self.rows, sort))
    }

    pub fn rows(&self) -> Vec<Option<Row>> {
        self.rows.clone()
    }

    /// The sequence that a page had when, of these [`Self::rows`], some products had others or none. Those that the
    /// index does not know get a slot that matches nothing.
    pub fn past_order(
        &self,
        mut rows: Vec<Option<Row>>,
        then: Vec<(ProductId, Option<Row>)>,
        sold_out: SoldOut,
        sort: Option<PageSort>,
    ) -> Vec<Slot> {
        rows.resize(self.slots(), None);
        for (product, row) in then {
            match self.slots.get(&product) {
                Some(slot) => rows[*slot as usize] = row,
                None => rows.push(row),
            }
        }
        let mut curated = Vec::from_iter(0..rows.len() as Slot);
        sort_by_score(&mut curated, &rows);
        let served = Served::of(&curated, &rows, sold_out);
        let order = sort.map(|sort| served.sorted(&rows, sort)).unwrap_or(served.slots);
        order
            .into_iter()
            .map(|slot| if (slot as usize) < self.slots() { slot } else { Slot::MAX })
            .collect()
    }

    /// The members in curated order, if the index has them whole.
    pub fn products(&self) -> Option<impl Iterator<Item = &Product>> {
        let products =
            self.curated.iter().filter_map(|slot| self.listings[*slot as usize].product.as_deref());
        matches!(self.fields, IndexedFields::Whole).then_some(products)
    }

    pub fn members(&self) -> impl Iterator<Item = &ProductId> {
        self.curated.iter().map(|slot| self.id(*slot))
    }

    fn listing(&mut self, product: Product) -> Listing {
        let card: Box<str> =
            serde_json::to_string(&ServedCard::of(&product)).expect("a card is JSON").into();
        let (id, price, terms) =
            (product.card.id.clone(), product.card.price, self.terms_of(&product));
        let product = matches!(self.fields, IndexedFields::Whole).then(|| Box::new(product));
        let whole = product
            .as_ref()
            .map_or(0, |it| PRODUCT_BYTES + card.len() + VARIANT_BYTES * it.variants.len());
        Listing {
            bytes: SLOT_BYTES + card.len() + 12 * terms.len() + whole,
            id,
            card,
            price,
            terms,
            product,
        }
    }

    fn terms_of(&mut self, product: &Product) -> Box<[u32]> {
        let (fields, terms, mut found) = (&self.fields, &mut self.terms, Vec::new());
        let mut add = |field: Field, text: &str| {
            if !matches!(fields, IndexedFields::Public(public) if !public.contains(&field)) {
                found.extend(terms.find_or_add([(field, text)]));
            }
        };
        add(Field::InStock, if product.card.in_stock { "true" } else { "false" });
        product.tags.iter().for_each(|tag| add(Field::Tags, tag));
        for (name, value) in &product.attributes {
            for text in FieldValue::all_in(value).iter().map(ToString::to_string) {
                add(Field::Attribute(name.clone()), &text);
                if name == "brand" {
                    add(Field::Brand, &text);
                }
            }
        }
        for variant in product.variants.iter().filter(|it| it.in_stock && product.card.in_stock) {
            found.extend(terms.find_or_add(
                variant.options.iter().map(|(name, text)| (Field::Option(folded(name)), text)),
            ));
        }
        found.sort_unstable();
        found.dedup();
        found.into()
    }
}

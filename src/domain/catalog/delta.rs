//! What a source says about the catalog, be it a file, a feed or a shop.

use std::{borrow::Cow, collections::HashSet, sync::Arc};

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::{
    Product, ProductEdit, Variant, VariantEdit,
    market::{Market, MarketFields, MarketProductEdit},
    product::valid_attributes,
};
use crate::{
    domain::{CategoryId, MarketId, ProductId, Time, Version},
    refusal::{Refusal, refuse},
};

#[derive(Debug, Clone, Default)]
pub struct Delta {
    /// Products and categories are both in the order in which the source first names them.
    pub products: Vec<ListedProduct>,
    pub categories: Vec<ListedCategory>,
    /// Ids that the source has as variants of other products. A product with one is unpublished.
    pub withdrawn: Vec<ProductId>,
    pub covers: Coverage,
}

/// What a complete source lists in full, so that whatever it omits can be removed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Coverage {
    /// It lists every product.
    pub products: bool,
    /// It lists every category of each of its products.
    pub categories: bool,
    /// It lists every product of each of its collections.
    pub collections: bool,
}

#[derive(Debug, Clone)]
pub struct ListedProduct {
    /// The id for a new product. A stored product with the edit's `external_id` matches first.
    pub id: ProductId,
    /// Another id that the product may be stored under. It matches only one with no external id.
    pub former_id: Option<ProductId>,
    /// The product's line in the source, for error messages.
    pub line: u32,
    pub authority: Authority,
    /// The edit omits the fields that the source does not have.
    pub edit: ProductEdit,
    /// Sets these attributes, or removes those that are null, and leaves the others.
    pub attributes: AttributeEdits,
    /// The product's own SKU. It is kept as its only variant, unless it is its id or it has several.
    pub sku: Option<String>,
    /// If this is set, the source speaks for that market alone. Without an edit of its own, `edit` is read as one.
    pub market: Option<Box<(Arc<Market>, Option<MarketProductEdit>)>>,
    /// Replaces all its fields in these markets, along with the edit.
    pub markets: Box<[(MarketId, MarketFields)]>,
}

/// A map would take 600 bytes for a brand alone, and so double the memory of a large import.
pub type AttributeEdits = Vec<(Cow<'static, str>, Value)>;

/// How much a source may do to a product.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Authority {
    Full,
    /// Like `Full`, but the product is matched by id alone, whatever its external id.
    Addressed,
    /// The name is an unedited copy from an export, so it is used only for a new product.
    StaleName,
    /// The product is unpublished and has no name, so it is altered but never created.
    NamelessDraft,
    /// The source only refers to the product, and neither creates nor alters it.
    Mention,
}

#[derive(Debug, Clone, Default)]
pub struct ListedCategory {
    /// The name as the source first spells it.
    pub name: String,
    /// Without an id, the category is found by its name.
    pub id: Option<CategoryId>,
    /// The version at which Endcap exported it.
    pub version: Option<Version>,
    /// The start of that version's hash, unless the sheet has lost or never had it.
    pub version_check: Option<String>,
    /// Whether its order is a person's, as in a plain sheet, and not a platform's.
    pub is_by_hand: bool,
    /// Whether the category lists its products, rather than each product naming the category.
    pub is_collection: bool,
    /// Whether the source overrides the name and all members, even those edited in Endcap.
    pub is_whole: bool,
    /// Those with a position come first, by position; the others follow in the source's order.
    pub members: Vec<ListedMember>,
}

#[derive(Debug, Clone, Copy)]
pub struct ListedMember {
    /// An index into [`Delta::products`].
    pub product: usize,
    pub line: u32,
    /// Any number will do: `2.5` goes between 2 and 3.
    pub position: Option<f64>,
}

impl Delta {
    /// Keeps only what the source says of products, as a market's. Refuses prices in another currency.
    pub fn for_market(mut self, market: Market) -> Result<Self, Refusal> {
        let (id, currency) = (&market.id, &market.currency);
        for ListedProduct { edit, line, .. } in &self.products {
            if let Some(other) =
                edit.currency.iter().flatten().find(|it| !it.eq_ignore_ascii_case(currency))
            {
                refuse!(InvalidInput { field: "market" } =>
                    "line {line} has a price in {other}, but the `market` {id:?} is in {currency}");
            }
        }
        let market = Arc::new(market);
        self.products
            .iter_mut()
            .for_each(|product| product.market = Some(Box::new((market.clone(), None))));
        Ok(Self { products: self.products, ..Self::default() })
    }
    /// Takes out the products at these indexes, and the categories that this leaves empty.
    pub fn take_products(&mut self, indexes: &HashSet<usize>) -> Vec<ListedProduct> {
        if indexes.is_empty() {
            return vec![];
        }
        let mut kept = 0..;
        let places: Vec<_> = (0..self.products.len())
            .map(|index| if indexes.contains(&index) { None } else { kept.next() })
            .collect();
        for category in &mut self.categories {
            category.members.retain_mut(|member| {
                places[member.product].inspect(|&place| member.product = place).is_some()
            });
        }
        self.categories.retain(|category| !category.members.is_empty());
        let mut places = places.iter();
        self.products.extract_if(.., |_| places.next().is_some_and(Option::is_none)).collect()
    }
}

impl ListedCategory {
    pub fn has_positions(&self) -> bool {
        self.members.first().is_some_and(|member| member.position.is_some())
    }
}

impl ListedProduct {
    pub fn new(id: ProductId, edit: ProductEdit) -> Self {
        Self {
            id,
            former_id: None,
            line: 0,
            authority: Authority::Full,
            edit,
            attributes: vec![],
            sku: None,
            market: None,
            markets: Box::default(),
        }
    }

    pub fn addressed(id: ProductId, edit: ProductEdit) -> Self {
        Self { authority: Authority::Addressed, ..Self::new(id, edit) }
    }

    pub fn in_market(id: ProductId, market: &Arc<Market>, edit: MarketProductEdit) -> Self {
        Self {
            market: Some(Box::new((market.clone(), Some(edit)))),
            ..Self::addressed(id, ProductEdit::default())
        }
    }

    /// Merges the edit's attributes into the product's, where it would replace them.
    pub fn merging(mut self) -> Self {
        let sent = self.edit.attributes.take_if(|it| it.is_some()).flatten().unwrap_or_default();
        self.attributes = sent.into_iter().map(|(name, value)| (name.into(), value)).collect();
        self
    }

    pub fn external_id(&self) -> Option<&str> {
        self.edit.external_id.as_ref()?.as_deref()
    }

    /// Makes the edit keep the variants that a file leaves out, if it only updates some by their SKUs.
    fn keep_unlisted_variants(&mut self, old: &[Variant]) {
        let edit = &mut self.edit;
        let is_known = |sku: &String| old.iter().any(|old| old.sku.as_ref() == Some(sku));
        let is_update =
            |one: &VariantEdit| one.options.is_none() && one.sku.as_ref().is_some_and(is_known);
        let listed = match &mut edit.variants {
            Some(_) if edit.name.is_some() => return,
            Some(Some(listed)) if listed.iter().all(is_update) => std::mem::take(listed),
            // A single variant comes as the product's own SKU, price and stock.
            None | Some(None) if self.sku.as_ref().is_some_and(is_known) => vec![VariantEdit {
                sku: self.sku.take(),
                price: edit.price.take(),
                compare_at_price: edit.compare_at_price.take(),
                in_stock: edit.in_stock.take(),
                options: None,
            }],
            _ => return,
        };
        let updated = |old: &Variant| {
            let update = listed.iter().find(|one| one.sku == old.sku).cloned();
            update.unwrap_or_else(|| VariantEdit { sku: old.sku.clone(), ..VariantEdit::default() })
        };
        edit.variants = Some(Some(old.iter().map(updated).collect()));
    }

    pub fn apply(mut self, old: Option<&Product>, first_seen: Time) -> Result<Product, Refusal> {
        if let Some(old) = old.filter(|old| old.variants.len() > 1)
            && self.authority == Authority::Full
        {
            self.keep_unlisted_variants(&old.variants);
        }
        let Self { id, mut edit, .. } = self;
        match (self.authority, old) {
            (Authority::Mention, Some(old)) => return Ok(old.clone()),
            (Authority::StaleName, Some(_)) => edit.name = None,
            _ => {}
        }
        if let Some((market, own)) = self.market.map(|it| *it) {
            let Some(old) = old else {
                refuse!(UnknownProduct { product: id } => "product {id:?} is not in the catalog, and a market makes none; create it first")
            };
            return Ok(own
                .unwrap_or_else(|| MarketProductEdit::from_source(edit, old))
                .apply(&market, old));
        }
        if !self.attributes.is_empty() {
            let mut attributes = old.map(|old| old.attributes.clone()).unwrap_or_default();
            for (name, value) in self.attributes {
                match value {
                    Value::Null => attributes.remove(&*name),
                    value => attributes.insert(name.into(), value),
                };
            }
            if valid_attributes(&attributes).is_err() {
                refuse!(InvalidInput { product: id } =>
                    "the attributes of {id:?} would be more than 16 kB of JSON; remove some with null");
            }
            edit.attributes = Some(Some(attributes));
        }
        let has_several = edit.variants.is_none() && old.is_some_and(|old| old.variants.len() > 1);
        if let Some(sku) = self.sku.filter(|sku| sku != id.as_ref() && !has_several) {
            let card = old.map(|old| &old.card);
            edit.variants = Some(Some(vec![VariantEdit {
                sku: Some(sku),
                price: edit.price.or(card.map(|card| card.price)),
                compare_at_price: edit.compare_at_price.or(card.map(|card| card.compare_at_price)),
                in_stock: edit.in_stock.or(card.map(|card| card.in_stock)),
                options: None,
            }]));
        }
        let mut product = edit.apply(&id, old, first_seen)?;
        product.markets.extend(self.markets);
        product.markets.retain(|_, fields| *fields != MarketFields::default());
        Ok(product)
    }
}

/// Names with the same key are one category: they look alike but for case, width, surrounding
/// spaces and a platform's escaping.
pub fn category_key(name: &str) -> String {
    let name = html_escape::decode_html_entities(name).replace("\\/", "/");
    name.nfkc().collect::<String>().trim().to_lowercase().nfc().collect()
}

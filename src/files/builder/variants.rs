use std::{collections::HashSet, rc::Rc};

use crate::{
    domain::{
        ProductEdit,
        catalog::{VariantEdit, VariantOptions, delta::ListedProduct},
    },
    files::{
        Field,
        formats::{ListSyntax, VariantStyle},
        formula_guard::unguard,
        offer::Offer,
        record::Record,
        values,
    },
};

/// The names of a product's options, which most formats have only in its first row.
pub type OptionNames = Rc<[String]>;

impl Record<'_> {
    /// Reuses `last` if the names are the same, as they mostly are, to save memory.
    pub(super) fn option_names(&self, last: &OptionNames) -> OptionNames {
        let names = self.layout.options.iter().map(|&(name, _)| self.row.cell(name).text.trim());
        if names.clone().eq(last.iter()) { last.clone() } else { names.map(Into::into).collect() }
    }

    pub(super) fn variant(&mut self, offer: &Offer, names: &[String]) -> VariantEdit {
        let (price, compare_at_price) = offer.prices();
        let is_linked = self.layout.variants == VariantStyle::Linked;
        let is_id =
            self.layout.columns(Field::Sku).first() == self.layout.columns(Field::Id).first();
        let sku = match is_linked && !self.layout.has(Field::Sku) {
            true => self.code(Field::Id),
            // A column that is the same in all of a product's rows tells no variants apart.
            false if is_id && !is_linked => None,
            false => self.code(Field::Sku),
        };
        let variant = VariantEdit {
            sku: sku.map(Into::into),
            price: self.as_edit(Field::Price, price),
            compare_at_price: self.has_discount_cells().then_some(compare_at_price),
            in_stock: offer.in_stock,
            options: self.options(names),
        };
        self.check(&variant);
        variant
    }

    /// Returns `None` if the file has no columns for options.
    fn options(&self, names: &[String]) -> Option<VariantOptions> {
        let layout = self.layout;
        if layout.options.is_empty() && !layout.has(Field::Choice) && !layout.has(Field::Choices) {
            return None;
        }
        let text = |column| unguard(self.row.cell(column).text);
        let mut pairs = Vec::new();
        for (index, &(name_column, value_column)) in layout.options.iter().enumerate() {
            let inherited = names.get(index).map_or("", String::as_str);
            let known = [text(name_column), inherited].into_iter().find(|name| !name.is_empty());
            let (name, value) =
                (known.unwrap_or(layout.header_of(value_column)), text(value_column));
            match name.contains('|') {
                true => pairs.extend(name.split('|').zip(value.split('|'))),
                false => pairs.push((name, value)),
            }
        }
        pairs.extend(
            self.filled(Field::Choice).map(|column| (layout.header_of(column), text(column))),
        );
        pairs.extend(self.raw(Field::Choices).map(parse_choices).unwrap_or_default());
        // Shopify writes this pair for a product without options.
        pairs.retain(|&pair| pair != ("Title", "Default Title"));
        let pairs = pairs
            .into_iter()
            .map(|(name, value)| (self.option_text(name), self.option_text(without_swatch(value))));
        Some(pairs.filter(|(name, value)| !name.is_empty() && !value.is_empty()).collect())
    }

    fn option_text(&self, text: &str) -> String {
        self.unescape(text.trim()).replace("\\,", ",").replace('\0', "")
    }

    /// The options that the row names, each with the values that it lists.
    pub(super) fn option_lists(&self) -> impl Iterator<Item = (String, Vec<String>)> {
        let text = |column| unguard(self.row.cell(column).text);
        let named = self.layout.options.iter().filter(move |(name, _)| !text(*name).is_empty());
        named.map(move |&(name, values)| {
            let values = values::list(
                &self.unescape(text(values)).replace('\0', ""),
                ListSyntax::Between(","),
            );
            (self.option_text(text(name)), values)
        })
    }

    /// The variants or members of a group that the row names, each with its options.
    pub(super) fn children(&mut self, field: Field) -> Vec<(String, VariantOptions)> {
        let Some(text) = self.text(field) else { return vec![] };
        if !text.contains("sku=") {
            // Magento puts a quantity after each.
            let sku = |item: String| item.split('=').next().unwrap_or_default().to_owned();
            let items = values::list(text, ListSyntax::Between(",")).into_iter();
            return items.map(|item| (sku(item), VariantOptions::default())).collect();
        }
        let child = |text| {
            let mut pairs = parse_key_values(text);
            let (_, sku) = pairs.remove(pairs.iter().position(|(name, _)| *name == "sku")?);
            pairs.retain(|(name, value)| {
                !(name.is_empty() || value.is_empty() || *name == "default")
            });
            Some((sku.to_owned(), pairs.into_iter().collect()))
        };
        text.split('|').filter_map(child).collect()
    }
}

/// Wix writes a colour as `#ffffff:White` or `rgb(0,0,0):Black`.
fn without_swatch(value: &str) -> &str {
    let is_swatch = |swatch: &str| swatch.starts_with('#') || swatch.starts_with("rgb(");
    value.split_once(':').filter(|(swatch, _)| is_swatch(swatch)).map_or(value, |(_, name)| name)
}

/// Parses text such as `sku=TEE-S,size=1,5 l`, where a comma may be part of a value.
fn parse_key_values(text: &str) -> Vec<(&str, &str)> {
    let mut pairs = Vec::new();
    let mut rest = text;
    while let Some((before, value)) = rest.rsplit_once('=') {
        let (earlier, name) = before.rsplit_once(',').unwrap_or(("", before));
        pairs.push((name.trim(), value.trim()));
        rest = earlier;
    }
    pairs
}

/// BigCommerce's `Type=Swatch|Name=Color|Value=Red[#f00]Type=…`, or its older `[S]Size=M,[CS]Color=Red:#f00`.
fn parse_choices(text: &str) -> Vec<(&str, &str)> {
    let pairs: Vec<_> = match text.strip_prefix('[') {
        Some(older) => {
            older.split(",[").filter_map(|one| one.split_once(']')?.1.split_once('=')).collect()
        }
        None => text
            .split("Type=")
            .filter_map(|one| one.split_once("Name=")?.1.split_once("|Value="))
            .collect(),
    };
    let swatch = |value: &str| value.find('[').or(value.find(":#")).unwrap_or(value.len());
    pairs.into_iter().map(|(name, value)| (name, &value[..swatch(value)])).collect()
}

/// A variant that the shop has switched off cannot be bought at any price.
pub fn disable(variant: &mut VariantEdit) {
    (variant.price, variant.compare_at_price) = (Some(None), Some(None));
    variant.in_stock = Some(false);
}

pub fn is_named(variant: &VariantEdit) -> bool {
    variant.sku.is_some() || variant.options.as_ref().is_some_and(|options| !options.is_empty())
}

/// A first row with neither a SKU nor options is just its product, until a second makes it a variant.
pub fn promote_to_variant(product: &mut ListedProduct) {
    let ProductEdit { price, compare_at_price, in_stock, ref variants, .. } = product.edit;
    if !matches!(variants, Some(Some(_))) && (price.flatten().is_some() || in_stock.is_some()) {
        add(product, VariantEdit { price, compare_at_price, in_stock, ..VariantEdit::default() });
    }
}

pub fn add(product: &mut ListedProduct, variant: VariantEdit) {
    match &mut product.edit.variants {
        Some(Some(variants)) => variants.push(variant),
        none => *none = Some(Some(vec![variant])),
    }
}

/// Clears the product's price and stock where its variants give them, so that they are derived. A
/// base price that variants add to stays, because the shop's own lists show it.
pub fn finalize(product: &mut ListedProduct, file_knows_variants: bool, has_base_price: bool) {
    let edit = &mut product.edit;
    let keeps_price = has_base_price && edit.price.flatten().is_some();
    let Some(Some(variants)) = &mut edit.variants else { return };
    dedup(variants);
    if let [only] = &mut variants[..]
        && only.options.as_ref().is_none_or(VariantOptions::is_empty)
    {
        edit.price = only.price.filter(Option::is_some).or(edit.price);
        edit.compare_at_price = only.compare_at_price.or(edit.compare_at_price);
        edit.in_stock = only.in_stock.or(edit.in_stock);
        product.sku = only.sku.take();
        edit.variants = file_knows_variants.then_some(None);
        return;
    }
    variants.shrink_to_fit();
    product.sku = None;
    if !keeps_price && variants.iter().any(|variant| variant.price.flatten().is_some()) {
        let has_discount = variants.iter().any(|one| one.compare_at_price.flatten().is_some());
        edit.price = None;
        edit.compare_at_price = edit.compare_at_price.and((!has_discount).then_some(None));
    }
    if variants.iter().any(|variant| variant.in_stock.is_some()) {
        edit.in_stock = None;
    }
}

/// A variant may have a row for each of its categories, or for each place where it is stocked.
fn dedup(variants: &mut Vec<VariantEdit>) {
    if variants.len() < 2 {
        return;
    }
    let mut order: Vec<_> = (0..variants.len()).filter(|&at| is_named(&variants[at])).collect();
    // Of two rows, one with stock is kept.
    order.sort_by_key(|&at| variants[at].in_stock != Some(true));
    let mut seen = HashSet::new();
    order
        .retain(|&at| !seen.insert((&variants[at].sku, &variants[at].options, variants[at].price)));
    let (repeats, mut index): (HashSet<_>, _) = (order.into_iter().collect(), 0..);
    variants.retain(|_| !index.next().is_some_and(|at| repeats.contains(&at)));
}

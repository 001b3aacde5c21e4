//! Finds the product that each line of a file means.

use std::collections::{BTreeSet, HashMap};

use crate::{
    domain::{
        ProductId,
        leaders::orders::{Item, OrderFile, OrderLine},
    },
    error::Result,
    store::{Db, products, sales, skus},
};

/// A file with the products that fit each of its items.
pub struct MatchedOrders {
    pub(super) file: OrderFile,
    pub(super) candidates: Vec<Vec<ProductId>>,
}

impl MatchedOrders {
    /// An item is found by its SKU, else by its name. Either may also be a product's id. Of several products, those
    /// are meant that have the variant which it names.
    pub async fn new(db: &Db, file: OrderFile) -> Result<Self> {
        let codes = |item: &Item| [item.sku.clone(), item.name.clone()].into_iter().flatten();
        let all = BTreeSet::from_iter(file.items.iter().flat_map(codes));
        let ids = Vec::from_iter(all.iter().filter_map(|code| code.parse::<ProductId>().ok()));
        let unknown = products::unknown(db, &Vec::from_iter(&ids)).await?;
        let mut owners = skus::owners(db, &Vec::from_iter(all.iter().map(String::as_str))).await?;
        owners.extend(
            ids.into_iter().filter(|id| !unknown.contains(id)).map(|id| (id.to_string(), vec![id])),
        );
        let by_code =
            |item| codes(item).filter_map(|code| owners.get(&code)).min_by_key(|it| it.len());
        let only_by_code = |item| by_code(item).filter(|found| found.len() == 1);

        let rest = file.items.iter().filter(|item| only_by_code(item).is_none());
        let titles = Vec::from_iter(rest.flat_map(Item::titles).collect::<BTreeSet<_>>());
        let named = sales::named(db, &titles).await?;
        let by_title = |item: &Item| item.titles().find_map(|title| named.get(title));
        let fitting =
            |item| only_by_code(item).or_else(|| by_title(item)).or_else(|| by_code(item));
        let mut candidates = Vec::from_iter(
            file.items.iter().map(|item| fitting(item).cloned().unwrap_or_default()),
        );

        let rivals = Vec::from_iter(candidates.iter().filter(|it| it.len() > 1).flatten());
        let mut variants: HashMap<_, Vec<_>> = HashMap::new();
        for (product, values) in sales::options(db, &rivals).await? {
            variants.entry(product).or_default().push(values);
        }
        for (item, found) in file.items.iter().zip(&mut candidates) {
            let has_variant = |product: &ProductId| {
                variants.get(product).into_iter().flatten().any(|it| item.names_variant(it))
            };
            if found.iter().any(has_variant) {
                found.retain(has_variant);
            }
        }
        Ok(Self { file, candidates })
    }

    pub(super) fn product(&self, line: &OrderLine) -> Option<&ProductId> {
        let found = &self.candidates[line.item];
        found.first().filter(|_| found.len() == 1)
    }
}

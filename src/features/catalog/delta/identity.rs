//! Matches a source's products with the catalog's.

use std::collections::{HashMap, HashSet};

use super::{DeltaWriter, outcome::UnknownProduct};
use crate::{
    domain::{
        ProductEdit, ProductId,
        catalog::delta::{Authority, Delta, ListedProduct},
    },
    error::Result,
    refusal::Code,
    store::{
        Db,
        products::{self, Deleted},
    },
};

impl DeltaWriter<'_> {
    /// Gives each listed product the id that it has in the catalog.
    pub(super) async fn identify(&mut self, db: &Db, delta: &mut Delta) -> Result<()> {
        let matched = self.match_external_ids(db, &mut delta.products).await?;
        self.match_former_ids(db, &mut delta.products, &matched).await?;
        if !matched.is_empty() {
            self.resolve_id_clashes(&mut delta.products, &matched)?;
        }
        self.leave_out_unknown(db, delta).await?;

        // A product that is now only a variant of another is unpublished.
        let known = products::availability(db, &delta.withdrawn, Deleted::Excluded).await?;
        let on_sale = |id: &ProductId| known.get(id).is_some_and(|known| known.published);
        let edit = ProductEdit { published: Some(false), ..ProductEdit::default() };
        let withdrawn = std::mem::take(&mut delta.withdrawn).into_iter().filter(on_sale);
        delta.products.extend(withdrawn.map(|id| ListedProduct::new(id, edit.clone())));
        Ok(())
    }

    /// Returns each catalog id that was matched by external id, with the index of the listed product.
    async fn match_external_ids(
        &self,
        db: &Db,
        listed: &mut [ListedProduct],
    ) -> Result<HashMap<ProductId, usize>> {
        let may_match = |product: &&ListedProduct| product.authority != Authority::Addressed;
        let wanted = listed.iter().filter(may_match).filter_map(ListedProduct::external_id);
        let found = products::with_external_ids(db, &wanted.collect::<Vec<_>>()).await?;
        let mut matched = HashMap::new();
        for (index, product) in listed.iter_mut().enumerate() {
            let ids = product.external_id().and_then(|id| found.get(id));
            let Some(ids) = ids.filter(|_| product.authority != Authority::Addressed) else {
                continue;
            };
            if !ids.contains(&product.id) {
                product.id = ids[0].clone();
            }
            product.former_id = None;
            matched.entry(product.id.clone()).or_insert(index);
        }
        Ok(matched)
    }

    async fn match_former_ids(
        &self,
        db: &Db,
        listed: &mut [ListedProduct],
        matched: &HashMap<ProductId, usize>,
    ) -> Result<()> {
        let former: Vec<_> =
            listed.iter().filter_map(|product| product.former_id.clone()).collect();
        if former.is_empty() {
            return Ok(());
        }
        let mut free = products::without_external_id(db, &former).await?;
        for id in listed.iter().map(|product| &product.id).chain(matched.keys()) {
            free.remove(id);
        }
        for product in listed {
            if let Some(id) = product.former_id.take().filter(|id| free.remove(id)) {
                product.id = id;
            }
        }
        Ok(())
    }

    /// Ids never change, so a product that reuses the SKU or handle in another's id gets its external id appended.
    fn resolve_id_clashes(
        &mut self,
        listed: &mut [ListedProduct],
        matched: &HashMap<ProductId, usize>,
    ) -> Result<()> {
        let mut taken = HashSet::new();
        for (index, product) in listed.iter_mut().enumerate() {
            if matched.get(&product.id).is_some_and(|&owner| owner != index) {
                let own = product.external_id().map(|own| format!("{}-{own}", product.id).parse());
                product.id = own.and_then(Result::ok).unwrap_or_else(|| product.id.clone());
            }
            if !taken.insert(product.id.clone()) {
                let detail =
                    format!("another row is the product {:?}, by its external id", product.id);
                self.report_error(
                    product.line,
                    ["id", "external_id"],
                    Code::DuplicateProduct.because(detail),
                    "change the id in one of them",
                )?;
            }
        }
        Ok(self.check_errors()?)
    }

    /// Drops and reports the unknown products that a source only mentions, has as nameless drafts, or lists for a market.
    async fn leave_out_unknown(&mut self, db: &Db, delta: &mut Delta) -> Result<()> {
        let mentions = || {
            let all = delta.products.iter().enumerate();
            all.filter(|(_, product)| {
                product.market.is_some()
                    || matches!(product.authority, Authority::Mention | Authority::NamelessDraft)
            })
        };
        let ids: Vec<_> = mentions().map(|(_, product)| product.id.clone()).collect();
        let known = products::availability(db, &ids, Deleted::Excluded).await?;
        let unknown = mentions().filter(|(_, product)| !known.contains_key(&product.id));
        let unknown = unknown.map(|(index, _)| index).collect();
        for ListedProduct { id, line, .. } in delta.take_products(&unknown) {
            self.outcome.unknown.add(|| UnknownProduct { id, line });
        }
        Ok(())
    }
}

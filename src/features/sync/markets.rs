//! Keeps a market for each of the shop's. Markets that people have made are left alone.

use std::collections::{BTreeMap, HashSet};

use super::{ShopSync, identity::free_id};
use crate::{
    connectors::remote::{RemoteCatalog, RemoteMarket},
    domain::{CategoryId, MarketId, catalog::market::Market},
    engine::WriteContext,
    error::{Error, Result},
    features::catalog::markets::MarketEdit,
    store::markets,
};

/// Endcap's id for each of the shop's markets, by the shop's own.
pub type LinkedMarkets = BTreeMap<String, MarketId>;

impl ShopSync {
    /// Returns the id of each market that was found, or `None` where Endcap cannot have it, with a warning.
    pub(super) async fn follow_markets(
        &self,
        context: &WriteContext,
        found: &mut RemoteCatalog,
        linked: &mut LinkedMarkets,
    ) -> Result<Vec<Option<MarketId>>> {
        let stored = markets::all(&self.reads.get().await?).await?;
        for (external_id, id) in linked.clone() {
            if found.markets.iter().all(|market| market.id != external_id) {
                if stored.iter().any(|market| market.id == id) {
                    self.catalog.delete_market(context, &id).await?;
                }
                linked.remove(&external_id);
            }
        }
        let (mut taken, mut ids) = (HashSet::from_iter(linked.values().cloned()), Vec::new());
        for RemoteMarket { id: external_id, handle, name, currency } in &found.markets {
            // Someone has deleted it here, and its fields with it, so the connector must start afresh.
            if linked
                .get(external_id)
                .is_some_and(|id| stored.iter().all(|market| market.id != *id))
            {
                found.cursor.take();
            }
            let new_id = || free_id(handle, external_id, CategoryId::allows, &mut taken);
            let id = linked.get(external_id).cloned().unwrap_or_else(new_id);
            let market = Market { id: id.clone(), name: name.clone(), currency: currency.clone() };
            if !stored.contains(&market) {
                let edit = MarketEdit { name: Some(market.name), currency: Some(market.currency) };
                match self.catalog.put_market(context, &id, edit).await {
                    Err(Error::Refused(refusal)) => {
                        found
                            .warnings
                            .push(format!("the market “{name}” was left out: {}", refusal.detail));
                        ids.push(None);
                        continue;
                    }
                    saved => drop(saved?),
                }
            }
            linked.insert(external_id.clone(), id.clone());
            ids.push(Some(id));
        }
        Ok(ids)
    }
}

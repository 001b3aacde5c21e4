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
            let new_id = || free_id(handle, external_id, CategoryId::allows, &mut taken);
            let id = linked.entry(external_id.clone()).or_insert_with(new_id).clone();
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
            ids.push(Some(id));
        }
        Ok(ids)
    }
}

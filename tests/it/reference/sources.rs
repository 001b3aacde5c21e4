//! The part of a story in which feeds, rules, files and Shopify say what a category has.

use endcap::{features::sync::pull::Depth, jobs};
use rand::{RngExt, seq::IndexedRandom};
use reqwest::Method;
use serde_json::json;

use super::{
    category::Kind,
    shop::{Feed, Product},
    story::{Story, id_of},
};
use crate::app::{Reply, numbered};

impl Story {
    pub async fn feed(&mut self) {
        let count = self.random.random_range(1..6);
        let ids = numbered(12).sample(&mut self.random, count).cloned().collect();
        self.send_feed(ids).await;
    }

    pub async fn send_feed(&mut self, ids: Vec<String>) {
        let (mut sent, mut lines) = (vec![], vec![]);
        for id in ids {
            let (price, in_stock, published) = (
                self.random.random_range(1..7),
                self.random.random_bool(0.65),
                self.random.random_bool(0.9),
            );
            sent.push(json!({"id": id, "name": id, "price": price, "in_stock": in_stock, "published": published}));
            if self.shop.deleted.remove(&id).is_some() {
                self.shop.market.remove(&id);
            }
            let product = Product { price, in_stock, published };
            lines.push((id.clone(), self.shop.products.insert(id, product.clone()), product));
        }
        let id = id_of(&self.real.patch_products(json!(sent)).await.ok()["change"]);
        self.tell(format!("a feed of {} as {id:?}", json!(sent)));
        self.shop.feeds.extend(id.clone().map(|id| Feed { ids: vec![id], lines }));
        self.undoable.extend(id);
    }

    pub async fn apply_rules(&mut self) {
        self.tick(1);
        // The follower would otherwise see the category in between its rule's two changes.
        self.real.services.recipes.match_members(&"rule".parse().unwrap()).await.unwrap();
        jobs::ARRIVALS.run_due(&self.real.services).await;
        for category in ["rule", "follower"] {
            self.real.services.recipes.match_members(&category.parse().unwrap()).await.unwrap();
            self.follow_rule(category).await;
        }
    }

    /// A rule answers a write to products and a change to a category separately, so it may make two changes.
    pub async fn follow_rule(&mut self, category: &str) {
        let (mut leaving, mut joining) = self.shop.rule_changes(category);
        for (id, products) in self.real.made_by_rule(category, self.shop.now).await {
            let changes = [&mut leaving, &mut joining]
                .map(|all| Vec::from_iter(all.extract_if(.., |it| products.contains(it))));
            self.tell(format!("the rule of {category} takes and brings {changes:?} as {id}"));
            self.shop.exchange(category, Kind::Rule, changes.into(), Some(id.clone()));
            self.undoable.push(id);
        }
        assert_eq!(
            (leaving, joining),
            (vec![], vec![]),
            "the rule of {category} left something undone"
        );
    }

    /// Exports a category, moves a row or swaps two, and imports the sheet.
    pub async fn sheet(&mut self) {
        let category = self.category();
        let (list, path) = (self.shop.list(category), format!("/v1/categories/{category}/export"));
        let mut order = list.members();
        let [from, to] = [0; 2].map(|_| self.random.random_range(0..order.len().max(1)));
        let op = if from == to {
            return;
        } else if from.abs_diff(to) == 1 || self.random.random_bool(0.3) {
            order.swap(from, to);
            json!({"op": "swap", "a": order[from.min(to)], "b": order[from.max(to)]})
        } else {
            let id = order.remove(from);
            order.insert(to, id);
            let to_place = match (order[..to].last(), order.get(to + 1)) {
                (None, _) => json!("top"),
                (_, None) => json!("bottom"),
                (Some(above), Some(below))
                    if list.is_by_running_plan(list.get(above).unwrap().placed) =>
                {
                    json!({"before": below})
                }
                (Some(above), _) => json!({"after": above}),
            };
            json!({"op": "move", "products": [order[to]], "to": to_place})
        };
        let mut rows = self.real.sheet(&path).await;
        for row in &mut rows {
            let position = order.iter().position(|id| *id == row["id"]).unwrap() + 1;
            row.insert("position".into(), position.to_string());
        }
        let columns = Vec::from_iter(rows[0].keys());
        let lines = rows
            .iter()
            .map(|row| Vec::from_iter(columns.iter().map(|it| row[*it].as_str())).join(","));
        let header = Vec::from_iter(columns.iter().map(|it| it.as_str())).join(",");
        let id = self.upload("", [header].into_iter().chain(lines)).await;
        self.tell(format!("a sheet of {category} does {op} as {id:?}"));
        self.apply_by_hand(category, Kind::Import, &[op], id);
    }

    pub async fn upload(&self, query: &str, lines: impl Iterator<Item = String>) -> Option<String> {
        let request = self.real.request(Method::POST, &format!("/v1/imports{query}"));
        id_of(&Reply::to(request.body(Vec::from_iter(lines).join("\n"))).await.ok()["id"])
    }

    pub async fn import(&mut self) {
        let listed =
            self.own_products().into_iter().filter(|_| self.random.random_bool(0.75)).collect();
        self.import_members(listed).await;
    }

    /// Imports the whole catalog, with these products in the category `file`.
    pub async fn import_members(&mut self, listed: Vec<String>) {
        let name = |id: &String| if id.starts_with('s') { id.to_uppercase() } else { id.clone() };
        let row =
            |id| format!("{id},{},{}", name(id), if listed.contains(id) { "file" } else { "" });
        let lines =
            ["id,name,category".to_string()].into_iter().chain(self.shop.products.keys().map(row));
        let id = self.upload("?complete=true&confirm_removals=true", lines).await;
        let (category, list) = (&self.shop.categories["file"], self.shop.list("file"));
        let is_its_own = |id: &String| {
            let added = &category.log[list.get(id).unwrap().added];
            added.kind == Kind::Import && added.joined.contains(id)
        };
        let leaving = list
            .members()
            .into_iter()
            .filter(|id| !listed.contains(id) && is_its_own(id))
            .collect();
        let mut joining = Vec::from_iter(
            listed.iter().filter(|id| list.rank(id).is_none() && !category.keeps_out(id)).cloned(),
        );
        joining.sort();
        self.tell(format!("a complete import takes {leaving:?} and brings {joining:?} as {id:?}"));
        self.shop.exchange("file", Kind::Import, (leaving, joining), id.clone());
        self.undoable.extend(id);
    }

    pub async fn pull(&mut self) {
        let listed = Vec::from_iter(
            (0..9).map(|n| format!("s{n}")).filter(|_| self.random.random_bool(0.75)),
        );
        self.real.shopify.set_members("collection", &listed).await;
        self.pull_members(listed).await;
    }

    pub async fn pull_members(&mut self, listed: Vec<String>) {
        let (state, merged) = self
            .real
            .services
            .sync
            .pull_catalog(false, Some(Depth::Whole), usize::MAX)
            .await
            .unwrap();
        assert!(merged.is_some(), "{state:?}");
        let (members, id) = (
            self.shop.list("collection").members(),
            self.real.made("collection", "shopify", self.shop.now).await,
        );
        let beyond = |these: &[String], those: &[String]| {
            Vec::from_iter(these.iter().filter(|id| !those.contains(id)).cloned())
        };
        self.tell(format!("a pull lists {listed:?}"));
        self.shop.exchange(
            "collection",
            Kind::Pull,
            (beyond(&members, &listed), beyond(&listed, &members)),
            id,
        );
    }
}

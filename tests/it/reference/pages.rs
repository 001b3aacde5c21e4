//! The part of a story in which a market gets its own stock and prices, and shoppers filter and sort.

use chrono::TimeDelta;
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};
use reqwest::Method;
use serde_json::json;

use super::{
    shop::Shop,
    story::{CATEGORIES, Story},
};
use crate::app::{Reply, ids};

/// What differs about a product in the market.
#[derive(Debug, Clone, Default)]
pub struct Difference {
    price: Option<i64>,
    in_stock: Option<bool>,
    published: Option<bool>,
}

impl Shop {
    fn in_market(mut self) -> Self {
        for (id, product) in &mut self.products {
            let Difference { price, in_stock, published } =
                self.market.get(id).cloned().unwrap_or_default();
            product.price = price.unwrap_or(product.price);
            product.in_stock = in_stock.unwrap_or(product.in_stock);
            product.published = published.unwrap_or(product.published);
        }
        self
    }
}

impl Story {
    pub async fn feed_market(&mut self) {
        let (random, mut rows) = (&mut self.random, vec![]);
        for id in self.shop.products.keys().sample(random, 4) {
            let [in_stock, published] =
                [(); 2].map(|()| *[None, None, Some(true), Some(false)].choose(random).unwrap());
            let price = Some(random.random_range(0..7)).filter(|price| *price > 0);
            rows.push(
                json!({"id": id, "price": price, "in_stock": in_stock, "published": published}),
            );
            self.shop.market.insert(id.clone(), Difference { price, in_stock, published });
        }
        self.tell(format!("the market gets {}", json!(rows)));
        Reply::to(
            self.real
                .request(Method::PATCH, "/v1/products?market=m")
                .json(&json!({"products": rows})),
        )
        .await
        .ok();
    }

    /// Compares one random page, of now or of the past.
    pub async fn browse(&mut self) {
        let random = &mut self.random;
        let (category, least, is_sorted) =
            (CATEGORIES.choose(random).unwrap(), random.random_range(0..4), random.random());
        let mut query = format!(
            "price_min={least}&facets=in_stock&sort={}",
            if is_sorted { "-price" } else { "" }
        );
        let mut shop = self.shop.clone();
        if let Some(then) = self.past.choose(random).filter(|_| random.random_bool(0.3)) {
            query += &format!("&at={:?}", self.real.time(then.now) + TimeDelta::milliseconds(500));
            shop = then.clone();
        }
        if random.random_bool(0.7) {
            (query, shop) = (query + "&market=m", shop.in_market());
        }
        let (mut expected, sinks) =
            (shop.served(category), shop.categories[*category].settings["sold_out"] == "sink");
        expected.retain(|id| shop.products[id].price >= least);
        if is_sorted {
            expected
                .sort_by_key(|id| (sinks && !shop.products[id].in_stock, -shop.products[id].price));
        }
        let page = self.real.get(&format!("/v1/categories/{category}/top?{query}")).await.ok();
        assert_eq!(ids(&page), expected, "{query} in {category}");
        let in_stock =
            page["facets"]["in_stock"].as_array().unwrap().iter().find(|it| it["value"] == true);
        let count = expected.iter().filter(|id| shop.products[*id].in_stock).count();
        assert_eq!(
            in_stock.map_or(0, |it| it["count"].as_u64().unwrap()),
            count as u64,
            "{query} in {category}"
        );
    }
}

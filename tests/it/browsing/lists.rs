//! Random pages of a changing category, against plain lists.

use std::collections::{BTreeMap, BTreeSet};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::{TOP, patch};
use crate::app::{TestApp, ids, numbered};

const SIZE: usize = 150;
const FIELDS: [(&str, &[&str]); 6] = [
    ("brand", &["acme", "bolt", "élan", "rare"]),
    ("options.Size", &["s", "m", "l"]),
    ("options.Colour", &["red", "blue"]),
    ("in_stock", &["true", "false"]),
    ("tags", &["new", "sale"]),
    ("attributes.fabric", &["wool", "silk"]),
];

type Filters = BTreeMap<&'static str, Vec<&'static str>>;

fn product(random: &mut StdRng, id: &str) -> Value {
    let brand = if random.random_bool(0.02) {
        &"Rare"
    } else {
        ["Acme", "ACME", "Bolt", "Élan"].choose(random).unwrap()
    };
    let options =
        ["S", "M", "L"].into_iter().flat_map(|size| ["Red", "Blue"].map(|colour| (size, colour)));
    let variants = options.filter_map(|(size, colour)| {
        let (sku, options) =
            (format!("{id}-{size}-{colour}"), json!({"Size": size, "Colour": colour}));
        let (price, in_stock) = (random.random_range(1..20), random.random_bool(0.6));
        random
            .random_bool(0.4)
            .then(|| json!({"sku": sku, "options": options, "price": price, "in_stock": in_stock}))
    });
    let (variants, count) = (Vec::from_iter(variants), random.random_range(0..3));
    json!({
        "id": id, "variants": variants, "tags": Vec::from_iter(["New", "Sale"].sample(random, count)),
        "attributes": {"brand": brand, "fabric": (["Wool", "Silk"].choose(random))},
        "launched_at": format!("2020-01-{}T00:00:00Z", random.random_range(10..29)),
    })
}

fn price(product: &Value) -> Option<i64> {
    Some(product["price"].as_str()?.parse::<f64>().unwrap() as i64)
}

fn meets(product: &Value, filters: &Filters) -> bool {
    let has = |field: &str, value: &Value| {
        let text = value.as_str().map_or(value.to_string(), str::to_lowercase);
        filters.get(field).is_none_or(|wanted| wanted.contains(&&*text))
    };
    let fits = |it: &Value| {
        it["in_stock"] == true
            && has("options.Size", &it["options"]["Size"])
            && has("options.Colour", &it["options"]["Colour"])
    };
    let any = |list: &str, test: &dyn Fn(&Value) -> bool| {
        product[list].as_array().unwrap().iter().any(test)
    };
    has("brand", &product["attributes"]["brand"])
        && has("attributes.fabric", &product["attributes"]["fabric"])
        && has("in_stock", &product["in_stock"])
        && (!filters.contains_key("tags") || any("tags", &|tag| has("tags", tag)))
        && (!filters.keys().any(|it| it.starts_with("options"))
            || product["in_stock"] == true && any("variants", &fits))
}

async fn change_something(app: &TestApp, random: &mut StdRng) {
    let id = format!("p{}", random.random_range(0..SIZE));
    let (sku, flag) = (format!("{id}-M-Red"), random.random_bool(0.5));
    let op = match random.random_range(0..10) {
        0 | 1 => return drop(app.patch_products(json!([product(random, &id)])).await.ok()),
        2 => return drop(app.patch_products(json!([{"id": id, "in_stock": flag}])).await.ok()),
        3 => {
            return drop(
                patch(
                    app,
                    "products",
                    "market=se",
                    json!([{"id": id, "published": flag, "price": 7}]),
                )
                .await
                .ok(),
            );
        }
        4 => {
            return drop(
                patch(app, "variants", "market=se", json!([{"sku": sku, "in_stock": flag}])).await,
            );
        }
        5 => json!({"op": "pin", "product": id, "position": random.random_range(1..30)}),
        6 => json!({"op": "hide", "products": [id]}),
        7 => json!({"op": "remove", "products": [id]}),
        _ => json!({"op": "move", "products": [id], "to": "top"}),
    };
    app.change("c", json!({"ops": [op]})).await;
}

#[tokio::test]
async fn pages_and_counts_agree_with_plain_lists() {
    let app = TestApp::with_env(&[("ENDCAP_STOREFRONT_FIELDS", "tags, attributes.fabric")]).await;
    let (random, mut nonempty) = (&mut StdRng::seed_from_u64(1), 0);
    app.shelve("c", &numbered(SIZE)).await;
    app.put("/v1/categories/c", json!({"sold_out": "sink"})).await.ok();
    app.put("/v1/markets/se", json!({"currency": "SEK"})).await.ok();
    app.patch_products(numbered(SIZE).iter().map(|id| product(random, id)).collect()).await.ok();
    for _ in 0..100 {
        change_something(&app, random).await;
        let market = *["", "market=se&"].choose(random).unwrap();
        let served = app.all_ids(&format!("{TOP}?{market}limit=1000")).await;
        let catalog = app.all(&format!("/v1/products?{market}limit=1000")).await;
        let mut list = Vec::from_iter(
            served.iter().map(|id| catalog.iter().find(|it| it["id"] == *id).unwrap()),
        );

        let (count, sort) =
            (random.random_range(0..4), *["", "price", "-price", "newest"].choose(random).unwrap());
        let chosen = Vec::from_iter(FIELDS.sample(random, count));
        let filters = Filters::from_iter(chosen.into_iter().map(|(field, values)| {
            let count = random.random_range(1..3);
            (*field, values.sample(random, count).copied().collect())
        }));
        let range =
            random.random_bool(0.3).then(|| random.random_range(0..8)).map(|low| low..=low + 8);
        let mut query = format!("{market}sort={sort}");
        for (field, values) in &filters {
            query.extend(values.iter().map(|value| format!("&{field}={}", value.to_uppercase())));
        }
        query.extend(
            range.iter().map(|it| format!("&price_min={}&price_max={}", it.start(), it.end())),
        );

        list.sort_by_key(|it| {
            let day: i64 = it["launched_at"].as_str().unwrap()[8..10].parse().unwrap();
            let key = match sort {
                "" => 0,
                "newest" => -day,
                _ => {
                    price(it).map_or(i64::MAX, |price| if sort == "price" { price } else { -price })
                }
            };
            (it["in_stock"] == false, key)
        });
        let in_range = |it: &&&Value| {
            range.as_ref().is_none_or(|range| price(it).is_some_and(|it| range.contains(&it)))
        };
        let matches = |filters: &Filters| {
            Vec::from_iter(
                list.iter()
                    .filter(in_range)
                    .filter(|it| meets(it, filters))
                    .map(|it| it["id"].as_str().unwrap()),
            )
        };
        let (expected, facets) = (matches(&filters), FIELDS.map(|it| it.0).join(","));
        let page = app
            .storefront
            .get(&format!("{TOP}?{query}&limit=1000&facets=price,{facets}"))
            .await
            .ok();
        assert_eq!(ids(&page), expected, "{query}");
        assert_eq!(page["total"], expected.len());
        assert_eq!(
            app.storefront.get(&format!("/v1/categories/c/order?{query}")).await.ok()["ids"],
            json!(expected)
        );
        nonempty += usize::from(!expected.is_empty());

        for (field, values) in FIELDS {
            let total = |value| {
                matches(&filters.clone().into_iter().chain([(field, vec![value])]).collect()).len()
            };
            let expected = values
                .iter()
                .map(|it| (it.to_string(), total(*it) as u64))
                .filter(|(_, count)| *count > 0);
            let counted = page["facets"][field].as_array().unwrap().iter();
            let counted = counted.map(|it| {
                (
                    it["value"].to_string().trim_matches('"').to_lowercase(),
                    it["count"].as_u64().unwrap(),
                )
            });
            assert_eq!(
                BTreeSet::from_iter(counted),
                BTreeSet::from_iter(expected),
                "{field} of {query}"
            );
        }
        let prices = BTreeSet::from_iter(
            list.iter().filter(|it| meets(it, &filters)).filter_map(|it| price(it)),
        );
        let ends = ["min", "max"].map(|end| price(&json!({"price": page["facets"]["price"][end]})));
        assert_eq!(ends, [prices.first().copied(), prices.last().copied()], "{query}");
    }
    assert!(nonempty > 70, "{nonempty}");
}

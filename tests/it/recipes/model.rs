//! Random catalogs, conditions and recipes, against the contract's rules on plain JSON.

use std::cmp::Ordering;

use chrono::{TimeDelta, Utc};
use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};
use serde_json::{Value, json};

use super::{ids_where, rank};
use crate::app::{TestApp, numbered};

/// A product as it is sent, and what the model knows beside that.
struct Known {
    sent: Value,
    age_in_days: i64,
    /// Units sold, by how many days ago.
    sales: Vec<(i64, i64)>,
    is_gift: bool,
}

fn pick(random: &mut StdRng, from: Value) -> Value {
    from.as_array().unwrap().choose(random).unwrap().clone()
}

fn product(random: &mut StdRng, id: &str) -> Known {
    let age_in_days = random.random_range(0..60);
    let variant = |size| json!({"sku": format!("{id}-{size}"), "in_stock": random.random_bool(0.6), "options": {"Size": size}});
    let variants: Vec<_> = ["S", "M", "L", "XL"].map(variant)[..random.random_range(0..5)].into();
    let in_stock =
        variants.is_empty() && random.random() || variants.iter().any(|it| it["in_stock"] == true);
    let sent = json!({
        "id": id, "name": pick(random, json!(["Red Cap", "blue cap", "Green Scarf", "scarf"])),
        "price": pick(random, json!([null, 10, 20, 30, 40])), "compare_at_price": pick(random, json!([null, 20, 40, 80])),
        "tags": pick(random, json!([[], ["Sale"], ["new", "sale"], ["outlet"]])),
        "attributes": pick(random, json!([{}, {"brand": "Acme"}, {"brand": "Zeta", "weight": "9"}, {"weight": 10}])),
        "launched_at": Utc::now() - TimeDelta::days(age_in_days) - TimeDelta::hours(12),
        "variants": variants, "in_stock": in_stock,
    });
    let sales = (0..random.random_range(0..4))
        .map(|_| ([0, 3, 12, 25, 50][random.random_range(0..5)], random.random_range(1..4)));
    Known { sent, age_in_days, sales: sales.collect(), is_gift: random.random_bool(0.3) }
}

impl Known {
    fn values(&self, field: &Value) -> Vec<Value> {
        let Self { sent, .. } = self;
        let variants = sent["variants"].as_array().unwrap();
        let buyable = || variants.iter().filter(|it| it["in_stock"] == true);
        let value = match field.as_str() {
            None => json!(
                self.sales
                    .iter()
                    .filter(|(ago, _)| *ago < field["days"].as_i64().unwrap())
                    .map(|(_, n)| n)
                    .sum::<i64>()
            ),
            Some("discount") => json!(sent["price"].as_f64().map(|price| {
                sent["compare_at_price"].as_f64().map_or(0.0, |was| (1.0 - price / was).max(0.0))
            })),
            Some("variants_in_stock") if variants.is_empty() => {
                json!(u8::from(sent["in_stock"] == true))
            }
            Some("variants_in_stock") => json!(buyable().count() as f64 / variants.len() as f64),
            Some("options.Size") => buyable().map(|it| it["options"]["Size"].clone()).collect(),
            Some("brand") => sent["attributes"]["brand"].clone(),
            Some("attributes.weight") => sent["attributes"]["weight"].clone(),
            Some(plain) => sent[plain].clone(),
        };
        value
            .as_array()
            .cloned()
            .unwrap_or(vec![value])
            .into_iter()
            .filter(|it| !it.is_null())
            .collect()
    }

    fn matches(&self, condition: &Value) -> bool {
        let parts = |name: &str| {
            condition[name].as_array().map(|parts| parts.iter().map(|it| self.matches(it)))
        };
        let lower = |value: &Value| value.to_string().to_lowercase();
        let passes = |value: &Value| match condition
            .as_object()
            .unwrap()
            .iter()
            .find(|(name, _)| *name != "field")
            .unwrap()
        {
            (test, Value::Array(any)) if test == "is" => {
                any.iter().any(|it| lower(it) == lower(value))
            }
            (test, one) if test == "is" => lower(one) == lower(value),
            (test, text) if test == "contains" => {
                lower(value).contains(lower(text).trim_matches('"'))
            }
            (test, least) if test == "at_least" => number(value) >= number(least),
            (test, most) if test == "at_most" => number(value) <= number(most),
            (_, days) => self.age_in_days < days.as_i64().unwrap(),
        };
        match (parts("all"), parts("any"), condition.get("not")) {
            (Some(mut all), ..) => all.all(|it| it),
            (_, Some(mut any), _) => any.any(|it| it),
            (.., Some(part)) => !self.matches(part),
            _ if condition.get("in_category").is_some() => self.is_gift,
            _ => self.values(&condition["field"]).iter().any(passes),
        }
    }

    /// `Less` if it comes first.
    fn compare(&self, other: &Self, key: &Value) -> Ordering {
        let [a, b] = [self, other].map(|it| it.values(&key["by"]).pop());
        let (Some(a), Some(b)) = (&a, &b) else { return a.is_none().cmp(&b.is_none()) };
        let text = |value: &Value| value.to_string().to_lowercase();
        let order =
            number(a).zip(number(b)).map_or(text(a).cmp(&text(b)), |(a, b)| a.total_cmp(&b));
        if key["order"] == "desc" { order.reverse() } else { order }
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn condition(random: &mut StdRng, depth: usize) -> Value {
    let parts = |random: &mut StdRng| {
        Vec::from_iter((0..random.random_range(1..4)).map(|_| condition(random, depth - 1)))
    };
    match random.random_range(0..if depth == 0 { 1 } else { 6 }) {
        3 => json!({"all": parts(random)}),
        4 => json!({"any": parts(random)}),
        5 => json!({"not": condition(random, depth - 1)}),
        _ => pick(
            random,
            json!([
                {"field": "name", "contains": "CAP"}, {"field": "name", "is": "Scarf"}, {"field": "price", "at_most": 20},
                {"field": "price", "is": [10, 40]}, {"field": "discount", "at_least": 0.5}, {"field": "discount", "at_most": 0},
                {"field": "brand", "is": "acme"}, {"field": "tags", "is": ["sale", "outlet"]}, {"field": "tags", "contains": "e"},
                {"field": "in_stock", "is": false}, {"field": "variants_in_stock", "at_least": 0.5},
                {"field": "launched_at", "within_days": 20}, {"field": "attributes.weight", "at_least": 9.5},
                {"field": "options.Size", "is": "m"}, {"in_category": "gifts"},
                {"field": {"metric": "sales", "days": 30}, "at_least": 2}, {"field": {"metric": "sales", "days": 7}, "at_most": 0},
            ]),
        ),
    }
}

fn key(random: &mut StdRng) -> Value {
    let by = |random: &mut StdRng| {
        let fields = json!(["name", "price", "discount", "brand", "variants_in_stock", "launched_at", "attributes.weight", {"metric": "sales", "days": 20}]);
        json!({"by": pick(random, fields), "order": pick(random, json!(["asc", "desc"]))})
    };
    match random.random_range(0..5) {
        0 => json!({"first": condition(random, 1)}),
        1 => json!({"last": condition(random, 1)}),
        2 => {
            let mut blend = [by(random), by(random)];
            blend.iter_mut().for_each(|part| part["weight"] = json!(random.random_range(1..4)));
            json!({"blend": blend})
        }
        _ => by(random),
    }
}

fn sorted<'a>(mut order: Vec<&'a Known>, keys: &[Value]) -> Vec<&'a Known> {
    let all = order.clone();
    // Stable sorts, from the last key to the first.
    for key in keys.iter().rev() {
        let blended = |product: &Known| -> i64 {
            let part = |part: &Value| {
                let wins: i64 =
                    all.iter().map(|other| -(product.compare(other, part) as i64)).sum();
                wins * part["weight"].as_i64().unwrap()
            };
            key["blend"].as_array().unwrap().iter().map(part).sum()
        };
        match key.as_object().unwrap().keys().next().unwrap().as_str() {
            "first" => order.sort_by_key(|it| !it.matches(&key["first"])),
            "last" => order.sort_by_key(|it| it.matches(&key["last"])),
            "blend" => order.sort_by_cached_key(|it| -blended(it)),
            _ => order.sort_by(|a, b| a.compare(b, key)),
        }
    }
    order
}

fn ids<'a>(products: impl IntoIterator<Item = &'a Known>) -> Vec<String> {
    products.into_iter().map(|it| it.sent["id"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn random_conditions_and_recipes_agree_with_a_plain_model_and_a_second_run_records_nothing() {
    // No midnight passes there meanwhile.
    let zone =
        if (6..18).contains(&chrono::Timelike::hour(&Utc::now())) { "UTC" } else { "Etc/GMT-12" };
    let (app, random) =
        (TestApp::with_env(&[("ENDCAP_TIMEZONE", zone)]).await, &mut StdRng::seed_from_u64(5));
    let catalog: Vec<_> = numbered(40).iter().map(|id| product(random, id)).collect();
    let mut order: Vec<_> = catalog.iter().take(32).collect();
    order.shuffle(random);
    app.shelve("c", &ids(order.clone())).await;
    app.shelve("gifts", &ids(catalog.iter().filter(|it| it.is_gift))).await;
    app.patch_products(catalog.iter().map(|it| it.sent.clone()).collect()).await.ok();
    let sales = catalog
        .iter()
        .flat_map(|it| it.sales.iter().map(|sale| (&it.sent["id"], sale)))
        .enumerate();
    let signals = sales.map(|(n, (product, (ago, units)))| {
        json!({"id": n.to_string(), "product": product, "metric": "sales", "value": units, "at": Utc::now() - TimeDelta::days(*ago)})
    });
    app.post("/v1/signals", json!({"signals": signals.collect::<Vec<_>>()})).await.ok();

    for _ in 0..60 {
        let condition = condition(random, 3);
        let mut expected = ids(catalog.iter().filter(|it| it.matches(&condition)));
        expected.sort();
        assert_eq!(ids_where(&app, "/v1/products", &condition).await, expected, "{condition}");
        let expected = ids(order.iter().copied().filter(|it| it.matches(&condition)));
        assert_eq!(
            ids_where(&app, "/v1/categories/c/products", &condition).await,
            expected,
            "{condition}"
        );
    }
    for _ in 0..40 {
        let keys: Vec<_> = (0..random.random_range(1..4)).map(|_| key(random)).collect();
        let held: Vec<_> =
            order.iter().copied().enumerate().filter(|_| random.random_bool(0.1)).collect();
        app.apply("c", json!({"op": "release", "products": ids(order.clone())})).await;
        app.apply("c", json!({"op": "hold", "products": ids(held.iter().map(|(_, it)| *it))}))
            .await;
        app.put("/v1/recipes/r", json!({"rank": keys})).await.ok();
        order = sorted(order, &keys);
        order.retain(|it| held.iter().all(|(_, held)| held.sent["id"] != it.sent["id"]));
        held.into_iter().for_each(|(rank, it)| order.insert(rank, it));

        rank(&app, "c", "r").await;
        assert_eq!(app.curated("c").await, ids(order.clone()), "{}", json!(keys));
        assert_eq!(rank(&app, "c", "r").await["id"], Value::Null);
    }
    app.stores_agree("c").await;
}

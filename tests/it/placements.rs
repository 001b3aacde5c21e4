use std::collections::{BTreeMap, BTreeSet};

use chrono::{SecondsFormat, TimeDelta, Utc};
use endcap::{
    domain::Time,
    features::{
        paging::{Paging, Window},
        storefront::top::PageKey,
    },
    jobs::{EXPIRY, PLANS},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, from_value, json};

use crate::app::{Past, Stores, TestApp, letters, numbered};

const SECONDS: i64 = 240;
const SIZE: usize = 7;

fn stamp(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Micros, true)
}

fn time(value: &Value) -> Time {
    value.as_str().unwrap().parse().unwrap()
}

/// Seconds booked, delivered, sold out and other.
fn seconds(item: &Value) -> [i64; 4] {
    ["booked", "delivered", "sold_out", "other"]
        .map(|part| item[format!("{part}_seconds")].as_f64().unwrap().round() as i64)
}

/// A shop with no instance running, whose jobs would end old pins at the real time.
async fn unserved() -> (Stores, Past) {
    let stores = Stores::start().await;
    let past = stores.past().await;
    past.0.maintenance.migrate().await.unwrap();
    (stores, past)
}

/// What an onlooker noted in one second.
#[derive(Debug)]
struct Note {
    /// What `top` gave: each product, and whether it was in stock.
    top: Vec<(String, bool)>,
    /// Each pinned product, with its position and whether it was in stock.
    pins: Vec<(String, usize, bool)>,
}

async fn look(Past(shop): &Past) -> Note {
    let id = || "c".parse().unwrap();
    let answer = shop.storefront.top(PageKey::new(id(), 0, 100), None, None).await.unwrap();
    let top: Value = serde_json::from_slice(&answer.page.body).unwrap();
    let window = Window { offset: 0, paging: Paging { limit: 100, cursor: None } };
    let curated = json!(shop.arranging.curated(&id(), None, None, None, &window).await.unwrap());
    let (items, id) = (
        |page: &Value| page["items"].as_array().unwrap().clone(),
        |item: &Value| item["id"].as_str().unwrap().to_owned(),
    );
    let pin = |item: &Value| {
        Some((id(item), item["pin"]["position"].as_u64()? as usize, item["in_stock"] == true))
    };
    Note {
        top: items(&top).iter().map(|item| (id(item), item["in_stock"] == true)).collect(),
        pins: items(&curated).iter().filter_map(pin).collect(),
    }
}

/// Whatever is refused, such as a pin whose position is taken, simply does not happen.
async fn act(past: &Past, random: &mut StdRng, now: Time, last: Time) {
    let (shop, by, category) = (&past.0, &past.at(now), &"c".parse().unwrap());
    let product = format!("p{}", random.random_range(0..SIZE));
    let mut soon = |from: Time| (from + TimeDelta::seconds(random.random_range(1..40))).min(last);
    let (until, starts_at) = (soon(now), soon(now));
    let (ends_at, position) = (soon(starts_at), random.random_range(1..=SIZE));
    let until = random.random_bool(0.5).then_some(until);
    let pin = json!({"op": "pin", "product": product, "position": position});
    let op = match random.random_range(0..20) {
        0..=3 => json!({"op": "pin", "product": product, "position": position, "until": until}),
        4 => json!({"op": "unpin", "product": product}),
        5 => json!({"op": "hide", "products": [product], "until": until}),
        6..=7 => json!({"op": "show", "products": [product]}),
        8 => json!({"op": "move", "products": [product], "to": {"position": position}}),
        9 => json!({"op": "remove", "products": [product]}),
        10..=11 => json!({"op": "add", "products": [product]}),
        12..=15 => {
            let (in_stock, published) = (random.random_bool(0.6), random.random_bool(0.9));
            let edit = json!({"id": product, "in_stock": in_stock, "published": published});
            return past.products(now, json!([edit])).await;
        }
        16 => {
            let sold_out = ["keep", "sink", "hide"].choose(random).unwrap();
            return past.settings(now, "c", json!({"sold_out": sold_out})).await;
        }
        _ => {
            let ops = [&pin, &pin, &json!({"op": "hide", "products": [product]})];
            let plan = json!({"name": "Slot", "categories": ["c"], "ops": [ops.choose(random)],
                              "starts_at": starts_at, "ends_at": ends_at});
            return drop(shop.campaigns.create_plan(by, from_value(plan).unwrap()).await);
        }
    };
    drop(shop.arranging.change(by, category, from_value(json!({"ops": [op]})).unwrap()).await);
}

/// By product and position, given each note and how long it held.
fn tally<'a>(notes: impl Iterator<Item = (&'a Note, i64)>) -> BTreeMap<(String, usize), [i64; 4]> {
    let mut tally = BTreeMap::<_, [i64; 4]>::new();
    for (Note { top, pins }, seconds) in notes {
        for (product, position, in_stock) in pins {
            let is_delivered = top.get(position - 1) == Some(&(product.clone(), true));
            let times = tally.entry((product.clone(), *position)).or_default();
            times[0] += seconds;
            times[if is_delivered {
                1
            } else if *in_stock {
                3
            } else {
                2
            }] += seconds;
        }
    }
    tally
}

async fn stated(app: &TestApp, query: &str) -> BTreeMap<(String, usize), [i64; 4]> {
    let mut stated = BTreeMap::<_, [i64; 4]>::new();
    for item in app.auditor.all(&format!("/v1/placements?limit=7&{query}")).await {
        let key =
            (item["product"].as_str().unwrap().into(), item["position"].as_u64().unwrap() as usize);
        let sums = stated.entry(key).or_default();
        *sums = std::array::from_fn(|n| sums[n] + seconds(&item)[n]);
    }
    stated.retain(|_, times| times[0] > 0);
    stated
}

/// The diff must lead from one noted order to the other, in the fewest moves.
#[track_caller]
fn assert_leads(diff: &Value, Note { top: old, .. }: &Note, Note { top: new, .. }: &Note) {
    let items = |lists: &[&str]| -> Vec<Value> {
        lists.iter().flat_map(|list| diff[list].as_array().unwrap().clone()).collect()
    };
    let ids = |top: &[(String, bool)]| top.iter().map(|(id, _)| json!(id)).collect::<Vec<_>>();
    let rank = |position: &Value| position.as_u64().unwrap() as usize - 1;
    let (mut order, goal) = (ids(old), ids(new));
    let ranks: Vec<_> = order.iter().filter_map(|id| goal.iter().position(|it| it == id)).collect();

    let taken = items(&["removed", "moved"]);
    assert!(taken.iter().all(|item| order[rank(&item["from"])] == item["id"]), "{diff}");
    order.retain(|id| taken.iter().all(|item| item["id"] != *id));
    let mut put = items(&["added", "moved"]);
    put.sort_by_key(|item| rank(&item["to"]));
    put.iter().for_each(|item| order.insert(rank(&item["to"]), item["id"].clone()));
    assert_eq!(order, goal, "{diff}");

    let subset = |mask: u32| ranks.iter().enumerate().filter(move |(n, _)| mask >> n & 1 == 1);
    let rising = (0..1 << ranks.len()).filter(|mask| subset(*mask).map(|(_, r)| r).is_sorted());
    let may_stay = rising.map(u32::count_ones).max().unwrap() as usize;
    assert_eq!(items(&["moved"]).len(), ranks.len() - may_stay, "{diff}");

    let flipped = new.iter().filter(|(id, in_stock)| old.contains(&(id.clone(), !in_stock)));
    let altered =
        items(&["altered"]).into_iter().map(|it| json!([it["id"], it["after"]["in_stock"]]));
    assert_eq!(altered.collect::<Vec<_>>(), flipped.map(|it| json!(it)).collect::<Vec<_>>());
}

#[tokio::test]
async fn placements_and_served_diffs_agree_with_a_log_of_top_across_a_change_of_the_clocks() {
    let (stores, past) = unserved().await;
    let jobs = endcap::jobs::follow(&past.0).await.unwrap();
    // Two minutes later, Berlin's clocks went back from 03:00 to 02:00.
    let start: Time = "2025-10-26T02:58:00+02:00".parse().unwrap();
    let (second, eve) = (|n| start + TimeDelta::seconds(n), start - TimeDelta::days(1));
    past.products(eve, numbered(SIZE).iter().map(|id| json!({"id": id, "name": id})).collect())
        .await;
    let pin = json!({"op": "pin", "product": "p3", "position": 1});
    past.change(eve, "c", json!([{"op": "add", "products": numbered(SIZE)}, pin])).await;

    let (random, before) = (&mut StdRng::seed_from_u64(16), look(&past).await);
    let mut log = Vec::new();
    for n in 0..SECONDS {
        past.at(second(n));
        EXPIRY.run_due(&past.0).await;
        PLANS.run_due(&past.0).await;
        while n < SECONDS - 1 && random.random_bool(0.45) {
            act(&past, random, second(n), second(SECONDS - 1)).await;
        }
        log.push(look(&past).await);
    }
    drop(jobs);
    let app = TestApp::on(stores, &[("ENDCAP_TIMEZONE", "Europe/Berlin")]).await;

    let whole = tally(log.iter().map(|note| (note, 1)));
    assert!((1..4).all(|n| whole.values().filter(|times| times[n] > 0).count() >= 3), "{whole:?}");
    let pinned_by_plans =
        "SELECT count(*) FROM changes WHERE source = 'plan_start' AND 'pin' = ANY (actions)";
    assert!(app.count(pinned_by_plans).await >= 3);
    for from in (0..SECONDS).step_by(12) {
        let to = if from == 0 { SECONDS } else { random.random_range(from + 1..=SECONDS) };
        let span = format!("from={}&to={}", stamp(second(from)), stamp(second(to)));
        let notes = &log[from as usize..to as usize];
        assert_eq!(stated(&app, &span).await, tally(notes.iter().map(|note| (note, 1))), "{span}");
    }
    let (night, day) = (2 * 3600 + 58 * 60, 25 * 3600);
    let rest = [(&before, night), (log.last().unwrap(), day - night - SECONDS)];
    let all_day = tally(log.iter().map(|note| (note, 1)).chain(rest));
    assert_eq!(stated(&app, "category=c&period=day&date=2025-10-26").await, all_day);

    for from in (0..SECONDS).step_by(2) {
        let to = (from + [1, 2, 7, 60].choose(random).unwrap()).min(SECONDS - 1);
        let [a, b] = [from, to].map(|n| stamp(second(n) + TimeDelta::milliseconds(500)));
        let path = format!("/v1/categories/c/diff?order=served&from={a}&to={b}");
        assert_leads(&app.auditor.get(&path).await.ok(), &log[from as usize], &log[to as usize]);
    }
}

#[tokio::test]
async fn a_statement_has_each_pin_as_booked_under_the_brand_and_name_of_its_time() {
    let (stores, past) = unserved().await;
    let start: Time = "2025-06-01T12:00:00Z".parse().unwrap();
    let at = |second| start + TimeDelta::seconds(second);
    let product = |id, name, brand| json!({"id": id, "name": name, "attributes": {"brand": brand}});
    let catalog = [
        product("a", "=Kettle", "Acme"),
        json!({"id": "b", "name": "Mug", "attributes": {"Brand": "@Bolt"}}),
        product("c", "Jug", "Acme"),
    ];
    past.products(at(-9), json!(catalog)).await;
    let pin = |product, position, until: Option<i64>| json!([{"op": "pin", "product": product, "position": position, "until": until.map(at)}]);
    for category in ["kitchen", "gone", "unpinned"] {
        past.change(at(-9), category, json!([{"op": "add", "products": letters("abc")}])).await;
    }
    past.change(at(0), "kitchen", pin("a", 1, Some(5))).await;
    past.change(at(1), "gone", pin("b", 2, None)).await;
    past.change(at(2), "kitchen", pin("a", 1, Some(11))).await;
    past.products(at(3), json!([{"id": "a", "in_stock": false}])).await;
    past.0.catalog.delete_category(&past.at(at(7)), &"gone".parse().unwrap()).await.unwrap();
    past.change(at(20), "kitchen", pin("c", 9, None)).await;
    past.change(at(25), "kitchen", pin("c", 2, None)).await;
    past.products(at(30), json!([product("a", "Pot", "Bolt"), product("c", "Urn", "Zest")])).await;
    // Only now does anything run that ends the first pin.
    let app = TestApp::on(stores, &[]).await;

    let period = format!("from={}&to={}", stamp(at(0)), stamp(at(40)));
    let statement = async |query: &str| {
        let items = app.auditor.all(&format!("/v1/placements?{query}")).await;
        let line = |it: &Value| {
            let since = (time(&it["from"]) - start).num_seconds();
            json!([
                it["category"],
                it["product_name"],
                it["brand"],
                it["position"],
                since,
                seconds(it)
            ])
        };
        items.iter().map(line).collect::<Value>()
    };
    let kettle = json!(["kitchen", "=Kettle", "Acme", 1, 0, [11, 3, 8, 0]]);
    let mug = json!(["gone", "Mug", "@Bolt", 2, 1, [6, 6, 0, 0]]);
    let too_far = json!(["kitchen", "Jug", "Acme", 9, 20, [5, 0, 0, 5]]);
    let jug = |seconds| json!(["kitchen", "Jug", "Acme", 2, 25, [seconds, seconds, 0, 0]]);
    let urn = json!(["kitchen", "Urn", "Zest", 2, 30, [10, 10, 0, 0]]);
    for (filter, expected) in [
        ("", json!([kettle, mug, too_far, jug(5), urn])),
        ("&brand=acme", json!([kettle, too_far, jug(5)])),
        ("&brand=Zest", json!([urn])),
        ("&brand=Bolt", json!([])),
        ("&category=gone", json!([mug])),
        ("&product=a", json!([kettle])),
    ] {
        assert_eq!(statement(&format!("{period}{filter}")).await, expected, "{filter}");
    }
    let by_brand = app
        .auditor
        .all(&format!("/v1/categories/kitchen/exposure?{period}&top=1&group=brand"))
        .await;
    let by_brand =
        by_brand.iter().map(|it| json!([it["id"], it["seconds"].as_f64().unwrap().round()]));
    assert_eq!(by_brand.collect::<Value>(), json!([["Acme", 30.0], ["Bolt", 10.0]]));

    let ever = app.auditor.get("/v1/placements").await.ok();
    assert_eq!(ever["brands"], json!(["@Bolt", "Acme", "Zest"]));
    let running = ever["items"].as_array().unwrap().iter().map(|item| item["running"].clone());
    assert_eq!(running.collect::<Value>(), json!([false, false, false, false, true]));
    assert!(time(&ever["items"][4]["to"]) <= Utc::now());
    assert_eq!(statement("from=2999-01-01T00:00:00Z").await, json!([]));
    app.get("/v1/placements?category=never").await.refused(404, "not_found", "never");

    let late = app
        .auditor
        .get(&format!("/v1/placements?from={}&to={}", stamp(at(35)), stamp(at(36))))
        .await
        .ok();
    let item = &late["items"][0];
    assert_eq!(
        (time(&item["pinned_at"]).timestamp(), &item["actor"]),
        (at(25).timestamp(), &json!("maya"))
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    let heads = json!({"kitchen": item["head"], "(catalog)": late["catalog_head"]});
    std::fs::write(&file, heads.to_string()).unwrap();
    app.cli(&["verify", "--heads", file.path().to_str().unwrap()]).await;

    let sheet = app.auditor.sheet(&format!("/v1/placements?{period}&format=csv&limit=1")).await;
    let cells = |column| sheet.iter().map(|row| row[column].as_str()).collect::<Vec<_>>();
    assert_eq!(cells("product_name"), ["'=Kettle", "Mug", "Jug", "Jug", "Urn"]);
    assert_eq!(cells("brand")[1], "'@Bolt");
    assert_eq!(
        (cells("delivered_seconds")[0], &json!(cells("head_hash")[0])),
        ("3.0", &item["head"]["hash"])
    );
    let exposure =
        app.auditor.sheet(&format!("/v1/exposure?{period}&group=brand&format=csv")).await;
    let brands: BTreeSet<_> = exposure.iter().map(|row| row["id"].as_str()).collect();
    assert_eq!(brands, ["'@Bolt", "Acme", "Bolt", "Zest"].into());
}

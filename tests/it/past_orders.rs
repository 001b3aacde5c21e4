use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use rand::{SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    app::{TestApp, ids, letters, numbered},
    model::Model,
};

struct Moment {
    version: i64,
    at: DateTime<Utc>,
    curated: Vec<String>,
    served: Vec<String>,
}

fn stamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Micros, true)
}

/// What the category was after each change of a random history, which ends in its deletion.
async fn random_history(app: &TestApp, seed: u64) -> Vec<Moment> {
    let (random, sql) = (&mut StdRng::seed_from_u64(seed), app.stores.sql().await);
    let mut model = Model::shelved(app, 12, 9).await;
    let mut moments: Vec<Moment> = Vec::new();
    for step in 0..=120 {
        match step {
            0 => {}
            120 => drop(app.delete("/v1/categories/c").await.ok()),
            _ if step % 40 == 39 => assert_ne!(
                app.admin.post("/v1/categories/c/renormalize", json!({})).await.ok()["respaced"],
                0
            ),
            _ if step % 40 > 30 => {
                let op =
                    json!({"op": "move", "products": [model.order.last()], "to": {"position": 2}});
                model.apply(&op);
                app.apply("c", op).await;
            }
            _ => model.random_step(random, app).await,
        }
        let latest = sql
            .query_one("SELECT version, at FROM changes ORDER BY version DESC LIMIT 1", &[])
            .await
            .unwrap();
        let (curated, served) = if step < 120 {
            (app.curated("c").await, app.served("c").await)
        } else {
            (vec![], vec![])
        };
        if moments.last().is_none_or(|last| last.version < latest.get(0)) {
            moments.push(Moment { version: latest.get(0), at: latest.get(1), curated, served });
        }
    }
    assert_eq!(
        moments.len() as i64,
        moments[moments.len() - 1].version - 1,
        "a version went unseen"
    );
    moments
}

fn position(order: &[String], id: &str) -> Option<usize> {
    order.iter().position(|other| other == id).map(|index| index + 1)
}

#[tokio::test]
async fn every_version_reads_as_it_was_served() {
    let app = TestApp::start().await;
    let moments = random_history(&app, 5).await;
    for (n, moment) in moments.iter().enumerate() {
        let just_before_next =
            moments.get(n + 1).map_or(moment.at, |next| next.at - TimeDelta::microseconds(1));
        for when in [
            format!("version={}", moment.version),
            format!("at={}", stamp(moment.at)),
            format!("at={}", stamp(just_before_next)),
        ] {
            assert_eq!(
                app.auditor.all_ids(&format!("/v1/categories/c/products?limit=7&{when}")).await,
                moment.curated
            );
            assert_eq!(
                app.auditor.all_ids(&format!("/v1/categories/c/top?limit=7&{when}")).await,
                moment.served,
                "{when}"
            );
        }
    }
    assert_eq!(
        app.auditor.get("/v1/categories/c/top?at=2020-01-01T00:00:00Z").await.ok()["total"],
        0
    );
}

#[tokio::test]
async fn timelines_and_exposure_equal_a_brute_force_replay() {
    let app = TestApp::start().await;
    let moments = random_history(&app, 6).await;
    for id in numbered(12) {
        let mut expected: Vec<_> = moments
            .iter()
            .map(|m| (m.version, position(&m.curated, &id), position(&m.served, &id)))
            .collect();
        expected.insert(0, (0, None, None));
        expected.dedup_by_key(|(_, curated, served)| (*curated, *served));
        let items =
            app.auditor.all(&format!("/v1/categories/c/products/{id}/timeline?limit=11")).await;
        let found: Vec<_> = items
            .iter()
            .map(|item| json!([item["version"], item["position"], item["served_position"]]))
            .collect();
        assert_eq!(json!(found), json!(expected[1..]), "{id}");
    }

    for (top, first, last) in [(1, 0, moments.len() - 1), (3, 10, 60), (5, 33, 34), (20, 40, 90)] {
        let (from, to) = (
            moments[first].at + TimeDelta::microseconds(7),
            moments[last].at - TimeDelta::microseconds(7),
        );
        let mut expected = BTreeMap::new();
        for pair in moments[first..=last].windows(2) {
            let micros = (pair[1].at.min(to) - pair[0].at.max(from)).num_microseconds().unwrap();
            pair[0]
                .served
                .iter()
                .take(top)
                .for_each(|id| *expected.entry(id.clone()).or_insert(0) += micros);
        }
        let path = format!(
            "/v1/categories/c/exposure?limit=4&top={top}&from={}&to={}",
            stamp(from),
            stamp(to)
        );
        let items = app.auditor.all(&path).await;
        let micros = |item: &Value| (item["seconds"].as_f64().unwrap() * 1e6).round() as i64;
        assert!(items.is_sorted_by_key(|item| -micros(item)));
        assert_eq!(
            items
                .iter()
                .map(|item| (item["id"].as_str().unwrap().into(), micros(item)))
                .collect::<BTreeMap<String, _>>(),
            expected
        );
    }
}

#[tokio::test]
async fn a_diff_names_the_fewest_moves() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcdef")).await;
    app.stock(&letters("z")).await;
    for id in letters("abcde") {
        app.send_to("c", &id, json!("bottom")).await;
    }
    app.change(
        "c",
        json!({"ops": [{"op": "remove", "products": ["c"]}, {"op": "add", "products": ["z"]}]}),
    )
    .await
    .ok();

    let diff = app
        .auditor
        .get(&format!("/v1/categories/c/diff?from=2&to={}", stamp(Utc::now())))
        .await
        .ok();

    let item = |id: &str, from: Value, to: Value| json!([{"id": id, "name": format!("Product {id}"), "from": from, "to": to}]);
    let (added, removed) = (item("z", json!(null), json!(6)), item("c", json!(3), json!(null)));
    assert_eq!(
        diff,
        json!({"from": 2, "to": 8, "added": added, "removed": removed, "moved": item("f", json!(6), json!(1))})
    );
}

#[tokio::test]
async fn exposure_splits_at_local_midnight_and_counts_a_product_once_across_the_shop() {
    let app = TestApp::with_env(&[("ENDCAP_TIMEZONE", "Europe/Berlin")]).await;
    let brand = |id, brand| json!({"id": id, "name": id, "attributes": {"brand": brand}});
    app.patch_products(json!([brand("a", "Acme"), brand("b", "Acme"), {"id": "c", "name": "c"}]))
        .await
        .ok();
    let (past, at) = (app.stores.past().await, |time: &str| time.parse().unwrap());
    let add = |products| json!([{"op": "add", "products": letters(products)}]);
    // Clocks went forward at 02:00 on 30 March 2025.
    past.change(at("2025-03-29T22:00:00+01:00"), "c", add("abc")).await;
    past.change(at("2025-03-30T04:00:00+02:00"), "c", json!([{"op": "swap", "a": "a", "b": "b"}]))
        .await;
    past.change(at("2025-03-30T01:00:00+01:00"), "d", add("ac")).await;
    past.change(at("2025-03-30T06:00:00+02:00"), "d", json!([{"op": "remove", "products": ["a"]}]))
        .await;

    for (path, expected) in [
        ("categories/c/exposure?date=2025-03-29", json!([["a", 2]])),
        ("categories/c/exposure?date=2025-03-30", json!([["b", 20], ["a", 3]])),
        ("categories/c/exposure?date=2025-03-26&period=week", json!([["b", 20], ["a", 5]])),
        ("categories/c/exposure?date=2025-03-01&period=month", json!([["b", 44], ["a", 5]])),
        ("exposure?date=2025-03-30", json!([["b", 20], ["c", 18], ["a", 5]])),
        ("exposure?date=2025-03-30&group=brand", json!([["Acme", 25], [null, 18]])),
        ("exposure?date=2999-01-01", json!([])),
    ] {
        let items = app.auditor.all(&format!("/v1/{path}&top=1")).await;
        let hours = |item: &Value| {
            json!([item["id"], (item["seconds"].as_f64().unwrap() / 3600.0).round() as i64])
        };
        assert_eq!(items.iter().map(hours).collect::<Value>(), expected, "{path}");
        assert!(items.iter().all(|item| item["running"] == false));
    }

    let ongoing =
        async || app.auditor.get("/v1/exposure?top=1&from=2025-01-01T00:00:00Z").await.ok();
    let (first, second) = (ongoing().await, ongoing().await);
    let running = first["items"]
        .as_array()
        .unwrap()
        .iter()
        .zip(ids(&first))
        .filter(|(item, _)| item["running"] == true);
    assert_eq!(
        running.map(|(_, id)| id).collect::<BTreeSet<_>>(),
        letters("bc").into_iter().collect()
    );
    assert!(second["items"][0]["seconds"].as_f64() > first["items"][0]["seconds"].as_f64());
}

#[tokio::test]
async fn a_served_diff_has_the_names_and_prices_of_both_times() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    let from = stamp(Utc::now());
    app.apply("c", json!({"op": "hide", "products": ["a"]})).await;
    app.patch_products(json!([{"id": "a", "name": "New"}, {"id": "c", "price": "9.50"}]))
        .await
        .ok();

    let diff = app.get(&format!("/v1/categories/c/diff?order=served&from={from}")).await.ok();

    assert_eq!(diff["removed"], json!([{"id": "a", "name": "Product a", "from": 1, "to": null}]));
    let [altered] = &diff["altered"].as_array().unwrap()[..] else { panic!("{diff}") };
    assert_eq!(
        json!([
            altered["from"],
            altered["to"],
            altered["before"]["price"],
            altered["after"]["price"]
        ]),
        json!([3, 2, null, "9.50"])
    );
}

#[tokio::test]
async fn moments_step_from_change_to_change_and_pass_over_respacing() {
    let app = TestApp::start().await;
    random_history(&app, 7).await;
    let mut expected = app.auditor.all("/v1/history/changes?limit=1000").await;
    let expected: Vec<_> = expected.iter_mut().map(|it| it["items"][0]["version"].take()).collect();

    let (mut found, mut query) = (Vec::new(), String::new());
    loop {
        let moment = app.auditor.get(&format!("/v1/categories/c/moment{query}")).await.ok();
        assert_eq!(moment["next"]["version"], json!(found.last()));
        assert_eq!(moment["settings"]["deleted"], found.is_empty());
        found.push(moment["current"]["version"].clone());
        let Some(at) = moment["previous"]["at"].as_str() else { break };
        query = format!("?at={at}");
    }
    assert_eq!(found, expected);
    assert!((found.len() as i64) < found[0].as_i64().unwrap());
}

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Reply, TestApp, eventually, ids, letters, numbered};

#[tokio::test]
async fn a_move_reaches_the_storefront_at_once_with_a_new_etag() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    let details =
        json!({"price": "29.90", "currency": "EUR", "image_url": "https://img.example/c.jpg"});
    app.put("/v1/products/c", details).await.ok();
    let before = app.storefront.get("/v1/categories/c/top?limit=2").await;

    let receipt = app.send_to("c", "c", json!("top")).await;

    let after = app.storefront.get("/v1/categories/c/top?limit=2").await;
    let page = after.ok();
    assert_eq!(ids(&page).concat(), "ca");
    assert_eq!((&page["version"], &page["total"]), (&receipt["version"], &json!(3)));
    let card = json!({
        "position": 1, "id": "c", "name": "Product c", "price": "29.90", "currency": "EUR",
        "image_url": "https://img.example/c.jpg", "url": null, "in_stock": true, "compare_at_price": null,
        "brand": null, "external_id": null,
    });
    assert_eq!(page["items"][0], card);
    assert_ne!(before.header("etag"), after.header("etag"));
    assert_eq!(app.stores.redis.order("c").await.concat(), "cab");
}

#[tokio::test]
async fn a_move_among_50_000_writes_one_score_and_one_history_row() {
    let app = TestApp::start().await;
    let mut expected = numbered(50_000);
    app.shelve("c", &expected).await;

    let body = json!({"ops": [{"op": "move", "products": ["p649"], "to": {"position": 2}}], "reason": "sale"});
    let receipt = app.change("c", body).await.ok();

    for table in ["members", "ranking_history"] {
        assert_eq!(
            app.count(&format!(
                "SELECT count(*) FROM {table} WHERE version = {}",
                receipt["version"]
            ))
            .await,
            1
        );
    }
    let row = &app.auditor.get("/v1/history?category=c&limit=1").await.ok()["items"][0];
    let told = ["change", "actor", "reason", "action", "product", "from", "to"]
        .map(|field| row[field].clone());
    assert_eq!(Value::from(told), json!([receipt["id"], "maya", "sale", "move", "p649", 650, 2]));
    expected[1..650].rotate_right(1);
    assert_eq!(app.served("c").await, expected);
}

#[tokio::test]
async fn a_swap_exchanges_two_scores_through_its_own_script() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.stores.redis.run(&["SCRIPT", "FLUSH"]).await;

    app.apply("c", json!({"op": "swap", "a": "a", "b": "b"})).await;

    let rows = app.auditor.all("/v1/history?action=swap").await;
    assert_eq!(rows.len(), 2);
    assert_eq!(
        (&rows[0]["old_score"], &rows[0]["new_score"]),
        (&rows[1]["new_score"], &rows[1]["old_score"])
    );
    assert_eq!(app.stores.redis.order("c").await.concat(), "bac");
    let source = include_str!("../../lua/swap.lua")
        .replace("--[[ group.lua ]]", include_str!("../../lua/group.lua"));
    let loaded: Vec<bool> =
        app.stores.redis.query(&["SCRIPT", "EXISTS", redis::Script::new(&source).get_hash()]).await;
    assert_eq!(loaded, [true]);
}

#[tokio::test]
async fn arrange_rewrites_the_fewest_scores() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("xabcde")).await;
    let receipt = app.apply("c", json!({"op": "arrange", "products": ["a", "b", "c"]})).await;
    assert_eq!(app.curated("c").await.concat(), "abcxde");
    assert_eq!(
        receipt["items"],
        json!([{"category": "c", "product": "x", "action": "move", "from": 1, "to": 4}])
    );
}

#[tokio::test]
async fn changes_that_alter_nothing_and_dry_runs_record_nothing() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    let version = app.version("c").await;

    let there_and_back =
        json!([{"op": "swap", "a": "a", "b": "b"}, {"op": "move", "products": ["a"], "to": "top"}]);
    let receipt = app.change("c", json!({"ops": there_and_back})).await.ok();
    assert_eq!((&receipt["id"], &receipt["version"]), (&Value::Null, &json!(version)));

    let ops = json!({"ops": [{"op": "move", "products": ["a"], "to": "bottom"}]});
    let receipt = app.post("/v1/categories/c/changes?dry_run=true", ops).await.ok();
    assert_eq!(
        receipt["items"],
        json!([{"category": "c", "product": "a", "action": "move", "from": 1, "to": 3}])
    );
    assert_eq!((app.version("c").await, app.served("c").await.concat()), (version, "abc".into()));
}

#[tokio::test]
async fn editors_conflict_only_over_the_same_product() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let base = app.version("c").await;
    app.colleague("jonas").await.send_to("c", "d", json!("top")).await;
    app.put("/v1/products/b", json!({"in_stock": false})).await.ok();
    let edit = async |op| app.change("c", json!({"ops": [op], "base_version": base})).await;

    edit(json!({"op": "move", "products": ["b"], "to": {"before": "d"}})).await.ok();

    let problem = edit(json!({"op": "swap", "a": "a", "b": "d"})).await.refused(
        409,
        "conflict",
        r#"jonas moved "d" at 20"#,
    );
    assert_eq!((&problem["product"], &problem["actor"]), (&json!("d"), &json!("jonas")));
    edit(json!({"op": "sort", "by": "name"})).await.refused(409, "conflict", "moved");
    assert_eq!(app.curated("c").await.concat(), "bdac");
}

#[tokio::test]
async fn a_seen_version_is_no_conflict_but_one_before_it_is() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let base = app.version("c").await;
    app.colleague("jonas").await.send_to("c", "d", json!("top")).await;
    app.send_to("c", "c", json!("top")).await;
    let own = app.version("c").await;
    let lower = async |products| {
        let ops = json!([{"op": "move", "products": letters(products), "to": "bottom"}]);
        app.change("c", json!({"ops": ops, "base_version": base, "seen_versions": [own]})).await
    };

    lower("cd").await.refused(409, "conflict", r#"jonas moved "d""#);
    lower("ca").await.ok();
    assert_eq!(app.curated("c").await.concat(), "dbca");
}

#[tokio::test]
async fn members_are_read_by_their_ids_now_then_and_in_a_plan() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let before = app.version("c").await;
    app.send_to("c", "d", json!("top")).await;
    let ops = json!([{"op": "remove", "products": ["d"]}]);
    let plan = app.post("/v1/categories/c/plans", json!({"name": "Later", "ops": ops})).await.ok();
    let ids = r#"ids=["b","d","nobody"]"#;

    for (path, expected) in [
        (format!("categories/c/products?{ids}"), json!([["d", 1], ["b", 3]])),
        (format!("categories/c/products?{ids}&version={before}"), json!([["b", 2], ["d", 4]])),
        (format!("plans/{}/products?{ids}", plan["id"].as_str().unwrap()), json!([["b", 2]])),
    ] {
        let items = app.auditor.all(&format!("/v1/{path}&limit=1")).await;
        let found = items.iter().map(|item| json!([item["id"], item["position"]]));
        assert_eq!(found.collect::<Value>(), expected, "{path}");
    }
    let both = app.get(&format!("/v1/categories/c/products?{ids}&q=b")).await;
    both.refused(422, "invalid_input", "without `q`");
}

#[tokio::test]
async fn an_idempotency_key_gives_its_first_answer_to_its_own_caller() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcd")).await;
    let down =
        |product: &str| json!({"ops": [{"op": "move", "products": [product], "to": {"by": 1}}]});
    let send = async |api: &crate::app::Api, query: &str, body: Value| {
        let request = api.request(Method::POST, &format!("/v1/categories/c/changes{query}"));
        Reply::to(request.header("idempotency-key", "k").json(&body)).await
    };

    send(&app, "?dry_run=true", down("a")).await.ok();
    send(&app, "", down("z")).await.refused(422, "unknown_product", "z");
    let replies = futures_util::future::join_all((0..8).map(|_| send(&app, "", down("a")))).await;
    assert!(replies.iter().all(|reply| reply.ok() == replies[0].ok()));
    assert_eq!(app.curated("c").await.concat(), "bacd");

    send(&app, "", down("b")).await.refused(422, "idempotency_key_reused", "Idempotency-Key");
    send(&app, "?dry_run=false", down("a")).await.refused(
        422,
        "idempotency_key_reused",
        "Idempotency-Key",
    );
    send(&app.colleague("jonas").await, "", down("a")).await.ok();
    assert_eq!(app.curated("c").await.concat(), "bcad");

    app.stores
        .sql()
        .await
        .batch_execute("UPDATE idempotency_keys SET expires_at = now()")
        .await
        .unwrap();
    send(&app, "", down("a")).await.ok();
    assert_eq!(app.curated("c").await.concat(), "bcda");
    eventually("new keys have cleared the old ones away", async || {
        let put = app.request(Method::PUT, "/v1/categories/c").json(&json!({}));
        Reply::to(put.header("idempotency-key", rand::random::<u64>())).await.ok();
        app.count("SELECT count(*) FROM idempotency_keys WHERE expires_at < now()").await == 0
    })
    .await;
}

#[tokio::test]
async fn a_move_to_a_position_an_end_or_a_neighbour_reads_redis_once() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abcdefgh")).await;
    let calls = async |command: &str| {
        let stats: String = app.stores.redis.query(&["INFO", "commandstats"]).await;
        let rest = stats.split_once(&format!("cmdstat_{command}:calls=")).map(|(_, rest)| rest);
        rest.map_or(0, |rest| rest.split(',').next().unwrap().parse().unwrap())
    };
    app.stores_agree("c").await;
    for (place, order) in [
        (json!({"position": 5}), "bcdeafgh"),
        (json!({"position": 2}), "bacdefgh"),
        (json!("bottom"), "bcdefgha"),
        (json!({"before": "e"}), "bcdaefgh"),
        (json!("top"), "abcdefgh"),
        (json!({"after": "f"}), "bcdefagh"),
    ] {
        app.stores.redis.run(&["CONFIG", "RESETSTAT"]).await;
        app.send_to("c", "a", place.clone()).await;
        // Around the product, and around its destination.
        assert_eq!((calls("zrevrange").await, calls("zcount").await), (2, 0), "{place}");
        assert_eq!(app.curated("c").await, letters(order));
    }
}

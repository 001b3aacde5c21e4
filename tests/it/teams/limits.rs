use reqwest::Method;
use serde_json::{Value, json};

use super::{SECRET, path_of, shop, to_top};
use crate::app::{Api, Reply, TestApp, eventually, ids, letters};

#[track_caller]
fn is_forbidden(reply: Reply) {
    assert!(reply.status == 403 && !reply.text.contains(SECRET), "{reply:?}");
}

async fn import(api: &Api, query: &str, file: &str) -> Reply {
    Reply::to(api.request(Method::POST, &format!("/v1/imports{query}")).body(file.to_owned())).await
}

#[tokio::test]
async fn no_way_in_reaches_another_category() {
    let app = shop().await;
    app.put("/v1/recipes/follow", json!({"rank": [{"like": SECRET}]})).await.ok();
    let agency = app.limited("merchandiser", &["mine"]).await;
    let (within, metric) = (
        json!({"in_category": SECRET}),
        json!({"field": {"metric": "revenue", "days": 7}, "at_least": 5}),
    );
    for op in [
        json!({"op": "copy", "from": SECRET}),
        json!({"op": "rank", "recipe": "follow"}),
        json!({"op": "rank", "rank": [{"first": within}]}),
        json!({"op": "hide", "where": {"not": within}}),
        json!({"op": "add", "where": metric}),
    ] {
        is_forbidden(agency.change("mine", json!({"ops": [op]})).await);
        is_forbidden(
            agency.post("/v1/categories/mine/plans", json!({"name": "P", "ops": [op]})).await,
        );
    }
    for settings in
        [json!({"recipe": "follow"}), json!({"members": within}), json!({"members": metric})]
    {
        is_forbidden(agency.put("/v1/categories/mine", settings).await);
    }
    is_forbidden(
        agency
            .post(
                "/v1/plans",
                json!({"name": "P", "categories": ["mine", SECRET], "ops": to_top("b")}),
            )
            .await,
    );
    is_forbidden(agency.post("/v1/lookups", json!({"keys": ["a"], "category": SECRET})).await);
    for read in [
        format!("products?where={within}"),
        format!("products?where={metric}"),
        format!("products?outside={SECRET}"),
        format!("categories/mine/products?where={within}"),
        format!("categories/mine/membership?members={within}"),
        format!("categories/mine/ranking?rank={}", json!([{"like": SECRET}])),
        format!("top?categories=mine,{SECRET}"),
        format!("history?category={SECRET}"),
        "categories/%73ecret/top".into(),
    ] {
        is_forbidden(agency.get(&format!("/v1/{read}")).await);
    }
    assert_eq!((app.version("mine").await, app.version(SECRET).await), (2, 2));

    // What an admin has set up still runs, and is shown without the other category.
    app.put("/v1/categories/mine", json!({"recipe": "follow", "members": within})).await.ok();
    agency.apply("mine", json!({"op": "rank"})).await;
    agency.put("/v1/categories/mine", json!({"sold_out": "sink"})).await.ok();
    assert_eq!(
        agency.get("/v1/categories/mine").await.ok()["members"],
        json!({"in_category": "*"})
    );
}

#[tokio::test]
async fn which_categories_exist_and_what_products_are_is_not_theirs_to_change() {
    let app = shop().await;
    app.put("/v1/products/a", json!({"attributes": {"category": "Hats"}})).await.ok();
    let agency = app.limited("merchandiser", &["mine"]).await;
    assert_eq!(agency.get("/v1/products/a").await.ok()["attributes"]["category"], "Hats");

    is_forbidden(import(&agency, "", "id,price\na,5\n").await);
    is_forbidden(import(&agency, "", &format!("id,category\na,{SECRET}\n")).await);
    is_forbidden(import(&agency, "", "id,category\na,New\n").await);
    is_forbidden(import(&agency, "?complete=true&dry_run=true", "id,category\na,mine\n").await);
    let sheet = agency.get("/v1/categories/mine/export").await.text;
    let mut rows = Vec::from_iter(sheet.lines());
    rows[1..].reverse();
    import(&agency, "?arrange=true", &rows.join("\n")).await.ok();
    assert_eq!(app.curated("mine").await, letters("dcba"));

    let deletion = app.delete("/v1/categories/mine").await.ok();
    is_forbidden(agency.put("/v1/categories/mine", json!({})).await);
    is_forbidden(agency.undo(&deletion).await);
    assert_eq!(ids(&app.get("/v1/categories").await.ok()), [SECRET]);
}

#[tokio::test]
async fn a_change_that_spans_another_category_is_seen_but_not_undone() {
    let app = shop().await;
    let agency = app.limited("merchandiser", &["mine"]).await;
    let sale = app.campaign(&["mine", SECRET], to_top("c")).await;
    let stock = app.patch_products(json!([{"id": "a", "in_stock": false}])).await.ok();
    let own = agency.send_to("mine", "d", json!({"before": "b"})).await;

    assert_eq!(agency.get(&path_of(&sale)).await.ok()["categories"], json!(["mine", "*"]));
    assert_eq!(
        ids(&agency.get(&format!("{}/preview?category=mine", path_of(&sale))).await.ok()),
        letters("cadb")
    );
    is_forbidden(agency.act_on(&sale, "end", json!({})).await);
    is_forbidden(agency.delete(&path_of(&sale)).await);
    is_forbidden(agency.put(&path_of(&sale), json!({"name": "Mine now"})).await);
    for change in [&sale["change"], &stock["change"]] {
        is_forbidden(agency.undo(&json!({"id": change})).await);
        is_forbidden(
            agency
                .post("/v1/undos", json!({"changes": [change, own["id"]], "skip_conflicts": true}))
                .await,
        );
    }
    let changes = agency.all("/v1/history/changes?limit=3").await;
    assert_eq!(Vec::from_iter(changes[..3].iter().map(|it| &it["can_undo"])), [true, false, false]);

    let since = json!({"from": sale["starts_at"], "skip_conflicts": true});
    let undone = agency.post("/v1/undos", since).await.ok();
    assert_eq!(
        (&undone["changes"], &undone["conflicts"][0]["change"]),
        (&json!([own["id"]]), &sale["change"])
    );
    assert_eq!(
        (app.curated("mine").await, app.curated(SECRET).await),
        (letters("cabd"), letters("cdba"))
    );
}

#[tokio::test]
async fn figures_notices_and_the_feed_are_of_their_categories_alone() {
    let app = shop().await;
    app.shelve(SECRET, &letters("z")).await;
    let agency = app.limited("merchandiser", &["mine"]).await;
    let signal =
        |product| json!({"id": product, "product": product, "metric": "sales", "value": 3});
    app.post("/v1/signals", json!({"signals": [signal("a"), signal("z")]})).await.ok();
    assert_eq!(ids(&agency.get("/v1/totals?category=mine&product=a&product=z").await.ok()), ["a"]);
    assert_eq!(ids(&agency.get("/v1/trends?category=mine").await.ok()), ["a"]);

    let mut feed = agency.request(Method::GET, "/v1/feed").send().await.unwrap();
    for category in [SECRET, "mine"] {
        app.apply(category, json!({"op": "pin", "product": "a", "position": 2})).await;
    }
    let mut events = String::new();
    while !events.contains("mine") {
        events += str::from_utf8(&feed.chunk().await.unwrap().unwrap()).unwrap();
    }
    app.patch_products(["a", "b"].map(|id| json!({"id": id, "in_stock": false})).into()).await.ok();
    let (all, own) =
        (app.all("/v1/notices?limit=9").await, agency.all("/v1/notices?limit=9").await);
    assert_eq!((all.len(), own.len(), &own[0]["category"]), (3, 1, &json!("mine")));
    let other = all.iter().find(|it| it["category"] == SECRET).unwrap();
    assert_eq!(
        agency.delete(&format!("/v1/notices/{}", other["id"].as_str().unwrap())).await.status,
        404
    );
    assert_eq!(agency.all("/v1/placements?limit=9").await.len(), 1);

    // The feed ends when its holder's rights change.
    let id = agency.get("/v1/session").await.ok()["id"].take();
    app.admin
        .patch(&format!("/v1/tokens/{}", id.as_str().unwrap()), json!({"categories": []}))
        .await
        .ok();
    events += &feed.text().await.unwrap();
    assert!(!events.contains(SECRET), "{events}");
}

#[tokio::test]
async fn a_feeds_stock_reaches_every_category_and_a_limited_storefront_only_its_own() {
    let app = shop().await;
    app.put(&format!("/v1/categories/{SECRET}"), json!({"sold_out": "hide"})).await.ok();
    let feed = app.admin.issue_token(json!({"name": "stock", "role": "feed"})).await;
    feed.patch_products(json!([{"id": "d", "in_stock": false}])).await.ok();
    assert_eq!(app.storefront.served(SECRET).await, letters("cba"));
    is_forbidden(feed.get(&format!("/v1/products?outside={SECRET}")).await);

    // The page is cached by now, and a cached page bypasses the router.
    let kiosk = app.limited("storefront", &["mine"]).await;
    for api in [&feed, &kiosk] {
        is_forbidden(api.get(&format!("/v1/categories/{SECRET}/top?limit=1000")).await);
    }
    assert_eq!(kiosk.served("mine").await, letters("abcd"));
}

#[tokio::test]
async fn new_rights_are_recorded_and_hold_at_the_next_request_on_any_instance() {
    let app = shop().await;
    let other = app.stores.serve(&[]).await;
    let (token, cookie) = (app.colleague("agency").await.at(&other), app.session("ada").await);
    let as_person =
        async |path: &str| Reply::to(token.bare(Method::GET, path).header("cookie", &cookie)).await;
    let listed = async || {
        [token.get("/v1/categories").await, as_person("/v1/categories").await]
            .map(|it| ids(&it.ok()))
    };
    assert_eq!(listed().await, [["mine", SECRET]; 2]);

    assert_eq!(app.cli(&["token", "categories", "agency", "mine"]).await, "agency has only mine\n");
    app.cli(&["user", "categories", "ada", "mine"]).await;
    assert_eq!(listed().await, [["mine"]; 2]);
    let record = app.auditor.get("/v1/history/access").await.ok()["items"][0].take();
    let told = ["action", "name", "categories", "previous_categories"].map(|field| &record[field]);
    assert_eq!(json!(told), json!(["set_categories", "ada", ["mine"], null]));

    let ada = format!("/v1/users/{}", record["id"].as_str().unwrap());
    app.admin.patch(&ada, json!({"categories": ["mien"]})).await.refused(
        422,
        "invalid_input",
        "mien",
    );
    app.admin.patch(&ada, json!({"role": "admin", "categories": ["mine"]})).await.refused(
        422,
        "invalid_input",
        "whole shop",
    );
    app.admin.patch(&ada, json!({"role": "feed"})).await.refused(
        422,
        "invalid_input",
        "for tokens",
    );
    assert_eq!(
        app.admin.patch(&ada, json!({"role": "admin"})).await.ok()["categories"],
        Value::Null
    );
    app.cli(&["token", "categories", "agency", "--all"]).await;
    assert_eq!(listed().await, [["mine", SECRET]; 2]);
}

#[tokio::test]
async fn an_admin_who_can_sign_in_always_remains() {
    let app = TestApp::start().await;
    let add = async |name: &str| {
        let user = app
            .admin
            .post("/v1/users", json!({"email": format!("{name}@example.com"), "role": "admin"}))
            .await;
        format!("/v1/users/{}", user.ok()["id"].as_str().unwrap())
    };
    let first = add("ada").await;
    app.admin.patch(&first, json!({"email": null})).await.refused(409, "conflict", "last admin");
    let second = add("bo").await;
    app.admin.patch(&first, json!({"email": null})).await.ok();
    app.admin.patch(&second, json!({"role": "auditor"})).await.refused(
        409,
        "conflict",
        "last admin",
    );
    app.admin.delete(&second).await.refused(409, "conflict", "last admin");
}

#[tokio::test]
async fn signing_out_works_while_postgres_is_down() {
    let stores = crate::app::Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    let app = TestApp::on(stores, &[("DATABASE_URL", &url)]).await;
    let cookie = app.session("ada").await;
    proxy.cut();
    let reply = Reply::to(app.bare(Method::DELETE, "/v1/session").header("cookie", &cookie)).await;
    assert!(
        reply.status == 204 && reply.header("set-cookie").unwrap().starts_with("endcap_session=;"),
        "{reply:?}"
    );
    proxy.mend();
    eventually("the session has ended", async || {
        app.count("SELECT count(*) FROM sessions").await == 0
    })
    .await;
}

#[tokio::test]
async fn an_answer_without_a_body_passes_the_mask() {
    let app = shop().await;
    let (agency, top) = (app.limited("auditor", &["mine"]).await, "/v1/categories/mine/top");
    let first = agency.get(top).await;
    let again =
        agency.request(Method::GET, top).header("if-none-match", first.header("etag").unwrap());
    assert_eq!(Reply::to(again).await.status, 304);
    assert_eq!(Reply::to(agency.request(Method::HEAD, "/v1/categories/mine")).await.status, 200);
}

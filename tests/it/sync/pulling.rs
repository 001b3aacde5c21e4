use serde_json::json;

use super::Pair;
use crate::app::{letters, numbered};

#[tokio::test]
async fn the_first_pull_takes_the_catalog_and_a_second_writes_nothing() {
    let it = Pair::start().await;
    it.stock(&letters("a")).await;
    let sizes = json!([
        {"sku": "T-S", "price": "15.00", "availableForSale": false, "options": {"Size": "S"}},
        {"sku": "T-M", "price": "19.50", "compareAtPrice": "25.00", "options": {"Size": "M"}},
    ]);
    let many: Vec<_> = (0..400)
        .map(|n| json!({"sku": format!("M{n}"), "options": {"No": n.to_string()}}))
        .collect();
    let products = json!([
        "a",
        {"handle": "tee", "vendor": "Acme", "tags": ["sale"], "variants": sizes,
         "publishedAt": "2026-03-01T09:00:00Z", "image": "https://shop.example/tee.png"},
        {"handle": "many", "variants": many},
        {"handle": "draft", "status": "DRAFT"},
        {"handle": "unlisted", "status": "UNLISTED"},
        {"handle": "offline", "publishedAt": null},
        {"handle": "soon", "publishedAt": "2999-01-01T00:00:00Z"},
    ]);
    it.shop.control("addProducts", json!({"products": products})).await;
    let members = ["tee", "draft", "soon", "a", "offline", "unlisted"];
    let collections =
        json!([{"handle": "tops", "members": members}, {"handle": "sale-🎁", "members": []}]);
    it.shop.control("addCollections", collections).await;

    let before = it.recorded().await;
    let (succeeded, report) = it.try_sync(&["--dry-run"], &[]).await;
    assert!(
        succeeded && report.contains("6 new, 1 updated") && report.contains("tops: new, with 6"),
        "{report}"
    );
    assert_eq!(it.recorded().await, before);

    it.sync().await;
    assert_eq!(it.curated("tops").await, members);
    assert_eq!(it.served("tops").await, ["tee", "a"]);
    assert_eq!(it.get("/v1/categories/sale--").await.ok()["name"], "SALE-🎁");
    let tee = it.product("tee").await;
    let expected = json!({"name": "TEE", "price": "19.50", "compare_at_price": "25.00", "currency": "EUR",
        "in_stock": true, "variants_in_stock": 0.5, "tags": ["sale"], "attributes": {"brand": "Acme"},
        "launched_at": "2026-03-01T09:00:00Z", "image_url": "https://shop.example/tee.png"});
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&tee[field], value, "{field}");
    }
    assert_eq!(tee["variants"][1]["options"], json!({"Size": "M"}));
    assert_eq!(it.product("many").await["variants"].as_array().unwrap().len(), 400);
    assert_eq!(it.product("a").await["variants"][0]["options"], json!({}));

    let before = it.recorded().await;
    it.sync().await;
    it.pull_changes().await;
    assert_eq!((it.recorded().await, it.shop.seen("mutations").await), (before, json!(0)));
    it.stores_agree("tops").await;
}

#[tokio::test]
async fn later_pulls_keep_members_in_step_and_leave_the_order_whether_or_not_shopify_announces() {
    for announces in [true, false] {
        let it = Pair::start().await;
        it.shop.shelve("c", &letters("abcdef")).await;
        it.shop.control("addProducts", json!({"products": ["x", "alone"]})).await;
        it.sync().await;
        let moved = it.send_to("c", "f", json!("top")).await;

        it.shop.set(json!({"announces": announces, "indexLagMs": 600_000})).await;
        it.shop.control("addProducts", json!({"products": ["y"], "fresh": true})).await;
        it.shop
            .control("editProduct", json!({"product": "a", "handle": "z", "title": "Renamed"}))
            .await;
        it.shop.control("deleteProducts", json!(["b", "alone"])).await;
        it.shop.set_members("c", &letters("yxedzf")).await;
        it.shop.control("setStock", json!({"product": "d", "available": false})).await;
        it.pull_changes().await;

        assert_eq!(it.curated("c").await, letters("fadeyx"));
        assert_eq!(it.product("a").await["name"], "Renamed");
        for (product, published) in [("b", false), ("alone", false), ("c", true), ("y", true)] {
            assert_eq!(it.product(product).await["published"], published, "{product}");
        }
        assert_eq!(it.product("d").await["in_stock"], false);
        it.sync().await;
        assert_eq!(it.curated("c").await, letters("fadeyx"));
        it.undo(&moved).await.ok();
        assert_eq!(it.curated("c").await, letters("adefyx"));
    }
}

#[tokio::test]
async fn what_is_announced_arrives_with_the_next_pull_and_the_rest_in_turn() {
    let it = Pair::start().await;
    let product = |n: i64| json!({"handle": format!("p{n}"), "createdAt": chrono::DateTime::from_timestamp(1_700_000_000 + n, 0)});
    let collection = |n| json!({"handle": format!("c{n}"), "members": ["p0"]});
    it.shop
        .control("addProducts", json!({"products": Vec::from_iter((0..1_100).map(product))}))
        .await;
    it.shop.control("addCollections", (0..110).map(collection).collect()).await;
    it.sync().await;

    it.shop.control("setStock", json!({"product": "p1098", "available": false})).await;
    it.shop.set(json!({"announces": false})).await;
    it.shop.control("setStock", json!({"product": "p1099", "available": false})).await;
    it.shop.control("deleteCollection", json!("c0")).await;
    for n in 1..110 {
        it.shop.set_members(&format!("c{n}"), &["p1".into()]).await;
    }
    let arrived = async || {
        let sold_out = it.count("SELECT count(*) FROM products WHERE NOT in_stock").await;
        (sold_out, it.count("SELECT count(*) FROM members WHERE product = 'p1'").await)
    };
    it.pull_changes().await;
    assert_eq!(arrived().await, (1, 100));
    assert_eq!(it.get("/v1/categories/c0").await.status, 404);
    it.pull_changes().await;
    assert_eq!(arrived().await, (2, 109));
}

#[tokio::test]
async fn ids_outlast_handles_and_a_deleted_collection_keeps_its_past() {
    let it = Pair::start().await;
    it.shop.shelve("c", &numbered(20)).await;
    it.shop.shelve("small", &letters("ab")).await;
    // A file brought this one, under a handle that has changed since.
    it.put("/v1/products/then", json!({"name": "Then", "external_id": "4242"})).await.ok();
    let renamed = json!({"handle": "now", "id": "gid://shopify/Product/4242"});
    it.shop.control("addProducts", json!({"products": [renamed]})).await;
    it.sync().await;
    assert_eq!(it.product("then").await["name"], "NOW");

    it.shop.control("editProduct", json!({"product": "a", "handle": "old-a"})).await;
    it.shop.control("deleteProducts", json!(["b"])).await;
    let newcomers = json!([{"handle": "a", "title": "New A"}, {"handle": "b", "title": "New B"}]);
    it.shop.control("addProducts", json!({"products": newcomers, "fresh": true})).await;
    it.shop.set_members("small", &["a".into(), "b".into(), "old-a".into()]).await;
    it.shop
        .control("editCollection", json!({"collection": "c", "handle": "d", "title": "Dee"}))
        .await;
    it.pull_changes().await;

    let members = it.curated("small").await;
    assert!(members[..2] == letters("ab") && members[2].starts_with("a-"), "{members:?}");
    let names = [it.product("a").await, it.product("b").await, it.product(&members[2]).await];
    assert_eq!(names.map(|product| product["name"].clone()), ["A", "New B", "New A"]);
    assert_eq!(it.get("/v1/categories/c").await.ok()["name"], "Dee");

    let version = it.version("small").await;
    it.shop.control("deleteCollection", json!("small")).await;
    it.pull_changes().await;
    assert_eq!(it.get("/v1/categories/small").await.status, 404);
    assert_eq!(it.all_ids(&format!("/v1/categories/small/top?version={version}")).await, members);
    it.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_listing_that_breaks_off_removes_nothing_and_one_collection_holds_up_no_other() {
    let it = Pair::start().await;
    it.shop.shelve("c", &numbered(40)).await;
    it.shop.shelve("d", &letters("abcd")).await;
    it.sync().await;
    let before = it.recorded().await;
    for (listing, how, succeeds) in [
        ("products", "error", false),
        ("products", "short", true),
        ("collections", "error", false),
        ("collections", "short", true),
        ("members", "error", false),
        ("members", "short", false),
    ] {
        it.shop.set(json!({"brokenListings": {listing: how}})).await;
        let (succeeded, printed) = it.try_sync(&["--confirm-removals"], &[]).await;
        assert_eq!(
            (succeeded, it.recorded().await),
            (succeeds, before),
            "{listing} {how}: {printed}"
        );
    }

    it.shop.set(json!({"brokenListings": {}, "brokenCollections": ["c"]})).await;
    it.shop.set_members("d", &letters("abc")).await;
    it.sync_fails("“C” could not be read").await;
    assert_eq!((it.curated("c").await, it.curated("d").await), (numbered(40), letters("abc")));
}

#[tokio::test]
async fn mass_removals_wait_for_someone_to_agree_while_all_else_syncs() {
    let it = Pair::serving(&numbered(20)).await;
    it.shop.control("deleteProducts", json!(numbered(6))).await;
    it.shop.control("editProduct", json!({"product": "p9", "title": "Nine"})).await;
    it.sync_fails("--confirm-removals").await;
    assert_eq!(it.product("p9").await["name"], "Nine");
    assert_eq!(
        it.sync_now().await["held"],
        json!({"products": 6, "collections": 0, "memberships": 6})
    );

    let notices = async || it.get("/v1/notices").await.ok()["items"].to_string();
    assert!(notices().await.contains("(products: 6, collections: 0"));

    // More has gone than was shown to whoever agreed.
    it.shop.control("deleteProducts", json!(["p6"])).await;
    it.post("/v1/shopify/sync", json!({"confirm_removals": 12})).await.ok();
    assert_eq!(it.pulled().await["held"]["products"], 7);
    assert_eq!(it.curated("c").await, numbered(20));

    it.post("/v1/shopify/sync", json!({"confirm_removals": 14})).await.ok();
    assert_eq!(it.pulled().await["held"], json!(null));
    assert_eq!(it.curated("c").await, numbered(20)[7..]);
    assert!(!notices().await.contains("until someone agrees"));

    it.shop.control("deleteCollection", json!("c")).await;
    it.sync_fails("collections: 1").await;
    assert!(it.try_sync(&["--confirm-removals"], &[]).await.0);
    assert_eq!(it.get("/v1/categories/c").await.status, 404);
}

#[tokio::test]
async fn a_collection_that_returns_has_its_order_decisions_and_settings() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("abcde")).await;
    it.sync().await;
    let ops = json!([
        {"op": "move", "products": ["d"], "to": "top"},
        {"op": "pin", "product": "c", "position": 1},
        {"op": "hide", "products": ["a"]},
    ]);
    it.change("c", json!({"ops": ops})).await.ok();
    let id =
        it.put("/v1/categories/c", json!({"sold_out": "hide"})).await.ok()["collection"].take();
    let leave = async |handle: &str| {
        it.shop.control("deleteCollection", json!(handle)).await;
        assert!(it.try_sync(&["--confirm-removals"], &[]).await.0);
        assert_eq!(it.get("/v1/categories/c").await.status, 404);
    };
    let come_back = async |handle: &str, members: &str| {
        let collection = json!([{"id": id, "handle": handle, "members": letters(members)}]);
        it.shop.control("addCollections", collection).await;
        let before = it.recorded().await;
        let (succeeded, report) = it.try_sync(&["--dry-run"], &[]).await;
        assert!(
            succeeded && report.contains("c: back") && it.recorded().await == before,
            "{report}"
        );
        it.sync().await;
        let category = it.get("/v1/categories/c").await.ok();
        assert_eq!((&category["sold_out"], &category["collection"]), (&json!("hide"), &id));
        category["recipe"].clone()
    };
    leave("c").await;
    come_back("c", "abcde").await;
    assert_eq!(it.served("c").await.concat(), "cdbe");

    // Its handle and its members may have changed meanwhile.
    leave("c").await;
    come_back("renamed", "abcd").await;
    assert_eq!(it.served("c").await.concat(), "cdb");

    it.put("/v1/recipes/names", json!({"rank": [{"by": "name"}]})).await.ok();
    it.put("/v1/categories/c", json!({"recipe": "names"})).await.ok();
    leave("renamed").await;
    assert_eq!(come_back("c", "abcd").await, "names");
    leave("c").await;
    it.delete("/v1/recipes/names").await.ok();
    assert_eq!(come_back("c", "abcd").await, json!(null));
    assert_eq!(it.served("c").await[0], "c");
    it.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_collections_members_are_the_shops_until_it_is_disconnected() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("abc")).await;
    it.sync().await;
    it.stock(&letters("x")).await;
    let [add, remove] =
        [("add", "x"), ("remove", "a")].map(|(op, id)| json!([{"op": op, "products": [id]}]));
    for refused in [
        it.change("c", json!({"ops": add})).await,
        it.change("c", json!({"ops": remove})).await,
        it.post(
            "/v1/categories/c/plans",
            json!({"name": "Sale", "ops": add, "starts_at": "2999-01-01T00:00:00Z"}),
        )
        .await,
        it.delete("/v1/products/a").await,
        it.delete("/v1/categories/c").await,
    ] {
        refused.refused(422, "shop_decides", "Shopify");
    }
    assert_eq!(it.curated("c").await, letters("abc"));

    it.shop.control("becomeAnother", json!("Other")).await;
    it.sync_fails("endcap sync --disconnect").await;
    it.cli(&["sync", "--disconnect"]).await;
    it.change("c", json!({"ops": add})).await.ok();
    it.sync().await;
    assert_eq!(it.curated("c").await, letters("abc"));
}

#[tokio::test]
async fn a_collection_takes_the_place_of_a_rule_for_members() {
    let it = Pair::start().await;
    it.put("/v1/categories/c", json!({"members": {"field": "in_stock", "is": true}})).await.ok();
    it.stock(&letters("x")).await;
    crate::app::eventually("the rule fills it", async || it.curated("c").await == ["x"]).await;
    it.shop.shelve("c", &letters("ab")).await;

    it.sync().await;

    assert_eq!(it.curated("c").await, letters("ab"));
    assert_eq!(it.get("/v1/categories/c").await.ok()["members"], json!(null));
}

#[tokio::test]
async fn an_instance_pulls_a_change_unasked() {
    let it = Pair::serving(&letters("ab")).await;
    it.shop.set_members("c", &letters("a")).await;
    // As if the pause between two pulls were over.
    let due_within = "SELECT count(*) FROM shopify_pulls WHERE part = 'catalog' AND due_at < now() + interval '1 minute'";
    assert_eq!(it.count(due_within).await, 1);
    it.stores.sql().await.batch_execute("UPDATE shopify_pulls SET due_at = now()").await.unwrap();
    crate::app::eventually("it arrives", async || it.curated("c").await == letters("a")).await;
}

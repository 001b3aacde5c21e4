use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use super::{edit, encoded, ids_where, on_sale, set, shop};
use crate::app::{TestApp, letters};

#[tokio::test]
async fn operations_take_a_condition_and_a_block_keeps_its_order() {
    let app = shop().await;
    app.send_to("c", "d", json!("top")).await;
    let moved = app.apply("c", json!({"op": "move", "where": on_sale(), "to": "bottom"})).await;
    assert_eq!(app.curated("c").await.concat(), "acedb");
    app.apply(
        "c",
        json!({"op": "hide", "where": {"field": "price", "at_least": 30, "at_most": 30}}),
    )
    .await;
    assert_eq!(app.served("c").await.concat(), "aedb");
    let none =
        json!({"op": "remove", "where": {"field": "brand", "is": "'); DROP TABLE members; --"}});
    assert_eq!(app.apply("c", none).await["id"], Value::Null);
    let stale = json!({"ops": [{"op": "remove", "where": on_sale()}], "base_version": moved["version"].as_i64().unwrap() - 1});
    app.change("c", stale).await.refused(409, "conflict", "moved");
    app.undo(&moved).await.ok();
    assert_eq!(app.curated("c").await.concat(), "dabce");

    set(&app, "d", json!({})).await;
    let ops = json!([{"op": "add", "products": ["d"]}, {"op": "add", "where": {"in_category": "c"}}, {"op": "remove", "where": {"not": on_sale()}}]);
    app.change("d", json!({"ops": ops})).await.ok();
    assert_eq!(app.curated("d").await.concat(), "db");
}

#[tokio::test]
async fn one_campaign_moves_all_that_match_in_each_category() {
    let app = shop().await;
    app.shelve("d", &letters("xyd")).await;
    let plan =
        app.campaign(&["c", "d"], json!([{"op": "move", "where": on_sale(), "to": "top"}])).await;
    assert_eq!([app.served("c").await.concat(), app.served("d").await.concat()], ["bdace", "dxy"]);
    edit(&app, "d", json!({"tags": []})).await;
    app.end(&plan).await;
    assert_eq!([app.served("c").await.concat(), app.served("d").await.concat()], ["abcde", "xyd"]);
}

#[tokio::test]
async fn a_bad_condition_is_refused_with_its_cause() {
    let app = shop().await;
    let deep = (0..10).fold(on_sale(), |inner, _| json!({"not": inner}));
    for (condition, naming) in [
        (json!({"field": "colour", "is": "red"}), "colour"),
        (json!({"field": "price", "contains": "9"}), "`contains` does not fit the field `price`"),
        (json!({"field": "tags", "within_days": 3}), "within_days"),
        (json!({"field": "name", "at_least": 3}), "at_least"),
        (json!({"field": "discount", "at_least": 20}), "0 to 1"),
        (json!({"field": "in_stock", "is": "yes"}), "true or false"),
        (json!({"field": "price", "over": 3}), "over"),
        (json!({"field": "price"}), "needs a test"),
        (json!({"field": {"metric": "sales", "days": 0}, "is": 1}), "days"),
        (json!({"all": on_sale()}), "list"),
        (json!({"in_category": "nowhere"}), "nowhere"),
        (deep, "nested at most 10"),
        (json!({"any": vec![on_sale(); 200]}), "at most 200"),
        (json!({"field": "tags", "is": "x".repeat(33_000)}), "32 kB"),
    ] {
        for reply in [
            app.get(&format!("/v1/products?where={}", encoded(&condition))).await,
            app.change("c", json!({"ops": [{"op": "hide", "where": condition}]})).await,
            app.put("/v1/categories/c", json!({"members": condition})).await,
            app.put("/v1/recipes/r", json!({"rank": [{"first": condition}]})).await,
        ] {
            reply.refused(422, "invalid_input", naming);
        }
    }
    for op in [json!({"op": "hide"}), json!({"op": "hide", "products": ["a"], "where": on_sale()})]
    {
        app.change("c", json!({"ops": [op]})).await.refused(422, "invalid_input", "`where`");
    }
    assert_eq!(ids_where(&app, "/v1/products", &on_sale()).await.concat(), "bd");
    assert_eq!(app.version("c").await, 2);
}

#[tokio::test]
async fn facets_list_the_values_of_the_current_catalog_commonest_first() {
    let app = shop().await;
    let variants =
        json!([{"sku": "s", "options": {"Size": "S"}}, {"sku": "m", "options": {"Size": "M"}}]);
    let attributes = json!({"brand": "Acme", "rooms": ["hall", 2], "story": "x".repeat(101)});
    edit(&app, "a", json!({"tags": ["Gift"], "attributes": attributes, "variants": variants}))
        .await;
    edit(&app, "e", json!({"tags": ["gone"]})).await;
    app.delete("/v1/products/e").await.ok();
    assert_eq!(
        app.get("/v1/facets").await.ok()["items"],
        json!([
            {"field": "tags", "values": ["Sale", "Gift"]},
            {"field": "attributes.rooms", "values": ["2", "hall"]},
            {"field": "options.Size", "values": ["M", "S"]},
            {"field": "brand", "values": ["Acme"]},
        ])
    );
}

async fn matching(app: &TestApp, condition: Value) -> String {
    ids_where(app, "/v1/products", &condition).await.concat()
}

#[tokio::test]
async fn one_variant_that_can_be_bought_must_have_all_the_options() {
    let app = TestApp::start().await;
    let variant = |size, colour, in_stock| json!({"options": {"Size": size, "Colour": colour}, "in_stock": in_stock});
    app.patch_products(json!([
        {"id": "a", "name": "a", "variants": [variant("M", "blue", true), variant("L", "red", true)]},
        {"id": "b", "name": "b", "variants": [variant("S", "blue", true), variant("M", "red", true)]},
        {"id": "c", "name": "c", "variants": [variant("M", "red", false), variant("M", "green", true)]},
        {"id": "d", "name": "d"},
    ]))
    .await
    .ok();
    let is = |field: &str, value: &str| json!({"field": field, "is": value});
    let (medium, red) = (is("options.Size", "M"), is("options.Colour", "red"));
    for (condition, expected) in [
        (json!({"all": [medium, red]}), "b"),
        (json!({"all": [medium, {"any": [red, is("options.Colour", "green")]}]}), "bc"),
        (json!({"all": [medium, {"not": red}]}), "c"),
        (json!({"not": {"all": [medium, red]}}), "acd"),
        (
            json!({"all": [{"any": [medium, is("name", "d")]}, {"any": [red, is("name", "d")]}]}),
            "bd",
        ),
    ] {
        assert_eq!(matching(&app, condition.clone()).await, expected, "{condition}");
    }
}

#[tokio::test]
async fn a_discount_is_the_deepest_that_can_be_had() {
    let app = TestApp::start().await;
    let sizes = |small, large| json!([{"price": 10, "in_stock": small}, {"price": 15, "compare_at_price": 30, "in_stock": large}]);
    app.patch_products(json!([
        {"id": "a", "name": "a", "variants": sizes(true, true)},
        {"id": "b", "name": "b", "variants": sizes(true, false)},
        {"id": "c", "name": "c", "variants": sizes(false, false)},
        {"id": "d", "name": "d", "compare_at_price": 20, "variants": [{"price": 10}, {"price": 12}]},
    ]))
    .await
    .ok();
    assert_eq!(matching(&app, json!({"field": "discount", "is": 0.5})).await, "acd");
}

#[tokio::test]
async fn a_date_alone_is_that_whole_day_in_the_shop() {
    let app = TestApp::with_env(&[("ENDCAP_TIMEZONE", "Europe/Berlin")]).await;
    let rows = "a,a,2026-03-01 23:59\nb,b,2026-03-02\nc,c,2026-03-02 23:59\nd,d,2026-03-03";
    app.import("category=c", format!("id,name,launch date\n{rows}")).await.ok();
    for (test, expected) in [("at_least", "bcd"), ("at_most", "abc"), ("is", "bc")] {
        assert_eq!(
            matching(&app, json!({"field": "launched_at", test: "2026-03-02"})).await,
            expected
        );
    }
    let that_day = json!({"field": "launched_at", "is": "2026-03-02"});
    assert_eq!(ids_where(&app, "/v1/categories/c/products", &that_day).await, ["b", "c"]);
    app.apply("c", json!({"op": "hide", "where": that_day})).await;
    assert_eq!(app.served("c").await, ["a", "d"]);
}

#[tokio::test]
async fn neither_the_first_import_nor_a_launch_to_come_makes_a_product_new() {
    let app = TestApp::start().await;
    app.stock(&letters("a")).await;
    let [yesterday, tomorrow] =
        [-1, 1].map(|days| (Utc::now() + TimeDelta::days(days)).to_rfc3339());
    let file = format!("id,name,launch date\nb,b,\nc,c,{yesterday}\nd,d,{tomorrow}");
    let first = app.import("", file).await.ok();
    let second = app.import("", "id,name\nb,renamed\ne,e").await.ok();
    let says_so =
        |report: Value| report["file"]["notes"].to_string().contains("do not count as new");
    assert_eq!([says_so(first), says_so(second)], [true, false]);
    assert_eq!(matching(&app, json!({"field": "launched_at", "within_days": 14})).await, "ace");
}

#[tokio::test]
async fn text_follows_numbers_in_either_direction() {
    let app = TestApp::start().await;
    let file = "id,name,Sold\na,a,\nb,b,n/a\nc,c,950\nd,d,\"12,500\"\ne,e,\"1,200.50\"";
    app.import("category=c&column=attributes.sold=Sold", file).await.ok();
    let key = |order| json!({"by": "attributes.sold", "order": order});
    for (op, expected) in [
        (json!({"op": "sort", "by": "sold", "order": "desc"}), "decba"),
        (json!({"op": "rank", "rank": [key("asc")]}), "cedba"),
        (json!({"op": "rank", "rank": [{"blend": [key("desc")]}]}), "decba"),
    ] {
        app.apply("c", op.clone()).await;
        assert_eq!(app.curated("c").await.concat(), expected, "{op}");
    }
}

#[tokio::test]
async fn no_variant_of_a_sold_out_product_can_be_bought() {
    let app = TestApp::start().await;
    let variants = json!([{"options": {"Size": "S"}}, {"options": {"Size": "M"}}]);
    let product = |id| json!({"id": id, "name": id, "variants": variants});
    app.patch_products(json!([product("a"), product("b")])).await.ok();
    edit(&app, "a", json!({"in_stock": false})).await;
    assert_eq!(matching(&app, json!({"field": "options.size", "is": "S"})).await, "b");
    assert_eq!(matching(&app, json!({"field": "variants_in_stock", "at_least": 0.1})).await, "b");
}

#[tokio::test]
async fn a_number_in_quotes_is_that_number_unless_it_is_a_code() {
    let app = TestApp::start().await;
    app.import("column=attributes.margin=Margin", "id,name,Margin\na,a,40%\nb,b,040").await.ok();
    for (value, expected) in [(json!(40), "ab"), (json!("40"), "ab"), (json!("040"), "b")] {
        let condition = json!({"field": "attributes.margin", "is": value});
        assert_eq!(matching(&app, condition).await, expected, "{value}");
    }
}

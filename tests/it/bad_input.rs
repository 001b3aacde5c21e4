use reqwest::Method;
use serde_json::json;

use crate::app::{Reply, TestApp, letters};

#[tokio::test]
async fn a_bad_operation_refuses_the_whole_change_and_names_the_cause() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app.stock(&letters("x")).await;
    for (op, code, naming) in [
        (
            json!({"op": "move", "products": ["x"], "to": "top"}),
            "unknown_product",
            r#""x" is not in this category"#,
        ),
        (
            json!({"op": "add", "products": ["zz"]}),
            "unknown_product",
            r#""zz" is not in the catalog"#,
        ),
        (json!({"op": "move", "products": ["a"], "to": {"after": "zz"}}), "unknown_product", "zz"),
        (json!({"op": "remove", "products": ["a", "b", "a"]}), "duplicate_product", r#""a""#),
        (json!({"op": "swap", "a": "b", "b": "b"}), "duplicate_product", r#""b""#),
        (json!({"op": "add", "products": ["x", "b"]}), "already_member", r#""b""#),
        (
            json!({"op": "move", "products": ["a", "b"], "to": {"before": "b"}}),
            "invalid_anchor",
            r#""b""#,
        ),
        (
            json!({"op": "move", "products": ["a\0"], "to": "top"}),
            "invalid_input",
            "`ops[1].products[0]` contains NUL",
        ),
        (json!({"op": "move", "products": ["a"], "to": "middle"}), "invalid_input", "middle"),
        (json!({"op": "move", "products": ["a"]}), "invalid_input", "`to`"),
        (json!({"op": "remove", "products": ["a"], "force": true}), "invalid_input", "force"),
        (json!({"op": "shuffle"}), "invalid_input", "shuffle"),
        (json!({"op": "pin", "product": "a", "position": 0}), "invalid_input", "position"),
        (
            json!({"op": "hide", "products": ["a"], "until": "2001-01-01T00:00:00Z"}),
            "invalid_input",
            "until",
        ),
    ] {
        let ops = json!([{"op": "swap", "a": "a", "b": "c"}, op]);
        app.change("c", json!({"ops": ops})).await.refused(422, code, naming);
    }
    let swaps = vec![json!({"op": "swap", "a": "a", "b": "c"}); 1001];
    app.change("c", json!({"ops": swaps})).await.refused(422, "limit_exceeded", "1000 ops");
    app.change("c", json!({"ops": [], "actor": "someone"})).await.refused(
        422,
        "invalid_input",
        "actor",
    );
    app.change("c", json!({"ops": [], "base_version": 9})).await.refused(
        422,
        "invalid_input",
        "base_version",
    );
    app.change("nope", json!({"ops": []})).await.refused(404, "not_found", "nope");
    assert_eq!((app.version("c").await, app.served("c").await.concat()), (2, "abc".into()));
}

#[tokio::test]
async fn bad_products_and_bodies_change_nothing() {
    let app = TestApp::start().await;
    for (field, value, naming) in [
        ("name", json!(null), "products[1].name"),
        ("name", json!(""), "products[1].name"),
        ("attributes", json!({"deep": ["a\0"]}), "products[1].attributes.deep[0]"),
        ("price", json!("-1"), "products[1].price"),
        ("price", json!("cheap"), "products[1].price"),
        ("currency", json!("euros"), "products[1].currency"),
        ("url", json!("u".repeat(3000)), "products[1].url"),
        ("id", json!(".."), "products[1].id"),
        ("colour", json!("red"), "colour"),
    ] {
        let mut product = json!({"id": "b", "name": "B"});
        product[field] = value;
        app.patch_products(json!([{"id": "a", "name": "A"}, product])).await.refused(
            422,
            "invalid_input",
            naming,
        );
    }
    app.patch_products(json!([{"id": "a", "name": "A"}, {"id": "a"}])).await.refused(
        422,
        "duplicate_product",
        r#""a""#,
    );
    app.put("/v1/products/a?dry_run=true", json!({"name": "A"})).await.refused(
        422,
        "invalid_input",
        "dry_run",
    );
    app.put("/v1/products/a%00", json!({"name": "A"})).await.refused(422, "invalid_input", "NUL");
    app.put("/v1/categories/a%20b", json!({})).await.refused(422, "invalid_input", "a b");

    let send = async |body: Vec<u8>| {
        Reply::to(app.request(Method::PUT, "/v1/products/a").body(body)).await
    };
    let nested = format!(r#"{{"name": "A", "attributes": {{"a": {}}}}}"#, "[".repeat(100_000));
    for body in
        [&br#"{"name": "A""#[..], br#"{"name": "A"} x"#, b"{\"name\": \"\xff\"}", nested.as_bytes()]
    {
        send(body.into()).await.refused(400, "malformed_request", "malformed JSON");
    }
    send(vec![b' '; 17 << 20]).await.refused(413, "too_large", "too large");
    assert_eq!(app.count("SELECT count(*) FROM products").await, 0);
}

#[tokio::test]
async fn bad_queries_are_named() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    for (path, naming) in [
        ("categories/c/top?limit=0", "limit"),
        ("categories/c/top?limit=1001", "limit"),
        ("categories/c/top?offset=-1", "offset"),
        ("categories/c/top?limt=5", "limt"),
        ("categories/c/top?at=yesterday", "at"),
        ("categories/c/top?at=2999-01-01T00:00:00Z", "future"),
        ("categories/c/top?at=2020-01-01T00:00:00Z&version=1", "not both"),
        ("categories/c/products?version=-1", "version"),
        ("categories/c/products?q=%00", "NUL"),
        ("categories/c/diff?from=soon", "from"),
        ("categories/c/diff?from=2&to=1", "from"),
        ("categories/c/exposure?top=0", "top"),
        ("categories/c/exposure?period=year", "period"),
        ("categories/c/exposure?date=2026-02-30", "date"),
        ("categories/c/products/a/timeline?to=1", "to"),
        ("exposure?period=day&from=2020-01-01T00:00:00Z", "not both"),
        ("categories/c/diff?from=1&order=best", "order"),
        ("placements?from=2021-01-01T00:00:00Z&to=2020-01-01T00:00:00Z", "from"),
        ("placements?period=day&to=2020-01-01T00:00:00Z", "not both"),
        ("placements?format=pdf", "format"),
        ("history?product=a&q=b", "not both"),
        ("history?action=dance", "dance"),
        ("history?from=-9999-01-01T00:00:00Z", "out of range"),
        ("history?format=csv&from=2021-01-01T00:00:00Z&to=2020-01-01T00:00:00Z", "from"),
    ] {
        app.get(&format!("/v1/{path}")).await.refused(422, "invalid_input", naming);
    }
    for list in ["history", "products", "categories", "plans", "exposure", "categories/c/products"]
    {
        app.get(&format!("/v1/{list}?cursor=junk")).await.refused(400, "invalid_cursor", "cursor");
    }
    app.get("/v1/categories/c/top?version=9").await.refused(404, "not_found", "version 9");
    app.get("/v1/nothing").await.refused(404, "not_found", "route");
    app.delete("/v1/history").await.refused(405, "method_not_allowed", "method");
}

//! What a storefront's token, which may be public, does not get.

use serde_json::json;

use super::{BOTH, LAST_WEEK, fills, ranking, ranks, sale, sale_at, send, shop, with};
use crate::app::numbered;

#[tokio::test]
async fn a_storefront_gets_ranks_of_listed_metrics_and_never_a_figure() {
    let env = [("ENDCAP_STOREFRONT_METRICS", "views"), ("ENDCAP_CACHE_CONTROL", "public")];
    let app = shop(&env).await;
    let of = |metric| with(sale("c", 1), "metric", metric);
    let signals = [sale("a", 7777), sale("b", 777), sale_at("a", 7770, LAST_WEEK)];
    send(&app, &[&signals[..], &[of("views"), of("revenue")]].concat()).await.ok();

    for path in BOTH {
        for rest in ["", "/a", "/b", "?by=gain", "?by=previous", "?date=2025-06-04"] {
            // Staff first, so that their page is in the cache.
            let staff = app.auditor.get(&format!("{path}{rest}")).await;
            assert!(staff.text.contains("7770"), "{staff:?}");
            assert_eq!(staff.header("cache-control"), Some("private, no-cache"));

            let public = app.storefront.get(&format!("{path}{rest}")).await;
            assert!(public.text.contains("Product a"), "{public:?}");
            for secret in ["777", "total", "previous", "gain"] {
                assert!(!public.text.contains(secret), "{public:?}");
            }
            assert_eq!(public.header("cache-control"), Some("public"));
        }
        assert_eq!(ranking(&app.storefront, &format!("{path}?metric=views")).await, "1c");
        for rest in ["?metric=revenue", "/c?metric=revenue", "?metric=unused"] {
            let reply = app.storefront.get(&format!("{path}{rest}")).await;
            reply.refused(403, "forbidden", "ENDCAP_STOREFRONT_METRICS");
        }
    }
}

#[tokio::test]
async fn a_product_that_shoppers_do_not_get_leaves_no_gap_in_the_ranks() {
    let app = shop(&[]).await;
    let values = [("a", 5), ("b", 4), ("c", 3), ("d", 2), ("e", 1)];
    send(&app, &values.map(|(product, value)| sale(product, value))).await.ok();
    let public =
        async || [ranking(&app.storefront, BOTH[0]).await, ranking(&app.storefront, BOTH[1]).await];
    assert_eq!(public().await, ["1a 2b 3c 4d 5e"; 2]);

    app.put("/v1/products/a", json!({"published": false})).await.ok();
    app.delete("/v1/products/c").await.ok();
    assert_eq!(public().await, ["1b 2d 3e"; 2]);
    assert_eq!(ranking(&app, BOTH[0]).await, "1a 2b 3c 4d 5e");
    for path in BOTH {
        assert_eq!(ranks(&app.storefront.get(&format!("{path}/d")).await.ok()["above"]), "1b");
        app.storefront.get(&format!("{path}/a")).await.refused(404, "not_found", "has no rank");
    }

    app.apply("c", json!({"op": "hide", "products": ["b"]})).await;
    app.put("/v1/products/d", json!({"in_stock": false})).await.ok();
    assert_eq!(public().await, ["1d 2e", "1d 2e"]);
    app.put("/v1/categories/c", json!({"sold_out": "hide"})).await.ok();
    app.put("/v1/products/a", json!({"published": true})).await.ok();
    assert_eq!(public().await, ["1a 2d 3e", "1a 2e"]);

    // A hidden product is public as long as one category shows it.
    app.storefront.get("/v1/leaders/b").await.refused(404, "not_found", "has no rank");
    assert_eq!(ranking(&app.storefront, "/v1/leaders?days=7").await, "1a 2d 3e");
    let first = app.storefront.get("/v1/leaders?limit=1").await.ok();
    assert_eq!(
        ranking(
            &app.storefront,
            &format!("/v1/leaders?limit=1&cursor={}", first["next"].as_str().unwrap())
        )
        .await,
        "2d"
    );
    app.shelve("other", &["b".into()]).await;
    assert_eq!(public().await, ["1a 2b 3d 4e", "1a 2e"]);
}

#[tokio::test]
async fn redis_and_postgres_agree_when_most_products_are_left_out() {
    let (app, products) = (shop(&[]).await, numbered(500));
    app.shelve("c", &products).await;
    let each = || products.iter().enumerate();
    // Runs of 70 are left out, and then every other one.
    let publication =
        each().map(|(n, id)| json!({"id": id, "published": n % 100 >= 70 && n % 2 == 0}));
    app.patch_products(publication.collect()).await.ok();
    send(&app, &each().map(|(n, id)| sale(id, n / 7)).collect::<Vec<_>>()).await.ok();
    app.cli(&["verify"]).await;

    let read = async |path: &str| {
        let mut found = app.storefront.all(&format!("{path}?limit=11")).await;
        assert_eq!(found.len(), 75);
        for product in ["p70", "p198", "p270", "p498"] {
            found.push(app.storefront.get(&format!("{path}/{product}?neighbours=20")).await.ok());
        }
        found
    };
    let from_redis = read(BOTH[0]).await;
    assert_eq!(fills(&app).await[1], 0.0);
    assert_eq!(from_redis, read(BOTH[1]).await);
}

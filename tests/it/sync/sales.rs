use serde_json::json;

use super::Pair;
use crate::app::letters;

impl Pair {
    async fn totals(&self) -> String {
        let sql = "SELECT string_agg(product || ' ' || metric || ' ' || trim_scale(total), ', ' ORDER BY product, metric)
                   FROM totals WHERE period = 'all'";
        self.stores.sql().await.query_one(sql, &[]).await.unwrap().get(0)
    }
}

#[tokio::test]
async fn orders_count_once_net_of_refunds_and_cancellations() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("abc")).await;
    let yesterday = (chrono::Utc::now() - chrono::TimeDelta::days(1)).format("%FT%TZ").to_string();
    let orders = json!([
        {"name": "1", "lines": [["a", 3, "10.50"], ["b", 1, "4"], ["custom", 1, "99"]],
         "processedAt": yesterday, "updatedAt": yesterday},
        {"name": "2", "lines": [["a", 1, "10.50"]]},
        {"name": "long", "lines": vec![json!(["c", 1, "1"]); 400]},
        {"name": "test", "lines": [["b", 50, "4"]], "test": true},
    ]);
    it.shop.control("addOrders", orders).await;
    it.sync().await;
    it.sync().await;
    assert_eq!(
        it.totals().await,
        "a revenue 42, a sales 4, b revenue 4, b sales 1, c revenue 400, c sales 400"
    );

    it.shop.set(json!({"announces": false})).await;
    it.shop.control("refund", json!({"order": "1", "line": 0, "units": 2})).await;
    it.shop.control("cancel", json!("long")).await;
    it.shop.control("deleteProducts", json!(["c"])).await;
    it.sync().await;
    assert_eq!(
        it.totals().await,
        "a revenue 21, a sales 2, b revenue 4, b sales 1, c revenue 0, c sales 0"
    );
    let dated = format!(
        "SELECT sum(value)::bigint FROM signals WHERE metric = 'sales' AND at = '{yesterday}'"
    );
    assert_eq!(it.count(&dated).await, 2);
    it.cli(&["verify"]).await;
}

#[tokio::test]
async fn a_shop_that_denies_its_orders_is_told_so_and_all_else_syncs() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("ab")).await;
    it.shop.control("addOrders", json!([{"lines": [["a", 1, "2"]]}])).await;
    it.shop.set(json!({"customerData": false})).await;
    it.sync_fails("protected customer data").await;
    it.send_to("c", "b", json!("top")).await;
    it.switch_push("c", true).await;
    it.shop.set(json!({"scopes": ["write_products"]})).await;
    it.sync_fails("read_orders").await;
    assert_eq!(it.shop.showing("c").await, letters("ba"));

    it.shop.set(json!({"customerData": true, "scopes": ["write_products", "read_orders"]})).await;
    it.sync().await;
    assert_eq!(it.totals().await, "a revenue 2, a sales 1");
}

#[tokio::test]
async fn a_listing_goes_on_past_the_end_of_pagination() {
    let it = Pair::start().await;
    it.shop.shelve("c", &letters("a")).await;
    let order = |n: i64| {
        let created = chrono::DateTime::from_timestamp(1_700_000_000 + n / 3, 0).unwrap();
        let lines = if n % 100 == 0 { json!([["a", 1, "1"]]) } else { json!([]) };
        json!({"createdAt": created, "lines": lines})
    };
    it.shop.control("addOrders", (0..25_500).map(order).collect()).await;
    it.sync().await;
    assert_eq!(it.totals().await, "a revenue 255, a sales 255");
}

#[tokio::test]
async fn bundles_and_parents_of_combined_listings_are_credited_and_revenue_has_no_tax() {
    let it = Pair::start().await;
    let products = json!(["a", "b", "kit", "tee", {"handle": "tee-red", "parent": "tee"}]);
    it.shop.control("addProducts", json!({"products": products})).await;
    it.shop.control("includeTax", json!(0.25)).await;
    let orders = json!([
        {"name": "1", "bundle": ["kit", 2], "lines": [["a", 4, "5"], ["b", 2, "10"]]},
        {"name": "2", "lines": [["tee-red", 3, "25"]]},
    ]);
    it.shop.control("addOrders", orders).await;
    it.sync().await;
    assert_eq!(
        it.totals().await,
        "a revenue 16, a sales 4, b revenue 16, b sales 2, kit revenue 32, kit sales 2, \
         tee revenue 60, tee sales 3, tee-red revenue 60, tee-red sales 3"
    );

    for (order, line, units) in [("1", 0, 2), ("1", 1, 1), ("2", 0, 3)] {
        it.shop.control("refund", json!({"order": order, "line": line, "units": units})).await;
    }
    it.sync().await;
    assert_eq!(
        it.totals().await,
        "a revenue 8, a sales 2, b revenue 8, b sales 1, kit revenue 16, kit sales 1, \
         tee revenue 0, tee sales 0, tee-red revenue 0, tee-red sales 0"
    );
}

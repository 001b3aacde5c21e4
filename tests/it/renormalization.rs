use endcap::jobs::RENORMALIZATION;
use serde_json::json;

use crate::{
    app::{Api, TestApp, eventually, letters, numbered},
    model::Drops,
};

const RESPACED_BY_MOVES: &str =
    "SELECT count(*) FROM changes WHERE source = 'edit' AND 'respace' = ANY (actions)";

async fn drop_last(api: &Api, order: &mut [String], index: usize) {
    api.send_to("c", order.last().unwrap(), json!({"after": order[index - 1]})).await;
    order[index..].rotate_right(1);
}

async fn headroom(app: &TestApp) -> u64 {
    app.auditor.get("/v1/categories/c/health").await.ok()["headroom"].as_u64().unwrap()
}

#[tokio::test]
async fn with_the_job_off_moves_make_their_own_room() {
    let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", "off")]).await;
    let mut order = numbered(400);
    app.shelve("c", &order).await;
    for (drops, gap) in Drops::ALL.into_iter().zip([10, 120, 230]) {
        let before = app.count(RESPACED_BY_MOVES).await;
        for n in 0..80 {
            drop_last(&app, &mut order, gap + drops.above(n)).await;
        }
        assert!(app.count(RESPACED_BY_MOVES).await > before, "{drops:?} never filled its gap");
    }
    assert_eq!(app.served("c").await, order);
    assert_eq!(app.stores.redis.order("c").await, order);
    assert_eq!(app.auditor.all("/v1/history?action=move").await.len(), 240);
    assert!(
        app.auditor
            .all("/v1/history?category=c")
            .await
            .iter()
            .all(|row| row["action"] != "respace")
    );
    assert_eq!(app.count("SELECT count(*) FROM changes WHERE source = 'renormalization'").await, 0);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn the_job_widens_a_gap_before_a_move_has_to() {
    let app = TestApp::start().await;
    let _second = app.stores.serve(&[]).await;
    let mut order = numbered(300);
    app.shelve("c", &order).await;
    for n in 0..120 {
        drop_last(&app, &mut order, 10 + Drops::Zigzag.above(n)).await;
        eventually("the gap has room", async || headroom(&app).await >= 16).await;
    }
    assert_eq!(app.count(RESPACED_BY_MOVES).await, 0);
    let rows = app.auditor.all("/v1/history?action=respace").await;
    assert!(!rows.is_empty());
    assert!(
        rows.iter().all(|row| row["actor"] == "system:renormalization" && row["from"] == row["to"])
    );
    assert_eq!(app.served("c").await, order);
    app.cli(&["verify"]).await;
}

#[tokio::test]
async fn only_one_instance_renormalizes_at_a_time() {
    let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", "off")]).await;
    let mut order = numbered(40);
    app.shelve("c", &order).await;
    for _ in 0..20 {
        drop_last(&app, &mut order, 1).await;
    }
    let (shop, other) = (app.stores.shop().await, app.stores.sql().await);

    other
        .batch_execute("SELECT pg_advisory_lock(x'656e6466'::int, hashtext('renormalization:c'))")
        .await
        .unwrap();
    RENORMALIZATION.run_due(&shop).await;
    assert_eq!(headroom(&app).await, 12);

    other.batch_execute("SELECT pg_advisory_unlock_all()").await.unwrap();
    RENORMALIZATION.run_due(&shop).await;
    assert!(headroom(&app).await >= 16);
}

#[tokio::test]
async fn the_command_widens_gaps_once_and_causes_no_conflict() {
    let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", "off")]).await;
    let mut order = numbered(40);
    app.shelve("c", &order).await;
    for _ in 0..25 {
        drop_last(&app, &mut order, 1).await;
    }
    let base = app.version("c").await;

    app.cli(&["renormalize", "--category", "c"]).await;

    assert!(headroom(&app).await >= 28);
    assert_eq!(app.curated("c").await, order);
    assert_eq!(app.cli(&["renormalize"]).await, "c: 0 respaced\n");
    let respaced = &app.auditor.get("/v1/history?action=respace").await.ok()["items"][0];
    assert!(respaced["actor"].as_str().unwrap().starts_with("cli:"));
    let op = json!({"op": "move", "products": [respaced["product"]], "to": "bottom"});
    app.change("c", json!({"ops": [op], "base_version": base})).await.ok();
}

#[tokio::test]
async fn adding_above_a_score_at_the_ceiling_keeps_both_stores_in_order() {
    let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", "off")]).await;
    app.shelve("c", &letters("abc")).await;
    app.stock(&letters("z")).await;
    let lift = "UPDATE members SET score = 9007199254740991 - (ascii(product) - ascii('a'))";
    app.stores.sql().await.batch_execute(lift).await.unwrap();
    app.cli(&["rebuild"]).await;

    app.apply("c", json!({"op": "add", "products": ["z"], "to": "top"})).await;

    let in_redis: Vec<(String, f64)> = app
        .stores
        .redis
        .query(&["ZREVRANGE", "ranking:category:{c}", "0", "-1", "WITHSCORES"])
        .await;
    let rows = app
        .stores
        .sql()
        .await
        .query("SELECT product, score FROM members ORDER BY score DESC", &[])
        .await
        .unwrap();
    let in_postgres: Vec<(String, i64)> = rows.iter().map(|row| (row.get(0), row.get(1))).collect();
    assert_eq!(
        in_redis.into_iter().map(|(id, score)| (id, score as i64)).collect::<Vec<_>>(),
        in_postgres
    );
    assert_eq!(app.served("c").await.concat(), "zabc");
}

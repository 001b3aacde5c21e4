//! Moves.

use serde_json::json;
use tokio::process::Command;

use crate::{
    app::{TestApp, data_dir, numbered},
    measure::{Target::*, alternate, load, settle},
    wrk,
};

/// Transactions a second.
pub async fn pgbench(app: &TestApp, script: &str, clients: usize) -> f64 {
    let script = format!("{}/benches/speed/peers/{script}.sql", env!("CARGO_MANIFEST_DIR"));
    let output = Command::new(endcap::local::program("pgbench", &data_dir()).unwrap())
        .args([
            "-n",
            "-Mprepared",
            &format!("-c{clients}"),
            &format!("-T{}", wrk::SECONDS),
            "-f",
            &script,
        ])
        .arg(&app.stores.database_url)
        .output();
    let output = output.await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report = String::from_utf8(output.stdout).unwrap();
    report.split("tps = ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
}

pub async fn beside_pgbench() {
    let app = TestApp::start().await;
    app.stores.sql().await.batch_execute(include_str!("peers/schema.sql")).await.unwrap();
    load(&app, 0..10_000, |_| "c".into()).await;

    let [[one], [sixteen], [array], [position], [midpoint]] = alternate(async |n| {
        settle(&app).await;
        [match n {
            0 => wrk::moves(&app, 1, "c", 10_000).await.per_second,
            1 => wrk::moves(&app, 16, "c", 10_000).await.per_second,
            2 => pgbench(&app, "array", 1).await,
            3 => pgbench(&app, "position", 1).await,
            _ => pgbench(&app, "midpoint", 16).await,
        }]
    })
    .await;
    AtLeast(3.0).ratio("one editor's moves a second, beside a JSONB array", one, array);
    AtLeast(20.0).ratio("the same, beside a position column", one, position);
    AtLeast(0.4).ratio("16 editors' moves a second, beside bare midpoints", sixteen, midpoint);
    app.cli(&["verify"]).await;
}

/// Each request sells out the next product, in the next of eight categories.
async fn selling_out(app: &TestApp, senders: usize) -> wrk::Load {
    let restock = numbered(10_000).into_iter().map(|id| json!({"id": id, "in_stock": true}));
    app.patch_products(restock.collect()).await.ok();
    settle(app).await;
    let script = r#"sent = 0
        function request()
          sent = sent + 1
          local body = '{"products":[{"id":"p%d","in_stock":%s}]}'
          local product = sent % 8 * 1250 + math.floor(sent / 8) % 1250
          return wrk.format("PATCH", nil, nil, body:format(product, tostring(sent % 20000 >= 10000)))
        end"#;
    wrk::run(app, senders, "/v1/products", script).await
}

pub async fn beside_a_move() {
    let app = TestApp::start().await;
    load(&app, 0..10_000, |n| format!("c{}", n / 1_250)).await;
    let as_a_page = format!(
        r#"{{Cookie = "{}", ["Idempotency-Key"] = math.random(1e9) .. "-" .. math.random(1e9)}}"#,
        app.session("ada").await
    );
    let limited = app.limited("merchandiser", &["c0", "c1", "c2"]).await;
    let [by_token, signed_in, by_limited, one, eight] = alternate(async |n| {
        settle(&app).await;
        let load = match n {
            0 => wrk::moves(&app, 1, "c0", 1_250).await,
            1 => wrk::moves_with(&as_a_page, &app, 1, "c0", 1_250).await,
            2 => wrk::moves(&limited, 1, "c0", 1_250).await,
            _ => selling_out(&app, [1, 8][n - 3]).await,
        };
        [load.median_ms, load.per_second]
    })
    .await;
    AtMost(1.35).ratio(
        "a move as the back office sends it in ms, beside by token",
        signed_in[0],
        by_token[0],
    );
    AtMost(1.1).ratio(
        "a move by a token with three categories in ms, beside one with all",
        by_limited[0],
        by_token[0],
    );
    AtMost(2.0).ratio("one product selling out in ms, beside a move", one[0], by_token[0]);
    AtLeast(1.5).ratio("stock writes a second from eight senders, beside one", eight[1], one[1]);
    app.cli(&["verify"]).await;
}

pub async fn into_one_gap() {
    const DROPS: usize = 10_000;
    /// How many of the earlier drops lie above the nth.
    type Above = fn(usize) -> usize;
    let patterns: [(&str, &str, Above); 4] = [
        ("after one product", "off", |_| 0),
        ("chained", "off", |n| n),
        ("zigzag", "off", |n| n.div_ceil(2)),
        ("zigzag", "on", |n| n.div_ceil(2)),
    ];
    for (pattern, job, above) in patterns {
        let app = TestApp::with_env(&[("ENDCAP_RENORMALIZE", job)]).await;
        load(&app, 0..100_000, |_| "c".into()).await;
        let mut order = numbered(100_000);
        for index in (0..DROPS).map(|n| 80_000 + above(n)) {
            app.send_to("c", &order[99_999], json!({"after": order[index - 1]})).await;
            order[index..].rotate_right(1);
        }
        assert!(app.curated("c").await == order, "the order is wrong");
        if job == "on" {
            let forced =
                app.count("SELECT count(*) FROM changes WHERE actions = '{move,respace}'").await;
            AtMost(0.0)
                .figure(&format!("{pattern}, job on: moves that had to respace"), forced as f64);
        } else {
            let rows =
                app.count("SELECT count(*) FROM ranking_history WHERE action <> 'add'").await;
            AtMost(10.0)
                .figure(&format!("{pattern}, job off: rows a move"), rows as f64 / DROPS as f64);
        }
    }
}

//! The storefront's reads.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream};
use nix::sys::signal::{Signal, kill};
use serde_json::json;
use tokio::process::Command;

use crate::{
    app::{Api, TestApp, eventually},
    measure::{Target::*, alternate, load},
    wrk,
};

const ORIGIN: &str = "https://shop.example";

pub async fn beside_nginx() {
    let app = TestApp::with_env(&[("ENDCAP_CORS_ORIGINS", ORIGIN)]).await;
    load(&app, 0..1_000, |_| "c".into()).await;
    let without_cache = app.stores.serve(&[("ENDCAP_CACHE_MB", "0")]).await;
    let uncached = app.storefront.at(&without_cache);
    let path = "/v1/categories/c/top?limit=20";
    let page = app.storefront.get(path).await.text;

    let folder = tempfile::TempDir::new().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    fs::write(folder.path().join("top.json"), &page).unwrap();
    let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let config = include_str!("peers/nginx.conf").replace("ADDRESS", &address.to_string());
    fs::write(folder.path().join("nginx.conf"), config).unwrap();
    let mut nginx = Command::new("nginx")
        .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
        .arg(folder.path())
        .spawn()
        .unwrap();
    eventually("nginx listens", async || tokio::net::TcpStream::connect(address).await.is_ok())
        .await;
    let file = Api::new(&format!("http://{address}"), &app.storefront.token);
    assert_eq!(file.get("/top.json").await.text, page);

    let from_a_page = format!("wrk.headers.Origin = '{ORIGIN}'");
    let anywhere = wrk::paths(r#""/v1/categories/c/top?limit=20&offset=" .. math.random(980)"#);
    let [own, peer, browser, fills] = alternate(async |n| {
        let shop = &app.storefront;
        let (api, path, script) = [
            (shop, path, ""),
            (&file, "/top.json", ""),
            (shop, path, &from_a_page),
            (&uncached, "/", &anywhere),
        ][n];
        let load = wrk::run(api, 64, path, script).await;
        [load.per_second, load.p99_ms]
    })
    .await;
    kill(nix::unistd::Pid::from_raw(nginx.id().unwrap() as i32), Signal::SIGTERM).unwrap();
    nginx.wait().await.unwrap();
    AtLeast(1.05).ratio(
        &format!("top 20 ({} bytes) a second, beside nginx", page.len()),
        own[0],
        peer[0],
    );
    AtMost(1.0).ratio("its p99 in ms", own[1], peer[1]);
    AtLeast(0.9).ratio("the same with an Origin, beside none", browser[0], own[0]);
    AtLeast(0.2).ratio("uncached at random offsets, beside cached", fills[0], own[0]);
}

/// The moves go through a second instance, so the one under load must learn of each by itself.
pub async fn during_moves() {
    let app = TestApp::start().await;
    load(&app, 0..100_000, |n| format!("c{}", n / 100)).await;
    let other = app.stores.serve(&[]).await;
    let editor = app.at(&other);
    let script = wrk::paths(r#""/v1/categories/c" .. (math.random(1000) - 1) .. "/top?limit=20""#);
    wrk::run(&app.storefront, 64, "/", &script).await;

    // Returns how long after its answer a move was served.
    let one_move = async |n: u64| {
        tokio::time::sleep(Duration::from_millis(50 * n)).await;
        let product = rand::random_range(0..100_000);
        let category = format!("c{}", product / 100);
        let version =
            editor.send_to(&category, &format!("p{product}"), json!("top")).await["version"]
                .as_i64();
        let (answered, path) = (Instant::now(), format!("/v1/categories/{category}/top?limit=20"));
        while app.storefront.get(&path).await.ok()["version"].as_i64() < version {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        answered.elapsed()
    };
    let mut stalest = Duration::ZERO;
    let statements = async || app.auditor.metric("endcap_postgres_statements_total").await;
    let [busy, quiet] = alternate(async |n| {
        let moves =
            stream::iter(0..[20 * wrk::SECONDS, 0][n]).map(one_move).buffer_unordered(usize::MAX);
        let (before, started) = (statements().await, Instant::now());
        let (load, delays) =
            tokio::join!(wrk::run(&app.storefront, 64, "/", &script), moves.collect::<Vec<_>>());
        stalest = delays.into_iter().fold(stalest, Duration::max);
        [load.per_second, (statements().await - before) / started.elapsed().as_secs_f64()]
    })
    .await;
    AtLeast(0.8).ratio(
        "top 20 over 1,000 categories, 20 moves a second beside none",
        busy[0],
        quiet[0],
    );
    AtMost(1.0).figure("longest wait until a move was served, in seconds", stalest.as_secs_f64());
    AtMost(10.0).figure("the reading instance's Postgres statements a second", busy[1]);
}

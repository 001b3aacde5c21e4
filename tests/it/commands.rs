use std::path::Path;

use nix::sys::signal::Signal;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::app::{Api, Instance, Reply, TestApp, bare_command, eventually, letters};

fn in_folder(folder: &TempDir, args: &[&str]) -> Command {
    let mut command = bare_command();
    command.env("ENDCAP_DATA_DIR", folder.path()).args(args);
    command
}

fn postgres_runs(data_dir: &Path) -> bool {
    data_dir.join("servers/postgres/data/postmaster.pid").exists()
}

#[tokio::test]
async fn with_no_configuration_data_survives_ctrl_c_and_kill_9() {
    let folder = TempDir::new().unwrap();
    let created = in_folder(&folder, &["token", "create", "--name", "me", "--role", "admin"])
        .output()
        .await
        .unwrap();
    let token = String::from_utf8(created.stdout).unwrap();
    assert!(!postgres_runs(folder.path()));

    let mut first = Instance::start(&mut in_folder(&folder, &["serve"])).await;
    Api::new(&first.url, token.trim()).shelve("c", &letters("cab")).await;
    assert!(in_folder(&folder, &["verify"]).output().await.unwrap().status.success());
    first.stop(Signal::SIGKILL).await;

    for _ in 0..2 {
        let mut again = Instance::start(&mut in_folder(&folder, &["serve"])).await;
        assert_eq!(Api::new(&again.url, token.trim()).served("c").await.concat(), "cab");
        assert!(again.stop(Signal::SIGINT).await.success());
        assert!(!postgres_runs(folder.path()));
    }
}

#[tokio::test]
async fn the_demo_serves_a_shop_with_a_past_and_ignores_real_stores() {
    let (folder, real) = (TempDir::new().unwrap(), TestApp::start().await);
    real.shelve("c", &letters("a")).await;
    let mut demo =
        Instance::start(real.stores.command().env("ENDCAP_DATA_DIR", folder.path()).arg("demo"))
            .await;
    let password = demo.printed_after("Password").await;
    let curl = demo.printed_after("Bearer ").await;
    let [token, _, url, _] = curl.split('\'').collect::<Vec<_>>()[..] else { panic!("{curl}") };
    let api = Api::new(&demo.url, token);

    let top = api.get(url.strip_prefix(&demo.url).unwrap()).await.ok();
    assert!(api.get(top["items"][0]["image_url"].as_str().unwrap()).await.text.starts_with("<svg"));
    let session = Reply::to(
        api.bare(Method::POST, "/v1/session").json(&json!({"name": "demo", "password": password})),
    )
    .await;
    let three_weeks_ago = (chrono::Utc::now() - chrono::TimeDelta::weeks(3)).format("%FT%TZ");
    let history = api.bare(Method::GET, &format!("/v1/history?action=move&to={three_weeks_ago}"));
    let cookie = session.header("set-cookie").unwrap().split(';').next().unwrap();
    assert_ne!(Reply::to(history.header("cookie", cookie)).await.ok()["items"], json!([]));
    let overview = api.bare(Method::GET, "/v1/overview").header("cookie", cookie);
    let overview = Reply::to(overview).await.ok();
    let of = |id| overview["items"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    let size = |id| of(id)["size"].as_u64().unwrap();
    assert_eq!(size("outdoors"), size("camping") + size("garden"));
    assert_eq!(size("kitchen-sweden"), size("kitchen"));
    assert!(size("sale") >= 20 && of("sale")["last_run"].is_string());
    assert_eq!(of("home-decor")["unplaced_arrivals"], 3);
    let plans = Reply::to(api.bare(Method::GET, "/v1/plans?status=ended").header("cookie", cookie))
        .await
        .ok();
    let result = format!("/v1/plans/{}/result", plans["items"][0]["id"].as_str().unwrap());
    let result = Reply::to(api.bare(Method::GET, &result).header("cookie", cookie)).await.ok();
    assert!(result["left_out"] == 0 && result["lift"].is_number(), "{result}");
    let notices = api.bare(Method::GET, "/v1/notices").header("cookie", cookie);
    assert_eq!(Reply::to(notices).await.ok()["items"], json!([]));

    assert_eq!(real.count("SELECT count(*) FROM products").await, 1);
    assert!(demo.stop(Signal::SIGINT).await.success());
}

#[tokio::test]
async fn one_url_without_the_other_is_an_error() {
    let output =
        bare_command().env("REDIS_URL", "redis://127.0.0.1:1").arg("serve").output().await.unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("DATABASE_URL is not"));
}

#[tokio::test]
async fn shutdown_finishes_the_write_under_way() {
    let mut app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    let blocker = app.stores.sql().await;
    blocker.batch_execute("BEGIN; SELECT FROM categories FOR UPDATE").await.unwrap();

    let stop_then_release = async {
        let waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("the write waits", async || app.count(waiting).await > 0).await;
        app.instance.signal(Signal::SIGTERM);
        eventually("it is shutting down", async || app.instance.log().contains("shutting down"))
            .await;
        blocker.batch_execute("ROLLBACK").await.unwrap();
    };
    tokio::join!(app.send_to("c", "b", json!("top")), stop_then_release);

    assert!(app.instance.stop(Signal::SIGTERM).await.success());
    assert_eq!(app.stores.redis.order("c").await.concat(), "ba");
}

#[tokio::test]
async fn requests_are_logged_as_json_under_their_ids_and_counted() {
    let app = TestApp::start().await;
    let reply =
        Reply::to(app.request(Method::GET, "/v1/products/x").header("x-request-id", "trace-1"))
            .await;
    assert_eq!(reply.header("x-request-id"), Some("trace-1"));
    assert!(app.get("/healthz").await.header("x-request-id").is_some());

    let lines: Vec<Value> =
        app.instance.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["span"]["request_id"] == "trace-1").unwrap();
    assert_eq!((&line["status"], &line["span"]["path"]), (&json!(404), &json!("/v1/products/x")));
    assert_eq!(
        app.auditor
            .metric(r#"endcap_http_requests_total{route="/v1/products/{id}",status="404"}"#)
            .await,
        1.0
    );
}

//! The stores as providers hand them out, and proxies as they come.

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{Api, Reply, Stores, TestApp, eventually, letters};

async fn health(api: &Api) -> Value {
    api.get("/readyz").await.ok()
}

async fn shows_trouble(app: &TestApp, store: &str, cause: &str) {
    eventually(&format!("health says {cause:?}"), async || {
        health(app).await[format!("{store}_trouble")].as_str().is_some_and(|it| it.contains(cause))
    })
    .await;
    assert_eq!(health(app).await[store], false);
    assert_eq!(app.metric(&format!("endcap_{store}_up")).await, 0.0);
}

async fn is_well(app: &TestApp) {
    let well = json!({"postgres": true, "redis": true});
    eventually("all is well", async || health(app).await == well).await;
}

#[tokio::test]
async fn shops_that_share_a_redis_never_serve_each_others_products() {
    let first = TestApp::start().await;
    let (stores, redis) = (Stores::start().await, first.stores.redis.url());
    let (proxy, url) = stores.postgres_proxy().await;
    let second = TestApp::on(stores, &[("REDIS_URL", &redis), ("DATABASE_URL", &url)]).await;
    second.shelve("c", &letters("xyz")).await;
    proxy.cut();
    first.shelve("c", &letters("abc")).await;

    eventually("Postgres is missed", async || health(&second).await["postgres"] == false).await;
    let page = second.storefront.get("/v1/categories/c/top?limit=2").await;
    assert!(page.status == 503 || page.json()["items"][0]["id"] == "x", "{page:?}");

    proxy.mend();
    eventually("each has keys of its own", async || {
        let keys: Vec<String> = first.stores.redis.query(&["KEYS", "*{c}:seal"]).await;
        let in_step = async |app: &TestApp| {
            app.get("/v1/categories/c/health").await.json()["redis"] == "in_step"
        };
        keys.len() > 1 && in_step(&first).await && in_step(&second).await
    })
    .await;
    assert_eq!(
        [first.served("c").await.concat(), second.served("c").await.concat()],
        ["abc", "xyz"]
    );
}

#[tokio::test]
async fn what_a_host_grants_on_every_table_is_taken_back() {
    let stores = Stores::start().await;
    let (sql, anon) = (stores.sql().await, format!("anon_{}", rand::random::<u32>()));
    let grants = format!(
        "CREATE ROLE {anon}; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {anon}, PUBLIC;
         ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO {anon}; CREATE TABLE not_ours ()"
    );
    sql.batch_execute(&grants).await.unwrap();
    let _app = TestApp::on(stores, &[]).await;

    let open = "SELECT array_agg(relname::text) FROM pg_class
                WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v', 'S')
                  AND has_table_privilege($1, oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE')";
    let open: Vec<String> = sql.query_one(open, &[&anon]).await.unwrap().get(0);
    assert_eq!(open, ["not_ours"]);
}

#[tokio::test]
async fn a_role_that_may_create_nothing_runs_a_migrated_database() {
    let app = TestApp::start().await;
    let role = format!("shop_{}", rand::random::<u32>());
    let grants = format!(
        "CREATE ROLE {role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
         GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}; GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO {role}"
    );
    app.stores.sql().await.batch_execute(&grants).await.unwrap();
    let url = app.stores.database_url.replace("//endcap@", &format!("//{role}@"));
    let instance = app.stores.serve(&[("DATABASE_URL", &url)]).await;

    app.at(&instance).shelve("c", &letters("ab")).await;
    app.stores_agree("c").await;
}

#[tokio::test]
async fn a_latin1_database_is_refused_and_one_in_the_locale_c_knows_accents() {
    let latin1 = Stores::start_as("TEMPLATE template0 LOCALE 'C' ENCODING 'LATIN1'").await;
    let output = latin1.command().arg("serve").output().await.unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("LATIN1") && said.contains("UTF8"), "{said}");

    let app = TestApp::on(Stores::start_as("TEMPLATE template0 LOCALE 'C'").await, &[]).await;
    app.patch_products(json!([{"id": "ÉTÉ-1", "name": "ÉCHARPE légère"}])).await.ok();
    for text in ["écharpe", "LÉGÈRE", "été-1"] {
        assert_eq!(app.all_ids(&format!("/v1/products?q={text}")).await, ["ÉTÉ-1"], "{text}");
    }
}

#[tokio::test]
async fn a_redis_that_answers_but_stores_nothing_shows_in_health_with_the_cause() {
    let stores = Stores::start().await;
    stores
        .redis
        .run(&["ACL", "SETUSER", "shop", "on", ">hush", "~*", "+@all", "-@dangerous"])
        .await;
    let url = format!("{}?user=shop&pass=hush", stores.redis.url());
    let app = TestApp::on(stores, &[("REDIS_URL", &url)]).await;
    let redis = &app.stores.redis;
    app.shelve("c", &letters("ab")).await;
    app.stores_agree("c").await;

    for (fault, cause, remedy) in [
        ("ACL SETUSER shop -@scripting", "@scripting", "ACL SETUSER shop +@scripting"),
        ("CONFIG SET maxmemory 1", "out of memory", "CONFIG SET maxmemory 0"),
    ] {
        is_well(&app).await;
        redis.run(&Vec::from_iter(fault.split(' '))).await;
        shows_trouble(&app, "redis", cause).await;
        app.apply("c", json!({"op": "swap", "a": "a", "b": "b"})).await;
        redis.run(&Vec::from_iter(remedy.split(' '))).await;
        app.stores_agree("c").await;
    }
    is_well(&app).await;
}

#[tokio::test]
async fn sentinel_is_not_taken_for_redis() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("sentinel.sock");
    let settings = format!("port 0\nunixsocket {}\n", socket.display());
    std::fs::write(folder.path().join("sentinel.conf"), settings).unwrap();
    let mut command = tokio::process::Command::new(
        endcap::local::program("redis-server", folder.path()).unwrap(),
    );
    command
        .args(["sentinel.conf", "--sentinel"])
        .current_dir(&folder)
        .stdout(std::process::Stdio::null());
    let _sentinel = command.kill_on_drop(true).spawn().unwrap();

    let app =
        TestApp::with_env(&[("REDIS_URL", &format!("redis+unix://{}", socket.display()))]).await;
    shows_trouble(&app, "redis", "Sentinel").await;
}

#[tokio::test]
async fn a_read_only_postgres_shows_in_health_until_it_takes_writes_again() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    let (sql, name) = (app.stores.sql().await, app.stores.database_url.rsplit('/').next().unwrap());
    let set = |to| format!("ALTER DATABASE {name} SET default_transaction_read_only = {to}");
    let others = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                  WHERE datname = current_database() AND pid <> pg_backend_pid()";
    sql.batch_execute(&set("on")).await.unwrap();
    sql.batch_execute(others).await.unwrap();

    shows_trouble(&app, "postgres", "read-only").await;
    assert_eq!(app.served("c").await.concat(), "ab");
    sql.batch_execute(&set("off")).await.unwrap();
    is_well(&app).await;
    app.send_to("c", "b", json!("top")).await;
}

#[tokio::test]
async fn a_proxy_may_compress_and_may_change_the_host() {
    let app = TestApp::start().await;
    let asset = || app.bare(Method::GET, "/assets/app.js");
    let tag = Reply::to(asset()).await.header("etag").unwrap().to_owned();
    assert_eq!(Reply::to(asset().header("if-none-match", format!("W/{tag}"))).await.status, 304);

    let user = json!({"name": "ada", "password": "correct horse", "role": "admin"});
    app.admin.post("/v1/users", user).await.ok();
    let sign_in = || {
        let request = app.bare(Method::POST, "/v1/session").header("origin", "http://shop.example");
        request.json(&json!({"name": "ada", "password": "correct horse"}))
    };
    assert_eq!(Reply::to(sign_in()).await.status, 403);
    Reply::to(sign_in().header("x-endcap-page", "1")).await.ok();
    let forged = sign_in().header("x-endcap-page", "1").header("sec-fetch-site", "cross-site");
    assert_eq!(Reply::to(forged).await.status, 403);
}

#[tokio::test]
async fn a_page_has_the_same_headers_past_the_router_as_through_it() {
    let app = TestApp::with_env(&[("ENDCAP_CORS_ORIGINS", "https://shop.example")]).await;
    app.shelve("c", &letters("ab")).await;
    for (limit, origin) in [(1, "https://shop.example"), (2, "https://other.example")] {
        let get = async |category: &str, query: &str| {
            let path = format!("/v1/categories/{category}/top?limit={limit}{query}");
            let request = app.storefront.request(Method::GET, &path);
            let mut headers = Reply::to(request.header("origin", origin)).await.headers;
            assert!(headers.remove("date").is_some() && headers.remove("x-request-id").is_some());
            if !headers.contains_key("access-control-allow-origin") {
                headers.remove("access-control-expose-headers");
            }
            headers
        };
        let (fresh, routed) = (get("c", "").await, get("c", "&min_version=0").await);
        assert_eq!(fresh, routed);
        assert_eq!(get("none", "").await, get("none", "&min_version=0").await);

        let hits = r#"endcap_http_requests_total{route="/v1/categories/{id}/top",status="cached"}"#;
        let before = app.metric(hits).await;
        eventually("it comes from the cache", async || {
            assert_eq!(get("c", "").await, routed);
            app.metric(hits).await > before
        })
        .await;
        assert_eq!(routed.contains_key("access-control-allow-origin"), limit == 1);
    }
}

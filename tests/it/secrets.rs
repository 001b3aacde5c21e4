//! No log line, error or metric holds a token, a password or a URL's secret.

use reqwest::Method;
use serde_json::json;

use crate::app::{Api, Reply, Stores, TestApp, eventually, letters};

const SECRET: &str = "hunter2hunter2";

#[track_caller]
fn assert_none_in(text: &str, secrets: &[&str]) {
    let leak = text.lines().find(|line| secrets.iter().any(|secret| line.contains(secret)));
    assert_eq!(leak, None);
}

#[tokio::test]
async fn a_serving_instance_tells_no_secret_even_at_the_finest_log_level() {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    let database = url.replace('@', &format!(":{SECRET}@"));
    // Redis refuses this password, as it has none.
    let redis = format!("{}?pass={SECRET}", stores.redis.url());
    let env = [("DATABASE_URL", &*database), ("REDIS_URL", &redis), ("ENDCAP_LOG", "trace")];
    let app = TestApp::on(stores, &env).await;
    let token = &app.storefront.token;
    app.shelve("c", &letters("ab")).await;
    let user = json!({"name": "ada", "role": "admin", "password": SECRET});
    app.admin.post("/v1/users", user).await.ok();
    let sign_in = |password: String| {
        let body = json!({"name": "ada", "password": password});
        Reply::to(app.bare(Method::POST, "/v1/session").json(&body))
    };
    let session = sign_in(SECRET.into()).await;
    let cookie = session.header("set-cookie").unwrap().split(['=', ';']).nth(1).unwrap();

    let mut replies = vec![
        sign_in(format!("{SECRET}!")).await,
        Api::new(&app.url, SECRET).get("/v1/categories").await,
        app.get(&format!("/v1/feed?access_token={token}")).await,
        app.get(&format!("/v1/categories/c/top?token={token}")).await,
        app.admin.delete(&format!("/v1/tokens/{token}")).await,
        app.admin.get("/v1/tokens").await,
        app.admin.get("/v1/users").await,
    ];
    proxy.cut();
    eventually("the outage is known", async || app.get("/readyz").await.ok()["postgres"] == false)
        .await;
    replies.extend([app.get("/v1/categories").await, app.get("/metrics").await]);

    let secrets = [SECRET, token, &app.admin.token, &app.merchandiser.token, cookie];
    assert!(app.instance.log().contains("lost Postgres"));
    assert_none_in(&app.instance.log(), &secrets);
    replies.iter().for_each(|reply| assert_none_in(&reply.text, &secrets));
}

#[tokio::test]
async fn a_url_that_does_not_work_is_not_repeated() {
    let stores = Stores::start().await;
    let (proxy, url) = stores.postgres_proxy().await;
    proxy.cut();
    let login = format!("ada:{SECRET}@{}", proxy.address);
    for (name, url) in [
        ("DATABASE_URL", url.replace('@', &format!(":{SECRET}@"))),
        ("DATABASE_URL", format!("mysql://{login}/shop?charset=utf8")),
        ("DATABASE_URL", format!("postgresql://{login}/shop?colour=red")),
        ("DATABASE_URL", format!("postgresql://{login}x/shop")),
        ("REDIS_URL", format!("memcached://{login}")),
        ("REDIS_URL", format!("redis://{login}/shop")),
    ] {
        for (args, succeeds) in [(&["token", "list"][..], false), (&["--help"], true)] {
            let output = stores.command().env(name, &url).args(args).output().await.unwrap();
            assert_eq!(output.status.success(), succeeds, "{url}");
            let said = [output.stdout, output.stderr].concat();
            assert_none_in(&String::from_utf8_lossy(&said), &[SECRET]);
        }
    }
}

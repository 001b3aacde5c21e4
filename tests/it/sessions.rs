use std::process::Stdio;

use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::app::{Reply, TestApp};

const PASSWORD: &str = "correct horse";

async fn open(app: &TestApp, path: &str, body: Value) -> Reply {
    Reply::to(app.bare(Method::POST, path).json(&body)).await
}

async fn sign_in(app: &TestApp, name: &str, password: &str) -> Reply {
    open(app, "/v1/session", json!({"name": name, "password": password})).await
}

fn cookie(reply: &Reply) -> String {
    reply.header("set-cookie").unwrap().split(';').next().unwrap().into()
}

async fn status_with(app: &TestApp, method: Method, cookie: &str) -> u16 {
    Reply::to(app.bare(method, "/v1/session").header("cookie", cookie)).await.status
}

async fn with_password(app: &TestApp, args: &[&str], password: &str) {
    let mut child = app
        .stores
        .command()
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(format!("{password}\n").as_bytes()).await.unwrap();
    assert!(child.wait().await.unwrap().success());
}

#[tokio::test]
async fn the_printed_link_creates_the_first_admin_once() {
    let mut app = TestApp::start().await;
    let secret = app.instance.printed_after("/setup#").await;
    let set_up = async |secret: &str, name| {
        open(&app, "/v1/setup", json!({"secret": secret, "name": name, "password": PASSWORD})).await
    };

    set_up("guess", "eve").await.refused(403, "forbidden", "link");
    let reply = set_up(&secret, "ada").await;
    assert_eq!(reply.ok()["role"], "admin");
    assert!(reply.header("set-cookie").unwrap().contains("HttpOnly; SameSite=Strict"));
    set_up(&secret, "eve").await.refused(403, "forbidden", "link");
    assert_eq!(app.count("SELECT count(*) FROM users WHERE password LIKE '$argon2id$%'").await, 1);
}

#[tokio::test]
async fn sessions_end_on_sign_out_a_new_password_and_removal() {
    let app = TestApp::start().await;
    with_password(&app, &["user", "add", "--name", "Ada", "--role", "auditor"], PASSWORD).await;
    assert!(app.cli(&["user", "list"]).await.contains("auditor       Ada"));

    let session = cookie(&sign_in(&app, "ada", PASSWORD).await);
    assert_eq!(status_with(&app, Method::GET, &session).await, 200);
    assert_eq!(status_with(&app, Method::DELETE, &session).await, 204);
    assert_eq!(status_with(&app, Method::GET, &session).await, 401);

    let session = cookie(&sign_in(&app, "ada", PASSWORD).await);
    with_password(&app, &["user", "password", "Ada"], "battery staple").await;
    assert_eq!(status_with(&app, Method::GET, &session).await, 401);
    sign_in(&app, "ada", PASSWORD).await.refused(401, "unauthenticated", "do not match");

    let session = cookie(&sign_in(&app, "ada", "battery staple").await);
    app.cli(&["user", "remove", "Ada"]).await;
    assert_eq!(status_with(&app, Method::GET, &session).await, 401);
}

#[tokio::test]
async fn guessing_is_throttled_and_other_sites_cannot_write() {
    let app = TestApp::start().await;
    let user = |password| json!({"name": "ada", "role": "merchandiser", "password": password});
    app.admin.post("/v1/users", user("short")).await.refused(422, "invalid_input", "password");
    app.admin.post("/v1/users", user(PASSWORD)).await.ok();
    app.admin.post("/v1/users", user(PASSWORD)).await.refused(409, "name_taken", "ada");
    let session = cookie(&sign_in(&app, "ada", PASSWORD).await);

    for (header, value, status) in [
        ("sec-fetch-site", "same-site", 403),
        ("origin", "https://other.example", 403),
        ("origin", "null", 403),
        ("origin", &app.url, 200),
        ("sec-fetch-site", "same-origin", 200),
    ] {
        let request = app
            .bare(Method::PUT, "/v1/categories/c")
            .header("cookie", &session)
            .header(header, value);
        assert_eq!(Reply::to(request.json(&json!({}))).await.status, status, "{header}: {value}");
    }

    for _ in 0..5 {
        assert_eq!(sign_in(&app, "ADA", "a wrong guess").await.status, 401);
    }
    sign_in(&app, "ada", PASSWORD).await.refused(429, "too_many_requests", "wait");
}

use std::{
    collections::BTreeMap,
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::app::{Api, Reply, TestApp, eventually};

pub const PASSWORD: &str = "correct horse";

/// Keeps the cookies that it is given.
pub struct Browser {
    api: Api,
    cookies: Mutex<BTreeMap<String, String>>,
}

impl Browser {
    pub fn new(api: &Api) -> Self {
        Self { api: api.clone(), cookies: Mutex::default() }
    }

    pub async fn signed_in(api: &Api, name: &str) -> Self {
        let browser = Self::new(api);
        browser.sign_in(name, PASSWORD).await.ok();
        browser
    }

    pub async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        let cookies: String =
            self.cookies.lock().iter().map(|(name, value)| format!("{name}={value}; ")).collect();
        let request = self.api.bare(method, path).header("cookie", cookies.trim_end_matches("; "));
        let reply = Reply::to(request.json(&body)).await;
        for cookie in reply.headers.get_all("set-cookie") {
            let mut parts = cookie.to_str().unwrap().split(['=', ';']).map(String::from);
            self.cookies.lock().insert(parts.next().unwrap(), parts.next().unwrap());
        }
        reply
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Reply {
        self.send(Method::POST, "/v1/session", json!({"name": name, "password": password})).await
    }

    pub async fn is_in(&self) -> bool {
        self.send(Method::GET, "/v1/session", json!({})).await.status == 200
    }
}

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

async fn with_people(names: &[&str]) -> TestApp {
    let app = TestApp::start().await;
    for name in names {
        let user = json!({"name": name, "role": "auditor", "password": PASSWORD});
        app.admin.post("/v1/users", user).await.ok();
    }
    app
}

#[tokio::test]
async fn a_known_browser_has_attempts_of_its_own_for_its_own_person() {
    let app = with_people(&["ada", "bo"]).await;
    let (laptop, phone) =
        (Browser::signed_in(&app, "ada").await, Browser::signed_in(&app, "ada").await);
    let (colleague, altered) =
        (Browser::signed_in(&app, "bo").await, Browser::signed_in(&app, "ada").await);
    altered
        .cookies
        .lock()
        .values_mut()
        .for_each(|value| value.replace_range(60.min(value.len()).., "AAAA"));
    laptop.send(Method::DELETE, "/v1/session", json!({})).await;
    assert!(!laptop.is_in().await);

    for _ in 0..5 {
        assert_eq!(sign_in(&app, "ada", "a wrong guess").await.status, 401);
    }
    laptop.sign_in("ada", PASSWORD).await.ok();
    for other in [&colleague, &altered, &Browser::new(&app)] {
        assert_eq!(other.sign_in("ada", PASSWORD).await.status, 429);
    }

    for _ in 0..5 {
        assert_eq!(laptop.sign_in("ada", "a wrong guess").await.status, 401);
    }
    for _ in 0..20 {
        assert_eq!(laptop.sign_in("ada", PASSWORD).await.status, 429);
    }
    phone.sign_in("ada", PASSWORD).await.ok();
}

#[tokio::test]
async fn a_crowd_of_unknown_names_keeps_no_known_browser_out() {
    let app = with_people(&["ada"]).await;
    let (browser, turned_away) =
        (Browser::signed_in(&app, "ada").await, Arc::new(AtomicUsize::new(0)));
    let mut crowd = tokio::task::JoinSet::new();
    for connection in 0..40 {
        let (stranger, turned_away) = (Browser::new(&app), turned_away.clone());
        crowd.spawn(async move {
            for attempt in 0..500 {
                let reply = stranger.sign_in(&format!("{connection} {attempt}"), PASSWORD).await;
                if reply.status == 429 {
                    turned_away.fetch_add(1, Relaxed);
                    tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                }
            }
        });
    }
    eventually("strangers fill their share", async || turned_away.load(Relaxed) > 0).await;
    let before = turned_away.load(Relaxed);
    for _ in 0..20 {
        browser.sign_in("ada", PASSWORD).await.ok();
    }
    assert!(turned_away.load(Relaxed) > before);
}

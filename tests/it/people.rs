use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    app::{Reply, TestApp},
    sessions::{Browser, PASSWORD},
};

async fn add(app: &TestApp, name: &str, role: &str) -> String {
    let user = json!({"name": name, "role": role, "password": PASSWORD});
    format!("/v1/users/{}", app.admin.post("/v1/users", user).await.ok()["id"].as_str().unwrap())
}

async fn patch(app: &TestApp, user: &str, edit: Value) -> Reply {
    Reply::to(app.admin.request(Method::PATCH, user).json(&edit)).await
}

#[tokio::test]
async fn a_new_role_holds_at_the_next_request_on_every_instance() {
    let app = TestApp::start().await;
    let other = app.stores.serve(&[]).await;
    let ada = add(&app, "Ada", "auditor").await;
    let browser = Browser::signed_in(&app.at(&other), "Ada").await;
    let writes = async || browser.send(Method::PUT, "/v1/categories/c", json!({})).await.status;

    assert_eq!(writes().await, 403);
    assert_eq!(
        patch(&app, &ada, json!({"role": "merchandiser"})).await.ok()["role"],
        "merchandiser"
    );
    assert_eq!(writes().await, 200);
    assert_eq!(app.cli(&["user", "role", "ada", "auditor"]).await, "Ada has the role auditor\n");
    assert_eq!(writes().await, 403);

    patch(&app, &ada, json!({"role": "storefront"})).await.refused(422, "invalid_input", "tokens");
    let shop = json!({"name": "shop", "role": "storefront", "password": PASSWORD});
    app.admin.post("/v1/users", shop).await.refused(422, "invalid_input", "tokens");
}

#[tokio::test]
async fn one_admin_always_stays() {
    let app = TestApp::start().await;
    let admins = [add(&app, "Ada", "admin").await, add(&app, "Bo", "admin").await];
    for _ in 0..10 {
        let demote = |user| patch(&app, user, json!({"role": "auditor"}));
        let (first, second) = tokio::join!(demote(&admins[0]), demote(&admins[1]));
        assert_eq!((first.status.min(second.status), first.status.max(second.status)), (200, 409));
        for user in &admins {
            patch(&app, user, json!({"role": "admin"})).await.ok();
        }
    }
    app.admin.delete(&admins[1]).await.ok();
    app.admin.delete(&admins[0]).await.refused(409, "conflict", "last admin");
    for command in [&["user", "remove", "Ada"][..], &["user", "role", "Ada", "auditor"]] {
        assert!(String::from_utf8_lossy(&app.run(command).await.stderr).contains("last admin"));
    }
    assert_eq!(app.count("SELECT count(*) FROM users WHERE role = 'admin'").await, 1);
}

#[tokio::test]
async fn changing_a_password_needs_the_current_one_and_ends_the_other_sessions() {
    let app = TestApp::start().await;
    add(&app, "Ada", "auditor").await;
    let (here, there) =
        (Browser::signed_in(&app, "Ada").await, Browser::signed_in(&app, "Ada").await);
    let change = |current: &str, new: &str| {
        here.send(Method::PUT, "/v1/session/password", json!({"current": current, "new": new}))
    };

    change("a wrong guess", "battery staple").await.refused(403, "forbidden", "current password");
    change(PASSWORD, "short").await.refused(422, "invalid_input", "8 to");
    assert!(there.is_in().await);
    change(PASSWORD, "battery staple").await.ok();
    assert!(here.is_in().await && !there.is_in().await);
    assert_eq!(Browser::new(&app).sign_in("Ada", PASSWORD).await.status, 401);
    Browser::new(&app).sign_in("Ada", "battery staple").await.ok();

    for _ in 0..5 {
        assert_eq!(change("a wrong guess", PASSWORD).await.status, 403);
    }
    change("battery staple", PASSWORD).await.refused(429, "too_many_requests", "wait");
    let by_token = app.put("/v1/session/password", json!({"current": "x", "new": PASSWORD})).await;
    by_token.refused(422, "invalid_input", "token");
}

#[tokio::test]
async fn a_person_with_only_an_email_has_no_password_to_guess() {
    let app = TestApp::start().await;
    let add = async |user| app.admin.post("/v1/users", user).await;
    let noor = add(json!({"email": " Noor@Example.com", "role": "auditor"})).await.ok();
    assert_eq!([&noor["name"], &noor["email"]], ["noor@example.com"; 2]);
    for password in ["", PASSWORD] {
        assert_eq!(Browser::new(&app).sign_in("noor@example.com", password).await.status, 401);
    }
    let again = json!({"name": "N", "email": "NOOR@example.com", "role": "admin"});
    add(again).await.refused(409, "name_taken", "email");
    add(json!({"email": "noor", "role": "admin"})).await.refused(422, "invalid_input", "email");
    add(json!({"name": "N", "role": "admin"})).await.refused(422, "invalid_input", "password");

    app.cli(&["user", "add", "Bo", "--role", "auditor", "--email", "bo@example.com"]).await;
    app.cli(&["user", "email", "Bo", "b@example.com"]).await;
    assert!(app.cli(&["user", "list"]).await.contains("Bo  <b@example.com>"));
    assert_eq!(app.cli(&["user", "email", "Bo", "--none"]).await, "Bo has no email\n");
}

#[tokio::test]
async fn single_sign_on_needs_all_its_settings_and_a_provider_over_tls() {
    let app = TestApp::start().await;
    let settings = [
        ("ENDCAP_OIDC_ISSUER", "http://127.0.0.1:1"),
        ("ENDCAP_OIDC_CLIENT_ID", "endcap"),
        ("ENDCAP_OIDC_CLIENT_SECRET", "secret"),
        ("ENDCAP_PUBLIC_URL", "https://endcap.example/"),
    ];
    let wrong =
        [("ENDCAP_OIDC_ISSUER", "http://id.example"), ("ENDCAP_PUBLIC_URL", "endcap.example")];
    for (name, value) in settings.map(|(name, _)| (name, "")).into_iter().chain(wrong) {
        let output = app.stores.command().arg("serve").envs(settings).env(name, value).output();
        let said = String::from_utf8(output.await.unwrap().stderr).unwrap();
        assert!(said.contains(name), "{said}");
    }
    let mut instance = app.stores.serve(&settings).await;
    assert!(instance.printed_after("admin at ").await.starts_with("https://endcap.example/setup#"));
    let link = &app.at(&instance).get("/v1/setup").await.ok()["single_sign_on"];
    assert_eq!(link, "https://endcap.example/v1/session/sso");
}

#[tokio::test]
async fn what_is_done_to_people_and_tokens_is_recorded_for_good_with_no_secret() {
    let app = TestApp::start().await;
    let ada = add(&app, "=Ada", "auditor").await;
    let token = app.cli(&["token", "create", "--name", "=Ada", "--role", "storefront"]).await;
    patch(&app, &ada, json!({"role": "merchandiser", "email": "ada@example.com"})).await.ok();
    patch(&app, &ada, json!({"role": "merchandiser"})).await.ok();
    let change = json!({"current": PASSWORD, "new": "battery staple"});
    Browser::signed_in(&app, "=Ada")
        .await
        .send(Method::PUT, "/v1/session/password", change)
        .await
        .ok();
    app.admin.put(&format!("{ada}/password"), json!({"password": PASSWORD})).await.ok();
    app.cli(&["token", "revoke", "=Ada"]).await;
    app.admin.delete(&ada).await.ok();

    let record = app.auditor.all("/v1/history/access?limit=3").await;
    let line = |it: &Value| {
        json!([it["actor_kind"], it["action"], it["kind"], it["role"], it["previous_role"]])
    };
    assert_eq!(
        record.iter().rev().filter(|it| it["name"] == "=Ada").map(line).collect::<Value>(),
        json!([
            ["token", "create", "person", "auditor", null],
            ["command", "create", "token", "storefront", null],
            ["token", "set_role", "person", "merchandiser", "auditor"],
            ["token", "set_email", "person", "merchandiser", null],
            ["person", "set_password", "person", "merchandiser", null],
            ["token", "set_password", "person", "merchandiser", null],
            ["command", "remove", "token", "storefront", null],
            ["token", "remove", "person", "merchandiser", null],
        ])
    );
    let sheet = app.auditor.sheet("/v1/history/access?format=csv").await;
    assert_eq!((sheet.len(), sheet[0]["name"].as_str()), (record.len(), "'=Ada"));
    let sql = app.stores.sql().await;
    let stored = sql.query_one("SELECT string_agg(h::text, '') FROM access_history h", &[]).await;
    let stored: String = stored.unwrap().get(0);
    for secret in [token.trim(), PASSWORD, "battery staple", "argon2", r"\x"] {
        assert!(!stored.contains(secret), "{secret}");
    }
    for rewrite in [
        "UPDATE access_history SET actor = ''",
        "DELETE FROM access_history",
        "TRUNCATE access_history",
    ] {
        let error = sql.batch_execute(rewrite).await.unwrap_err();
        assert!(error.as_db_error().unwrap().message().contains("append-only"));
    }
}

use reqwest::Method;
use serde_json::json;

use crate::app::{Api, Reply, TestApp, eventually, letters};

const ROLES: [&str; 4] = ["storefront", "auditor", "merchandiser", "admin"];

/// The least role for a route, by the contract's rules rather than by the route table.
fn least_role(method: &Method, path: &str) -> Option<&'static str> {
    let ends = |endings: &[&str]| endings.iter().any(|end| path.ends_with(end));
    Some(match (method.is_safe(), path) {
        (_, "/healthz" | "/readyz" | "/v1/setup") | (false, "/v1/session") => return None,
        (true, "/v1/session/sso" | "/v1/session/sso/callback") => return None,
        (false, "/v1/session/password") => "storefront",
        (false, "/v1/lookups") => "auditor",
        _ if path.starts_with("/v1/tokens") || path.starts_with("/v1/users") => "admin",
        (false, _) if ends(&["/rebuild", "/renormalize"]) => "admin",
        (false, _) => "merchandiser",
        (true, _)
            if ends(&["/top", "/order", "/feed", "/session"]) || path.contains("/leaders") =>
        {
            "storefront"
        }
        (true, _) => "auditor",
    })
}

#[tokio::test]
async fn every_route_admits_just_its_roles() {
    let app = TestApp::start().await;
    let stranger = Api::new(&app.url, "endcap_unknown");
    let document = app.get("/openapi.json").await.ok();
    let mut routes = 0;
    for (pattern, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let (method, path) =
                (method.to_uppercase().parse().unwrap(), pattern.replace(['{', '}'], ""));
            let least = least_role(&method, pattern);
            assert_eq!(operation["security"][0]["token"][0].as_str(), least, "{method} {pattern}");
            let Some(least) = least else { continue };

            let status = async |request: reqwest::RequestBuilder| {
                request.send().await.unwrap().status().as_u16()
            };
            assert_eq!(status(app.bare(method.clone(), &path)).await, 401, "{method} {pattern}");
            assert_eq!(
                status(stranger.request(method.clone(), &path)).await,
                401,
                "{method} {pattern}"
            );
            let apis = [&app.storefront, &app.auditor, &app.merchandiser, &app.admin];
            for (rank, api) in apis.into_iter().enumerate() {
                let status = status(api.request(method.clone(), &path)).await;
                assert_eq!(
                    status != 403,
                    ROLES[..=rank].contains(&least),
                    "{method} {pattern} as {}",
                    ROLES[rank]
                );
                assert!(status != 401 && status < 500, "{method} {pattern} gave {status}");
            }
            routes += 1;
        }
    }
    assert!(routes >= 40);
}

#[tokio::test]
async fn a_storefront_has_no_way_into_the_past_and_the_cache_needs_a_token() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    app.storefront.get("/v1/categories/c/top").await.ok();
    for query in ["version=1", "at=2020-01-01T00:00:00Z"] {
        app.storefront.get(&format!("/v1/categories/c/top?{query}")).await.refused(
            403,
            "forbidden",
            "auditor",
        );
    }
    Api::new(&app.url, "wrong").get("/v1/categories/c/top").await.refused(
        401,
        "unauthenticated",
        "token",
    );
}

#[tokio::test]
async fn tokens_are_stored_hashed_and_revoked_on_every_instance() {
    let app = TestApp::start().await;
    let other = app.stores.serve(&[]).await;
    let printed = app.cli(&["token", "create", "--name", "kiosk", "--role", "storefront"]).await;
    let token = printed.strip_suffix('\n').unwrap();
    let kiosk = Api::new(&other.url, token);
    assert_eq!(kiosk.get("/v1/session").await.ok()["name"], "kiosk");

    let listed = app.cli(&["token", "list"]).await;
    assert!(listed.contains("kiosk") && !listed.contains(token));
    assert_eq!(
        app.count(&format!("SELECT count(*) FROM tokens t WHERE t::text LIKE '%{token}%'")).await,
        0
    );
    let keyed = app.admin.request(Method::POST, "/v1/tokens").header("idempotency-key", "k");
    Reply::to(keyed.json(&json!({"name": "x", "role": "admin"}))).await.refused(
        422,
        "invalid_input",
        "Idempotency-Key",
    );
    app.admin.post("/v1/tokens", json!({"name": "cli:root", "role": "admin"})).await.refused(
        422,
        "invalid_input",
        "cli:",
    );

    app.cli(&["token", "revoke", "kiosk"]).await;
    eventually("it is refused", async || kiosk.get("/v1/session").await.status == 401).await;
}

use reqwest::Method;
use serde_json::json;

use crate::app::{Api, Reply, TestApp, eventually, letters};

/// Each route under the holders that may call it, by the manual and not by the route table. A letter stands for a
/// role: storefront, feed, auditor, contributor, merchandiser. A capital says that a holder who is limited to some
/// categories may call it too. An admin may call all.
const ROUTES: [(&str, &str); 13] = [
    ("open", "GET /healthz, GET /readyz, GET setup, POST setup, POST session, DELETE session, GET session/sso,
        GET session/sso/callback"),
    ("SfACM", "GET session, PUT session/password"),
    ("SACM", "GET top, GET feed, GET ~/top, GET ~/order, GET ~/leaders, GET ~/leaders/{product}"),
    ("sacm", "GET leaders, GET leaders/{product}"),
    ("fACM", "GET products, GET products/{id}, GET products/{id}/history, POST lookups, GET metrics"),
    ("facm", "GET totals"),
    ("ACM", "GET categories, GET ~, GET ~/products, GET ~/products/{product}, GET ~/products/{product}/timeline,
        GET ~/away, GET ~/export, GET ~/ranking, GET ~/membership, GET ~/diff, GET ~/moment, GET ~/exposure,
        GET ~/health, GET ~/deliveries, GET ~/shopify, GET ~/shopify/preview, GET facets, GET overview, GET markets,
        GET markets/{id}, GET recipes, GET recipes/{id}, GET plans, GET plans/{id}, GET plans/{id}/preview,
        GET plans/{id}/products, GET plans/{id}/result, GET placements, GET notices, GET history, GET history/changes, GET history/actors,
        GET history/catalog, GET history/edits"),
    ("acm", "GET exposure, GET trends, GET shop, GET shopify, GET medusa, GET vendure, GET /metrics"),
    ("am", "GET history/access"),
    ("CM", "POST plans, POST ~/plans, PUT plans/{id}, DELETE plans/{id}, POST plans/{id}/submit"),
    ("M", "PUT ~, POST ~/changes, POST ~/shopify/take-order, POST changes/{id}/undo, POST undos, POST imports,
        DELETE notices/{id}, POST plans/{id}/approve, POST plans/{id}/reject, POST plans/{id}/publish,
        POST plans/{id}/end"),
    ("fm", "PATCH products, PATCH variants, PUT products/{id}, POST signals"),
    ("m", "DELETE ~, DELETE products/{id}, POST products/{id}/restore, PUT markets/{id}, DELETE markets/{id},
        PUT recipes/{id}, DELETE recipes/{id}, POST shop/sync, POST shopify/sync, POST medusa/sync, POST vendure/sync"),
];
const FOR_ADMINS: &str = "GET tokens, POST tokens, PATCH tokens/{id}, DELETE tokens/{id}, GET users, POST users,
    PATCH users/{id}, DELETE users/{id}, PUT users/{id}/password, POST ~/rebuild, POST ~/renormalize";

fn holders_of(method: &Method, pattern: &str) -> &'static str {
    let short = pattern.replacen("/v1/categories/{id}", "~", 1).replacen("/v1/", "", 1);
    let lists = |(_, routes): &(_, &str)| {
        routes.split(',').any(|it| it.trim() == format!("{method} {short}"))
    };
    let found = ROUTES.into_iter().chain([("", FOR_ADMINS)]).find(lists);
    found.unwrap_or_else(|| panic!("say in ROUTES who may call {method} {pattern}")).0
}

#[tokio::test]
async fn every_route_admits_just_its_holders() {
    let app = TestApp::start().await;
    app.shelve("id", &letters("a")).await;
    app.shelve("other", &letters("a")).await;
    let stranger = Api::new(&app.url, "endcap_unknown");
    let mut holders = Vec::new();
    for role in ["storefront", "feed", "auditor", "contributor", "merchandiser", "admin"] {
        holders.push((
            role,
            false,
            app.admin.issue_token(json!({"name": role, "role": role})).await,
        ));
        if !["feed", "admin"].contains(&role) {
            holders.push((role, true, app.limited(role, &["id"]).await));
        }
    }
    let status =
        async |request: reqwest::RequestBuilder| request.send().await.unwrap().status().as_u16();

    let document = app.get("/openapi.json").await.ok();
    for (pattern, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let (method, path) =
                (method.to_uppercase().parse().unwrap(), pattern.replace(['{', '}'], ""));
            let (allowed, route) = (holders_of(&method, pattern), format!("{method} {pattern}"));
            let Some(documented) = operation["security"].as_array() else {
                assert_eq!(allowed, "open", "{route}");
                continue;
            };
            assert_eq!(status(app.bare(method.clone(), &path)).await, 401, "{route}");
            assert_eq!(status(stranger.request(method.clone(), &path)).await, 401, "{route}");
            for (role, is_limited, api) in &holders {
                let letter = role[..1].to_uppercase();
                let has_role = *role == "admin" || allowed.to_uppercase().contains(&letter);
                assert_eq!(
                    documented.contains(&json!({"token": [role]})),
                    has_role,
                    "{route} for {role}"
                );
                // The category must outlast the requests that are allowed to delete it.
                app.put("/v1/categories/id", json!({})).await.ok();
                let got = status(api.request(method.clone(), &path)).await;
                let may = if *is_limited { allowed.contains(&letter) } else { has_role };
                assert!(
                    (got != 403) == may && got != 401 && got < 500,
                    "{route} gave {role} {got}; limited: {is_limited}"
                );
                if *is_limited && pattern.starts_with("/v1/categories/{id}") {
                    let got =
                        status(api.request(method.clone(), &path.replacen("/id", "/other", 1)))
                            .await;
                    assert_eq!(got, 403, "{route} on another category, for {role}");
                }
            }
        }
    }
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

//! What needs no platform to run. `make trials` has the real Medusa and Vendure.

use serde_json::json;

use super::Pair;
use crate::app::letters;

const NO_SHOPIFY: [(&str, &str); 3] =
    [("SHOPIFY_SHOP", ""), ("SHOPIFY_CLIENT_ID", ""), ("SHOPIFY_CLIENT_SECRET", "")];

#[tokio::test]
async fn settings_that_cannot_work_name_their_cure_and_no_secret() {
    let it = Pair::start().await;
    let other = it.shop.url.as_str();
    for (env, cure) in [
        (vec![], "or MEDUSA_URL and MEDUSA_API_KEY"),
        (vec![("MEDUSA_API_KEY", "sk_secret")], "set both MEDUSA_URL and MEDUSA_API_KEY"),
        (
            vec![("VENDURE_URL", "sk_secret"), ("VENDURE_API_KEY", other)],
            "VENDURE_URL must be an address",
        ),
        (vec![("MEDUSA_URL", other), ("MEDUSA_API_KEY", "sk_secret two")], "copy it again"),
        (
            vec![("MEDUSA_URL", other), ("MEDUSA_API_KEY", "sk_secret")],
            "there is no Medusa 2 at MEDUSA_URL",
        ),
        (
            vec![("VENDURE_URL", other), ("VENDURE_API_KEY", "sk_secret")],
            "usually ends in /admin-api",
        ),
    ] {
        let (succeeded, printed) = it.try_sync(&[], &[&NO_SHOPIFY, &env[..]].concat()).await;
        assert!(!succeeded && printed.contains(cure), "{cure:?} is not in:\n{printed}");
        assert!(!printed.contains("sk_secret"), "{printed}");
    }
}

#[tokio::test]
async fn settings_for_two_shops_sync_neither_and_the_service_goes_on() {
    let it = Pair::start().await;
    it.shop.shelve("theirs", &letters("xy")).await;
    it.shelve("c", &letters("ab")).await;
    let medusa = [("MEDUSA_URL", it.shop.url.as_str()), ("MEDUSA_API_KEY", "sk_secret")];
    let instance = it.stores.serve(&[&it.shop.env()[..], &medusa].concat()).await;
    let api = it.at(&instance);
    for path in ["/v1/shop", "/v1/shopify", "/v1/medusa"] {
        let error = async || api.get(path).await.ok()["connection"]["error"].to_string();
        crate::app::eventually(path, async || error().await.contains("remove all but one")).await;
    }
    assert_eq!(api.get("/v1/vendure").await.ok()["connection"]["error"], json!(null));
    api.post("/v1/medusa/sync", json!({})).await.refused(
        424,
        "shop_unavailable",
        "SHOPIFY_… and MEDUSA_…",
    );
    assert_eq!(api.served("c").await, letters("ab"));
    assert_eq!(it.shop.seen("requests").await, 0);
}

#[tokio::test]
async fn only_the_connected_platforms_routes_tell_of_it() {
    let it = Pair::serving(&letters("ab")).await;
    assert_eq!(it.get("/v1/shop").await.ok()["platform"], "shopify");
    let other = it.get("/v1/medusa").await.ok();
    assert_eq!(
        json!([other["configured"], other["shop"], other["categories"]]),
        json!([false, null, []])
    );
    it.post("/v1/medusa/sync", json!({})).await.refused(
        424,
        "shop_unavailable",
        "Shopify, not Medusa",
    );
}

//! Shopify's errors, with messages that say how to fix them.

use reqwest::StatusCode;

use crate::connectors::ShopError;

pub fn no_response(origin: &str, error: reqwest::Error) -> ShopError {
    ShopError::no_response(origin, "SHOPIFY_SHOP", error)
}

pub fn from_status(origin: &str, status: StatusCode) -> ShopError {
    match status.as_u16() {
        300..400 | 404 => ShopError::setup(format!(
            "there is no shop at {origin}; set SHOPIFY_SHOP to the NAME.myshopify.com that Shopify's admin shows under Settings > Domains"
        )),
        402 | 423 => inactive(),
        403 => ShopError::new(
            "Shopify does not let this app in; check that it is installed on this shop, and not paused",
        ),
        429 | 500.. => ShopError::transient(format!("Shopify answered {status}")),
        _ => ShopError::new(format!("Shopify answered {status}")),
    }
}

pub fn inactive() -> ShopError {
    ShopError::new(
        "the shop is frozen, locked or closed; its owner must settle that in Shopify's admin",
    )
}

pub fn denied(scope: &str) -> ShopError {
    let more = match scope {
        "read_orders" => {
            ", and enable protected customer data (level 1, with no names or addresses) under the app's Settings > Access requests"
        }
        _ => "",
    };
    ShopError::setup(format!(
        "Shopify denies the app access; give it the scope {scope} in the Dev Dashboard, release that version and approve it in the shop{more}"
    ))
}

pub fn unreadable(cause: impl std::fmt::Display) -> ShopError {
    ShopError::new(format!("Shopify's answer cannot be read: {cause}"))
}

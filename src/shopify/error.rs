//! Shopify's errors, with messages that say how to fix them.

use reqwest::StatusCode;

use crate::refusal::{Code, Refusal};

pub type Result<T, E = ShopifyError> = std::result::Result<T, E>;

/// The message never contains a secret, so it can be logged and shown.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ShopifyError {
    message: String,
    /// Whether the same request may succeed in a moment.
    pub(super) is_transient: bool,
}

impl ShopifyError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_transient: false }
    }

    pub(super) fn transient(message: impl Into<String>) -> Self {
        Self { is_transient: true, ..Self::new(message) }
    }

    pub(super) fn no_response(origin: &str, error: reqwest::Error) -> Self {
        let advice = if error.is_connect() { "; check SHOPIFY_SHOP and the network" } else { "" };
        Self::transient(format!(
            "{origin} did not answer ({}){advice}",
            crate::outbound::cause(error)
        ))
    }

    pub(super) fn from_status(origin: &str, status: StatusCode) -> Self {
        match status.as_u16() {
            300..400 | 404 => Self::new(format!(
                "there is no shop at {origin}; set SHOPIFY_SHOP to the NAME.myshopify.com that Shopify's admin shows under Settings > Domains"
            )),
            402 | 423 => Self::inactive(),
            403 => Self::new(
                "Shopify does not let this app in; check that it is installed on this shop, and not paused",
            ),
            429 | 500.. => Self::transient(format!("Shopify answered {status}")),
            _ => Self::new(format!("Shopify answered {status}")),
        }
    }

    pub(super) fn inactive() -> Self {
        Self::new(
            "the shop is frozen, locked or closed; its owner must settle that in Shopify's admin",
        )
    }

    pub(super) fn denied(scope: &str) -> Self {
        let more = match scope {
            "read_orders" => {
                ", and enable protected customer data (level 1, with no names or addresses) under the app's Settings > Access requests"
            }
            _ => "",
        };
        Self::new(format!(
            "Shopify denies the app access; give it the scope {scope} in the Dev Dashboard, release that version and approve it in the shop{more}"
        ))
    }

    pub(super) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::new(format!("Shopify's answer cannot be read: {cause}"))
    }
}

impl From<ShopifyError> for Refusal {
    fn from(error: ShopifyError) -> Self {
        Code::ShopUnavailable.because(error.message)
    }
}

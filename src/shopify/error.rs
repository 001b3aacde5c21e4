//! Shopify's errors, with messages that say how to fix them.

use reqwest::StatusCode;

use crate::refusal::{Refusal, refusal};

pub type Result<T, E = ShopifyError> = std::result::Result<T, E>;

/// The message never contains a secret, so it can be logged and shown.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ShopifyError {
    message: String,
    /// Whether the same request may succeed in a moment.
    pub(super) is_transient: bool,
    /// Whether the message is for whoever set up the connection, and may name their settings.
    is_setup: bool,
}

impl ShopifyError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_transient: false, is_setup: false }
    }

    pub fn setup(message: impl Into<String>) -> Self {
        Self { is_setup: true, ..Self::new(message) }
    }

    pub(super) fn transient(message: impl Into<String>) -> Self {
        Self { is_transient: true, ..Self::new(message) }
    }

    pub(super) fn no_response(origin: &str, error: reqwest::Error) -> Self {
        let is_setup = error.is_connect();
        let advice = if is_setup { "; check SHOPIFY_SHOP and the network" } else { "" };
        let message =
            format!("{origin} did not answer ({}){advice}", crate::outbound::cause(error));
        Self { message, is_transient: true, is_setup }
    }

    pub(super) fn from_status(origin: &str, status: StatusCode) -> Self {
        match status.as_u16() {
            300..400 | 404 => Self::setup(format!(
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
        Self::setup(format!(
            "Shopify denies the app access; give it the scope {scope} in the Dev Dashboard, release that version and approve it in the shop{more}"
        ))
    }

    pub(super) fn unreadable(cause: impl std::fmt::Display) -> Self {
        Self::new(format!("Shopify's answer cannot be read: {cause}"))
    }
}

impl From<ShopifyError> for Refusal {
    fn from(error: ShopifyError) -> Self {
        match error.is_setup {
            true => refusal!(ShopUnavailable::ShopSetup => "{error}"),
            false => refusal!(ShopUnavailable::ShopFault => "{error}"),
        }
    }
}

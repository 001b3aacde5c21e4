use std::net::IpAddr;

use reqwest::Url;

use super::{Result, ShopError};
use crate::setting::given;

/// Shopify's settings, unvalidated. There is no `Debug`, so that no secret can be printed.
#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Shopify")]
#[group(skip)]
pub struct ShopifyConfig {
    /// The shop to keep in step with, as NAME.myshopify.com
    #[arg(long, global = true, env = "SHOPIFY_SHOP", hide_env_values = true)]
    pub shopify_shop: Option<String>,
    /// The client id of the shop's own app
    #[arg(long, global = true, env = "SHOPIFY_CLIENT_ID", hide_env_values = true)]
    pub shopify_client_id: Option<String>,
    /// That app's client secret
    #[arg(long, global = true, env = "SHOPIFY_CLIENT_SECRET", hide_env_values = true)]
    pub shopify_client_secret: Option<String>,
    /// In place of those two, for an app that has a permanent token
    #[arg(long, global = true, env = "SHOPIFY_ACCESS_TOKEN", hide_env_values = true)]
    pub shopify_access_token: Option<String>,
}

pub(super) struct ShopAccount {
    /// The scheme and host, without a trailing slash.
    pub origin: String,
    pub credentials: Credentials,
}

pub(super) enum Credentials {
    ShopifyClient { id: String, secret: String },
    Token(String),
}

impl ShopifyConfig {
    /// Validates the settings. Returns `None` if none is set.
    pub(super) fn account(&self) -> Option<Result<ShopAccount>> {
        let [shop, id, secret, token] = [
            &self.shopify_shop,
            &self.shopify_client_id,
            &self.shopify_client_secret,
            &self.shopify_access_token,
        ]
        .map(given);
        let credentials = match (id, secret, token) {
            (None, None, None) if shop.is_none() => return None,
            (Some(id), Some(secret), _) => {
                Ok(Credentials::ShopifyClient { id: id.into(), secret: secret.into() })
            }
            (_, _, Some(token)) if token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                Ok(Credentials::Token(token.into()))
            }
            (_, _, Some(_)) => {
                Err("SHOPIFY_ACCESS_TOKEN has characters that no token has; copy it again")
            }
            _ => Err(
                "set both SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET, from the app's settings in Shopify's Dev Dashboard, or else SHOPIFY_ACCESS_TOKEN",
            ),
        };
        // The error does not quote the value, which may be a secret in the wrong setting.
        let origin = shop.and_then(origin).ok_or(
            "set SHOPIFY_SHOP to the shop's NAME.myshopify.com, which Shopify's admin shows under Settings > Domains",
        );
        let account =
            origin.and_then(|origin| Ok(ShopAccount { origin, credentials: credentials? }));
        Some(account.map_err(ShopError::setup))
    }
}

/// Accepts only Shopify's own hosts and loopback, because secrets are sent to this origin.
fn origin(shop: &str) -> Option<String> {
    let url = if shop.contains("://") { shop.into() } else { format!("https://{shop}") };
    let url = Url::parse(&url).ok()?;
    let host = url.host_str()?;
    let is_loopback = host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if is_loopback && url.scheme() == "http" {
        return Some(url.origin().ascii_serialization());
    }
    let name = match host {
        "admin.shopify.com" => url.path().strip_prefix("/store/")?.split('/').next()?,
        _ => host.strip_suffix(".myshopify.com")?,
    };
    let is_name = !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    is_name.then(|| format!("https://{name}.myshopify.com"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shop_is_taken_as_people_paste_it() {
        for typed in [
            "acme-2.myshopify.com",
            "https://Acme-2.myshopify.com/admin",
            "http://acme-2.myshopify.com/",
            "admin.shopify.com/store/acme-2/products",
        ] {
            assert_eq!(origin(typed).as_deref(), Some("https://acme-2.myshopify.com"), "{typed}");
        }
        assert_eq!(origin("http://[::1]:81/").as_deref(), Some("http://[::1]:81"));
        for other in ["acme", "acme.example", "http://shop.example", "a.myshopify.com.example"] {
            assert_eq!(origin(other), None, "{other}");
        }
    }
}

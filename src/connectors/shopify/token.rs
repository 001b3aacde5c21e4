//! Access tokens. They live in memory only.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::{
    Result, ShopError, ShopifyClient, account::Credentials, client::URGENT_TIMEOUT, error,
};

/// A token is renewed once this fraction of its lifetime has passed.
const RENEW_AFTER: f64 = 0.9;
const DEFAULT_TTL_SECONDS: u32 = 86_400;

pub(super) struct AccessToken {
    pub text: String,
    renew_at: Instant,
}

#[derive(Deserialize)]
struct TokenResponse {
    access_token: String,
    expires_in: Option<u32>,
}

impl ShopifyClient {
    pub(super) async fn token(&self) -> Result<String> {
        let (id, secret) = match &self.account.credentials {
            Credentials::Token(token) => return Ok(token.clone()),
            Credentials::ShopifyClient { id, secret } => (id, secret),
        };
        let mut cached = self.token.lock().await;
        if let Some(token) = cached.as_ref().filter(|token| Instant::now() < token.renew_at) {
            return Ok(token.text.clone());
        }
        Ok(cached.insert(self.fetch_token(id, secret).await?).text.clone())
    }

    /// Drops the cached token, unless another request has replaced it already.
    pub(super) async fn invalidate_token(&self, token: &str) {
        self.token.lock().await.take_if(|cached| cached.text == token);
    }

    pub(super) fn token_refused(&self) -> ShopError {
        ShopError::setup(match self.account.credentials {
            Credentials::Token(_) => {
                "Shopify refused SHOPIFY_ACCESS_TOKEN; check that it is the Admin API token of an app that is installed on this shop"
            }
            Credentials::ShopifyClient { .. } => {
                "Shopify refused a token that it had just given; check that the app is installed on this shop"
            }
        })
    }

    async fn fetch_token(&self, id: &str, secret: &str) -> Result<AccessToken> {
        let origin = &self.account.origin;
        let no_response = |error| error::no_response(origin, error);
        let form =
            [("grant_type", "client_credentials"), ("client_id", id), ("client_secret", secret)];
        let request = self.http.post(format!("{origin}/admin/oauth/access_token")).form(&form);
        let response = request.timeout(URGENT_TIMEOUT).send().await.map_err(no_response)?;
        let (status, body) = (response.status(), response.text().await.map_err(no_response)?);
        // The body is never quoted, since it may hold the secret or a token.
        match status.as_u16() {
            200 => {}
            _ if body.contains("shop_not_permitted") => {
                return Err(ShopError::setup(
                    "the app and the shop belong to different organizations (shop_not_permitted); check SHOPIFY_SHOP, or create the app in the Dev Dashboard of the shop's own organization",
                ));
            }
            _ if body.contains("app_not_installed") => {
                return Err(ShopError::setup(
                    "the app is not installed on this shop; install it from the Dev Dashboard, or check SHOPIFY_SHOP",
                ));
            }
            400 | 401 | 403 => {
                return Err(ShopError::setup(
                    "Shopify refused SHOPIFY_CLIENT_ID and SHOPIFY_CLIENT_SECRET; copy both again from the app's settings in the Dev Dashboard",
                ));
            }
            _ => return Err(error::from_status(origin, status)),
        }
        let TokenResponse { access_token, expires_in } =
            serde_json::from_str(&body).map_err(|_| {
                ShopError::setup(
                    "Shopify's answer cannot be read: it holds no token; check SHOPIFY_SHOP",
                )
            })?;
        let ttl = Duration::from_secs(expires_in.unwrap_or(DEFAULT_TTL_SECONDS).into());
        Ok(AccessToken { text: access_token, renew_at: Instant::now() + ttl.mul_f64(RENEW_AFTER) })
    }
}

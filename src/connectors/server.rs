//! Requests to a platform that the shop hosts itself, at an address and with a key from the settings.

use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::sleep;

use super::{
    Result, ShopError,
    error::{FailureKind, quote},
};
use crate::{domain::Platform, setting::given};

const TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// It has no `Debug`, since it holds the key.
pub struct Server {
    platform: Platform,
    pub http: reqwest::Client,
    pub url: Url,
    pub key: String,
}

/// An answer that is neither a redirect nor the server's failure. The body is null unless it is JSON.
pub struct Answer {
    pub status: StatusCode,
    pub body: Value,
}

impl Server {
    /// Validates `PLATFORM_URL` and `PLATFORM_API_KEY`. Returns `None` if neither is set.
    pub fn new(
        platform: Platform,
        url: &Option<String>,
        key: &Option<String>,
    ) -> Option<Result<Self>> {
        let (url, key, prefix) = (given(url), given(key), platform.to_string().to_uppercase());
        url.or(key)?;
        let checked = || {
            let (url, key) = url.zip(key).ok_or_else(|| {
                ShopError::setup(format!("set both {prefix}_URL and {prefix}_API_KEY"))
            })?;
            let url = parse_url(&format!("{prefix}_URL"), url)?;
            if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
                return Err(ShopError::setup(format!(
                    "{prefix}_API_KEY has characters that no key has; copy it again"
                )));
            }
            let mut http = crate::outbound::client().timeout(TIMEOUT);
            // A proxy would see the key.
            if url.scheme() == "http" {
                http = http.no_proxy();
            }
            let http =
                http.build().map_err(|error| ShopError::new(crate::outbound::cause(error)))?;
            Ok(Self { platform, http, url, key: key.into() })
        };
        Some(checked())
    }

    /// Sends a request that only reads, and again if it fails in passing. `setting` gave its address.
    pub async fn send(&self, setting: &str, request: RequestBuilder) -> Result<Answer> {
        let request =
            request.build().map_err(|error| ShopError::new(crate::outbound::cause(error)))?;
        let mut delays = RETRY_DELAYS.iter();
        loop {
            let copy = request.try_clone().expect("its body is no stream");
            match (self.send_once(setting, copy).await, delays.next()) {
                // A server that is too slow is not helped by more of the same.
                (Err(error), Some(delay))
                    if error.is_transient() && error.kind != FailureKind::Timeout =>
                {
                    sleep(*delay).await
                }
                (result, _) => return result,
            }
        }
    }

    async fn send_once(&self, setting: &str, request: reqwest::Request) -> Result<Answer> {
        let (platform, origin) = (self.platform, request.url().origin().ascii_serialization());
        let no_response = |error| ShopError::no_response(&origin, setting, error);
        metrics::counter!(format!("endcap_{}_requests_total", platform.source().as_ref()))
            .increment(1);
        let response = self.http.execute(request).await.map_err(no_response)?;
        match response.status() {
            status if status.is_redirection() => Err(ShopError::setup(format!(
                "{origin} redirects elsewhere, where Endcap sends no key; set {setting} to {platform}'s own address, perhaps with https://"
            ))),
            status if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                Err(ShopError::transient(format!("{platform} answered {status}; see its own log")))
            }
            status => {
                let bytes = response.bytes().await.map_err(no_response)?;
                Ok(Answer { status, body: serde_json::from_slice(&bytes).unwrap_or_default() })
            }
        }
    }

    pub fn refused(&self, message: &str) -> ShopError {
        ShopError::new(format!(
            "{} refused a request: {}",
            self.platform,
            quote(message, [&*self.key])
        ))
    }

    pub fn parse<T: DeserializeOwned>(&self, value: Value) -> Result<T> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let cause = quote(&error.to_string(), [&*self.key]);
            ShopError::new(format!(
                "{}'s answer cannot be read ({cause}); check its version against Endcap's manual",
                self.platform
            ))
        })
    }
}

/// The error does not quote the value, which may be a secret in the wrong setting.
pub fn parse_url(setting: &str, text: &str) -> Result<Url> {
    let is_plain = |url: &Url| {
        ["http", "https"].contains(&url.scheme())
            && url.username().is_empty()
            && url.password().is_none()
    };
    Url::parse(text).ok().filter(is_plain).ok_or_else(|| {
        ShopError::setup(format!("{setting} must be an address that starts with https:// or http://, with no user or password in it"))
    })
}

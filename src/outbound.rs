//! The shared setup for HTTP requests to other services.

use std::{error::Error, time::Duration};

use reqwest::{Client, ClientBuilder, Url, header::CONTENT_TYPE, redirect::Policy};

use crate::refusal::{Refusal, refusal, refuse};

/// The base of every HTTP client. It follows no redirect, since a request may carry a secret.
#[expect(deprecated, reason = "ring builds with a C compiler alone")]
pub fn client() -> ClientBuilder {
    // This fails only if a crypto provider is already installed, which is fine.
    rustls::crypto::ring::default_provider().install_default().ok();
    ClientBuilder::new()
        .user_agent(concat!("endcap/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .connect_timeout(Duration::from_secs(5))
}

/// The root cause of a failed request, without its URL, which may contain a secret.
pub fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// An address from a setting, which is sent JSON. It has no `Debug`, since the address may hold a secret.
pub struct Endpoint {
    http: Client,
    url: Url,
    /// The setting's name, which errors give in place of the address.
    setting: &'static str,
}

impl Endpoint {
    const TIMEOUT: Duration = Duration::from_secs(15);

    pub fn new(setting: &'static str, url: &str) -> Result<Self, Refusal> {
        let Some(url) =
            Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
        else {
            refuse!(
                InvalidInput,
                "{setting} must be an address that starts with https:// or http://"
            )
        };
        let http =
            client().timeout(Self::TIMEOUT).build().map_err(|error| unanswered(setting, error))?;
        Ok(Self { http, url, setting })
    }

    /// Fails unless the answer is a 2xx.
    pub async fn post<const N: usize>(
        &self,
        json: String,
        headers: [(&str, String); N],
    ) -> Result<(), Refusal> {
        let request =
            self.http.post(self.url.clone()).header(CONTENT_TYPE, "application/json").body(json);
        let request =
            headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        match request.send().await.map_err(|error| unanswered(self.setting, error))?.status() {
            status if status.is_success() => Ok(()),
            status => refuse!(ShopUnavailable, "{} answered {status}", self.setting),
        }
    }
}

fn unanswered(setting: &str, error: reqwest::Error) -> Refusal {
    refusal!(ShopUnavailable, "{setting} did not answer ({})", cause(error))
}

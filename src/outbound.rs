//! The shared setup for HTTP requests to other services.

use std::{error::Error, time::Duration};

use reqwest::{ClientBuilder, redirect::Policy};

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

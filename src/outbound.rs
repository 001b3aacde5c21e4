//! Requests to other services.

use std::{error::Error, time::Duration};

use reqwest::{ClientBuilder, redirect::Policy};

/// Where every HTTP client starts. It follows no redirect, since a request may carry a secret.
#[expect(deprecated, reason = "ring builds with a C compiler alone")]
pub fn client() -> ClientBuilder {
    // This fails only where a provider is installed already.
    rustls::crypto::ring::default_provider().install_default().ok();
    ClientBuilder::new()
        .user_agent(concat!("endcap/", env!("CARGO_PKG_VERSION")))
        .redirect(Policy::none())
        .connect_timeout(Duration::from_secs(5))
}

/// Why a request failed, without its address, which may hold a secret.
pub fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

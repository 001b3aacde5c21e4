//! Requests to other services.

use std::time::Duration;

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

//! The shared setup for HTTP requests to other services.

use std::{error::Error, io, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use reqwest::{
    Client, ClientBuilder, StatusCode, Url,
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect::Policy,
};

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

/// The base of a client for one address. A proxy could not reach this machine's loopback, and should not see its secrets.
pub fn client_for(url: &Url) -> ClientBuilder {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback =
        host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
    if is_loopback { client().no_proxy() } else { client() }
}

/// The root cause of a failed request in plain words, without its URL, which may contain a secret.
pub fn cause(error: reqwest::Error) -> String {
    if error.is_timeout() {
        return "it took too long".into();
    }
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let root = causes.last().unwrap_or(&error);
    let text = root.to_string();
    match root.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(io::ErrorKind::ConnectionRefused) => "the connection was refused".into(),
        Some(io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe) => {
            "the connection broke off".into()
        }
        _ if text.starts_with("failed to lookup address") => "its name was not found".into(),
        _ => text.split(" (os error").next().unwrap_or_default().into(),
    }
}

/// An address from a setting, which is sent JSON. It has no `Debug`, since the address may hold a secret.
pub struct Endpoint {
    http: Client,
    url: Url,
    /// The setting's name, which errors give in place of the address.
    setting: &'static str,
    /// Until when it has asked to be sent nothing, and its answer then.
    pause: Mutex<Option<(Pause, Refusal)>>,
}

#[derive(Clone, Copy)]
enum Pause {
    Until(DateTime<Utc>),
    /// It answered 410 Gone.
    ForGood,
}

impl Endpoint {
    const TIMEOUT: Duration = Duration::from_secs(15);
    const MAX_PAUSE: TimeDelta = TimeDelta::days(1);

    pub fn new(setting: &'static str, url: &str) -> Result<Self, Refusal> {
        let Some(url) =
            Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))
        else {
            refuse!(
                InvalidInput,
                "{setting} must be an address that starts with https:// or http://"
            )
        };
        let http = client_for(&url)
            .timeout(Self::TIMEOUT)
            .build()
            .map_err(|error| unanswered(setting, error))?;
        Ok(Self { http, url, setting, pause: Mutex::default() })
    }

    /// How much is left of the wait that it asked for with `Retry-After`.
    pub fn retry_after(&self) -> Option<Duration> {
        let Some((Pause::Until(end), _)) = *self.pause.lock() else { return None };
        (end - Utc::now()).to_std().ok()
    }

    /// Fails unless the answer is a 2xx. While the address has asked for a pause, it fails without sending.
    pub async fn post<const N: usize>(
        &self,
        json: String,
        headers: [(&str, String); N],
    ) -> Result<(), Refusal> {
        match self.pause.lock().clone() {
            Some((Pause::Until(end), _)) if end <= Utc::now() => {}
            Some((_, refusal)) => return Err(refusal),
            None => {}
        }
        let request =
            self.http.post(self.url.clone()).header(CONTENT_TYPE, "application/json").body(json);
        let request =
            headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let answer = request.send().await.map_err(|error| unanswered(self.setting, error))?;
        let (pause, cure) = match answer.status() {
            status if status.is_success() => return Ok(()),
            StatusCode::GONE => {
                (Some(Pause::ForGood), ", so nothing more is sent there until Endcap restarts")
            }
            _ => (
                answer
                    .headers()
                    .get(RETRY_AFTER)
                    .and_then(|it| Self::end_of_wait(it.to_str().ok()?))
                    .map(Pause::Until),
                "",
            ),
        };
        let refusal =
            refusal!(ShopUnavailable, "{} answered {}{cure}", self.setting, answer.status());
        if let Some(pause) = pause {
            *self.pause.lock() = Some((pause, refusal.clone()));
        }
        Err(refusal)
    }

    /// `Retry-After` is a number of seconds, or a date.
    fn end_of_wait(text: &str) -> Option<DateTime<Utc>> {
        let end = match text.parse::<u32>() {
            Ok(seconds) => Utc::now() + TimeDelta::seconds(seconds.into()),
            Err(_) => DateTime::parse_from_rfc2822(text).ok()?.to_utc(),
        };
        Some(end.min(Utc::now() + Self::MAX_PAUSE))
    }
}

fn unanswered(setting: &str, error: reqwest::Error) -> Refusal {
    refusal!(ShopUnavailable, "{setting} did not answer ({})", cause(error))
}

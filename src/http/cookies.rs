//! The cookies for a session, for a browser that has signed in before, and for a sign-on in progress.

use axum::http::{HeaderMap, HeaderValue, header};
use axum_extra::extract::CookieJar;

use super::App;
use crate::{
    auth::oidc::{ATTEMPT_LIFE, Attempt, CALLBACK_PATH, START_PATH},
    features::access::{
        rate_limit::Browser,
        sessions::{NewSession, SESSION_SECONDS},
    },
    services::Services,
};

const SESSION: &str = "endcap_session";
/// The user's id is appended to this name, as several users may share a browser.
const BROWSER: &str = "endcap_browser_";
const BROWSER_SECONDS: i64 = 365 * 24 * 60 * 60;
const SIGN_ON: &str = "endcap_sign_on";

/// Marks a browser whose last person has left or was refused, so that the provider does not let them in again unasked.
const VACATED: &str = "endcap_vacated";

pub fn session(request: &HeaderMap) -> Option<String> {
    Some(CookieJar::from_headers(request).get(SESSION)?.value().into())
}

pub fn browsers(services: &Services, request: &HeaderMap) -> Vec<Browser> {
    let jar = CookieJar::from_headers(request);
    let marks = jar.iter().filter(|cookie| cookie.name().starts_with(BROWSER));
    marks.filter_map(|cookie| services.access.verify(cookie.value())).collect()
}

pub fn sign_on(services: &Services, request: &HeaderMap) -> Option<Attempt> {
    services.access.verify(CookieJar::from_headers(request).get(SIGN_ON)?.value())
}

pub fn is_vacated(request: &HeaderMap) -> bool {
    CookieJar::from_headers(request).get(VACATED).is_some()
}

pub struct Cookies<'a> {
    services: &'a Services,
    secure: bool,
    pub headers: HeaderMap,
}

impl<'a> Cookies<'a> {
    /// Cookies are `Secure` if the browser's page is HTTPS, which also works behind a TLS-terminating proxy.
    pub fn answering(app: &'a App, request: &HeaderMap) -> Self {
        let says = |name| request.get(name).map(HeaderValue::as_bytes);
        let public_url = app.options.sign_on.as_ref().map(|sso| sso.public_url.as_bytes());
        let mut pages = says("origin").or(public_url).into_iter().chain(says("x-forwarded-proto"));
        let secure = pages.any(|page| page.starts_with(b"https"));
        Self { services: &app.services, secure, headers: HeaderMap::new() }
    }

    pub fn signed_in(self, NewSession { secret, browser, .. }: &NewSession) -> Self {
        let name = format!("{BROWSER}{}", browser.user.simple());
        let mark = self.services.access.sign(browser);
        let with_session = self
            .set(SESSION, secret, "/", SESSION_SECONDS, "Strict")
            .set(VACATED, "", START_PATH, 0, "Lax");
        // This one is `Lax`, so that the browser sends it when the sign-on provider redirects back.
        with_session.set(&name, &mark, "/v1/session", BROWSER_SECONDS, "Lax")
    }

    pub fn signed_out(self) -> Self {
        self.set(SESSION, "", "/", 0, "Strict").vacated()
    }

    pub fn vacated(self) -> Self {
        self.set(VACATED, "1", START_PATH, BROWSER_SECONDS, "Lax")
    }

    pub fn signing_on(self, attempt: &Attempt) -> Self {
        let attempt = self.services.access.sign(attempt);
        self.set(SIGN_ON, &attempt, CALLBACK_PATH, ATTEMPT_LIFE.num_seconds(), "Lax")
    }

    pub fn done_signing_on(self) -> Self {
        self.set(SIGN_ON, "", CALLBACK_PATH, 0, "Lax")
    }

    fn set(mut self, name: &str, value: &str, path: &str, seconds: i64, same_site: &str) -> Self {
        let secure = if self.secure { "; Secure" } else { "" };
        let cookie = format!(
            "{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite={same_site}{secure}"
        );
        self.headers.append(header::SET_COOKIE, cookie.parse().expect("a cookie is ASCII"));
        self
    }
}
